"""Each rule's alerts, where `data.timing` says when the rows were scored."""

import math
from dataclasses import replace
from typing import Any

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult, cite
from rankcut.config.schema import RuleSpec
from rankcut.records.base import WITHHELD, Interval, as_count
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alerts import RuleAlerts
from rankcut.sections.study import AnalysisInputs
from rankcut.stats.intervals import LEVEL, critical_value, wilson
from rankcut.tally.alerts import ALERTS, CASE_DAYS, EVERY, IN_TIME, UP_TO_MEDIAN, AlertRule, Leads, count_alerts
from rankcut.tally.moments import JointMoments
from rankcut.tally.passes import Inquiry, both, together
from rankcut.text.messages import say

METHOD = MethodDeclaration(
    name="Alerts in time",
    formula="Going through {a_case}'s rows up to its onset, a flagged row alerts unless an alert came less than the "
    "snooze before. {A_case}'s days run from the first of those rows to the last. The rate of alerts has a Poisson "
    "score interval, scaled to the ratio's variance between {cases}, or clusters. The share alerted in time has "
    "Wilson's interval, and the median lead Woodruff's.",
    reference="Woodruff (1952), Journal of the American Statistical Association 47, 635–646.",
    limits="With a snooze, an early alert can silence a useful one, so these figures hold at each rule's own threshold "
    "alone. Costs count {an_event} as caught if it is flagged by the last useful time, however early.",
)


def with_alerts(study: AnalysisInputs, decision: Inquiry[SectionResult[Decision]]) -> Inquiry[SectionResult[Decision]]:
    result, alerts = yield from both(decision, _count(study))
    if not alerts:
        return result
    return replace(
        result, record=result.record.model_copy(update={"alerts": alerts}), methods=[*result.methods, METHOD]
    )


def _count(study: AnalysisInputs) -> Inquiry[list[RuleAlerts]]:
    timing = study.config.data and study.config.data.timing
    if not (timing and study.scope):
        return []
    cuts = yield from study.cuts()
    rules = [rule for rule in study.config.rules if rule.name in cuts]
    settings = timing.snooze, timing.shortest_lead, timing.longest_lead
    found = yield from together(count_alerts(study.scope, AlertRule(cuts[rule.name], *settings)) for rule in rules)
    return [_record(rule, joint, leads, study) for rule, (joint, leads) in zip(rules, found, strict=True)]


def _record(rule: RuleSpec, joint: JointMoments, leads: Leads | None, study: AnalysisInputs) -> RuleAlerts:
    sums, none = joint.events.sums + joint.non_events.sums, 0 * EVERY
    alerts, days = float(ALERTS @ sums), float(CASE_DAYS @ sums)
    in_time = joint.proportion((IN_TIME, none), (EVERY, none))
    assert in_time, "there are events"
    lead, undefined = _median_lead(joint, leads, study)
    if not days:
        undefined["per_100_case_days"] = say("No {case} has rows at two different times.")
    return RuleAlerts(
        assumptions=cite(study.cites.of_rule(rule), study.cites.variance, study.cites.alerts),
        undefined=undefined,
        rule=rule.name,
        is_chosen=rule.chosen and not study.choosing,
        alerts=as_count(alerts),
        case_days=days,
        per_100_case_days=100 * alerts / days if days else None,
        per_100_case_days_interval=_rate_interval(joint, alerts, days) if days else None,
        events=as_count(float(EVERY @ joint.events.sums)),
        events_in_time=as_count(float(IN_TIME @ joint.events.sums)),
        share_in_time=in_time[0],
        share_in_time_interval=wilson(*in_time, LEVEL, _degrees_of_freedom(joint)),
        **lead,
    )


def _degrees_of_freedom(joint: JointMoments) -> float:
    """Of a share of the events. Its variance is known unless weights or clusters make it an estimate."""
    return math.inf if joint.simple else joint.events.units - 1


def _rate_interval(joint: JointMoments, alerts: float, days: float) -> Interval:
    """Alerts come in runs, so they count as fewer independent ones, each of which stands for a `run` of them."""
    residual = ALERTS - alerts / days * CASE_DAYS
    variance = joint.variance_of_total(residual, residual)
    run = variance / alerts if variance else float(EVERY @ joint.non_events.row_squares / joint.non_events.sums[0])
    count, z = alerts / run, critical_value(LEVEL, joint.fewest_effective - 1)
    centre, half = count + z * z / 2, z * math.sqrt(count + z * z / 4)
    return 100 * run / days * max(centre - half, 0.0) if alerts else 0.0, 100 * run / days * (centre + half)


def _median_lead(
    joint: JointMoments, leads: Leads | None, study: AnalysisInputs
) -> tuple[dict[str, Any], dict[str, str]]:
    """The record's two fields, and the reason for any that is null."""
    median, interval = "median_lead_hours", "median_lead_hours_interval"
    fields: dict[str, Any] = dict.fromkeys([median, interval])
    if leads is None:
        return fields, {median: say("No {event} is alerted in time.")}
    assert study.scope
    cases = len(leads.hours) if study.scope.design.sampling_weights else leads.weight.sum()
    if cases < max(study.config.privacy.min_group, study.config.privacy.min_cell):
        return fields, {median: WITHHELD}
    found = joint.proportion((UP_TO_MEDIAN, 0 * EVERY), (IN_TIME, 0 * EVERY))
    assert found
    size = found[1]
    half = critical_value(LEVEL, _degrees_of_freedom(joint)) / (2 * math.sqrt(size)) + 0.5 / size
    fields[median] = leads.quantile(0.5)
    if half >= 0.5:
        return fields, {interval: say("Too few {events} are alerted in time.")}
    return fields | {interval: (leads.quantile(0.5 - half), leads.quantile(0.5 + half))}, {}
