"""Where two rules that flag or pass cost the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.config import bounds
from rankcut.sections.decision.analysis.costs.cells import PricedCell, scheme_assumptions
from rankcut.sections.decision.analysis.prices import COST, Prices
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule, Evaluation
from rankcut.sections.decision.analysis.scenarios import PROJECTION
from rankcut.sections.decision.analysis.workloads import ScenarioWork
from rankcut.sections.decision.records.costs import BreakEvenCostRatio, BreakEvenPrevalence
from rankcut.stats.tolerance import difference
from rankcut.tally.measures import EVENTS, NON_EVENTS
from rankcut.tally.sorting import Floats

BREAK_EVEN = MethodDeclaration(
    name="Break-even points and the preference map",
    formula="With the cost ratio r = (miss − catch) / (false alarm − correct pass), two rules cost the same when "
    "r × p / (1 − p) is the difference of their false-positive rates over that of their sensitivities. Each {case} "
    "counts in those rates by what an error on it costs. The map and the break-even ratios work full queues.",
    reference="Provost and Fawcett (2001), Machine Learning 42, 203–231.",
    limits="Thresholds stay where they are, and sampling error is left out. Break-even prevalences ignore capacity.",
)


@dataclass(frozen=True)
class CostWeighting:
    """Turns shares into two rates, such that cost rises with r × p × (1 − the first) + (1 − p) × the second."""

    cost_scheme: str | None  # None for all fixed costs, where the rates are sensitivity and the false-positive rate
    factors: Floats  # by measure and rate

    @classmethod
    def plain(cls, measures: int) -> "CostWeighting":
        return cls(None, np.eye(measures)[:, [EVENTS, NON_EVENTS]])

    @classmethod
    def under(cls, prices: Prices, table: Floats, means: Floats) -> "CostWeighting | None":
        """None for per-case costs without a cost ratio above 0, since there is then no ratio to move."""
        if not prices.scheme.per_case:
            return cls.plain(len(means))
        if (prices.ratio_of(table, means) or 0) <= 0:
            return None
        steps = np.column_stack([(table[1] - table[0]) * prices.of_class(event) for event in (True, False)])
        return cls(prices.name, steps / (means @ steps))

    def rates(self, by_action: Floats) -> Floats:
        """How far a rule's cost for each class lies along the way from flagging nobody to flagging everybody."""
        return by_action[..., 1, :] @ self.factors + 0.0


def _balance(a: str, b: str, on_events: float, on_non_events: float) -> tuple[float | None, str | None]:
    """The weight w of events at which two rules cost the same, and the cheaper rule above it.

    `on_events` and `on_non_events` are a's cost less b's, per case of each class, so w × on_events + on_non_events = 0.
    If there is no such w above 0, it is None and the rule named is the cheaper throughout.
    """
    lead = on_events or on_non_events
    cheaper = None if lead == 0 else a if lead < 0 else b
    return (-on_non_events / on_events if on_events * on_non_events < 0 else None), cheaper


def _why_none(field: str, value: float | None, cheaper: str | None) -> dict[str, str]:
    reason = "There is no break-even: one is the cheaper throughout." if cheaper else "They always cost the same."
    return {field: reason} if value is None else {}


def _pairs(evaluation: Evaluation) -> list[tuple[EvaluatedRule, EvaluatedRule]]:
    return list(combinations((rule for rule in evaluation.rules.values() if rule.competes), 2))


def break_even_ratios(
    evaluation: Evaluation,
    scenarios: Sequence[ScenarioWork],
    schemes: Sequence[Prices],
    cells: Sequence[PricedCell],
    cites: Citations,
) -> Iterator[BreakEvenCostRatio]:
    """One set serves all fixed costs, and each scheme of per-case costs has its own."""
    pairs = _pairs(evaluation)
    by_case = [prices for prices in schemes if prices.scheme.per_case]
    sets = [
        (weighting, scheme_assumptions(prices, cites))
        for prices in by_case
        if (weighting := CostWeighting.under(prices, prices.table, evaluation.mean_amounts))
    ]
    if len(by_case) < len(schemes) or not by_case:
        sets.insert(0, (CostWeighting.plain(len(evaluation.measures)), []))
    too_many = len(sets) * len(scenarios) * len(pairs) > bounds.BREAK_EVENS
    preferred: Mapping[object, str] = {tuple(cell.names.values()): cell.preferred for cell in cells}
    for (weighting, of_scheme), work in product(sets, scenarios):
        scenario, scheme = work.scenario, weighting.cost_scheme
        rates = {name: weighting.rates(each.shares.by_action).tolist() for name, each in work.workloads.items()}
        for a, b in pairs:
            if too_many and scheme and preferred[scenario.name, scheme] not in (a.name, b.name):
                continue
            (caught_a, alarms_a), (caught_b, alarms_b) = rates[a.name], rates[b.name]
            weight, cheaper = _balance(a.name, b.name, difference(caught_b, caught_a), difference(alarms_a, alarms_b))
            ratio = weight and weight * (1 - scenario.prevalence) / scenario.prevalence
            setting = cites.scenarios[scenario.name] + of_scheme
            yield BreakEvenCostRatio(
                assumptions=cite(a.assumptions, b.assumptions, setting, PROJECTION.ids, COST.ids),
                undefined=_why_none("ratio", ratio, cheaper),
                a=a.name,
                b=b.name,
                scenario=scenario.name,
                cost_scheme=scheme,
                ratio=ratio,
                cheaper_above=cheaper,
            )


def break_even_prevalences(
    evaluation: Evaluation, schemes: Sequence[Prices], cites: Citations
) -> Iterator[BreakEvenPrevalence]:
    for prices in schemes:
        costs = {
            name: [prices.class_cost(rule.shares, event) for event in (True, False)]
            for name, rule in evaluation.rules.items()
        }
        for a, b in _pairs(evaluation):
            odds, cheaper = _balance(a.name, b.name, *map(difference, costs[a.name], costs[b.name]))
            yield BreakEvenPrevalence(
                assumptions=cite(a.assumptions, b.assumptions, scheme_assumptions(prices, cites), PROJECTION.ids),
                undefined=_why_none("prevalence", odds, cheaper),
                a=a.name,
                b=b.name,
                cost_scheme=prices.name,
                prevalence=odds and odds / (1 + odds),
                cheaper_above=cheaper,
            )
