"""The decision section's tables of what would change the answer."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from rankcut.exhibits.formats import COUNT, NUMBER, PERCENT, ROUGH, SPELT, Format
from rankcut.exhibits.table import Abridge, Column, Null, Table, joined
from rankcut.sections.decision.exhibits.cost_tables import MOST_CELLS
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell, InputChange
from rankcut.sections.decision.wording import located, value_in_words
from rankcut.text.messages import say
from rankcut.text.spelling import capitalised, quoted, significant

TIPPING = {  # field of Robustness: what moves, how it is spelt
    "prevalence_below": ("Prevalence", "Below", PERCENT),
    "prevalence_above": ("Prevalence", "Above", PERCENT),
    "cost_ratio_below": ("Cost ratio", "Below", NUMBER),
    "cost_ratio_above": ("Cost ratio", "Above", NUMBER),
    "sensitivity_below": ("Sensitivity", "Below", PERCENT),
    "specificity_below": ("Specificity", "Below", PERCENT),
}


def tables(decision: Decision) -> Iterator[Table]:
    if decision.cells:
        yield _tipping_points(decision)
        yield _robustness(decision)
    if len(decision.cells) > 1:
        yield _regrets(decision)
    ratio = Column("Cost ratio", "ratio", NUMBER, spread=True)
    yield _break_evens("cost-ratios", decision.break_even_cost_ratios, ratio, "scenario", decision)
    prevalence = Column("Prevalence", "prevalence", PERCENT, spread=True)
    yield _break_evens("prevalences", decision.break_even_prevalences, prevalence, "cost_scheme", decision)


def _tipping_points(decision: Decision) -> Table:
    """The page gives the numbers that the author typed. The cost ratio and the rates are in the workbook."""
    schemes = {scheme.name: scheme for scheme in decision.cost_schemes}
    capacities = {scenario.name: scenario.capacities for scenario in decision.scenarios}

    def stated(cell: Cell, quantity: str, action: str | None) -> float:
        if quantity == "prevalence":
            return cell.prevalence
        return capacities[cell.scenario][action] if action else schemes[cell.cost_scheme].input(quantity).value

    def in_words(row: Any, value: float) -> tuple[str, str]:
        if row.action:
            return say("the capacity of {action}", action=quoted(row.action)), significant(value)
        return value_in_words(row.quantity, value, schemes[row.cost_scheme])

    def side(rising: bool) -> Any:
        def words(row: Any) -> str | None:
            tip = row.tips.get(rising)
            return tip and say("{value}: {rule}", value=in_words(row, tip.value)[1], rule=tip.successor)

        return words

    advised = decision.advised_rule
    retuned = decision.retune.cells if decision.retune and advised is decision.retune.rule else None
    rows = []
    for place, cell in enumerate(decision.cells):
        by_input: dict[tuple[str, str | None], dict[bool, InputChange]] = {}
        for tip in retuned[place].tipping_points if retuned else cell.tipping_points:
            by_input.setdefault((tip.quantity, tip.action), {})[tip.rising] = tip
        leader = advised.name if advised and retuned else cell.preferred
        rows += [
            joined(cell, leader=leader, quantity=quantity, action=action, tips=tips, now=stated(cell, quantity, action))
            for (quantity, action), tips in by_input.items()
        ]

    def distance(row: Any) -> float:
        return min(abs(math.log(tip.value / row.now)) if tip.value * row.now > 0 else 99 for tip in row.tips.values())

    def in_full(heading: str, rising: bool) -> Iterator[Column]:
        yield Column(heading, lambda row: row.tips[rising].value if rising in row.tips else None, NUMBER, on_page=False)
        yield Column(
            f"{heading}, to", lambda row: row.tips[rising].successor if rising in row.tips else None, on_page=False
        )

    return Table(
        "tipping-inputs",
        "Where another rule would be cheaper",
        rows,
        [
            Column("Scenario", "scenario", on_page=False),
            Column("Cost scheme", "cost_scheme", on_page=False),
            Column("Rule", "leader", on_page=False),
            Column("What moves", lambda row: capitalised(in_words(row, row.now)[0])),
            Column("Now", lambda row: in_words(row, row.now)[1], SPELT, in_full=False),
            Column("Now", "now", NUMBER, on_page=False),
            Column("Cheaper below", side(False), in_full=False),
            Column("Cheaper above", side(True), in_full=False),
            *in_full("Below", False),
            *in_full("Above", True),
        ],
        subtitle="One thing moves at a time, and all else stays as stated",
        group=lambda row: located(say("against {rule}", rule=quoted(row.leader)), [row], decision),
        abridge=Abridge(8, distance, "the nearest"),
        on_page=decision.costs_hold and not decision.preference_map,
    )


def _robustness(decision: Decision) -> Table:
    def columns(field: str, moves: str, side: str, style: Format) -> list[Column]:
        point = attrgetter(f"robustness.{field}")

        def value(cell: Cell) -> float | Null:
            if point(cell):
                return point(cell).value
            unmeasured = field.startswith("cost_ratio") and cell.cost_ratio is None
            return Null(cell.undefined["cost_ratio"] if unmeasured else "There is no tipping point in this direction")

        successor = Column(f"{side}, to", lambda cell: point(cell) and point(cell).successor, over=moves, on_page=False)
        return [Column(side, value, style, moves), successor]

    moved = [column for field, spelt in TIPPING.items() for column in columns(field, *spelt)]
    return Table(
        "tipping-points",
        "Where the preferred rule would lose",
        decision.cells,
        [
            Column("Scenario", "scenario"),
            Column("Cost scheme", "cost_scheme"),
            Column("Preferred", "preferred"),
            Column("Now", "prevalence", PERCENT, "Prevalence"),
            *moved[:4],
            Column("Now", "cost_ratio", NUMBER, "Cost ratio", "A false alarm costs nothing extra"),
            *moved[4:],
        ],
        subtitle="One thing moves at a time, and all else stays as stated",
        abridge=Abridge(MOST_CELLS),
        on_page=False,
    )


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
            Column(say("Per {cases}"), lambda regret: populations.get(regret.scenario), COUNT),
            Column("Scenario", "scenario", over="Where it is worst"),
            Column("Cost scheme", "cost_scheme", over="Where it is worst"),
            Column("Standing", lambda regret: "least regret" if regret.least else None),
        ],
        notes=["Regret is what a rule costs above the preferred rule."],
        tone=lambda regret: "strong" if regret.least else "",
        abridge=Abridge(10, lambda r: -1 if r.least else 1e300 if r.worst is None else r.worst, "the least regrets"),
        on_page=decision.costs_hold and not decision.champion and len({cell.preferred for cell in decision.cells}) > 1,
    )


def _break_evens(key: str, pairs: Sequence[Any], measure: Column, side: str, decision: Decision) -> Table:
    across = attrgetter(side)
    preferred = {cell.preferred for cell in decision.cells}
    per_case = any(scheme.per_case for scheme in decision.cost_schemes)
    baselines = {rule.name for rule in decision.rules if rule.baseline}

    def rank(pair: Any) -> float:
        only_baselines = {pair.a, pair.b} == baselines and len(decision.rules) > len(baselines)
        return math.inf if only_baselines else len({pair.a, pair.b} - preferred)

    columns = [
        Column("Rule A", "a"),
        Column("Rule B", "b"),
        Column("Cheaper above it", lambda pair: pair.cheaper_above or Null("They always cost the same")),
        Column(side.replace("_", " ").capitalize(), across),
        measure,
    ]
    notes = ["Where there is no break-even, the rule named is the cheaper throughout."]
    if any(scenario.capacities for scenario in decision.scenarios):
        notes.append("Full queues are worked." if side == "scenario" else "Capacity is left out.")
    if per_case and side == "scenario":
        columns.insert(0, Column("Costs", lambda pair: pair.cost_scheme or "any fixed costs"))
    if side == "scenario" and any(pair.cost_scheme for pair in pairs):
        notes.append(say("Where costs vary by {case}, the ratio is that of their means, and scales every miss alike."))
    return Table(
        f"break-even-{key}",
        say(
            "The cost ratio at which two rules cost the same"
            if side == "scenario"
            else "The {event} rate at which two rules cost the same"
        ),
        pairs,
        columns,
        notes=notes,
        across=across,
        most_across=5,
        abridge=Abridge(8, rank, "first the pairs with a preferred rule"),
        on_page=decision.costs_hold and not decision.cells,
    )
