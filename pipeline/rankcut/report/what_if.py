"""The workbook's first sheet: each rule's cost as a live formula of the scenario and the prices.

A second sheet does the working. It prices each action, and fills each rule's queues along the points that the results
hold for them. Each formula is stored with its result. Users' text is only ever written as a string, and never
into a formula.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isclose
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from rankcut.records.data import Data
from rankcut.report import formulas
from rankcut.report.formulas import Formula, added, choice, item, span
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.charts import QueueCurve
from rankcut.sections.decision.records.costs import FOUR_PRICES, CostScheme, PriceInput, PriceName
from rankcut.sections.decision.records.rules import Rule
from rankcut.text.messages import say
from rankcut.text.spelling import capitalised

SHEET, WORKING = "what-if", "what-if working"
MOST_SCHEMES = 8
FIRST_ROW = 9  # of the inputs and of the costs, below the notes
LARGEST = 1e18
Measure = tuple[bool | None, str | None]  # a class, and an amount column or None for the count of cases
NO_OUTCOME: Measure = (None, None)  # these cases take places in a queue, but have no price
InputKey = tuple[PriceName, str | None, str | None]  # a price's name, its action and its column
Prices = dict[tuple[str, Measure], Formula]  # by action and measure
Points = dict[Measure, list[float]]  # the running sums along one action's queue
Style = Callable[..., Any]


@dataclass
class _SheetWriter:
    """A worksheet that is written downwards. Each cell that it writes gives back a reference to itself."""

    sheet: Any
    style: Style
    row: int = 0

    def cell(self, column: int, content: Formula | str | float | None, **look: Any) -> Formula:
        """A formula with its result, or else text or a number, which is never taken for a formula."""
        place, style, own_sheet = (self.row, column), self.style(**look), f"'{self.sheet.name}'!"
        if isinstance(content, Formula):
            self.sheet.write_formula(*place, content.text.replace(own_sheet, ""), style, content.value)
        elif isinstance(content, str):
            self.sheet.write_string(*place, content, style)
        else:
            self.sheet.write(*place, content, style)
        reference = own_sheet + xl_rowcol_to_cell(*place, row_abs=True, col_abs=True)
        return Formula(reference, content.value if isinstance(content, Formula) else content)

    def cells(self, first: int, contents: Sequence[Formula | float]) -> list[Formula]:
        return [self.cell(column, content) for column, content in enumerate(contents, first)]

    def line(self, *values: str, first: int = 0, **look: Any) -> None:
        for column, value in enumerate(values, first):
            self.cell(column, value, **look)
        self.row += 1

    def step(self, label: str, formula: Formula) -> Formula:
        """One labelled row of a queue's working."""
        self.cell(2, label)
        reference = self.cell(3, formula)
        self.row += 1
        return reference

    def input(self, label: str, value: float | None, low: float, high: float, shown_as: str = "General") -> Formula:
        self.cell(0, label)
        reference = self.cell(1, value, num_format=shown_as, bg_color="#FFF4CC", border=1, border_color="#BFBFBF")
        allowed = {"validate": "decimal", "criteria": "between", "minimum": low, "maximum": high}
        self.sheet.data_validation(self.row, 1, self.row, 1, allowed)
        self.row += 1
        return reference


@dataclass(frozen=True)
class _Scenario:
    """The cells that hold the scenario."""

    priced: dict[bool | None, Formula]  # the number of cases in each class
    queueing: dict[Measure, Formula]  # and the number of each kind that compete for places
    capacities: dict[str, Formula]


@dataclass
class _Worked:
    """The cells that hold what one rule does, once its queues are full."""

    shares: dict[tuple[str, Measure], list[Formula]] = field(default_factory=dict)  # by action and measure, to add up
    overflows: list[Formula] = field(default_factory=list)


def has_sheet(decision: Decision | None) -> bool:
    """Runs from before format 3 hold no queues."""
    return bool(decision and decision.cells and decision.queues)


def write_sheet(sheet: Any, working_sheet: Any, decision: Decision, data: Data | None, style: Style) -> None:
    front, working = _SheetWriter(sheet, style), _SheetWriter(working_sheet, style)
    schemes = decision.cost_schemes[:MOST_SCHEMES]
    _notes(front, decision, data)
    front.row = FIRST_ROW
    scenario = _scenario_inputs(front, decision, data)
    inputs = [_price_inputs(front, scheme, decision.actions) for scheme in schemes]

    working_sheet.set_column(0, 3, 22)
    working.line(say("The working for the sheet “{sheet}”. Change nothing here.", sheet=SHEET), bold=True)
    totals = _totals(decision)
    prices = [_prices(working, *pair, decision.actions, list(totals)) for pair in zip(schemes, inputs, strict=True)]
    retuned = [decision.retune.rule] if decision.retune else []
    rules = [*decision.rules, *(rule for rule in retuned if _queues(decision, rule, data))]
    worked = [_fill_queues(working, rule, _queues(decision, rule, data), scenario) for rule in rules]

    def cost(rule: Rule, done: _Worked, price: Prices) -> Formula:
        """What giving every case the mildest action costs, plus the step in price for each case that gets another."""
        working.cell(0, rule.name)
        mildest = decision.actions[0]
        terms = [scenario.priced[m[0]] * total * price[mildest, m] for m, total in totals.items()]
        terms += [
            scenario.priced[m[0]] * added(shares) * (price[action, m] - price[mildest, m])
            for (action, m), shares in done.shares.items()
            if m != NO_OUTCOME
        ]
        # Each term has a cell, since Excel limits the length of a formula.
        total_cost = working.cell(1, formulas.total(span(working.cells(2, terms))))
        working.row += 1
        return total_cost

    costs = []
    for scheme, price in zip(schemes, prices, strict=True):
        working.row += 1
        working.line(scheme.name, say("Cost"), say("Its terms"), bold=True)
        costs.append([cost(rule, done, price) for rule, done in zip(rules, worked, strict=True)])
    front.row = FIRST_ROW
    _costs(front, decision, rules, worked, schemes, costs)


def _notes(front: _SheetWriter, decision: Decision, data: Data | None) -> None:
    front.sheet.hide_gridlines(2)
    front.line(say("What if"), bold=True, font_size=14)
    message = "Change the shaded cells, which start from the scenario “{name}”. If no cost moves, enable editing."
    front.line(say(message, name=decision.scenarios[0].name))
    front.line(say("There are no intervals here, so a small difference may be noise. The advice is the report's."))
    front.line(say("Where a queue is full, the cost is interpolated, so it can differ from the report's."))
    front.line(say("Each rule decides as it does in the report: it is not tuned again for new prices or capacities."))
    if data and data.unlabelled:
        front.line(say("{Cases} with no outcome take places too. Here they are spread evenly along each queue."))
    if not decision.costs_hold:
        warning = "The recorded outcomes do not speak for all the {cases}, so these costs may mislead. See the report."
        front.line(say(warning), bold=True)
    if len(decision.cost_schemes) > MOST_SCHEMES:
        front.line(say("Only the first {most} cost schemes are here.", most=MOST_SCHEMES))


def _scenario_inputs(front: _SheetWriter, decision: Decision, data: Data | None) -> _Scenario:
    first = decision.scenarios[0]
    front.sheet.set_column(0, 0, 56)
    front.sheet.set_column(1, 1, 14)
    front.line(say("Scenario"), "", bold=True, bottom=1)
    prevalence = front.input(say("{Event} rate"), first.prevalence, 0, 1, "0.00%")
    population = front.input(say("Number of {cases}"), first.population, 0, LARGEST, "#,##0")
    priced: dict[bool | None, Formula] = {True: population * prevalence, False: population * (1 - prevalence)}
    queueing: dict[Measure, Formula] = {(event, None): cases for event, cases in priced.items()}
    if data and data.unlabelled:
        share = front.input(say("Share with no outcome"), _share_with_no_outcome(decision, data), 0, 1, "0.00%")
        queueing = {kind: cases * (1 - share) for kind, cases in queueing.items()} | {NO_OUTCOME: population * share}
    capacities = {}
    for action in decision.actions[1:]:
        label = say("Places for “{action}” (empty: no limit)", action=action)
        capacities[action] = front.input(label, first.capacities.get(action), 0, LARGEST, "#,##0")
    return _Scenario(priced, queueing, capacities)


def _share_with_no_outcome(decision: Decision, data: Data) -> float:
    """Of the first scenario's load. It counts them if its loads are not those of the events and non-events alone."""
    loads = (a for each in decision.projections if each.scenario == decision.scenarios[0].name for a in each.actions)
    if not decision.outcomes_unknown and all(isclose(a.load, a.events + a.non_events + a.overflow) for a in loads):
        return 0.0
    weight = sum(group.weight for group in data.unlabelled)
    return weight / (weight + data.event_weight + data.non_event_weight)


def _price_inputs(front: _SheetWriter, scheme: CostScheme, actions: Sequence[str]) -> dict[InputKey, Formula]:
    """A cell for each number that was typed, and for each price that was left at 0."""
    front.row += 1
    front.line(say("Prices: {scheme} ({unit})", scheme=scheme.name, unit=scheme.unit), "", bold=True, bottom=1)
    wanted = [PriceInput(name, 0) for name in FOUR_PRICES]
    if not scheme.false_negative:
        typed_for = {each.action for each in scheme.inputs}
        priced = [action for action in actions if action != actions[0] or action in typed_for]
        of_actions: tuple[PriceName, ...] = ("cost", "stops", "harm")
        wanted = [PriceInput("loss", 0), *(PriceInput(name, 0, action) for action in priced for name in of_actions)]
    cells = {}
    for blank in wanted:
        typed = [each for each in scheme.inputs if (each.price, each.action) == (blank.price, blank.action)]
        for each in typed or [blank]:
            label = say("{price}, times {column}" if each.column else "{price}", price=each.title, column=each.column)
            limits = (0, 1, "0.0%") if each.price == "stops" else (-LARGEST, LARGEST, "General")
            cells[each.price, each.action, each.column] = front.input(capitalised(label), each.value, *limits)
    return cells


def _queues(decision: Decision, rule: Rule, data: Data | None) -> dict[str, Points]:
    """The rule's queues by action, strongest first."""
    own = [curve for curve in decision.queues if curve.rule == rule.name]
    queues = {}
    for curve in sorted(own, key=lambda curve: -decision.actions.index(curve.action)):
        queues[curve.action] = dict(_measures(curve))
        if data and data.unlabelled:
            queues[curve.action][NO_OUTCOME] = _no_outcome(curve, rule, data)
    return queues


def _measures(curve: QueueCurve) -> Iterator[tuple[Measure, list[float]]]:
    yield from (((True, None), curve.events), ((False, None), curve.non_events))
    for event, amounts in ((True, curve.event_amounts), (False, curve.non_event_amounts)):
        yield from (((event, column), points) for column, points in amounts.items())


def _no_outcome(curve: QueueCurve, rule: Rule, data: Data) -> list[float]:
    """The running share of the cases with no outcome.

    The results hold how many get the action, but not where they stand, so they are spread as the others are. A rule
    that reads no rows treats them as it does the others.
    """
    prevalence = data.prevalence or 0
    others = [prevalence * a + (1 - prevalence) * b for a, b in zip(curve.events, curve.non_events, strict=True)]
    counts = {each.action: each.no_outcome for each in rule.actions if each.no_outcome}
    if not counts:
        return others
    share = counts.get(curve.action, 0) / sum(counts.values())
    return [0.0, *(share * (reached / others[-1] if others[-1] else 1) for reached in others[1:])]


def _measure_name(measure: Measure) -> str:
    event, column = measure
    if event is None:
        return say("no outcome")
    if column:
        return say("{column} of {events}" if event else "{column} of {non_events}", column=column)
    return say("{events}" if event else "{non_events}")


def _totals(decision: Decision) -> dict[Measure, float]:
    """Each priced measure's mean in its class. A baseline's queue ends with all the cases."""
    baselines = {rule.name for rule in decision.rules if rule.baseline}
    everybody = next(curve for curve in decision.queues if curve.rule in baselines)
    return {measure: points[-1] for measure, points in _measures(everybody)}


def _prices(
    working: _SheetWriter,
    scheme: CostScheme,
    inputs: dict[InputKey, Formula],
    actions: Sequence[str],
    measures: list[Measure],
) -> Prices:
    """What one unit of each measure costs under each action: cost + (1 - stops) x loss, or cost + harm."""
    working.row += 1
    working.line(say("Prices: {scheme}", scheme=scheme.name), *map(_measure_name, measures), bold=True)
    cells = {}
    for place, action in enumerate(actions):
        working.cell(0, action)
        for at, (event, column) in enumerate(measures, 1):
            terms = [inputs.get((name, None, column)) for name, of in FOUR_PRICES.items() if of == (event, place)]
            terms.append(inputs.get(("cost", action, column)))
            if not event:
                terms.append(inputs.get(("harm", action, column)))
            elif loss := inputs.get(("loss", None, column)):
                stops = inputs.get(("stops", action, None))
                terms.append((1 - stops) * loss if stops else loss)
            cells[action, (event, column)] = working.cell(at, added(filter(None, terms)))
        working.row += 1
    return cells


def _fill_queues(working: _SheetWriter, rule: Rule, queues: dict[str, Points], scenario: _Scenario) -> _Worked:
    """Each queue holds its action's own cases and those that the next stronger one had no place for.

    It has a row for each measure of each such group, with the running sum at each point of the queue, and the part
    that finds a place.
    """
    done, first = _Worked(), 4
    turned_away: dict[tuple[str, Measure], Sequence[Formula | float]] = {}  # by the action first meant, and measure
    for action, own in queues.items():
        working.row += 1
        working.line(rule.name, action, "", say("Finds a place"), say("Running sums"), bold=True)
        top, sums = working.row, {}
        for (meant, measure), points in ({(action, m): points for m, points in own.items()} | turned_away).items():
            working.cell(1, meant)
            working.cell(2, _measure_name(measure))
            sums[meant, measure] = working.cells(first, points)
            working.row += 1
        counts = [[scenario.queueing[m] * c for c in cells] for (_, m), cells in sums.items() if m in scenario.queueing]
        working.cell(2, say("Load"))
        loads = working.cells(first, [added(at_point) for at_point in zip(*counts, strict=True)])
        working.row += 1
        fitting, share, overflow = _last_place(working, loads, scenario.capacities[action])
        done.overflows.append(overflow)
        beside = replace(working, row=top)
        for (meant, measure), cells in sums.items():
            placed = beside.cell(3, item(span(cells), fitting) * (1 - share) + item(span(cells), fitting + 1) * share)
            done.shares.setdefault((action, measure), []).append(placed)
            turned_away[meant, measure] = [formulas.at_least_zero(cell - placed) for cell in cells]
            beside.row += 1
    return done


def _last_place(working: _SheetWriter, loads: Sequence[Formula], capacity: Formula) -> tuple[Formula, Formula, Formula]:
    """The points of a queue that fit, the share of the next that does, and the overflow."""
    places = working.step(say("Places"), formulas.number_or(capacity, loads[-1]))
    fits = loads[-1] <= places * (1 + 1e-12)
    fitting = working.step(
        say("Points that fit"), choice(fits, len(loads) - 1, formulas.count_up_to(span(loads), places))
    )
    before, after = item(span(loads), fitting), item(span(loads), fitting + 1)
    share = working.step(say("Share of the next"), choice(fits, 1, (places - before) / (after - before)))
    return fitting, share, working.step(say("No place"), choice(fits, 0, loads[-1] - places))


def _costs(
    front: _SheetWriter,
    decision: Decision,
    rules: Sequence[Rule],
    worked: Sequence[_Worked],
    schemes: Sequence[CostScheme],
    costs: Sequence[Sequence[Formula]],
) -> None:
    """The table beside the inputs. `costs` has each scheme's cell for each rule."""
    names, overflow, first = 3, 4, 5
    front.sheet.set_column(2, 2, 3)
    front.sheet.set_column(names, names, max(24, *(min(60, len(rule.name) + 2) for rule in rules)))
    front.sheet.set_column(overflow, overflow + len(schemes), 24)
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
    cheapest, rows = replace(front), []
    for rule, done, *own_costs in zip(rules, worked, *costs, strict=True):
        front.row += 1
        row = [front.cell(names, rule.name)]
        turned_away = front.cell(overflow, added(done.overflows), num_format="#,##0;;")
        for column, cost in enumerate(own_costs, first):
            shown = choice(turned_away <= 0, cost, say("over capacity")) if rule.baseline else cost
            shown = say("cannot be preferred") if rule.barred else shown
            row.append(front.cell(column, shown, num_format="#,##0", align="right"))
        rows.append(row)
    # A retuned champion comes last, and does not compete.
    listed, *by_scheme = map(span, zip(*rows[: len(decision.rules)], strict=True))
    cheapest.cell(names, say("Cheapest"), bold=True)
    for column, of_scheme in enumerate(by_scheme, first):
        cheapest.cell(column, item(listed, formulas.position_of_least(of_scheme)), bold=True, align="right")
