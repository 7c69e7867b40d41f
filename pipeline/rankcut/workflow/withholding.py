"""Settles what a report withholds: from the cases in each slice, and the bands that the sections would publish."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.privacy.pooling import TinyPeriods
from rankcut.privacy.stretches import BandTable, stretches_of
from rankcut.privacy.summaries import ScoreSummary, SliceSummaries
from rankcut.privacy.suppression import Counts, has_small, slices_with_complements, with_complements
from rankcut.privacy.withheld import Withheld, without
from rankcut.records.base import Notice, Slice, SliceName
from rankcut.sections.metric import metrics_of
from rankcut.sections.results import SECTIONS
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.passes import Inquiry, together
from rankcut.tally.slices import count_cases, count_labelled_cases
from rankcut.text.messages import say
from rankcut.text.spelling import listed, whole

SliceCases = dict[SliceName, dict[Hashable, float]]


def count_slice_cases(study: AnalysisInputs) -> Inquiry[SliceCases]:
    """The counts that `min_cell` looks through."""
    data, privacy, scope = study.config.data, study.config.privacy, study.all_rows
    if not (data and scope) or privacy.min_cell <= 1:
        return {}
    rules = {name: rule.boundaries for name, rule in (yield from study.rules.result()).items()}
    columns = data.slice_columns
    found = yield from together(count_cases(scope, column, rules) for column in columns)
    return {(name, value): n for name, counts in zip(columns, found, strict=True) for value, n in counts.items()}


def settle_summaries(study: AnalysisInputs) -> Inquiry[SliceSummaries]:
    """A slice with one class only has nothing to tell about the order of its cases."""
    data, least, scope = study.config.data, study.config.privacy.min_group, study.scope
    if not (data and scope) or least <= 1:
        return SliceSummaries()
    sizes: dict[SliceName, tuple[float, float]] = {}
    covers: set[SliceName] = set()
    found = yield from together(count_labelled_cases(scope, column) for column in data.slice_columns)
    for column, slices in zip(data.slice_columns, found, strict=True):
        mixed = {(column, value): (min(cases), max(cases)) for value, cases in slices.items() if all(cases)}
        rarer: dict[SliceName, Counts] = {name: {"cases": cases[0]} for name, cases in mixed.items()}
        covers |= with_complements(rarer, [name for name in rarer if has_small(rarer[name], least)], least)
        sizes |= mixed
    return SliceSummaries(least, sizes, covers)


def with_private_summaries(result: SectionResult[Any], summaries: SliceSummaries) -> SectionResult[Any]:
    """A section's result, with each summary of the scores in its `slices` rounded or withheld."""
    if not (slices := getattr(result.record, "slices", None)):
        return result
    record: type[Slice] = type(slices[0])
    declared = {metric.key: metric.summary for metric in metrics_of(record) if metric.summary}
    if not (declared and summaries.sizes):
        return result
    private = [_private_slice(each, declared, summaries) for each in slices]
    return replace(result, record=result.record.model_copy(update={"slices": private}))


def _private_slice(record: Slice, declared: Mapping[str, ScoreSummary], summaries: SliceSummaries) -> Slice:
    name, figures = (record.by, record.value), {key: value for key, value in record if value is not None}
    errors = {f"{key}_se": ScoreSummary("order") for key in declared}
    withheld, rounded = [], dict[str, Any]()
    for key, summary in {**declared, **errors}.items():
        for field, spell in ((key, summaries.value), (f"{key}_interval", summaries.interval)):
            if field in figures and summaries.withholds(name, summary):
                withheld.append(field)
            elif field in figures:
                rounded[field] = spell(name, summary, figures[field])
    return without(record, withheld, **rounded)


def settle(study: AnalysisInputs, cases: SliceCases, tiny: TinyPeriods, records: Mapping[str, Any]) -> Withheld:
    data, privacy = study.config.data, study.config.privacy
    if not (data and study.all_rows and study.data):
        return Withheld()
    column = data.period.column if data.period else None
    periods = {value: counts for (by, value), counts in cases.items() if by == column}
    hidden = {(str(column), period) for period in tiny.withheld}
    if (least := privacy.min_cell) <= 1:
        return Withheld(0, hidden, column, tiny.labelled, tiny.tiny)

    sizes: dict[str, Counts] = {value: {"cases": _size(counts)} for value, counts in periods.items()}
    reference = [(data.period and data.period.reference) or next(iter(periods), "")]
    unsized = with_complements(
        sizes, [value for value, size in sizes.items() if has_small(size, least)], least, reference
    )
    hidden |= {(str(column), value) for value in unsized} | {name for name, n in cases.items() if has_small(n, least)}
    spared = [(segment.name, segment.reference) for segment in data.segments if segment.reference]
    tables: dict[str, list[BandTable]] = {}
    for section in (section for section in SECTIONS if section.name in records):
        for table in section.bands(records[section.name]):
            tables.setdefault(table.model, []).append(table)
    is_sampled, ledger = data.weight and data.weight.kind == "sampling", study.data
    totals = (ledger.events, ledger.non_events) if is_sampled else (ledger.event_weight, ledger.non_event_weight)
    while True:  # a column of grades may be a segment too, and then each withholds what the other does
        hidden = slices_with_complements(cases, study.all_rows.sample.subdivisions, hidden, least, spared)
        models = {model: stretches_of(own, *totals, least, hidden) for model, own in tables.items()}
        as_slices = {
            name
            for model, own in tables.items()
            for table in own
            for name, hides in zip(table.slices, models[model].hides_rows(table), strict=False)
            if hides and name in cases
        }
        if as_slices <= hidden:
            scale = {True: totals[0] / (ledger.event_weight or 1), False: totals[1] / (ledger.non_event_weight or 1)}
            return Withheld(least, hidden, column, tiny.labelled, tiny.tiny, unsized, models, scale)
        hidden |= as_slices


def _size(counts: Mapping[Any, float]) -> float:
    return sum(count for (what, *_), count in counts.items() if what == "rows")


def withholding_notices(withheld: Withheld, min_group: int) -> list[Notice]:
    if withheld.min_cell:
        message = say(
            "A slice, grade or band with a count from 1 to {most} is withheld, with enough others to hide it. "
            "Its {cases} still count in the totals, and limits are still tested on it.",
            most=whole(withheld.min_cell - 1),
        )
    elif periods := [period for period in withheld.periods if withheld.hides_period(period)]:
        message = say(
            "The outcomes in {periods} are withheld. A period with fewer than {least} {cases} (privacy.min_group) "
            "would show single outcomes. Others are withheld with it, so that it does not follow from the totals.",
            periods=listed(periods),
            least=whole(min_group),
        )
    else:
        return []
    return [Notice(code="counts_withheld", section="data", message=message)]
