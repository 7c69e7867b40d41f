"""The outlook: what it asks of the rows, and the records that it makes of the answers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from rankcut.assumptions.declarations import AssumptionTest, MethodAssumption, MethodDeclaration, SectionResult, cite
from rankcut.config.schema import ModelConfig, RuleSpec
from rankcut.privacy.withheld import blanked
from rankcut.records.base import WITHHELD, Status, as_count
from rankcut.sections.outlook.analysis import back_test
from rankcut.sections.outlook.analysis.forecast import FEWEST_IN_STRATUM, MEASURES, Target, events_among
from rankcut.sections.outlook.analysis.forecaster import Forecaster, Samples, count_periods
from rankcut.sections.outlook.analysis.periods import (
    PeriodName,
    find_periods,
    has_enough_outcomes,
    reference_has_enough_outcomes,
)
from rankcut.sections.outlook.records import Outlook, PeriodOutlook, RuleOutlook
from rankcut.sections.outlook.wording import back_test_in_words, overall_verdict
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.boundaries import Boundary, Cut
from rankcut.tally.passes import Inquiry, both, together
from rankcut.tally.score_cells import ScoreCells, place_cells
from rankcut.text.messages import say

MOST_BEYOND = 0.2  # of a period's cases may have scores beyond those of the settled rows
MEANING_HOLDS = MethodAssumption(
    id="scores-keep-their-meaning",
    title="Scores keep their meaning",
    statement="{A_case} whose outcome is still to come is as likely to be {an_event} as an earlier one with the same "
    "score. If the model has stopped working, or a bad year raises all risks, the outlook will not show it.",
)
METHOD = MethodDeclaration(
    name="Outlook",
    formula="The earlier rows are cut into narrow strata of the score, and each stratum is scaled to the period's "
    "{cases} in it (direct standardisation). The {event} rate and AUC are those of the scaled rows. A rule's catches "
    "come from its flagged rows alone. The variance adds the error of the earlier rows to the chance in the period's "
    "own outcomes, each with its design effect under clusters. The interval is symmetric on the arcsine scale.",
    reference="Fay and Feuer (1997), Statistics in Medicine 16, 791–801.",
    limits="The interval allows for {cases} beyond the range of the earlier scores to be all of one class. If they "
    "are over a fifth of the period, it has no outlook.",
    assumptions=(MEANING_HOLDS,),
)


def look_ahead(study: AnalysisInputs) -> Inquiry[SectionResult[Outlook] | None]:
    config, cites = study.config, study.cites
    if not (samples := _samples(study)):
        return None
    models = config.scored_models
    placed = yield from together(_place_cells(samples, model) for model in models)
    cells = {model.name: each for model, each in zip(models, placed, strict=True)}
    counting = together(count_periods(samples, each, MEASURES) for each in placed)
    counted, rules = yield from both(counting, _rule_outlooks(study, samples, cells))
    forecasters = dict(zip(cells, counted, strict=True))

    ids = {model: _cited(cites.scores[model], samples, study) for model in cells}
    periods = [
        _period_outlook(forecaster, model, period, ids[model])
        for model, forecaster in forecasters.items()
        for period in samples.periods.awaiting
    ]
    tests, verdicts = back_test.back_test(forecasters, ids, config.privacy.min_group)
    tiny = [period for period in samples.periods.awaiting if _cases(counted[0], period) < config.privacy.min_group]
    outlook = Outlook(
        reference_sample=study.reference_name if samples.reference else None,
        allows_for_unknown=bool(counted[0].meaning.cases[2]),
        periods=[blanked(each) if each.period in tiny else each for each in periods],
        rules=[blanked(each) if each.period in tiny else each for each in rules],
        back_tests=tests,
        models=verdicts,
    )
    return SectionResult(outlook, [METHOD, *([back_test.METHOD] if tests else [])], tested=assumption_tests(outlook))


def assumption_tests(outlook: Outlook) -> dict[str, AssumptionTest]:
    verdict = overall_verdict(outlook)
    status: Status = verdict if verdict in ("contradicted", "checked") else "declared"
    return {MEANING_HOLDS.id: AssumptionTest(status, back_test_in_words(outlook))}


def _samples(study: AnalysisInputs) -> Samples | None:
    """None if there is nothing to forecast, or nothing to forecast it from."""
    data, today = study.config.data, study.all_rows
    if not (data and today and study.data and study.config.scored_models):
        return None
    periods = find_periods(today, data, study.data)
    if not periods.awaiting:
        return None
    if has_enough_outcomes(study.data, today):
        return Samples(today, periods, None)
    if study.reference and reference_has_enough_outcomes(study.reference):
        return Samples(today, periods, study.reference)
    return None


def _place_cells(samples: Samples, model: ModelConfig) -> Inquiry[ScoreCells]:
    parts, bits = [samples.periods.scopes[name] for name in samples.periods.settled], None
    if reference := samples.reference:
        parts, bits = [reference], min(each.sample.score_bits[model.name] for each in (reference, samples.today))
    return samples.on_basis(place_cells(samples.basis, parts, model.name, model.sign, bits))


def _cited(own: list[str], samples: Samples, study: AnalysisInputs) -> list[str]:
    cites, period = study.cites, study.config.data and study.config.data.period
    of_periods = cites.slices[period.column] if period else []
    return cite(own, cites.variance, of_periods, cites.reference if samples.reference else [], METHOD.ids)


def _cases(forecaster: Forecaster, period: PeriodName) -> float:
    """Those whose outcome is to come. A sampling weight adds none."""
    weight, squares = (float(part.sum()) for part in forecaster.awaited(period).to_come)
    return weight * weight / squares


def _why_undefined(forecaster: Forecaster, target: Target) -> str | None:
    if target.share_beyond > MOST_BEYOND:
        return say("Over a fifth of these {cases} have scores beyond the range of the earlier ones.")
    if not (target.known + forecaster.meaning.expected(target.to_come.weight)).any():
        return say("No earlier {case} with such scores got an outcome.")
    return None


def _period_outlook(forecaster: Forecaster, model: str, period: PeriodName, ids: list[str]) -> PeriodOutlook:
    meaning, target = forecaster.meaning, forecaster.awaited(period)
    fields: dict[str, Any] = {}
    undefined: dict[str, str] = {}
    for measure, statistic in MEASURES.items():
        why = _why_undefined(forecaster, target)
        if not why and measure == "auc" and not meaning.can_rank(target):
            why = say("Too few {events} or {non_events} are expected.")
        found = None if why else forecaster.forecast(meaning, target, measure, statistic)
        fields |= {measure: found and found.value, f"{measure}_interval": found and found.interval()}
        undefined |= {measure: why} if why else {}
    to_come = as_count(float(target.to_come.weight.sum()))
    cases = as_count(float(forecaster.by_period[period].weight.sum())) if period else to_come
    return PeriodOutlook(
        assumptions=ids, undefined=undefined, model=model, period=period, cases=cases, to_come=to_come, **fields
    )


def _rule_outlooks(
    study: AnalysisInputs, samples: Samples, cells: Mapping[str, ScoreCells]
) -> Inquiry[list[RuleOutlook]]:
    cuts = yield from study.cuts()
    rules = [rule for rule in study.config.rules if rule.name in cuts]
    found = yield from together(_rule_outlook(study, samples, cells, rule, cuts[rule.name]) for rule in rules)
    return [record for records in found for record in records]


def _rule_outlook(
    study: AnalysisInputs, samples: Samples, cells: Mapping[str, ScoreCells], rule: RuleSpec, cut: Boundary
) -> Inquiry[list[RuleOutlook]]:
    """A rule may know more than its model's score, so only the rows that it flags speak for those that it flags."""
    ids = _cited(study.cites.of_rule(rule), samples, study)
    blank = partial(RuleOutlook, assumptions=ids, rule=rule.name, flagged=None, catches=None, catches_interval=None)
    if samples.reference and not (isinstance(cut, Cut) and cut.model in cells):
        why = say("It is no single threshold on a score, so it cannot be applied to the reference.")
        return [blank(period=name, undefined={"flagged": why, "catches": why}) for name in samples.periods.awaiting]
    flagged = replace(cells.get(rule.model.name if rule.model else "", ScoreCells()), flagged_by=cut)
    forecaster = yield from count_periods(samples, flagged, {"catches": events_among(1)})
    least = study.config.privacy.min_group
    return [blank(period=name, **_catches(forecaster, name, least)) for name in samples.periods.awaiting]


def _catches(forecaster: Forecaster, period: PeriodName, min_group: int) -> dict[str, Any]:
    """The figures of a rule's record."""
    target = forecaster.awaited(period)
    known = float(target.known[0].sum())
    fields = {"flagged": as_count(float(forecaster.by_period[period].weight.sum()) if period else target.cases)}
    if not target.to_come.weight.any():
        return fields | {"catches": known, "catches_interval": (known, known)}
    if _cases(forecaster, period) < min_group:  # it would give the risk of single people
        return fields | {"undefined": {"catches": WITHHELD}}
    if forecaster.meaning.cases[:2].sum() < FEWEST_IN_STRATUM:
        return fields | {"undefined": {"catches": say("Too few of the earlier {cases} that it flags have an outcome.")}}
    if why := _why_undefined(forecaster, target):
        return fields | {"undefined": {"catches": why}}
    found = forecaster.forecast(forecaster.meaning, target, "catches", events_among(target.cases))
    low, high = (end * target.cases for end in found.interval())
    return fields | {"catches": found.value * target.cases, "catches_interval": (max(low, known), high)}
