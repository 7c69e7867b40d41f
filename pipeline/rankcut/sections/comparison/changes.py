"""Tests of each model's AUC, and of each rule's rates, against the last report, and of AUC against the first too."""

from collections.abc import Iterator
from datetime import date

from rankcut.assumptions.declarations import MethodAssumption, MethodDeclaration, cite
from rankcut.records.fitness import ALPHA_PER_RATE_TEST
from rankcut.sections.comparison.records import ComparedMetric, EarlierAuc, EarlierReport, MetricChange
from rankcut.sections.decision.records.rules import Rule
from rankcut.sections.ranking.analysis.falls import ALPHA_PER_EARLIER_REPORT, groups_of, mix_behind
from rankcut.sections.ranking.records import RankedModel
from rankcut.sections.results import Results
from rankcut.stats.changes import CLEAR, ChangeVerdict, SampledAuc, SampledRate, auc_fall, flag_rate_change, rate_rise
from rankcut.stats.intervals import LEVEL

COMPARABLE = MethodAssumption(
    id="reports-comparable",
    title="Earlier reports are comparable",
    statement="An earlier report measured the models and rules of the same names on other {cases}, with the same "
    "meaning of {an_event}. Its figures and their intervals are taken as they were stored.",
)
SINCE_REPORTS = MethodDeclaration(
    name="Changes since earlier reports",
    formula="AUC is tested for a fall since the last report, and since the first of the series that had this version "
    "of the model, each one-sided at 0.25%, from the two AUCs' own intervals. A change of mix is looked for as it is "
    "over the periods. A rule's miss rate and false-alarm rate are tested for a rise, and its flag rate for a change, "
    "each at 0.17% with Newcombe's interval. If the rule has changed, neither its flag rate nor a rate that it traded "
    "for the other is tested.",
    reference="Zou and Donner (2008), Statistics in Medicine 27, 1693–1702; Newcombe (1998), Statistics in Medicine "
    "17, 873–890.",
    limits="{Cases} that two reports share make these tests stricter than they say. A report with no outcomes does "
    "not know that a threshold has changed, and takes the effect for a change in the flag rate.",
    assumptions=(COMPARABLE,),
)


def first_aucs(before: Results, after: Results) -> list[EarlierAuc]:
    """Each model's AUC in the first report of its series. A new model, or a new version, starts from today."""
    handed_on = before.comparison.first_aucs if before.comparison else []
    earliest = {each.model: each for each in (*_aucs(before), *handed_on)}
    if after.lacks_outcomes:  # the series goes on when they arrive
        return [first.model_copy(update={"groups": []}) for first in earliest.values()]
    found = []
    for today in _aucs(after):
        first = earliest.get(today.model)
        if first is None or first.version != today.version:
            first = today
        named_today = {(group.by, group.value) for group in today.groups}  # the others may now be too small to name
        groups = [group for group in first.groups if (group.by, group.value) in named_today]
        found.append(first.model_copy(update={"groups": groups}))
    return found


def _aucs(results: Results) -> Iterator[EarlierAuc]:
    versions = {rule.model: rule.version for rule in results.decision.rules}
    for model in results.ranking.models:
        if model.auc_interval:
            yield EarlierAuc(
                model=model.name,
                version=versions.get(model.name),
                as_of=results.report.as_of,
                auc=model.auc,
                interval=model.auc_interval,
                groups=groups_of(results.ranking, model.name),
            )


def auc_changes(before: Results, after: Results, first: list[EarlierAuc]) -> Iterator[MetricChange]:
    earlier: list[tuple[EarlierReport, EarlierAuc]] = [("last_report", each) for each in _aucs(before)]
    earlier += [("first_report", each) for each in first if each.as_of < min(before.report.as_of, after.report.as_of)]
    models: dict[str, RankedModel] = {model.name: model for model in after.ranking.models}
    for against, was in earlier:
        if (now := models.get(was.model)) and now.auc_interval:
            aucs = SampledAuc.of(was.auc, was.interval), SampledAuc.of(now.auc, now.auc_interval)
            verdict, groups = auc_fall(*aucs, ALPHA_PER_EARLIER_REPORT), groups_of(after.ranking, now.name)
            yield MetricChange(
                assumptions=cite(now.assumptions, SINCE_REPORTS.ids),
                subject=now.name,
                metric="auc",
                against=against,
                as_of=was.as_of,
                before=was.auc,
                now=now.auc,
                verdict=verdict,
                mix_of=mix_behind(was.auc, now.auc, was.groups, groups) if verdict == "material" else None,
            )


def rate_changes(before: Results, after: Results, material: float, material_ids: list[str]) -> Iterator[MetricChange]:
    earlier, as_of, altered = {rule.name: rule for rule in before.decision.rules}, before.report.as_of, set()
    for rule in after.decision.rules:
        if (was := earlier.get(rule.name)) is None:
            continue
        if _is_altered(was, rule):
            altered.add(rule.name)
        if before.decision.costs_hold and after.decision.costs_hold:
            yield from _error_rate_changes(was, rule, as_of, material, material_ids)
    flagged_before = {flags.rule: flags for flags in before.stability.flags if flags.period is None}
    for now in (flags for flags in after.stability.flags if flags.period is None and flags.rule not in altered):
        then = flagged_before.get(now.rule)
        if then and then.share is not None and then.interval and now.share is not None and now.interval:
            rates = SampledRate.of(then.share, then.interval), SampledRate.of(now.share, now.interval)
            verdict = flag_rate_change(*rates, ALPHA_PER_RATE_TEST)
            yield _change(now.rule, now.assumptions, "flag_rate", as_of, (then.share, now.share), verdict)


def _is_altered(was: Rule, now: Rule) -> bool:
    is_rewritten = was.sql is not None and was.sql != now.sql  # formats 1 and 2 have none
    return is_rewritten or (was.threshold, was.comparison) != (now.threshold, now.comparison)


def _error_rate_changes(
    was: Rule, now: Rule, as_of: date, material: float, material_ids: list[str]
) -> Iterator[MetricChange]:
    then, today = _error_rates(was), _error_rates(now)
    errors = {metric: (then[metric], today[metric]) for metric in today if metric in then}
    # A threshold that has moved buys one rate with the other. That is a choice, and no decay.
    is_trade = _is_altered(was, now) and any(
        rate_rise(later, earlier, LEVEL / 2) in CLEAR for earlier, later in errors.values()
    )
    for metric, (earlier, later) in () if is_trade else errors.items():
        verdict = rate_rise(earlier, later, ALPHA_PER_RATE_TEST, material)
        values = getattr(was.expected_rates, metric), getattr(now.expected_rates, metric)
        yield _change(now.name, cite(now.assumptions, material_ids), metric, as_of, values, verdict)


def _error_rates(rule: Rule) -> dict[ComparedMetric, SampledRate]:
    """The miss rate and the false-alarm rate. Stated rates and the baselines' have no interval, and so no test."""
    rates, metrics = rule.expected_rates, list[ComparedMetric](["sensitivity", "specificity"])
    return {
        metric: SampledRate.of(getattr(rates, metric), interval).complement
        for metric in metrics
        if (interval := getattr(rates, f"{metric}_interval"))
    }


def _change(
    rule: str, ids: list[str], metric: ComparedMetric, as_of: date, values: tuple[float, float], verdict: ChangeVerdict
) -> MetricChange:
    return MetricChange(
        assumptions=cite(ids, SINCE_REPORTS.ids),
        subject=rule,
        metric=metric,
        against="last_report",
        as_of=as_of,
        before=values[0],
        now=values[1],
        verdict=verdict,
    )
