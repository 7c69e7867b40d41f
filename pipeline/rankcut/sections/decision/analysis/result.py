"""Puts all that was found into the section's record, with the methods that it used."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult, cite
from rankcut.sections.decision.analysis.advice.advise import ChampionAdvice, OutcomeGaps, one_sided_notice
from rankcut.sections.decision.analysis.advice.changes import SAVING_CHANGED
from rankcut.sections.decision.analysis.advice.cut_off import ONE_SIDED
from rankcut.sections.decision.analysis.advice.savings import SAVINGS
from rankcut.sections.decision.analysis.advice.swaps import SWAP_SET, swap_record
from rankcut.sections.decision.analysis.advice.unknown_outcomes import BOUNDS
from rankcut.sections.decision.analysis.costs import chart_points
from rankcut.sections.decision.analysis.costs.break_even import BREAK_EVEN, break_even_prevalences, break_even_ratios
from rankcut.sections.decision.analysis.costs.cell_records import cell_record, rule_cost, scheme_record
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.costs.grid import CostGrid
from rankcut.sections.decision.analysis.costs.preference_map import preference_maps
from rankcut.sections.decision.analysis.costs.projections import projection, scenario_record
from rankcut.sections.decision.analysis.costs.ranges import RANGES
from rankcut.sections.decision.analysis.costs.regret import REGRET, regrets
from rankcut.sections.decision.analysis.costs.settling import SETTLING
from rankcut.sections.decision.analysis.costs.tipping import TIPPING_POINTS, TippingSearch
from rankcut.sections.decision.analysis.costs.tipping_statements import tipping_statements
from rankcut.sections.decision.analysis.costs.uncertainty import COST_INTERVALS
from rankcut.sections.decision.analysis.cutoffs import CUTOFFS
from rankcut.sections.decision.analysis.net_benefit import NET_BENEFIT, net_benefit_curves
from rankcut.sections.decision.analysis.prices import COST, PER_CASE_COST
from rankcut.sections.decision.analysis.queues import FULL_QUEUES, Queues
from rankcut.sections.decision.analysis.readings import CostReadings, RuleReadings
from rankcut.sections.decision.analysis.rules.carry_over import CARRY_OVER_TEST, carry_over_evidence
from rankcut.sections.decision.analysis.rules.digits import PrintedThresholds
from rankcut.sections.decision.analysis.rules.folds import CROSS_VALIDATION
from rankcut.sections.decision.analysis.rules.ratios import ratio_fields
from rankcut.sections.decision.analysis.rules.retune import RETUNE
from rankcut.sections.decision.analysis.rules.rule_records import RuleRecords, rule_notices
from rankcut.sections.decision.analysis.rules.search import SEARCH
from rankcut.sections.decision.analysis.rules.slices import slice_costs, slice_records
from rankcut.sections.decision.analysis.rules.tuned import TUNING
from rankcut.sections.decision.analysis.scenarios import PROJECTION, RATES_CARRY_OVER
from rankcut.sections.decision.metrics import COST_READINGS, RULE_READINGS
from rankcut.sections.decision.metrics.amounts import AMOUNT_CAUGHT
from rankcut.sections.decision.metrics.ratios import GROUP_RATIOS
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alternatives import CutoffTable, Swap
from rankcut.sections.decision.records.champion import Retune, RetunedCell
from rankcut.sections.decision.records.charts import RulePoint
from rankcut.sections.decision.records.costs import Cell, CheapestThreshold
from rankcut.sections.decision.records.rules import CarryOver, Confusion
from rankcut.sections.metric import methods_of
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.grid import Grids
from rankcut.tally.sorting import Floats


@dataclass(frozen=True)
class Findings:
    grid: CostGrid
    readings: RuleReadings
    rate_tests: list[CarryOver]
    cheapest: list[list[CheapestThreshold]]  # by cell and model
    printed: PrintedThresholds
    group_flags: Mapping[str, Mapping[str | None, Floats]]
    gaps: OutcomeGaps
    advice: ChampionAdvice


def section_result(
    study: AnalysisInputs, found: Findings, grids: Grids, cutoffs: list[CutoffTable]
) -> SectionResult[Decision]:
    config, cites, grid, gaps, advice = study.config, study.cites, found.grid, found.gaps, found.advice
    evaluation, slices = grid.evaluation, found.readings.slices
    rules = [rule for rule in evaluation.rules.values() if rule.competes]
    records = RuleRecords(study, evaluation, found.printed, found.group_flags)
    net_benefit = net_benefit_curves(grids, cites)
    if not (config.rules or config.scenarios or config.cost_schemes):  # there is nothing to project or to price
        decision = Decision(
            actions=list(config.actions), rules=[records.of(r.name) for r in rules], net_benefit=net_benefit
        )
        return SectionResult(decision, [NET_BENEFIT] if net_benefit else [])
    # Without a champion there are no bounds, and the labelled rows alone cannot prefer a rule.
    cells = [] if gaps.are_unknown and not config.champion_rule else grid.cells
    retuned = [evaluation.rules[advice.retuned]] if advice.retuned else []
    champion = evaluation.rules.get(config.champion_rule or "")
    queues = {
        rule.name: chart_points.published_queues(rule, grids, evaluation, config.privacy.min_group)
        for rule in [*rules, *retuned]
    }
    decision = Decision(
        champion=config.champion_rule,
        outcomes_unknown=gaps.are_unknown,
        actions=list(config.actions),
        rules=[records.of(rule.name) for rule in rules],
        scenarios=[scenario_record(work.scenario, config.actions, cites) for work in grid.scenarios],
        cost_schemes=[scheme_record(prices, evaluation.mean_amounts, cites) for prices in grid.schemes],
        projections=[
            projection(work, rule.name, evaluation.flags, config.actions, cites)
            for work in grid.scenarios
            for rule in rules
        ],
        cells=list(_cells(study, found, cells)),
        regrets=regrets(cells),
        net_benefit=net_benefit,
        slices=list(slice_records(slices, rules, ratio_fields(config, found.readings.segments), cites)),
        slice_costs=list(slice_costs(slices, [*rules, *retuned], champion, grid.schemes, study)),
        carry_over=found.rate_tests,
        savings=[saving for saving in advice.savings if saving.rule != advice.retuned],
        recommendation=advice.recommendation,
        since_change=advice.since_change,
        retune=_retune(study, found, records, advice.retuned) if advice.retuned else None,
        unknown_outcomes=advice.unknown_outcomes,
        rate_inside_cut_off=gaps.rate_inside,
        swaps=[swap for rule in rules if rule.measured and (swap := _swap(study, found, rule.name))],
        cutoffs=cutoffs,
        **_queue_charts(study, found, cells, queues),
        **(_for_two_actions(study, grid, cells, grids, queues) if len(config.actions) == 2 else {}),
    )
    costs = CostReadings(grid.cells, gaps.bounds if gaps.are_unknown else None, gaps.sample_cases)
    return SectionResult(
        decision,
        methods=list(_methods(study, found, decision)),
        notices=[*rule_notices(evaluation), *([one_sided_notice(study, gaps.one_sided)] if gaps.one_sided else [])],
        bases={RULE_READINGS: found.readings, COST_READINGS: costs},
        tipping_points=list(tipping_statements(decision, cites)),
        tested={RATES_CARRY_OVER.id: carry_over_evidence(decision.carry_over)} if decision.carry_over else {},
    )


def _cells(study: AnalysisInputs, found: Findings, cells: list[PricedCell]) -> Iterator[Cell]:
    flags, events = found.grid.evaluation.flags, 0.0
    if flags and study.scope:
        events = flags.side(True).rows if study.scope.design.sampling_weights else float(flags.side(True).sums[0])
    for cell, optima in zip(cells, found.cheapest, strict=False):
        printed = [
            best.model_copy(update={"printed_threshold": found.printed.of_score(best.model, best.threshold)})
            for best in optima
        ]
        yield cell_record(cell, printed, events)


def _swap(study: AnalysisInputs, found: Findings, name: str) -> Swap | None:
    moves, pair = found.gaps.moves, (study.config.champion_rule or "", name)
    if not (moves and pair in moves.pairs):
        return None
    return swap_record(study.config, moves, found.grid.evaluation, pair, found.grid.schemes, study.cites)


def _retune(study: AnalysisInputs, found: Findings, records: RuleRecords, name: str) -> Retune:
    grid, config, champion = found.grid, study.config, [study.config.champion_rule or ""]
    savings = [saving for saving in found.advice.savings if saving.rule == name]
    return Retune(
        assumptions=cite(*(saving.assumptions for saving in savings)),
        rule=records.of(name),
        savings=savings,
        projections=[
            projection(work, name, grid.evaluation.flags, config.actions, study.cites) for work in grid.scenarios
        ],
        cells=[
            RetunedCell(
                scenario=cell.scenario.name,
                cost_scheme=cell.prices.name,
                cost=rule_cost(cell, name, {}),
                tipping_points=list(TippingSearch(cell, name, champion if saving.beats_champion else []).inputs()),
            )
            for cell, saving in zip(grid.cells, savings, strict=True)
        ],
        swap=_swap(study, found, name),
    )


def _queue_charts(
    study: AnalysisInputs, found: Findings, cells: list[PricedCell], queues: Mapping[str, Queues]
) -> dict[str, Any]:
    evaluation, config = found.grid.evaluation, study.config
    shown = [
        rule for rule in evaluation.rules.values() if cells and (rule.competes or rule.name == found.advice.retuned)
    ]
    curves = (
        chart_points.queue_curves(rule, queues[rule.name], config.actions, evaluation.measures, study.cites)
        for rule in shown
    )
    of_models = {rule.name: queues[rule.name] for rule in shown if not rule.baseline}
    return {"queues": list(chain(*curves)), "capacity_curves": list(chart_points.capacity_curves(cells, of_models))}


def _for_two_actions(
    study: AnalysisInputs, grid: CostGrid, cells: list[PricedCell], grids: Grids, queues: Mapping[str, Queues]
) -> dict[str, Any]:
    """The parts that rest on one cost ratio, or on one threshold."""
    evaluation, cites = grid.evaluation, study.cites
    maps = preference_maps(grid.scenarios, cells, queues, cites) if study.config.rules and cells is grid.cells else []
    return {
        "break_even_cost_ratios": list(break_even_ratios(evaluation, grid.scenarios, grid.schemes, grid.cells, cites)),
        "break_even_prevalences": list(break_even_prevalences(evaluation, grid.schemes, cites)),
        "preference_map": maps[0] if maps else None,
        "further_preference_maps": maps[1:],
        "cost_curves": list(chart_points.cost_curves(grids, cells, cites)),
        "reachable_rates": list(chart_points.reachable_rates(grids, cites)),
        "operating_points": [
            RulePoint(
                assumptions=rule.assumptions,
                rule=rule.name,
                false_positive_rate=rule.shares.false_positive_rate,
                sensitivity=rule.shares.sensitivity,
            )
            for rule in evaluation.rules.values()
            if rule.competes
        ],
        "equal_cost_lines": list(chart_points.equal_cost_lines(cells)),
    }


def _methods(study: AnalysisInputs, found: Findings, decision: Decision) -> Iterator[MethodDeclaration]:
    config, rules, cells = study.config, found.grid.evaluation.rules.values(), decision.cells
    measured = any(rule.measured for rule in rules)
    used: list[tuple[MethodDeclaration, object]] = [
        *((method, measured) for method in methods_of(Confusion)),
        (GROUP_RATIOS, found.readings.segments),
        (SEARCH, any(rule.chosen and not rule.policy for rule in config.rules) or decision.cost_curves),
        (TUNING, any(rule.chosen and rule.policy for rule in config.rules)),
        (CROSS_VALIDATION, decision.retune or any(rule.cross_validated for rule in decision.rules)),
        (PROJECTION, True),
        (FULL_QUEUES, any(work.scenario.has_capacity for work in found.grid.scenarios)),
        (COST, True),
        (PER_CASE_COST, any(scheme.per_case for scheme in config.cost_schemes)),
        (COST_INTERVALS, measured and cells),
        (BREAK_EVEN, config.rules and len(config.actions) == 2),
        (TIPPING_POINTS, cells),
        (REGRET, cells),
        (SETTLING, any(cell.too_close_to_call for cell in cells)),
        (RANGES, any(cell.holds_across_ranges is not None for cell in cells)),
        (SAVINGS, decision.savings),
        (RETUNE, cells and config.retunable_champion),
        (SAVING_CHANGED, decision.since_change),
        (BOUNDS, decision.unknown_outcomes),
        (ONE_SIDED, found.gaps.one_sided),
        *((method, measured and config.miss_columns) for method in AMOUNT_CAUGHT.methods),
        (SWAP_SET, decision.champion and any(rule.measured for rule in found.grid.evaluation.rules.values())),
        (CUTOFFS, decision.cutoffs),
        (NET_BENEFIT, decision.net_benefit),
        (CARRY_OVER_TEST, decision.carry_over),
    ]
    return (method for method, applies in used if applies)
