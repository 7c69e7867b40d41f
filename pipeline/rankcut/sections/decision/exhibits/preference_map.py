"""The preference map: the cheapest rule at every prevalence and cost ratio."""

import math
from collections.abc import Iterable
from itertools import pairwise

from rankcut.exhibits.figure import FULL, HALF, Axis, Figure, Plot, named
from rankcut.exhibits.palette import INK, Palette
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.charts import MapPoint, PreferenceMap, Region
from rankcut.text import spelling
from rankcut.text.messages import say
from rankcut.text.spelling import display_width

LONGEST_LABEL = 28
SMALL_HEIGHT = 205
Box = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


def figure(decision: Decision, palette: Palette, *, small: bool = False) -> Figure:
    """A `small` one takes half the width of the first page."""
    assert decision.preference_map
    charts = [decision.preference_map, *decision.further_preference_maps]
    plots = [
        _plot(chart, palette, alone=len(charts) == 1 and not small, height=SMALL_HEIGHT if small else 0)
        for chart in charts
    ]
    legend = list(dict.fromkeys(series for plot in plots for series in plot.series))
    legend = [entry for entry in legend if not (small and entry.name in plots[0].texts)]
    rules = list(dict.fromkeys(region.rule for chart in charts for region in _top_down(chart)))
    plain = len(charts) == 1 and charts[0].capacity_share is None
    title = _finding(rules, palette, plain)

    notes = ["The legend lists the regions from the top down."] if plain and len(rules) > 1 and not small else []
    points = [point for chart in charts for point in chart.points]
    if points:
        notes.append(
            "Colours show the cheapest rule. Dots are the scenarios."
            if small
            else "Each point is a scenario under a cost scheme."
        )
    if any(point.prevalence_range or point.cost_ratio_range for point in points):
        notes.append("A box or line through a point spans its stated ranges.")
    if any(chart.cost_scheme for chart in charts):
        notes.append(say("Where costs vary by {case}, the ratio is that of their means."))
    if left_out := charts[0].cells_left_out:
        setting = _setting(charts[0]) if len(charts) == 1 else say("For the points drawn")
        title = say("{setting}: {finding}", setting=setting, finding=title)
        cells = spelling.counted(left_out, "other combination")
        notes.append(say("It does not hold for {cells} of scenario and costs.", cells=cells))
    subtitle = say("The cheapest rule at each {event} rate and cost ratio; both scales are logarithmic")
    return Figure(
        "preference-map",
        spelling.capitalised(title),
        subtitle,
        plots,
        legend,
        charts[0].assumptions,
        notes,
        on_page=decision.costs_hold,
    )


def _top_down(chart: PreferenceMap) -> list[Region]:
    """From the top left corner down, so that the legend reads in the order of the regions."""
    return sorted(chart.regions, key=lambda region: -sum(region.lower) - sum(region.upper))


def _setting(chart: PreferenceMap) -> str:
    costs = say("{scheme} costs", scheme=spelling.quoted(chart.cost_scheme)) if chart.cost_scheme else "Fixed costs"
    if chart.capacity_share is None:
        return say("{costs}, no capacity limit", costs=costs)
    return say("{costs}, places for {share} of {cases}", costs=costs, share=spelling.percent(chart.capacity_share))


def _plot(chart: PreferenceMap, palette: Palette, alone: bool, height: int) -> Plot:
    regions = _top_down(chart)
    series = [palette.rules[region.rule].drawn_as("area") for region in regions]
    across, up = (chart.prevalences[0], chart.prevalences[-1]), chart.cost_ratio_range
    shares = {tick: spelling.stated_percent(tick) for tick in _ticks(*across, most=12 if alone else 4 if height else 7)}
    ratios = {tick: f"{spelling.stated(tick)}×" for tick in _ticks(*up, most=4 if height else 12)}
    x = Axis(say("{Event} rate"), across, log=True, ticks=shares)
    y = Axis("↑ Cost of a miss, relative to a false alarm", up, log=True, ticks=ratios)
    heading = "" if (alone or height) and not chart.cost_scheme and chart.capacity_share is None else _setting(chart)
    plot = Plot(x, y, series, FULL if alone else HALF, height or (250 if alone else 220), heading, left=42)
    bands = [list(zip(chart.prevalences, region.lower, region.upper, strict=True)) for region in regions]
    plot.areas((i, *column) for i, band in enumerate(bands) for column in band)
    plot.guide(*(_border(band, up) for band in bands), color="white", strokeWidth=1.4)
    plot.guide(*(side for point in chart.points for side in _range_outline(point)), color=INK, strokeWidth=1)
    plot.dots((point.prevalence, point.cost_ratio) for point in chart.points)

    taken = [_box(plot, point.prevalence, point.cost_ratio, 8, 8) for point in chart.points]
    tops = [max(point.cost_ratio_range or [point.cost_ratio]) for point in chart.points]
    has_one_scheme = len({point.cost_scheme for point in chart.points}) == 1
    names = [
        (p.prevalence, top, p.scenario if has_one_scheme else f"{p.scenario}, {p.cost_scheme}")
        for p, top in zip(chart.points, tops, strict=True)
    ]
    boxes = [_box(plot, px, py, _width(text), 10, rise=10) for px, py, text in names]
    if all(_is_free(plot, box, taken + boxes[:i]) for i, box in enumerate(boxes)):
        plot.labels(names, dy=-10)
        taken += boxes
    plot.labels(_region_labels(plot, chart, regions, taken), fontWeight=600, color=INK, fontSize=11)
    return plot


def _range_outline(point: MapPoint) -> list[list[tuple[float, float]]]:
    """The sides of the box that a cell's ranges span. With one range it is a line, and with none it is empty."""
    left, right = point.prevalence_range or (point.prevalence, point.prevalence)
    bottom, top = point.cost_ratio_range or (point.cost_ratio, point.cost_ratio)
    corners = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
    return [[start, end] for start, end in pairwise(corners) if start != end]


def _finding(dearest_first: list[str], palette: Palette, plain: bool) -> str:
    """It starts with a small letter, since it may follow the map's setting.

    Only on a `plain` map, one panel without a capacity, do the rules follow each other in one order.
    """
    if len(dearest_first) == 1:
        return say("{rule} is cheapest across the whole map", rule=named(dearest_first))
    of_models = [rule for rule in dearest_first if rule not in palette.baselines]
    if not of_models:
        return "no model's rule is cheapest anywhere on the map"
    if len(of_models) == 1:
        return say("of the models' rules, only {rule} is cheapest anywhere on the map", rule=named(of_models))
    if not plain:
        return say("{rules} are each cheapest somewhere on the map", rules=named(of_models))
    return say(
        "as {events} grow commoner or misses dearer, {old} gives way to {new}",
        old=named(of_models[-1:]),
        new=named(of_models[:1]),
    )


def _ticks(low: float, high: float, most: int) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1, 2, 5) if high / low < 5000 else (1,)
    ticks = [tick for decade in decades for step in steps if low <= (tick := float(f"{step}e{decade}")) <= high]
    return ticks[:: 1 + len(ticks) // (most + 1)]


def _border(band: list[tuple[float, float, float]], up: tuple[float, float]) -> list[tuple[float, float]]:
    """A region's upper edge, without the stretches that run along the frame."""
    inside = [i for i, (_, _, upper) in enumerate(band) if up[0] < upper < up[1]]
    return [(x, upper) for x, _, upper in band[max(0, inside[0] - 1) : inside[-1] + 2]] if inside else []


def _region_labels(
    plot: Plot, chart: PreferenceMap, regions: list[Region], taken: list[Box]
) -> Iterable[tuple[float, float, str]]:
    """Each name goes where its region has most room around it. A region with no room relies on the legend."""
    pixels = [_box(plot, prevalence, 1, 0, 0)[0] for prevalence in chart.prevalences]
    for region in regions:
        if display_width(region.rule) > LONGEST_LABEL:
            continue
        width, places = _width(region.rule) + 8, []
        for i, prevalence in enumerate(chart.prevalences):
            under = [j for j, pixel in enumerate(pixels) if abs(pixel - pixels[i]) <= width / 2]
            low, high = max(region.lower[j] for j in under), min(region.upper[j] for j in under)
            box = _box(plot, prevalence, ratio := math.sqrt(low * high), width, 12)
            room = _box(plot, prevalence, low, 0, 0)[1] - _box(plot, prevalence, high, 0, 0)[1]
            if room > 6 and _is_free(plot, box, taken):
                places.append((min(room, 1.2 * box[0], 1.2 * (plot.inner[0] - box[2])), prevalence, ratio, box))
        if places:
            _, prevalence, ratio, box = max(places)
            taken.append(box)
            yield prevalence, ratio, region.rule


def _width(text: str) -> float:
    return 5 * display_width(text)


def _box(plot: Plot, x: float, y: float, width: float, height: float, rise: float = 0) -> Box:
    (left, right), (bottom, top) = plot.x.domain, plot.y.domain
    across = plot.inner[0] * math.log(x / left) / math.log(right / left)
    down = plot.inner[1] * math.log(top / y) / math.log(top / bottom) - rise
    return across - width / 2, down - height / 2, across + width / 2, down + height / 2


def _is_free(plot: Plot, box: Box, taken: list[Box]) -> bool:
    left, top, right, bottom = box
    within = left >= 0 and top >= 0 and right <= plot.inner[0] and bottom <= plot.inner[1]
    return within and not any(left < r and l < right and top < b and t < bottom for l, t, r, b in taken)  # noqa: E741
