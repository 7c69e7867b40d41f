"""Where two rules cost the same."""

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.costs import CostSchemeConfig
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario, class_cost
from rankcut.sections.decision.analysis.costs.weighted_rates import CostWeightedRates
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records.costs import BreakEvenCostRatio, BreakEvenPrevalence
from rankcut.stats.tolerance import difference

BREAK_EVEN = MethodDeclaration(
    name="Break-even points and the preference map",
    formula="With the cost ratio r = (miss − catch) / (false alarm − correct pass), two rules cost the same when "
    "r × p / (1 − p) equals the difference of their false-positive rates over the difference of their sensitivities. "
    "Solved for r or for the prevalence p, this gives the break-even points and the map's borders. With per-case "
    "costs, each case counts in the two rates by what an error on it costs, and r scales every event's costs alike. "
    "The map shows the cheapest rule within capacity.",
    reference="Provost and Fawcett (2001), Machine Learning 42, 203–231.",
    limits="Thresholds stay where they are, and sampling error is left out. A break-even compares costs alone, so a "
    "cheaper rule may be over capacity; the tables say where.",
)


def _balance(
    a: EvaluatedRule, b: EvaluatedRule, on_events: float, on_non_events: float
) -> tuple[float | None, str | None]:
    """The weight w of events at which two rules cost the same, and the cheaper rule above it.

    `on_events` and `on_non_events` are a's cost less b's, per case of each class, so w × on_events + on_non_events = 0.
    If there is no such w above 0, it is None and the rule named is the cheaper throughout.
    """
    lead = on_events or on_non_events
    cheaper = None if lead == 0 else a.name if lead < 0 else b.name
    return (-on_non_events / on_events if on_events * on_non_events < 0 else None), cheaper


def _why_none(field: str, value: float | None, cheaper: str | None) -> dict[str, str]:
    reason = (
        "There is no break-even: one is the cheaper throughout, though it may be over capacity."
        if cheaper
        else "They always cost the same."
    )
    return {field: reason} if value is None else {}


def break_even_ratio(
    a: EvaluatedRule, b: EvaluatedRule, scenario: ResolvedScenario, rates: CostWeightedRates, ids: list[str]
) -> BreakEvenCostRatio:
    (caught_a, alarms_a), (caught_b, alarms_b) = rates.by_rule[a.name], rates.by_rule[b.name]
    weight, cheaper = _balance(a, b, difference(caught_b, caught_a), difference(alarms_a, alarms_b))
    ratio = weight and weight * (1 - scenario.prevalence) / scenario.prevalence
    return BreakEvenCostRatio(
        assumptions=ids,
        cost_scheme=rates.cost_scheme,
        undefined=_why_none("ratio", ratio, cheaper),
        a=a.name,
        b=b.name,
        scenario=scenario.name,
        ratio=ratio,
        cheaper_above=cheaper,
    )


def break_even_prevalence(
    a: EvaluatedRule, b: EvaluatedRule, scheme: CostSchemeConfig, ids: list[str]
) -> BreakEvenPrevalence:
    gaps = (difference(class_cost(a.point, scheme, e), class_cost(b.point, scheme, e)) for e in (True, False))
    odds, cheaper = _balance(a, b, *gaps)
    return BreakEvenPrevalence(
        assumptions=ids,
        undefined=_why_none("prevalence", odds, cheaper),
        a=a.name,
        b=b.name,
        cost_scheme=scheme.name,
        prevalence=odds and odds / (1 + odds),
        cheaper_above=cheaper,
    )
