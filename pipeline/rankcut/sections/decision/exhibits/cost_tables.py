"""The decision section's tables of what each rule costs."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from rankcut.exhibits.formats import AMOUNT, COUNT, NUMBER, PERCENT, SPELT, STATED, THRESHOLD
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.sections.decision.exhibits.labels import cell_heading
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import DOUBTS, basis, noise, price_in_words, verdict
from rankcut.text.messages import say

CELL = [
    Column("Scenario", "scenario", on_page=False),
    Column("Cost scheme", "cost_scheme", on_page=False),
    Column("Unit", "unit", on_page=False),
    Column("Population", "population", COUNT, on_page=False),
]
MOST_CELLS = 20


def _schemes(decision: Decision) -> Table:
    """One row for each scheme, or with `loss` and `actions` one for each of its actions."""

    def parts(row: Any, price: str) -> list[Any]:
        return [each for each in row.inputs if each.price == price and each.action in (None, row.action)]

    def columns(heading: str, price: str, over: str) -> Iterator[Column]:
        """In words on the page. Elsewhere it is a number, with the column that it multiplies beside it."""

        def field(name: str) -> Any:
            return lambda row: (
                getattr(parts(row, price)[-1], name) if parts(row, price) else 0.0 if name == "value" else None
            )

        is_stated = any(parts(row, price) for row in rows)
        if not (is_stated or price in four):
            return
        yield Column(
            heading, lambda row: price_in_words(parts(row, price)), SPELT, over, in_full=False, on_page=is_stated
        )
        yield Column(heading, field("value"), STATED, over, on_page=False)
        yield Column(f"{heading}, times the column", field("column"), over=over, on_page=False)
        yield Column(f"{heading}, range", field("between"), STATED.interval, over, on_page=False)
        if any(len(parts(row, price)) > 1 for row in rows):
            yield Column(
                f"{heading}, fixed part",
                lambda row: sum(each.value for each in parts(row, price)[:-1]),
                STATED,
                over,
                on_page=False,
            )

    rows = [
        joined(scheme, action=action)
        for scheme in decision.cost_schemes
        for action in dict.fromkeys(each.action for each in scheme.inputs if each.action) or [None]
    ]
    has_four, of_case = any(scheme.false_negative for scheme in decision.cost_schemes), say("Cost of one {case}")
    four = {
        "false_positive": "False alarm",
        "false_negative": "Miss",
        "true_positive": say("{Event} flagged"),
        "true_negative": say("{Non_event} passed"),
    }
    by_action = {"cost": "Cost", "stops": "Stops", "harm": "Harm"}
    return Table(
        "cost-schemes",
        "Cost schemes",
        rows,
        [
            Column("Cost scheme", "name"),
            Column("Unit", "unit"),
            *(column for price, heading in four.items() if has_four for column in columns(heading, price, of_case)),
            *columns("Loss", "loss", ""),
            Column("Action", "action"),
            *(column for price, heading in by_action.items() for column in columns(heading, price, "")),
            Column("Cost ratio", "cost_ratio", NUMBER, null="There is no single ratio", on_page=False),
        ],
        on_page=len(decision.actions) > 2,
    )


def tables(decision: Decision) -> Iterator[Table]:
    yield _schemes(decision)
    if decision.cells:
        yield _grid(decision.cells)
        yield _preferred(decision.cells)
        yield from _costs(decision)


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

    one_basis = len(set(map(basis, cells))) == 1
    meanings = {
        "too_close": "Too close to call: the 95% interval of its lead over some other rule includes zero.",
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
            Column("Tied with", lambda cell: "; ".join(cell.tied_with) or None, on_page=False),
            Column("Same flags as", lambda cell: "; ".join(cell.same_as) or None, on_page=False),
            Column("Close rivals", lambda cell: "; ".join(cell.close_rivals) or None, on_page=False),
        ],
        subtitle="The cheapest rule" + (f"; {basis(cells[0])}" if one_basis else ""),
        notes=[text for key, text in meanings.items() if any(cell.verdict == key for cell in cells)],
        abridge=Abridge(MOST_CELLS),
    )


def _costs(decision: Decision) -> Iterator[Table]:
    cells, baselines = decision.cells, {rule.name for rule in decision.rules if rule.baseline}
    preferred = {(cell.scenario, cell.cost_scheme): cell.preferred for cell in cells}

    def standing(cell: Cell, cost: Any) -> str | None:
        if cost.rule == cell.preferred:
            return "preferred"
        found = {"tie": cell.tied_with, "same flags": cell.same_as, "too close": cell.close_rivals}
        full = (
            None
            if cost.feasible
            else "over capacity"
            if cost.overflow is None or cost.rule in baselines
            else "queue full"
        )
        return next((word for word, rules in found.items() if cost.rule in rules), full)

    def unless_preferred(field: str) -> Any:
        return lambda row: None if row.rule == preferred[row.scenario, row.cost_scheme] else getattr(row, field)

    rows = [in_cell(cell, cost, standing=standing(cell, cost)) for cell in cells for cost in cell.costs]
    count, notes = len(cells[0].costs), []
    if any(not row.interval for row in rows):
        notes.append("A cost with no interval rests on nothing that was measured.")
    if any(row.in_sample_cost is not None for row in rows):
        notes.append("Chosen thresholds are cross-validated, and get wider intervals.")
    is_profit = all(cell.cost < 0 for cell in cells)  # the page then turns the signs, and the workbook does not

    def profit_interval(row: Any) -> tuple[float, float] | None:
        return row.interval and (-row.interval[1], -row.interval[0])

    profits = [
        Column("Profit", lambda row: -row.cost, AMOUNT, in_full=False, rounded_to="interval"),
        Column("95% interval", profit_interval, AMOUNT.interval, in_full=False, rounded_to="interval"),
    ]
    against = "Short of the preferred rule" if is_profit else "Above the preferred rule"
    yield Table(
        "costs",
        "Expected profit of every rule" if is_profit else "Expected cost of every rule",
        rows,
        [
            *CELL,
            Column("Rule", "rule"),
            *(profits if is_profit else ()),
            Column("Cost", "cost", AMOUNT, on_page=not is_profit, rounded_to="interval"),
            Column("95% interval", "interval", AMOUNT.interval, on_page=not is_profit, rounded_to="interval"),
            Column(
                "Amount" if is_profit else "Excess",
                unless_preferred("excess"),
                AMOUNT,
                over=against,
                rounded_to="excess_interval",
            ),
            Column(
                "95% interval",
                unless_preferred("excess_interval"),
                AMOUNT.interval,
                over=against,
                rounded_to="excess_interval",
            ),
            Column("Cost", "in_sample_cost", AMOUNT, over="In-sample", on_page=False),
            Column("Above its best", "above_cheapest_threshold", AMOUNT, over="In-sample", on_page=False),
            Column("No place", "overflow", AMOUNT, on_page=False),
            Column("Standing", "standing"),
        ],
        notes=notes,
        cites=cells,
        group=lambda row: cell_heading(row, decision),
        tone=lambda row: "strong" if row.rule == preferred[row.scenario, row.cost_scheme] else "",
        abridge=Abridge(count * max(1, min(6, 24 // count)), kept="the first scenarios and cost schemes"),
        on_page=decision.costs_hold and not decision.savings,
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
        group=lambda row: cell_heading(row, decision),
        abridge=Abridge(count * max(1, min(6, 18 // count)), kept="the first scenarios and cost schemes"),
        on_page=decision.costs_hold and decision.has_model_without_rule,
    )
