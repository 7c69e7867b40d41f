"""The decision section: what it asks of the rows, and the records that it makes of the answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pipeline.assumptions.declarations import Declaration, Findings
from pipeline.assumptions.settings import Citations
from pipeline.config.schema import Config
from pipeline.decision.break_even import BREAK_EVEN
from pipeline.decision.carry_over import CARRY_OVER_TEST, carry_over
from pipeline.decision.cells import Pricing, Thresholds
from pipeline.decision.confusion import RATES
from pipeline.decision.cost import COST, PER_CASE_COST, PROJECTION, Conditions
from pipeline.decision.cuts import Choice, stored_cuts
from pipeline.decision.folds import CROSS_VALIDATION
from pipeline.decision.grid import Grid
from pipeline.decision.net_benefit import NET_BENEFIT
from pipeline.decision.preference import TIPPING_POINTS
from pipeline.decision.regret import REGRET
from pipeline.decision.rules import contenders, notices
from pipeline.decision.search import SEARCH, Ladder
from pipeline.decision.slices import SliceFlags, count_slice, slice_records
from pipeline.decision.uncertainty import COST_INTERVALS, CostUncertainty
from pipeline.results.decision import Decision, NetBenefit
from pipeline.tally.curves import Curve
from pipeline.tally.flags import Flags, count_flags
from pipeline.tally.passes import ByClass, Inquiry, Scope, both, together
from pipeline.tally.slices import SliceScope


@dataclass(frozen=True)
class Counted:
    """What the section needs from the rows. The default is for a report of stated rates alone."""

    choices: Mapping[str, Choice] = field(default_factory=dict)
    flags: Flags | None = None
    slices: list[SliceFlags] = field(default_factory=list)
    thresholds: list[Thresholds] = field(default_factory=list)
    net_benefit: list[NetBenefit] = field(default_factory=list)


def count(config: Config, scope: Scope, slices: list[SliceScope], choices: Mapping[str, Choice]) -> Inquiry[Counted]:
    cuts = stored_cuts(config, choices, scope)
    flags, sliced = yield from both(
        count_flags(scope, cuts, ByClass(config.amount_columns(True), config.amount_columns(False))),
        together(count_slice(part, cuts) for part in slices if cuts),
    )
    return Counted(choices, flags, sliced)


def thresholds_of(scope: Scope, curves: Mapping[str, Curve]) -> list[Thresholds]:
    return [Thresholds(model, scope, curve, Ladder.of(curve)) for model, curve in curves.items()]


def decide(config: Config, scenarios: list[Conditions], counted: Counted, cites: Citations) -> Findings[Decision]:
    flags = counted.flags
    rules = contenders(config, counted.choices, flags, cites)
    if not (config.rules or config.scenarios or config.cost_schemes):  # there is nothing to project or to price
        decision = Decision(rules=[rule.record for rule in rules], net_benefit=counted.net_benefit)
        return Findings(decision, [NET_BENEFIT] if counted.net_benefit else [])
    by_name = {rule.name: rule for rule in rules}
    pricings = [
        Pricing(scheme, by_name, counted.thresholds, CostUncertainty(flags, scheme) if flags else None)
        for scheme in config.cost_schemes
    ]
    periods = [part for part in counted.slices if part.header["is_period"]]
    decision = Grid(rules, scenarios, pricings, counted.thresholds, cites).decision()
    decision = decision.model_copy(
        update={
            "net_benefit": counted.net_benefit,
            "slices": slice_records(counted.slices, rules, cites),
            "carry_over": carry_over(periods, rules, config.analysis.material_change, cites),
        }
    )
    measured = any(rule.measured for rule in rules)
    used: list[tuple[Declaration, object]] = [
        (RATES, measured),
        (SEARCH, counted.choices or decision.cost_curves),
        (CROSS_VALIDATION, any(rule.held_out for rule in rules)),
        (PROJECTION, True),
        (COST, True),
        (PER_CASE_COST, any(scheme.per_case for scheme in config.cost_schemes)),
        (COST_INTERVALS, measured and decision.cells),
        (BREAK_EVEN, config.rules),
        (TIPPING_POINTS, decision.cells),
        (REGRET, decision.cells),
        (NET_BENEFIT, decision.net_benefit),
        (CARRY_OVER_TEST, decision.carry_over),
    ]
    return Findings(decision, [method for method, applies in used if applies], list(notices(rules)))
