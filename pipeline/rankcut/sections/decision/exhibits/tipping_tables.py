"""The decision section's tables of what would change the answer."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from rankcut.exhibits.formats import COUNT, NUMBER, PERCENT, ROUGH, Format
from rankcut.exhibits.table import Abridge, Column, Null, Table
from rankcut.sections.decision.exhibits.cost_tables import MOST_CELLS
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.text.spelling import listed

TIPPING = {  # field of Robustness: what moves, how it is spelt
    "prevalence_below": ("Prevalence", "Below", PERCENT),
    "prevalence_above": ("Prevalence", "Above", PERCENT),
    "cost_ratio_below": ("Cost ratio", "Below", NUMBER),
    "cost_ratio_above": ("Cost ratio", "Above", NUMBER),
    "sensitivity_below": ("Sensitivity", "Below", PERCENT),
    "specificity_below": ("Specificity", "Below", PERCENT),
}
CAUSES = {"cost": "cost", "over_capacity": "it goes over capacity", "within_capacity": "a rival comes within capacity"}


def tables(decision: Decision) -> Iterator[Table]:
    if decision.cells:
        yield _tipping_points(decision.cells)
    if len(decision.cells) > 1:
        yield _regrets(decision)
    ratio = Column("Cost ratio", "ratio", NUMBER, spread=True)
    yield _break_evens("cost-ratios", decision.break_even_cost_ratios, ratio, "scenario", decision)
    prevalence = Column("Prevalence", "prevalence", PERCENT, spread=True)
    yield _break_evens("prevalences", decision.break_even_prevalences, prevalence, "cost_scheme", decision)


def _tipping_points(cells: list[Cell]) -> Table:
    def columns(field: str, moves: str, side: str, style: Format) -> list[Column]:
        point = attrgetter(f"robustness.{field}")

        def value(cell: Cell) -> float | Null:
            if point(cell):
                return point(cell).value
            unmeasured = moves == "Cost ratio" and cell.cost_ratio is None
            return Null(cell.undefined["cost_ratio"] if unmeasured else "There is no tipping point in this direction")

        return [
            Column(side, value, style, moves),
            Column(f"{side}, to", lambda cell: point(cell) and point(cell).successor, over=moves, on_page=False),
            Column(
                f"{side}, cause", lambda cell: point(cell) and CAUSES.get(point(cell).cause), over=moves, on_page=False
            ),
        ]

    moved = [column for field, spelt in TIPPING.items() for column in columns(field, *spelt)]
    return Table(
        "tipping-points",
        "Where the preferred rule would lose",
        cells,
        [
            Column("Scenario", "scenario"),
            Column("Cost scheme", "cost_scheme"),
            Column("Preferred", "preferred"),
            Column("Now", "prevalence", PERCENT, "Prevalence"),
            *moved[:6],
            Column("Now", "cost_ratio", NUMBER, "Cost ratio", "A false alarm costs nothing extra"),
            *moved[6:],
            Column("Caused by capacity", _caused_by_capacity),
        ],
        subtitle="One thing moves at a time, and all else stays as stated",
        abridge=Abridge(MOST_CELLS),
    )


def _caused_by_capacity(cell: Cell) -> str | None:
    tips = ((getattr(cell.robustness, field), f"{moves} {side}") for field, (moves, side, _) in TIPPING.items())
    return "; ".join(name.lower() for tip, name in tips if tip and tip.cause not in (None, "cost")) or None


def _regrets(decision: Decision) -> Table:
    populations = {scenario.name: scenario.population for scenario in decision.scenarios}
    return Table(
        "regrets",
        "If one rule must serve everywhere: its worst regret",
        decision.regrets,
        [
            Column("Rule", "rule"),
            Column("Worst regret", "worst", ROUGH),
            Column("Unit", "unit"),
            Column("Per cases", lambda regret: populations.get(regret.scenario), COUNT),
            Column("Scenario", "scenario", over="Where it is worst"),
            Column("Cost scheme", "cost_scheme", over="Where it is worst"),
            Column("Standing", lambda regret: "least regret" if regret.least else None),
        ],
        notes=["Regret is what a rule costs above the preferred rule."],
        tone=lambda regret: "strong" if regret.least else "",
        abridge=Abridge(10, lambda r: -1 if r.least else 1e300 if r.worst is None else r.worst, "the least regrets"),
    )


def _shut_out(decision: Decision) -> dict[str, str]:
    """For each rule that cannot be preferred somewhere, whatever it costs: its name, and where."""
    found = {}
    for rule in decision.rules:
        over = [p.scenario for p in decision.projections if p.rule == rule.name and not p.within_capacity]
        if rule.barred:
            found[rule.name] = f"{rule.name} cannot be preferred"
        elif over:
            found[rule.name] = f"{rule.name} is over capacity in {listed(over, 3)}"
    return found


def _break_evens(key: str, pairs: Sequence[Any], measure: Column, side: str, decision: Decision) -> Table:
    across, shut_out = attrgetter(side), _shut_out(decision)
    preferred = {cell.preferred for cell in decision.cells}
    per_case = any(price.column for scheme in decision.cost_schemes for price in scheme.prices)
    baselines = {rule.name for rule in decision.rules if rule.model is None}

    def rank(pair: Any) -> float:
        only_baselines = {pair.a, pair.b} == baselines and len(decision.rules) > len(baselines)
        return math.inf if only_baselines else len({pair.a, pair.b} - preferred)

    columns = [
        Column("Rule A", "a"),
        Column("Rule B", "b"),
        Column("Cheaper above it", lambda pair: pair.cheaper_above or Null("They always cost the same")),
        Column(side.replace("_", " ").capitalize(), across),
        measure,
        Column("Note", lambda pair: "; ".join(shut_out[name] for name in (pair.a, pair.b) if name in shut_out) or None),
    ]
    notes = ["Where there is no break-even, the rule named is the cheaper throughout."]
    if shut_out:
        notes.append("A rule that is over capacity is not preferred there, however cheap it is.")
    if per_case and side == "scenario":
        columns.insert(0, Column("Costs", lambda pair: pair.cost_scheme or "any fixed costs"))
    if side == "scenario" and any(pair.cost_scheme for pair in pairs):
        notes.append("Under per-case costs, the ratio is that of the mean costs, and scales every event's costs alike.")
    return Table(
        f"break-even-{key}",
        f"The {measure.heading.lower()} at which two rules cost the same",
        pairs,
        columns,
        notes=notes,
        across=across,
        most_across=5,
        abridge=Abridge(8, rank, "first the pairs with a preferred rule"),
    )
