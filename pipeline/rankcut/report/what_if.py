"""The workbook's first sheet: each rule's cost as a live formula of the scenario and the prices.

A second sheet does the working. It prices each action, and fills each rule's queues along the points that the results
hold for them. Users' text is only ever written as a string, and never into a formula.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.charts import QueueCurve
from rankcut.sections.decision.records.costs import CostScheme
from rankcut.sections.decision.records.rules import Rule
from rankcut.text.messages import say

SHEET, WORKING = "what-if", "what-if working"
MOST_SCHEMES = 8
FIRST_ROW = 8  # of the inputs and of the costs, below the notes
LARGEST = 1e18
FOUR_PRICES = {  # by whether it is an event's price, and by its action's place
    (True, 0): "false_negative",
    (False, 1): "false_positive",
    (True, 1): "true_positive",
    (False, 0): "true_negative",
}
Measure = tuple[bool, str | None]  # a class, and an amount column or None for the count of cases
InputKey = tuple[str, str | None, str | None]  # a price's name, its action and its column
Style = Callable[..., Any]


@dataclass
class _SheetWriter:
    """A worksheet that is written downwards. Each cell that it writes gives back its full reference."""

    sheet: Any
    style: Style
    row: int = 0

    def cell(self, column: int, value: str | float | None, **look: Any) -> str:
        """Text or a number, which is never taken for a formula."""
        if isinstance(value, str):
            self.sheet.write_string(self.row, column, value, self.style(**look))
        else:
            self.sheet.write(self.row, column, value, self.style(**look))
        return self.reference(column)

    def formula(self, column: int, formula: str, **look: Any) -> str:
        """It has no stored result, so a viewer that does not calculate shows a blank and never a false 0."""
        self.sheet.write_formula(self.row, column, formula, self.style(**look), "")
        return self.reference(column)

    def reference(self, column: int) -> str:
        return f"'{self.sheet.name}'!{xl_rowcol_to_cell(self.row, column, row_abs=True, col_abs=True)}"

    def line(self, *values: str, first: int = 0, **look: Any) -> None:
        for column, value in enumerate(values, first):
            self.cell(column, value, **look)
        self.row += 1

    def input(self, label: str, value: float | None, low: float, high: float, number_format: str = "General") -> str:
        self.cell(0, label)
        reference = self.cell(1, value, num_format=number_format, bg_color="#FFF4CC", border=1, border_color="#BFBFBF")
        allowed = {"validate": "decimal", "criteria": "between", "minimum": low, "maximum": high}
        self.sheet.data_validation(self.row, 1, self.row, 1, allowed)
        self.row += 1
        return reference


@dataclass(frozen=True)
class _Scenario:
    """The cells that hold the number of cases in each class, and each action's capacity."""

    cases: dict[bool, str]
    capacities: dict[str, str]


@dataclass
class _Worked:
    """The cells that hold what one rule does, once its queues are full."""

    shares: dict[tuple[str, Measure], list[str]] = field(default_factory=dict)  # by action and measure, to be added up
    overflows: list[str] = field(default_factory=list)


def has_sheet(decision: Decision | None) -> bool:
    """Runs from before format 3 hold no queues."""
    return bool(decision and decision.cells and decision.queues)


def write_sheet(sheet: Any, working_sheet: Any, decision: Decision, style: Style) -> None:
    front, working = _SheetWriter(sheet, style), _SheetWriter(working_sheet, style)
    schemes = decision.cost_schemes[:MOST_SCHEMES]
    _notes(front, decision)
    front.row = FIRST_ROW
    scenario = _scenario_inputs(front, decision)
    inputs = [_price_inputs(front, scheme, decision.actions) for scheme in schemes]

    working_sheet.set_column(0, 3, 22)
    working.line(say("The working for the sheet “{sheet}”. Change nothing here.", sheet=SHEET), bold=True)
    totals = _totals(decision)
    prices = [_prices(working, *pair, decision.actions, list(totals)) for pair in zip(schemes, inputs, strict=True)]
    retuned = [decision.retune.rule] if decision.retune else []
    rules = [*decision.rules, *(rule for rule in retuned if _curves(decision, rule))]
    worked = [_fill_queues(working, _curves(decision, rule), scenario) for rule in rules]

    def cost(rule: Rule, done: _Worked, price: dict[tuple[str, Measure], str]) -> str:
        """What giving every case the mildest action costs, plus the step in price for each case that gets another."""
        working.cell(0, rule.name)
        mildest = decision.actions[0]
        terms = [f"{scenario.cases[m[0]]}*{total!r}*{price[mildest, m]}" for m, total in totals.items()]
        for (action, m), shares in done.shares.items():
            terms.append(f"{scenario.cases[m[0]]}*({'+'.join(shares)})*({price[action, m]}-{price[mildest, m]})")
        for column, term in enumerate(terms, 2):  # a cell each, since Excel limits the length of a formula
            working.formula(column, term)
        total_cost = working.formula(1, f"SUM({xl_range_abs(working.row, 2, working.row, len(terms) + 1)})")
        working.row += 1
        return total_cost

    costs = []
    for scheme, price in zip(schemes, prices, strict=True):
        working.row += 1
        working.line(scheme.name, say("Cost"), say("Its terms"), bold=True)
        costs.append([cost(rule, done, price) for rule, done in zip(rules, worked, strict=True)])
    front.row = FIRST_ROW
    _costs(front, decision, rules, worked, schemes, costs)


def _notes(front: _SheetWriter, decision: Decision) -> None:
    front.sheet.hide_gridlines(2)
    front.line(say("What if"), bold=True, font_size=14)
    first = decision.scenarios[0].name
    front.line(
        say(
            "Change the shaded cells, which start from the scenario “{name}”. If no cost shows, enable editing.",
            name=first,
        )
    )
    front.line(say("There are no intervals here, so a small difference may be noise. The advice is the report's."))
    front.line(say("Where a queue is full, the cost is interpolated, so it differs a little from the report's."))
    front.line(say("Each rule decides as it does in the report: it is not tuned again for new prices or capacities."))
    if not decision.costs_hold:
        warning = "The recorded outcomes do not speak for all the {cases}, so these costs may mislead. See the report."
        front.line(say(warning), bold=True)
    if len(decision.cost_schemes) > MOST_SCHEMES:
        front.line(say("Only the first {most} cost schemes are here.", most=MOST_SCHEMES))


def _scenario_inputs(front: _SheetWriter, decision: Decision) -> _Scenario:
    first = decision.scenarios[0]
    front.sheet.set_column(0, 0, 44)
    front.sheet.set_column(1, 1, 14)
    front.line(say("Scenario"), "", bold=True, bottom=1)
    prevalence = front.input(say("Prevalence"), first.prevalence, 0, 1, "0.00%")
    population = front.input(say("Population"), first.population, 0, LARGEST, "#,##0")
    capacities = {
        action: front.input(
            say("Capacity: {action} (empty: no limit)", action=action),
            first.capacities.get(action),
            0,
            LARGEST,
            "#,##0",
        )
        for action in decision.actions[1:]
    }
    return _Scenario({True: f"{population}*{prevalence}", False: f"{population}*(1-{prevalence})"}, capacities)


def _price_inputs(front: _SheetWriter, scheme: CostScheme, actions: Sequence[str]) -> dict[InputKey, str]:
    """A cell for each number that was typed, and for each price that was left at 0."""
    front.row += 1
    front.line(say("Prices: {scheme} ({unit})", scheme=scheme.name, unit=scheme.unit), "", bold=True, bottom=1)
    typed: dict[InputKey, float] = {(each.price, each.action, each.column): each.value for each in scheme.inputs}
    wanted: list[tuple[str, str | None]] = [(name, None) for name in FOUR_PRICES.values()]
    if not scheme.false_negative:
        priced = [action for action in actions if action != actions[0] or any(key[1] == action for key in typed)]
        wanted = [("loss", None), *((name, action) for action in priced for name in ("cost", "stops", "harm"))]
    cells = {}
    for name, action in wanted:
        for key in [key for key in typed if key[:2] == (name, action)] or [(name, action, None)]:
            label = f"{action}: {name}" if action else name.replace("_", " ")
            label = say("{price}, times {column}", price=label, column=key[2]) if key[2] else label
            limits = (0, 1, "0.0%") if name == "stops" else (-LARGEST, LARGEST, "General")
            cells[key] = front.input(label, typed.get(key, 0), *limits)
    return cells


def _curves(decision: Decision, rule: Rule) -> list[QueueCurve]:
    """The rule's queues, strongest action first."""
    own = [curve for curve in decision.queues if curve.rule == rule.name]
    return sorted(own, key=lambda curve: -decision.actions.index(curve.action))


def _measures(curve: QueueCurve) -> Iterator[tuple[Measure, list[float]]]:
    yield from (((True, None), curve.events), ((False, None), curve.non_events))
    for event, amounts in ((True, curve.event_amounts), (False, curve.non_event_amounts)):
        yield from (((event, column), points) for column, points in amounts.items())


def _measure_name(measure: Measure) -> str:
    event, column = measure
    cases = say("{events}") if event else say("{non_events}")
    return say("{column} of {those}", column=column, those=cases) if column else cases


def _totals(decision: Decision) -> dict[Measure, float]:
    """Each measure's mean in its class. A baseline's queue ends with all the cases."""
    baselines = {rule.name for rule in decision.rules if rule.baseline}
    everybody = next(curve for curve in decision.queues if curve.rule in baselines)
    return {measure: points[-1] for measure, points in _measures(everybody)}


def _prices(
    working: _SheetWriter,
    scheme: CostScheme,
    inputs: dict[InputKey, str],
    actions: Sequence[str],
    measures: list[Measure],
) -> dict[tuple[str, Measure], str]:
    """What one unit of each measure costs under each action: cost + (1 - stops) x loss, or cost + harm."""
    working.row += 1
    working.line(say("Prices: {scheme}", scheme=scheme.name), *map(_measure_name, measures), bold=True)
    cells = {}
    for place, action in enumerate(actions):
        working.cell(0, action)
        for at, (event, column) in enumerate(measures, 1):
            terms = [
                inputs.get((FOUR_PRICES.get((event, place), ""), None, column)),
                inputs.get(("cost", action, column)),
            ]
            if not event:
                terms.append(inputs.get(("harm", action, column)))
            elif loss := inputs.get(("loss", None, column)):
                terms.append(f"(1-{inputs.get(('stops', action, None), 0)})*{loss}")
            cells[action, (event, column)] = working.formula(at, "+".join(filter(None, terms)) or "0")
        working.row += 1
    return cells


def _fill_queues(working: _SheetWriter, curves: Sequence[QueueCurve], scenario: _Scenario) -> _Worked:
    """Each queue holds its action's own cases and those that the next stronger one had no place for.

    It has a row for each measure of each such group, with the running sum at each point of the queue, and the part
    that finds a place.
    """
    done, first = _Worked(), 4
    turned_away: list[tuple[str, Measure, int]] = []  # the action first meant, the measure, and the row that has it
    for curve in curves:
        points = range(first, first + len(curve.events))
        waiting: list[tuple[str, Measure, Sequence[float | str]]] = [(curve.action, *own) for own in _measures(curve)]
        waiting += [
            (meant, measure, [f"MAX({_at(row, point)}-{_at(row, 3)},0)" for point in points])
            for meant, measure, row in turned_away
        ]
        working.row += 1
        working.line(curve.rule, curve.action, "", say("Finds a place"), say("Running sums"), bold=True)
        load_row = working.row + len(waiting)
        whole_points, share = _at(load_row + 1, 3), _at(load_row + 2, 3)
        turned_away = []
        for meant, measure, sums in waiting:
            working.cell(1, meant)
            working.cell(2, _measure_name(measure))
            for point, value in zip(points, sums, strict=True):
                if isinstance(value, str):
                    working.formula(point, value)
                else:
                    working.cell(point, value)
            span = xl_range_abs(working.row, points[0], working.row, points[-1])
            placed = f"INDEX({span},{whole_points})*(1-{share})+INDEX({span},{whole_points}+1)*{share}"
            done.shares.setdefault((curve.action, measure), []).append(working.formula(3, placed))
            turned_away.append((meant, measure, working.row))
            working.row += 1
        counts = [(event, row) for _, (event, column), row in turned_away if column is None]
        working.cell(2, say("Load"))
        for point in points:
            working.formula(point, "+".join(f"{scenario.cases[event]}*{_at(row, point)}" for event, row in counts))
        working.row += 1
        done.overflows.append(_last_place(working, points, scenario.capacities[curve.action]))
    return done


def _last_place(working: _SheetWriter, points: range, capacity: str) -> str:
    """Three rows below the load: the points that fit, the share of the next that does, and the overflow."""
    loads = xl_range_abs(working.row - 1, points[0], working.row - 1, points[-1])
    whole, fitting = _at(working.row - 1, points[-1]), _at(working.row, 3)
    fits = f"OR(NOT(ISNUMBER({capacity})),{whole}<=N({capacity})*(1+1E-12))"
    before, after = f"INDEX({loads},{fitting})", f"INDEX({loads},{fitting}+1)"
    for label, if_it_fits, otherwise in [
        (say("Points that fit"), len(points) - 1, f"SUMPRODUCT(--({loads}<={capacity}))"),
        (say("Share of the next"), 1, f"({capacity}-{before})/({after}-{before})"),
        (say("Overflow"), 0, f"{whole}-{capacity}"),
    ]:
        working.cell(2, label)
        reference = working.formula(3, f"IF({fits},{if_it_fits},{otherwise})")
        working.row += 1
    return reference


def _at(row: int, column: int) -> str:
    return str(xl_rowcol_to_cell(row, column))


def _costs(
    front: _SheetWriter,
    decision: Decision,
    rules: Sequence[Rule],
    worked: Sequence[_Worked],
    schemes: Sequence[CostScheme],
    costs: Sequence[Sequence[str]],
) -> None:
    """The table beside the inputs. `costs` has each scheme's cell for each rule."""
    names, overflow, first, top = 3, 4, 5, front.row + 2
    columns = range(first, first + len(schemes))
    front.sheet.set_column(2, 2, 3)
    front.sheet.set_column(names, names, max(24, *(min(60, len(rule.name) + 2) for rule in rules)))
    front.sheet.set_column(overflow, columns[-1], 24)
    heads = [say("Cost: {scheme} ({unit})", scheme=scheme.name, unit=scheme.unit) for scheme in schemes]
    front.sheet.set_row(front.row, 32)
    front.cell(names, say("Rule"), bold=True, bottom=1)
    front.line(
        say("{Cases} with no place (cost interpolated)"),
        *heads,
        first=overflow,
        bold=True,
        bottom=1,
        align="right",
        text_wrap=True,
    )

    # A retuned champion comes last, and does not compete.
    last = top + len(decision.rules) - 1
    front.cell(names, say("Cheapest"), bold=True)
    for column in columns:
        span, listed = xl_range_abs(top, column, last, column), xl_range_abs(top, names, last, names)
        front.formula(column, f"INDEX({listed},MATCH(MIN({span}),{span},0))", bold=True, align="right")
    front.row += 1
    for index, (rule, done) in enumerate(zip(rules, worked, strict=True)):
        front.cell(names, rule.name)
        turned_away = front.formula(overflow, "+".join(done.overflows) or "0", num_format="#,##0;;")
        for column, of_scheme in zip(columns, costs, strict=True):
            if rule.barred:
                front.cell(column, say("cannot be preferred"), align="right")
            else:
                cost = f'IF({turned_away}>0,"over capacity",{of_scheme[index]})' if rule.baseline else of_scheme[index]
                front.formula(column, cost, num_format="#,##0", align="right")
        front.row += 1
