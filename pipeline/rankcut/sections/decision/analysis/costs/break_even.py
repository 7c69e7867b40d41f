"""Where two rules cost the same."""

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.costs import CostSchemeConfig
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario, class_cost
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records.costs import BreakEvenCostRatio, BreakEvenPrevalence
from rankcut.stats.tolerance import difference

BREAK_EVEN = MethodDeclaration(
    name="Break-even points and the preference map",
    formula="With the cost ratio r = (miss − catch) / (false alarm − correct pass), two rules cost the same when "
    "r × p / (1 − p) equals the difference of their false-positive rates over the difference of their sensitivities. "
    "Solved for r or for the prevalence p, this gives the break-even points and the map's borders.",
    reference="Provost and Fawcett (2001), Machine Learning 42, 203–231.",
    limits="Capacity is left out. Break-even cost ratios and the map hold for fixed costs, not per-case ones.",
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
    reason = "One of them always costs less." if cheaper else "They always cost the same."
    return {field: reason} if value is None else {}


def break_even_ratio(
    a: EvaluatedRule, b: EvaluatedRule, scenario: ResolvedScenario, ids: list[str]
) -> BreakEvenCostRatio:
    weight, cheaper = _balance(
        a,
        b,
        difference(b.point.sensitivity, a.point.sensitivity),
        difference(a.point.false_positive_rate, b.point.false_positive_rate),
    )
    ratio = weight and weight * (1 - scenario.prevalence) / scenario.prevalence
    return BreakEvenCostRatio(
        assumptions=ids,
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
