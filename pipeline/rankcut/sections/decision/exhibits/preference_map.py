"""The preference map: the cheapest rule at every prevalence and cost ratio."""

import math
from collections.abc import Iterable

from rankcut.exhibits.figure import FULL, Axis, Figure, Plot, named
from rankcut.exhibits.palette import INK, Palette
from rankcut.sections.decision.records.charts import PreferenceMap, Region
from rankcut.text import spelling
from rankcut.text.spelling import display_width

LONGEST_LABEL = 28
Box = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


def figure(chart: PreferenceMap, palette: Palette) -> Figure:
    # From the top left corner down, so that the legend reads in the order of the regions.
    regions = sorted(chart.regions, key=lambda r: -sum(r.lower) - sum(r.upper))
    series = [palette.rules[region.rule].drawn_as("area") for region in regions]
    across, up = (chart.prevalences[0], chart.prevalences[-1]), chart.cost_ratio_range
    x = Axis("Prevalence", across, log=True, ticks={t: spelling.stated_percent(t) for t in _ticks(*across)})
    ratios = {tick: spelling.stated(tick) for tick in _ticks(*up)}
    plot = Plot(
        x, Axis("Cost ratio: a miss against a false alarm", up, log=True, ticks=ratios), series, FULL, 290, left=42
    )
    bands = [list(zip(chart.prevalences, region.lower, region.upper, strict=True)) for region in regions]
    plot.areas((i, *column) for i, band in enumerate(bands) for column in band)
    plot.guide(*(_border(band, up) for band in bands), color="white", strokeWidth=1.4)
    plot.dots((point.prevalence, point.cost_ratio) for point in chart.points)

    taken = [_box(plot, point.prevalence, point.cost_ratio, 8, 8) for point in chart.points]
    names = [(p.prevalence, p.cost_ratio, f"{p.scenario}, {p.cost_scheme}") for p in chart.points]
    boxes = [_box(plot, px, py, _width(text), 10, rise=10) for px, py, text in names]
    labelled = all(_is_free(plot, box, taken + boxes[:i]) for i, box in enumerate(boxes))
    if labelled:
        plot.labels(names, dy=-10)
        taken += boxes
    plot.labels(_region_labels(plot, chart, regions, taken), fontWeight=600, color=INK, fontSize=11)

    notes = ["The legend lists the regions from the top down."] if len(regions) > 1 else []
    notes += ["The map leaves out capacity and per-case costs, and marks no cell that they decide."]
    if chart.cells_left_out:
        notes.append(f"It leaves {spelling.counted(chart.cells_left_out, 'cell')} unmarked.")
    if chart.points:
        notes.append(
            "Each point is a scenario under a cost scheme"
            + (" at its prevalence and cost ratio." if not labelled else ".")
        )
    title = _finding([region.rule for region in regions], palette)
    subtitle = "The cheapest rule at each prevalence and cost ratio; both scales are logarithmic"
    return Figure("preference-map", title, subtitle, [plot], series, chart.assumptions, notes)


def _finding(dearest_first: list[str], palette: Palette) -> str:
    if len(dearest_first) == 1:
        return f"{named(dearest_first)} is cheapest across the whole map"
    of_models = [rule for rule in dearest_first if rule not in palette.baselines]
    if not of_models:
        return "No model's rule is cheapest anywhere on the map"
    if len(of_models) == 1:
        return f"Of the models' rules, only {named(of_models)} is cheapest anywhere on the map"
    return f"As events grow commoner or misses dearer, {named(of_models[-1:])} gives way to {named(of_models[:1])}"


def _ticks(low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1, 2, 5) if high / low < 5000 else (1,)
    ticks = [tick for decade in decades for step in steps if low <= (tick := float(f"{step}e{decade}")) <= high]
    return ticks[:: 1 + len(ticks) // 13]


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
