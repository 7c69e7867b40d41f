"""The decision section's tables of what each rule costs."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from rankcut.exhibits.formats import AMOUNT, COUNT, NUMBER, PERCENT, SPELT, STATED, THRESHOLD
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell, Price
from rankcut.sections.decision.wording import DOUBTS, basis, noise, verdict
from rankcut.text import spelling

CELL = [
    Column("Scenario", "scenario", on_page=False),
    Column("Cost scheme", "cost_scheme", on_page=False),
    Column("Unit", "unit", on_page=False),
    Column("Population", "population", COUNT, on_page=False),
]
MOST_CELLS = 20


def _price(heading: str, field: str) -> Iterator[Column]:
    """In words on the page. Elsewhere it is a number, with the column that it multiplies beside it."""
    price, over = attrgetter(field), "Cost of one case"
    yield Column(heading, lambda scheme: _price_in_words(price(scheme)), SPELT, over, in_full=False)
    yield Column(heading, attrgetter(f"{field}.times"), STATED, over, on_page=False)
    yield Column(f"{heading}, times the column", attrgetter(f"{field}.column"), over=over, on_page=False)
    yield Column(f"{heading}, range", attrgetter(f"{field}.between"), STATED.interval, over, on_page=False)


def _price_in_words(price: Price) -> str:
    ends = " ({} to {})".format(*map(spelling.stated, price.between)) if price.between else ""
    return spelling.stated(price.times) + ends + (f" × {price.column}" if price.column else "")


def tables(decision: Decision) -> Iterator[Table]:
    yield Table(
        "cost-schemes",
        "Cost schemes",
        decision.cost_schemes,
        [
            Column("Cost scheme", "name"),
            Column("Unit", "unit"),
            *_price("False alarm", "false_positive"),
            *_price("Miss", "false_negative"),
            *_price("Event flagged", "true_positive"),
            *_price("Non-event passed", "true_negative"),
            Column("Cost ratio", "cost_ratio", NUMBER, null="There is no single ratio"),
        ],
        notes=["The cost ratio is the extra cost of a miss over the extra cost of a false alarm."],
    )
    if decision.cells:
        yield _grid(decision.cells)
        yield _preferred(decision.cells)
        yield from _costs(decision.cells)


def cell_heading(cell: Any) -> str:
    return f"{cell.scenario}, {cell.cost_scheme}: {basis(cell)}"


def in_cell(cell: Cell, record: Any, **more: Any) -> Any:
    """A record, with the fields of its cell that a row needs."""
    shared = {name: getattr(cell, name) for name in ("scenario", "cost_scheme", "unit", "population")}
    return joined(record, **shared, **more)


def _grid(cells: list[Cell]) -> Table:
    def marked(cell: Cell) -> str:
        return cell.preferred + (f"\N{NO-BREAK SPACE}{DOUBTS[verdict(cell)]}" if verdict(cell) in DOUBTS else "")

    scheme = attrgetter("cost_scheme")
    return Table(
        "grid",
        "The preferred rule in every scenario, under every cost scheme",
        cells,
        [Column("Scenario", "scenario"), Column("Cost scheme", scheme), Column("Preferred rule", marked, spread=True)],
        notes=[f"{mark} {word.capitalize()}." for word, mark in DOUBTS.items() if word in map(verdict, cells)],
        across=scheme,
        most_across=10,
        abridge=Abridge(2 * MOST_CELLS),
    )


def _preferred(cells: list[Cell]) -> Table:
    def lead(cell: Cell, field: str) -> Any:
        return next((getattr(cost, field) for cost in cell.costs if cost.rule == cell.runner_up), None)

    near = any(cell.capacity_in_doubt for cell in cells)
    one_basis = len(set(map(basis, cells))) == 1
    meanings = {
        "too_close": "Too close to call: the 95% interval of its lead over some other rule includes zero"
        + (
            ", or the choice hangs on a rule whose number flagged may lie either side of the capacity." if near else "."
        ),
        "tie": "A tie goes to the rule that flags fewer.",
        "untested": "Untested: no rate was measured, so there is no interval.",
    }
    return Table(
        "preferred",
        "The preferred rule, and how sure that is",
        cells,
        [
            Column("Scenario", "scenario"),
            Column("Cost scheme", "cost_scheme"),
            Column("Preferred", "preferred"),
            Column("Cost", "cost", AMOUNT, rounded_to=noise),
            Column("In", basis, in_full=False, on_page=not one_basis),
            *CELL[2:],
            Column("Runner-up", "runner_up"),
            Column("Lead", lambda cell: lead(cell, "excess"), AMOUNT, rounded_to=noise),
            Column(
                "95% interval of the lead", lambda cell: lead(cell, "excess_interval"), AMOUNT.interval, on_page=False
            ),
            Column("Verdict", verdict),
            Column("Near capacity", lambda cell: "; ".join(cell.capacity_in_doubt) or None),
            Column("Tied with", lambda cell: "; ".join(cell.tied_with) or None, on_page=False),
            Column("Same flags as", lambda cell: "; ".join(cell.same_as) or None, on_page=False),
            Column("Close rivals", lambda cell: "; ".join(cell.close_rivals) or None, on_page=False),
        ],
        subtitle="The cheapest rule within capacity" + (f"; {basis(cells[0])}" if one_basis else ""),
        notes=[text for key, text in meanings.items() if any(cell.verdict == key for cell in cells)],
        abridge=Abridge(MOST_CELLS),
    )


def _costs(cells: list[Cell]) -> Iterator[Table]:
    def standing(cell: Cell, cost: Any) -> str | None:
        if cost.rule == cell.preferred:
            return "preferred"
        if cost.rule in cell.capacity_in_doubt:
            return "just over capacity"
        found = {"tie": cell.tied_with, "same flags": cell.same_as, "too close": cell.close_rivals}
        return next(
            (word for word, rules in found.items() if cost.rule in rules), None if cost.feasible else "over capacity"
        )

    def unless_preferred(field: str) -> Any:
        return lambda row: None if row.standing == "preferred" else getattr(row, field)

    rows = [in_cell(cell, cost, standing=standing(cell, cost)) for cell in cells for cost in cell.costs]
    count, notes = len(cells[0].costs), []
    if any(not row.interval for row in rows):
        notes.append("A cost with no interval rests on nothing that was measured.")
    if any(row.in_sample_cost is not None for row in rows):
        notes.append("For a chosen threshold, the cost is cross-validated and the in-sample cost is optimistic.")
        notes.append("Intervals that involve it are widened beyond 95%, to allow for the choosing.")
    if any(row.above_cheapest_threshold is not None for row in rows):
        notes.append("“Above its best” is what the rule costs beyond its own model's cheapest threshold.")
    yield Table(
        "costs",
        "Expected cost of every rule",
        rows,
        [
            *CELL,
            Column("Rule", "rule"),
            Column("Cost", "cost", AMOUNT, rounded_to="interval"),
            Column("95% interval", "interval", AMOUNT.interval, rounded_to="interval"),
            Column(
                "Excess",
                unless_preferred("excess"),
                AMOUNT,
                over="Above the preferred rule",
                rounded_to="excess_interval",
            ),
            Column(
                "95% interval",
                unless_preferred("excess_interval"),
                AMOUNT.interval,
                over="Above the preferred rule",
                rounded_to="excess_interval",
            ),
            Column("Cost", "in_sample_cost", AMOUNT, over="In-sample", rounded_to="interval"),
            Column("Above its best", "above_cheapest_threshold", AMOUNT, over="In-sample", rounded_to="interval"),
            Column("Standing", "standing"),
        ],
        notes=notes,
        cites=cells,
        group=cell_heading,
        tone=lambda row: "strong" if row.standing == "preferred" else "",
        abridge=Abridge(count * max(1, min(6, 24 // count)), kept="the first scenarios and cost schemes"),
    )
    count = max(1, len(cells[0].cheapest_thresholds))
    yield Table(
        "cheapest-thresholds",
        "The cheapest threshold of each model, in-sample",
        [in_cell(cell, best) for cell in cells for best in cell.cheapest_thresholds],
        [
            *CELL,
            Column("Model", "model"),
            Column("Threshold", "printed_threshold", THRESHOLD, null="Flagging nobody is cheapest"),
            Column("Sensitivity", "sensitivity", PERCENT),
            Column("Specificity", "specificity", PERCENT),
            Column("Flagged", "flagged", AMOUNT),
            Column("Cost", "cost", AMOUNT),
        ],
        notes=["Found with hindsight, within capacity. These costs are optimistic, and never compete for “preferred”."],
        cites=cells,
        group=cell_heading,
        abridge=Abridge(count * max(1, min(6, 18 // count)), kept="the first scenarios and cost schemes"),
    )
