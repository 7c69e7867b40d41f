"""The decision, step by step: rules, their shares, prices, costs, advice, and then the record of it all.

`rules/` settles each rule's boundaries and measures its `shares`. `queues` and `workloads` carry those to each of the
`scenarios`. `costs/` multiplies them by the `prices`, and `advice/` compares the rules with the one in use.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rankcut.assumptions.declarations import SectionResult
from rankcut.sections.decision.analysis.advice.advise import advise, find_gaps
from rankcut.sections.decision.analysis.costs.cell_records import ModelThresholds
from rankcut.sections.decision.analysis.costs.grid import price_grid
from rankcut.sections.decision.analysis.cutoffs import cutoff_tables
from rankcut.sections.decision.analysis.prices import price_schemes
from rankcut.sections.decision.analysis.readings import RuleReadings, count_flag_rates, limited_boundaries
from rankcut.sections.decision.analysis.result import Findings, section_result
from rankcut.sections.decision.analysis.rules.carry_over import carry_over
from rankcut.sections.decision.analysis.rules.digits import PrintedThresholds, print_thresholds
from rankcut.sections.decision.analysis.rules.evaluated import evaluate_rules, with_private_places
from rankcut.sections.decision.analysis.rules.ratios import count_segments
from rankcut.sections.decision.analysis.rules.retune import red_limits
from rankcut.sections.decision.analysis.rules.rule_records import count_group_flags
from rankcut.sections.decision.analysis.rules.search import ThresholdCandidates
from rankcut.sections.decision.analysis.rules.settled import SettledRule, settle_retune
from rankcut.sections.decision.analysis.rules.slices import count_slices
from rankcut.sections.decision.analysis.scenarios import are_outcomes_unknown, measures_of, resolve_scenarios
from rankcut.sections.decision.metrics import RULE_READINGS
from rankcut.sections.decision.metrics.ratios import RATIOS
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import CheapestThreshold
from rankcut.sections.decision.records.rules import Confusion
from rankcut.sections.limits.verdict import judge
from rankcut.sections.metric import metrics_of
from rankcut.sections.study import AnalysisInputs
from rankcut.stats.intervals import LEVEL
from rankcut.tally.grid import Grids
from rankcut.tally.passes import Inquiry, all_three, both

Cheapest = list[list[CheapestThreshold]]  # by cell and model


def analyse(study: AnalysisInputs) -> Inquiry[SectionResult[Decision]]:
    if study.all_rows and not study.scope:  # no row has an outcome, so there is only what the rules flag
        readings = yield from _measure_parts(study, (yield from study.rules.result()))
        return SectionResult(Decision(rules=[]), bases={RULE_READINGS: readings})
    findings, grids = yield from both(_find(study), _grids(study))
    cutoffs = yield from cutoff_tables(study, grids, findings.grid, findings.printed, findings.gaps.are_unknown)
    return section_result(study, findings, grids, cutoffs)


def _grids(study: AnalysisInputs) -> Inquiry[Grids]:
    return (yield from study.grids.result()) if study.scope else {}


def _find(study: AnalysisInputs) -> Inquiry[Findings]:
    config, cites = study.config, study.cites
    (rules, readings, unknown), (cheapest, printed) = yield from both(_measure(study), _thresholds(study))
    evaluation = readings.evaluation
    assert evaluation
    if any(scenario.capacities(config.actions) for scenario in config.scenarios):
        evaluation = with_private_places(evaluation, (yield from _grids(study)))
    grid, gaps, group_flags = yield from all_three(
        price_grid(study, study.scope, evaluation, resolve_scenarios(config, study.data, outcomes_unknown=unknown[0])),
        find_gaps(study, evaluation, *unknown),
        count_group_flags(study, rules),
    )
    periods = [part for part in readings.slices if part.header["is_period"]]
    competing = [rule for rule in evaluation.rules.values() if rule.competes]
    rate_tests = carry_over(periods, competing, config.analysis.material_change, cites)
    advice = yield from advise(study, grid, gaps, periods, rate_tests, _retune_keeps_limits(study, rules, readings))
    if advice.retuned:
        printed = printed | (yield from print_thresholds(study, [rules[advice.retuned]], {}))
    return Findings(grid, readings, rate_tests, cheapest, printed, group_flags, gaps, advice)


def _measure(
    study: AnalysisInputs,
) -> Inquiry[tuple[Mapping[str, SettledRule], RuleReadings, tuple[bool, float]]]:
    """The rules, what they do in the whole sample and in its parts, and whether outcomes are unknown."""
    rules: dict[str, SettledRule] = {}
    if study.scope:
        stated, retuned = yield from both(study.rules.result(), settle_retune(study))
        rules = {**stated, **({retuned.name: retuned} if retuned else {})}
    evaluation, parts, unknown = yield from all_three(
        evaluate_rules(study.config, study.scope, rules, study.cites),
        _measure_parts(study, rules),
        are_outcomes_unknown(study.config, study.scope, (yield from study.cuts()) if study.scope else {}),
    )
    return rules, replace(parts, evaluation=evaluation), unknown


def _measure_parts(study: AnalysisInputs, rules: Mapping[str, SettledRule]) -> Inquiry[RuleReadings]:
    named = {name: each for rule in rules.values() for name, each in rule.named_boundaries.items()}
    slices, segments, flag_rates = yield from all_three(
        count_slices(study, named if study.scope else {}),
        count_segments(study, limited_boundaries(study, rules, study.config.limits)),
        count_flag_rates(study, rules),
    )
    return RuleReadings(study, slices, segments, flag_rates)


def _thresholds(study: AnalysisInputs) -> Inquiry[tuple[Cheapest, PrintedThresholds]]:
    """Each model's cheapest threshold in each cell, and the digits of the thresholds that the page prints."""
    config, scope = study.config, study.scope
    cells = [
        (prices, each) for each in resolve_scenarios(config, study.data) for prices in price_schemes(config).values()
    ]
    if not scope:
        return [[] for _ in cells], PrintedThresholds({}, {})
    curves, rules = yield from both(study.curves.result(), study.rules.result())
    models = [
        ModelThresholds(model, scope, curve, ThresholdCandidates.of(curve, measures_of(config)))
        for model, curve in (curves.by_model.items() if curves and cells and len(config.actions) == 2 else ())
    ]
    cheapest = [[model.cheapest(*cell) for model in models] for cell in cells]
    return cheapest, (yield from print_thresholds(study, rules.values(), _shown_thresholds(study, cheapest)))


def _shown_thresholds(study: AnalysisInputs, cheapest: Sequence[Sequence[CheapestThreshold]]) -> dict[str, set[float]]:
    """Finding their digits takes a pass. The page shows them only where some model has no rule."""
    models = {model.name for model in study.config.scored_models}
    if models <= {rule.model_name for rule in study.config.rules}:
        return {}
    found = [best for of_cell in cheapest for best in of_cell]
    return {name: {b.threshold for b in found if b.model == name and b.threshold is not None} for name in models}


def _retune_keeps_limits(study: AnalysisInputs, rules: Mapping[str, SettledRule], readings: RuleReadings) -> bool:
    """The search has kept those on the whole sample. This checks the ones on each slice."""
    champion, retuned = study.config.retunable_champion, [name for name, rule in rules.items() if rule.is_retune]
    metrics = {metric.key: metric for metric in (*metrics_of(Confusion), *RATIOS.values())}
    return not any(
        judge(limit, metrics[limit.metric], reading, LEVEL / len(found)).status == "red"
        for name in retuned
        for limit in (red_limits(study.config, champion) if champion else ())
        if limit.by and limit.metric in metrics
        for found in [readings.of(metrics[limit.metric], name, limit.action, limit.by)]
        for reading in found
    )
