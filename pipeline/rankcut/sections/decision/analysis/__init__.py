"""The decision section: what it asks of the rows, and the records that it makes of the answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult
from rankcut.sections.decision.analysis.champion.recommendation import recommend
from rankcut.sections.decision.analysis.champion.savings import SAVINGS, savings, threshold_moves
from rankcut.sections.decision.analysis.champion.since_change import SINCE_CHANGE, since_change
from rankcut.sections.decision.analysis.cost_differences import CostDifferences
from rankcut.sections.decision.analysis.costs.break_even import BREAK_EVEN
from rankcut.sections.decision.analysis.costs.cells import ModelThresholds
from rankcut.sections.decision.analysis.costs.cost import (
    COST,
    PER_CASE_COST,
    PROJECTION,
    RATES_CARRY_OVER,
    ResolvedScenario,
)
from rankcut.sections.decision.analysis.costs.grid import CostGrid
from rankcut.sections.decision.analysis.costs.preference import TIPPING_POINTS
from rankcut.sections.decision.analysis.costs.ranges import RANGES
from rankcut.sections.decision.analysis.costs.regret import REGRET
from rankcut.sections.decision.analysis.costs.settling import SETTLING
from rankcut.sections.decision.analysis.costs.tipping_statements import tipping_statements
from rankcut.sections.decision.analysis.costs.uncertainty import COST_INTERVALS
from rankcut.sections.decision.analysis.cutoffs import CUTOFFS, cutoff_tables
from rankcut.sections.decision.analysis.net_benefit import NET_BENEFIT, net_benefit_curves
from rankcut.sections.decision.analysis.readings import outcomes_by_place
from rankcut.sections.decision.analysis.rules.amounts import amounts_by_rule, with_amounts
from rankcut.sections.decision.analysis.rules.carry_over import CARRY_OVER_TEST, carry_over, carry_over_evidence
from rankcut.sections.decision.analysis.rules.cuts import ChosenThreshold, choose_thresholds, stored_cuts
from rankcut.sections.decision.analysis.rules.digits import with_printed_thresholds
from rankcut.sections.decision.analysis.rules.evaluated import evaluate_rules, notices
from rankcut.sections.decision.analysis.rules.folds import CROSS_VALIDATION
from rankcut.sections.decision.analysis.rules.search import SEARCH, ThresholdCandidates
from rankcut.sections.decision.analysis.rules.slices import SliceFlags, count_slices, slice_records
from rankcut.sections.decision.analysis.swaps import SWAP_SET, swap_sets
from rankcut.sections.decision.metrics.amounts import AMOUNT_CAUGHT
from rankcut.sections.decision.metrics.cost import COST_DIFFERENCE
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alternatives import Swap
from rankcut.sections.decision.records.rules import Confusion, NetBenefit
from rankcut.sections.metric import methods_of
from rankcut.sections.study import Study
from rankcut.tally.curves import trace_curves
from rankcut.tally.flags import Cut, Flags, count_flags
from rankcut.tally.grid import Grids
from rankcut.tally.passes import ByClass, Inquiry, Scope, all_three, answer


class RuleThresholds(NamedTuple):
    choices: Mapping[str, ChosenThreshold]  # of the rules whose threshold is chosen by a method
    cuts: Mapping[str, Cut]  # of every rule that reads rows


@dataclass(frozen=True)
class RuleCounts:
    """What the section needs from the rows. The default is for a report of stated rates alone."""

    choices: Mapping[str, ChosenThreshold] = field(default_factory=dict)
    flags: Flags | None = None
    slices: list[SliceFlags] = field(default_factory=list)
    swaps: list[Swap] = field(default_factory=list)
    grids: Grids = field(default_factory=dict)
    thresholds: list[ModelThresholds] = field(default_factory=list)
    net_benefit: list[NetBenefit] = field(default_factory=list)


def analyse(study: Study) -> Inquiry[SectionResult[Decision]]:
    config, scope = study.config, study.scope
    if study.all_rows and not scope:  # no row has an outcome
        return SectionResult(Decision(rules=[]))
    scenarios = [ResolvedScenario.of(scenario, study.data) for scenario in config.scenarios_or_default]
    if scope is None:
        return (yield from decide(study, scenarios, RuleCounts()))
    curves, counted, grids = yield from all_three(
        study.curves.result(), _count_rules(study, scope), study.grids.result()
    )
    thresholds = [
        ModelThresholds(model, scope, curve, ThresholdCandidates.of(curve))
        for model, curve in (curves.by_model if curves else {}).items()
    ]
    counted = replace(counted, thresholds=thresholds, net_benefit=net_benefit_curves(grids, study.cites), grids=grids)
    return (yield from decide(study, scenarios, counted))


def settle_thresholds(study: Study) -> Inquiry[RuleThresholds]:
    """This takes a pass only if a threshold must be read off the curves."""
    config, scope, choices = study.config, study.all_rows, {}
    assert scope
    scenarios = [ResolvedScenario.of(scenario, study.data) for scenario in config.scenarios_or_default]
    if study.choosing:
        signs = {rule.model.name: rule.model.sign for rule in config.rules if rule.chosen}
        curves = answer(trace_curves(study.choosing, signs), study.choosing)
        assert curves
        choices = yield from choose_thresholds(config, study.choosing, curves.by_model, scenarios, judged_here=False)
    elif any(rule.chosen for rule in config.rules):
        curves = yield from study.curves.result()
        assert curves
        choices = yield from choose_thresholds(config, scope, curves.by_model, scenarios, judged_here=True)
    return RuleThresholds(choices, stored_cuts(config, choices, scope))


def _count_rules(study: Study, scope: Scope) -> Inquiry[RuleCounts]:
    """What each rule flags."""
    config, (choices, cuts) = study.config, (yield from study.thresholds.result())
    flags, sliced, swaps = yield from all_three(
        count_flags(scope, cuts, ByClass(config.amount_columns(True), config.amount_columns(False))),
        count_slices(study, cuts),
        swap_sets(config, scope, cuts, study.cites),
    )
    return RuleCounts(choices, flags, sliced, swaps)


def _against_champion(study: Study, grid: CostGrid, decision: Decision, counted: RuleCounts) -> Inquiry[Decision]:
    """The decision with its savings and recommendation, if it has a champion and costs."""
    config, scope, champion = study.config, study.scope, decision.champion
    if not (champion and decision.cells):
        return decision
    saved = list(savings(grid, champion))
    moves = list(threshold_moves(grid, champion))
    decision = decision.model_copy(
        update={"savings": saved, "recommendation": recommend(grid, champion, saved), "threshold_moves": moves}
    )
    if not scope:
        return decision
    recent = yield from since_change(config, scope, stored_cuts(config, counted.choices, scope), grid, decision)
    return decision.model_copy(update={"since_change": recent})


def decide(study: Study, scenarios: list[ResolvedScenario], counted: RuleCounts) -> Inquiry[SectionResult[Decision]]:
    config, cites, flags = study.config, study.cites, counted.flags
    rules = evaluate_rules(config, counted.choices, flags, cites)
    if not (config.rules or config.scenarios or config.cost_schemes):  # there is nothing to project or to price
        decision = Decision(rules=[rule.record for rule in rules], net_benefit=counted.net_benefit)
        return SectionResult(decision, [NET_BENEFIT] if counted.net_benefit else [])
    rules = [with_amounts(rule, flags, config.miss_columns) for rule in rules]
    grid = CostGrid.of(config, rules, scenarios, counted.thresholds, flags, cites)
    periods = [part for part in counted.slices if part.header["is_period"]]
    decision = grid.decision()
    decision = decision.model_copy(
        update={
            "champion": config.champion_rule,
            "swaps": counted.swaps,
            "cutoffs": cutoff_tables(config, counted.grids, rules, scenarios, cites),
            "net_benefit": counted.net_benefit,
            "slices": slice_records(counted.slices, rules, cites),
            "carry_over": carry_over(periods, rules, config.analysis.material_change, cites),
        }
    )
    decision = yield from _against_champion(study, grid, decision, counted)
    decision = yield from with_printed_thresholds(study, decision)
    measured = any(rule.measured for rule in rules)
    used: list[tuple[MethodDeclaration, object]] = [
        *((method, measured) for method in methods_of(Confusion)),
        (SEARCH, counted.choices or decision.cost_curves),
        (CROSS_VALIDATION, any(rule.held_out for rule in rules)),
        (PROJECTION, True),
        (COST, True),
        (PER_CASE_COST, any(scheme.per_case for scheme in config.cost_schemes)),
        (COST_INTERVALS, measured and decision.cells),
        (BREAK_EVEN, config.rules),
        (TIPPING_POINTS, decision.cells),
        (REGRET, decision.cells),
        (SETTLING, any(cell.too_close_to_call for cell in decision.cells)),
        (RANGES, any(cell.holds_across_ranges is not None for cell in decision.cells)),
        (SAVINGS, decision.savings),
        (SINCE_CHANGE, decision.since_change),
        *((method, measured and config.miss_columns) for method in AMOUNT_CAUGHT.methods),
        (SWAP_SET, decision.swaps),
        (CUTOFFS, decision.cutoffs),
        (NET_BENEFIT, decision.net_benefit),
        (CARRY_OVER_TEST, decision.carry_over),
    ]
    bases: dict[object, object] = dict(outcomes_by_place(rules, flags, counted.slices, config.limited_columns))
    bases.update(amounts_by_rule(rules, flags, config.miss_columns).items())
    bases[COST_DIFFERENCE.key] = CostDifferences(scenarios, grid.scheme_costs, grid.near_capacity)
    return SectionResult(
        decision,
        methods=[method for method, applies in used if applies],
        notices=list(notices(rules)),
        bases=bases,
        tipping_points=tipping_statements(decision, cites),
        tested={RATES_CARRY_OVER.id: carry_over_evidence(decision.carry_over)} if decision.carry_over else {},
    )
