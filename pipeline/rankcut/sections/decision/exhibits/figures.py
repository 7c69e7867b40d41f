"""The charts of the decision section."""

from collections.abc import Iterator
from dataclasses import replace

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import Axis, Figure, Plot, leaders, named, panel_width, shares, spanning
from rankcut.exhibits.palette import GREY, INK, Palette, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import cited, grouped
from rankcut.sections.decision.exhibits import preference_map
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.charts import CostCurve
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.records.rules import DecisionSlice
from rankcut.sections.decision.wording import basis, located
from rankcut.text import spelling
from rankcut.text.messages import say
from rankcut.text.money import with_unit

MOST_PANELS = 6
MOST_LINES = 2
ZOOMS = [step * 10.0**power for power in range(-6, 0) for step in (1, 2, 5)]


def figures(decision: Decision, palette: Palette, has_finding: bool) -> Iterator[Figure]:
    """`has_finding` says whether a line on fitness questions the rates."""
    has_changed = has_finding or any(test.status == "contradicted" for test in decision.carry_over)
    if decision.preference_map:
        yield preference_map.figure(decision, palette)
    if decision.cost_curves:
        yield _cost_curves(decision, palette)
    if not all(rule.baseline for rule in decision.rules) and decision.operating_points:
        yield _operating_points(decision, palette)
    if decision.capacity_curves:
        yield _capacity(decision, palette)
    if decision.net_benefit:
        yield _net_benefit(decision, palette)
    for number, by, records in slices.by_column(decision.slices):
        if any(s.sensitivity is not None for s in records):
            figure = _by_slice(f"rates-chart-by-{number}", by, records, palette)
            yield replace(figure, on_page=has_changed or not records[0].is_period)


def _cost_curves(decision: Decision, palette: Palette) -> Figure:
    """Models share a panel only if their scores share a scale."""
    by_cell = [
        (cell, curves)
        for cell in decision.cells
        if (
            curves := [
                c for c in decision.cost_curves if (c.scenario, c.cost_scheme) == (cell.scenario, cell.cost_scheme)
            ]
        )
    ]
    first, curves = by_cell[0]
    if len(curves) == 1 or all(0 <= x <= 1 for curve in curves for x, _ in curve.points):
        panels = [
            (cell, of_cell, of_cell, f"{cell.scenario}, {cell.cost_scheme}")
            for cell, of_cell in by_cell[: MOST_PANELS if len(curves) <= 4 else 2]
        ]
        left_out = len(decision.cells) > len(panels)
    else:
        panels = [(first, [curve], curves, curve.model) for curve in curves[:MOST_PANELS]]
        left_out = len(decision.cells) > 1 or len(curves) > len(panels)
    plots = [_cost_plot(*panel, palette, panel_width(len(panels))) for panel in panels]
    best = leaders({entry.model: -entry.cost for entry in first.cheapest_thresholds})
    cheapest = next(entry for entry in first.cheapest_thresholds if entry.model == best[0])
    is_limited = any(each.name == first.scenario and each.capacity is not None for each in decision.scenarios)
    if cheapest.threshold is None:
        message = (
            "no threshold within capacity beats flagging nobody" if is_limited else "no threshold beats flagging nobody"
        )
    elif is_limited:
        message = "the lowest cost within capacity is {cost} {basis}, for {models}"
    else:
        message = "the lowest cost is {cost} {basis}, for {models}"
    cost = spelling.significant(cheapest.cost)
    title = located(say(message, models=named(best), cost=cost, basis=basis(first)), [first], decision)
    notes = ["Marks are the cheapest thresholds within capacity. The dearest costs may run off the top."]
    if left_out:
        notes.append("Shows only the first scenarios, cost schemes or models.")
    legend = list(dict.fromkeys(entry.drawn_as("both") for plot in plots for entry in plot.series))
    return Figure(
        "cost-curves", title, "Cost against threshold, in-sample", plots, legend, cited(decision.cost_curves), notes
    )


def _cost_plot(
    cell: Cell, shown: list[CostCurve], scaled_to: list[CostCurve], heading: str, palette: Palette, width: int
) -> Plot:
    costs = [cost for curve in scaled_to for _, cost in curve.points]
    # One end of a curve can be so dear that it flattens the part that matters.
    cheaper_end = max(min(curve.points[0][1], curve.points[-1][1]) for curve in scaled_to)
    low = min(costs)
    top = max(low + 1.6 * (cheaper_end - low), low + 0.5 * abs(low), *(best.cost for best in cell.cheapest_thresholds))
    y = spanning(basis(cell), [low, min(max(costs), top)], "~s" if max(map(abs, (low, top))) >= 1000 else ",~r")
    x = spanning("Threshold", [x for curve in shown for x, _ in curve.points])
    place = {curve.model: i for i, curve in enumerate(shown)}
    plot = Plot(x, y, palette.of_models(place), width, 155, heading)
    plot.lines(enumerate(curve.points for curve in shown), clip=True, strokeWidth=1.3)
    marks = [best for best in cell.cheapest_thresholds if best.model in place]
    plot.points([(place[m.model], m.threshold, m.cost) for m in marks if m.threshold is not None], size=30, clip=True)
    return plot


def _capacity(decision: Decision, palette: Palette) -> Figure:
    curves, first = decision.capacity_curves, decision.capacity_curves[0]
    place, cell = next(
        (i, c)
        for i, c in enumerate(decision.cells)
        if (c.scenario, c.cost_scheme) == (first.scenario, first.cost_scheme)
    )
    capacity = next(
        scenario.capacities[first.action] for scenario in decision.scenarios if scenario.name == cell.scenario
    )
    costs = {
        cost.rule: cost for cost in (*cell.costs, *([decision.retune.cells[place].cost] if decision.retune else ()))
    }
    curves = sorted(curves, key=lambda curve: (curve.rule != decision.champion, costs[curve.rule].cost))[:MOST_PANELS]
    series = [palette.rules.get(curve.rule) or Series(curve.rule, INK) for curve in curves]
    values = [cost for curve in curves for _, cost in curve.points]
    y = spanning(basis(cell), values, "~s" if max(map(abs, values)) >= 1000 else ",~r")
    plot = Plot(
        Axis(say("Places for {action}", action=spelling.quoted(first.action)), (0, first.points[-1][0])),
        y,
        series,
        height=190,
        left=42,
    )
    plot.guide([(capacity, end) for end in y.domain])
    plot.lines(enumerate(curve.points for curve in curves), clip=True)
    plot.points(((i, capacity, costs[curve.rule].cost) for i, curve in enumerate(curves)), clip=True)
    full = [
        (curve.rule, each.next_place_saves)
        for curve in curves
        for each in costs[curve.rule].actions
        if each.action == first.action and each.next_place_saves is not None
    ]
    title = say("No rule fills its places for {action}", action=spelling.quoted(first.action))
    if full:
        rule, saves = full[0]
        title = say(
            "{rule} would save about {saving} with each further place for {action}"
            if saves > 0
            else "{rule} would save nothing with further places for {action}",
            rule=spelling.quoted(rule),
            saving=with_unit(spelling.significant(float(f"{saves:.2g}")), cell.unit),
            action=spelling.quoted(first.action),
        )
    notes = [
        say("The upright line is the stated capacity. Thresholds stay where they are, and the curves are smoothed.")
    ]
    subtitle = located(say("cost against capacity"), [cell], decision)
    is_shown = decision.costs_hold and (bool(full) or len(decision.actions) > 2)
    return Figure(
        "capacity-chart",
        title,
        subtitle,
        [plot],
        [each.drawn_as("both") for each in series],
        cited(curves),
        notes,
        on_page=is_shown,
    )


def _operating_points(decision: Decision, palette: Palette) -> Figure:
    """It zooms to the models' rules. Each preferred rule gets one line of equal cost, as more would tangle."""
    models = {rule.name: None if rule.baseline else rule.model or rule.name for rule in decision.rules}
    reach = max(point.false_positive_rate for point in decision.operating_points if models[point.rule])
    right = next((end for end in ZOOMS if end >= 1.8 * reach), 1.0) if reach else 1.0
    points = [point for point in decision.operating_points if point.false_positive_rate <= right]
    curves = decision.reachable_rates
    lines = [of_rule[0] for of_rule in grouped(decision.equal_cost_lines, "rule").values()][:MOST_LINES]
    legend = [palette.rules[point.rule].drawn_as("point") for point in points]
    reachable = palette.of_models(curve.model for curve in curves)
    x = Axis("False-positive rate", (0, right), ".3~%")
    plot = Plot(x, shares("Sensitivity"), legend + reachable, height=215)
    plot.lines(enumerate((curve.points for curve in curves), len(legend)), strokeWidth=0.9, opacity=0.55, clip=True)
    plot.guide(*(line.points for line in lines), color=INK, strokeWidth=0.5, clip=True)
    plot.points(((i, point.false_positive_rate, point.sensitivity) for i, point in enumerate(points)), size=56)
    caught = {point.rule: point.sensitivity for point in points if models[point.rule]}
    best, share = leaders(caught), spelling.percent(max(caught.values()))
    if len(caught) == 1:
        message = "{rules} catches {share} of {events}"
    elif len(best) == 1:
        message = "Of the models' rules, {rules} catches the most {events}, {share}"
    else:
        message = "Of the models' rules, {rules} catch the most {events}, {share}"
    title = say(message, rules=named(best), share=share)
    notes = ["Curves are the rates that each model's thresholds reach."] if curves else []
    if lines:
        cells = "; ".join(f"{line.scenario}, {line.cost_scheme}" for line in lines)
        notes.append(
            f"A straight line joins points that cost the same as the preferred rule ({cells}); above it is cheaper."
        )
    legend += [entry for entry in reachable if entry.name not in models.values()]  # the rest share a rule's colour
    assumptions = cited([*points, *curves, *lines])
    return Figure("operating-points", title, "Operating points on the ROC plane", [plot], legend, assumptions, notes)


def _net_benefit(decision: Decision, palette: Palette) -> Figure:
    curves = {
        name: [(r.threshold, r.value) for r in records]
        for name, records in grouped(decision.net_benefit, "model").items()
    }
    series = [palette.models.get(name) or palette.rules.get(name) or Series(name, GREY) for name in curves]
    top = max(0.001, *(record.value for record in decision.net_benefit))
    useful = [record.threshold for record in decision.net_benefit if record.value > 0.02 * top]
    x = Axis("Threshold probability", (0, min(1, 1.25 * max(useful, default=1))), ".0%")
    plot = Plot(x, Axis(say("Net benefit per {case}"), (-0.15 * top, 1.07 * top)), series, height=215, left=42)
    plot.guide([(end, 0) for end in x.domain])
    plot.lines(enumerate(curves.values()), clip=True)
    wins = dict.fromkeys((name for name in curves if name in palette.models), 0.0)
    steps = grouped(decision.net_benefit, "threshold")
    for records in steps.values():
        baseline = max([0, *(record.value for record in records if record.model not in wins)])
        for record in records:
            if record.model in wins and record.value > baseline + 1e-12:
                wins[record.model] += 1
    best = leaders({name: won / len(curves[name]) for name, won in wins.items()})  # privacy leaves out some thresholds
    best = [name for name in best if len(curves[name]) == len(curves[best[0]])]
    most = wins[best[0]]
    title = "No model beats flagging everybody or nobody at any threshold"
    if most:
        title = say(
            "{models} beats flagging everybody or nobody at {won} of {all} thresholds"
            if len(best) == 1
            else "{models} beat flagging everybody or nobody at {won} of {all} thresholds",
            models=named(best),
            won=spelling.whole(most),
            all=spelling.whole(len(curves[best[0]])),
        )
    notes = [say("Net benefit is {events} caught, less false alarms weighted by the threshold's odds.")]
    return Figure(
        "decision-curves",
        title,
        say("Decision curves, at the sample's {event} rate"),
        [plot],
        series,
        cited(decision.net_benefit),
        notes,
        on_page=not decision.cells,  # stated costs say more
    )


def _by_slice(key: str, by: str, records: list[DecisionSlice], palette: Palette) -> Figure:
    place = {name: i for i, name in enumerate(grouped(records, "rule"))}
    series = [palette.rules[name] for name in place]
    plots, notes, weakest = [], [], slices.weakest(records, "sensitivity")[0]
    for rate in ("sensitivity", "specificity"):
        estimates = [
            PlottedValue(
                place[s.rule], slices.label(s.value), getattr(s, rate), getattr(s, f"{rate}_interval"), s.small
            )
            for s in records
            if getattr(s, rate) is not None
        ]
        plot, legend, plot_notes = slice_plots.by_slice(
            records, estimates, series, rate, rate.capitalize(), ".1~%", weakest
        )
        plots.append(plot)
        notes += plot_notes
    title = slices.lowest(records, "sensitivity", "rule", "sensitivity", spelling.percent)
    return Figure(
        key, title, f"Sensitivity and specificity by {by}", plots, legend, cited(records), list(dict.fromkeys(notes))
    )
