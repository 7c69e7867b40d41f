"""The user's amber and red limits, held against the results."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult, cite
from rankcut.config.limits import LimitConfig
from rankcut.privacy.withheld import without
from rankcut.records.base import WITHHELD
from rankcut.sections.limits.records import LimitResult
from rankcut.sections.limits.verdict import judge
from rankcut.sections.limits.wording import LimitWording
from rankcut.sections.metric import Estimate, Metric
from rankcut.sections.results import METRICS
from rankcut.sections.section import MeasuredSection, Reading, ReviewInputs, Subject
from rankcut.stats.intervals import LEVEL
from rankcut.text.messages import say

RATES_OF_A_CLASS = ("sensitivity", "specificity", "amount_caught", "miss_ratio", "false_alarm_ratio")
STATUS = MethodDeclaration(
    name="The status of a limit",
    formula="A limit is breached when the estimate is past it or, if the config says so, when all of the interval is "
    "(certain) or any of it is (possible). A breach could be noise when the interval reaches back inside. Over k "
    "slices, each interval has the level 1 − 0.05 / k (Bonferroni). A small slice has a status only if its whole "
    "interval lies on one side. A red limit on the whole sample that cannot be assessed counts as a red breach.",
    limits="Intervals are not widened for the number of limits, models or rules.",
)
VERSUS = MethodDeclaration(
    name="Limits against another model or rule",
    formula="The value is one's metric less the other's, on the same rows. For AUC and Gini the variance is DeLong's, "
    "and for a rate that of the {cases} on which the two disagree. Two imaginary {cases}, one in favour of each, "
    "keep a few disagreements from looking certain. For cost it is the paired interval of that cell. Unless the "
    "config says otherwise, the limit is breached when any of the interval is past it.",
    reference="Bonett and Price (2012), Journal of Educational and Behavioral Statistics 37, 479–488.",
    limits="Stated rates are taken as exact. A small sample can fail a challenger that is truly no worse.",
)


def assess(review: ReviewInputs) -> SectionResult[list[LimitResult]]:
    """One record for each limit, each model or rule that it watches, and each slice."""
    records: list[LimitResult] = []
    for limit in review.config.limits:
        metric, section = METRICS[limit.metric]
        is_withheld = section.withholds(review, metric)
        for subject in section.watched_by(limit, review.config):
            records += _records(review, limit, subject, is_withheld)
    methods = [STATUS, VERSUS] if any(record.versus for record in records) else [STATUS]
    return SectionResult(records, methods if records else [])


def _needs_every_outcome(limit: LimitConfig) -> bool:
    """Whether the labelled rows alone would mislead. A gate on cost has bounds that allow for the other rows."""
    is_gate = limit.versus is not None and not METRICS[limit.metric][0].only_versus
    return is_gate or limit.metric in RATES_OF_A_CLASS


def _records(
    review: ReviewInputs, limit: LimitConfig, subject: Subject, is_withheld: Callable[[Subject, Reading], bool]
) -> Iterator[LimitResult]:
    metric, section = METRICS[limit.metric]
    if limit.versus:
        readings = differences(review.in_full, section, metric, subject, limit.versus, limit.by)
    else:
        readings = section.readings(review.in_full, metric, subject, limit.by)
    if metric.needs_outcomes:  # in a period of one row, that a sensitivity exists at all tells the outcome
        untested = Estimate(None, reason=WITHHELD)
        readings = [replace(r, estimate=untested) if review.withheld.is_tiny(r.by, r.slice) else r for r in readings]
    if review.results.decision.outcomes_unknown and _needs_every_outcome(limit):
        unknown = Estimate(None, reason=say("Some {cases} have no outcome, and those that have one are not typical."))
        readings = [r if r.estimate.is_exact else replace(r, estimate=unknown) for r in readings]
    slices = max(
        sum(r.slice is not None and (r.estimate.value is not None or r.estimate.infinite) for r in readings), 1
    )
    alpha, wording = LEVEL / slices, LimitWording(limit, metric, subject, slices)
    summaries = review.withheld.summaries
    for reading in readings:
        verdict, estimate = judge(limit, metric, reading, alpha), reading.estimate
        value, place, summary = estimate.value, (reading.by or "", reading.slice or ""), metric.summary
        if summary and value is not None:  # only the status rests on the exact figures
            value = summaries.value(place, summary, value)
            verdict = replace(
                verdict, interval=verdict.interval and summaries.interval(place, summary, verdict.interval)
            )
        interval = verdict.interval if all(map(math.isfinite, verdict.interval or ())) else None
        interval, undefined = None if metric.is_p_value else interval, {}
        if estimate.reason and not estimate.interval_at:
            undefined["value" if estimate.value is None else "interval"] = estimate.reason
        elif verdict.interval and not interval and not metric.is_p_value:
            undefined["interval"] = "It is unbounded."
        whole_sample = limit.by is None and reading.slice is None
        record = LimitResult(
            assumptions=cite(reading.assumptions, review.cites.limits),
            undefined=undefined,
            metric=limit.metric,
            title=reading.title(metric),
            **subject._asdict(),
            versus=limit.versus,
            by=limit.by or reading.by,
            slice=reading.slice,
            scenario=reading.cell.scenario if reading.cell else None,
            cost_scheme=reading.cell.cost_scheme if reading.cell else None,
            small=reading.small,
            value=value,
            interval=interval,
            confidence=1 - alpha if interval else None,
            bad=metric.bad,
            ideal=metric.ideal if metric.bad == "far" else None,
            amber=limit.amber,
            red=limit.red,
            breach_when=limit.trigger,
            status=verdict.status,
            could_be_noise=verdict.could_be_noise,
            fails_closed=verdict.status == "not_assessed" and limit.red is not None and whole_sample,
            statement=wording.statement(reading, verdict),
        )
        if is_withheld(subject, reading) or (summary and value is not None and summaries.withholds(place, summary)):
            statement = wording.without_figures(reading, verdict)
            record = without(record, ["value", "interval", "confidence"], withheld=True, statement=statement)
        yield record


def differences(
    review: ReviewInputs, section: MeasuredSection, metric: Metric[Any], subject: Subject, versus: str, by: str | None
) -> list[Reading]:
    (other,) = (
        other._replace(action=subject.action) for other in section.subjects(review.config) if other.name == versus
    )
    if metric.only_versus:
        return section.differences(review, subject, other)

    def less(ours: Reading, theirs: Reading) -> Estimate:
        a, b = ours.estimate, theirs.estimate
        if a.value is None or b.value is None:
            return a if a.value is None else b
        if b.is_exact:
            return a.rescaled(1, -b.value)
        if a.is_exact:
            return b.rescaled(-1, a.value)
        assert metric.paired
        return metric.paired(*(section.basis(review, each, by, ours.slice) for each in (subject, other)))

    return [
        replace(
            ours,
            estimate=less(ours, theirs),
            assumptions=cite(ours.assumptions, theirs.assumptions),
            cross_validated=ours.cross_validated or theirs.cross_validated,
        )
        for ours, theirs in zip(*(section.readings(review, metric, each, by) for each in (subject, other)), strict=True)
    ]
