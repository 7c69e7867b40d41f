"""The two ways of drawing a measure by slice: intervals down a list of groups, and lines along the periods."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from rankcut.exhibits import slices
from rankcut.exhibits.figure import HALF, Axis, Plot, spanning
from rankcut.exhibits.palette import FAINT, Series
from rankcut.records.base import Slice
from rankcut.text import spelling
from rankcut.text.messages import say
from rankcut.text.spelling import display_width

MOST_GROUPS, MOST_MARKS = 10, 36  # in one list of intervals
MOST_POINTS = 80  # a trend with more has lines only
INTERVALS = "Bars are 95% intervals."
LINE = 11  # the height of a line of a label


@dataclass(frozen=True)
class PlottedValue:
    series: int
    at: str  # its group or period
    value: float
    interval: tuple[float, float] | None = None
    small: bool = False


def by_slice(
    records: Sequence[Slice],
    estimates: Sequence[PlottedValue],
    series: Sequence[Series],
    field: str,
    title: str,
    format: str,
    named: Slice,
) -> tuple[Plot, list[Series], list[str]]:
    """A trend for periods or a list of intervals for groups, with its legend and notes. `named` is never left out."""
    withheld, kept = slices.withheld_note(records, field), [s for s in records if not slices.is_withheld(s, field)]
    values = list(dict.fromkeys(slices.label(s.value) for s in (records if named.is_period else kept)))
    records = kept
    if records[0].is_period:
        plot = trend(values, estimates, series, extent(title, estimates, format))
        notes = [INTERVALS] if len(estimates) <= MOST_POINTS and any(e.interval for e in estimates) else []
        gaps = ["A gap is a period in which it is undefined."] if len(estimates) < len(records) else []
        return plot, [entry.drawn_as("both") for entry in series], notes + gaps + withheld
    most = max(3, min(MOST_GROUPS, MOST_MARKS // len(series)))
    largest = set(map(slices.label, [*slices.by_priority(records)[:most], named.value]))
    shown = [estimate for estimate in estimates if estimate.at in largest]
    notes = [INTERVALS]
    if any(estimate.small for estimate in shown):
        notes.append("Hollow marks are small groups.")
    if lacking := [spelling.quoted(v) for v in values if v in largest and all(e.at != v for e in shown)]:
        notes.append(
            say("{groups} have no value." if lacking[1:] else "{groups} has no value.", groups=spelling.listed(lacking))
        )
    if len(values) > len(largest):
        notes.append(f"Shows {len(largest)} of {len(values)} groups: the largest, and the one in the title.")
    plot = intervals([value for value in values if value in largest], shown, series, extent(title, shown, format))
    return plot, [entry.drawn_as("point") for entry in series], notes + withheld


def intervals(
    groups: Sequence[str],
    estimates: Sequence[PlottedValue],
    series: Sequence[Series],
    x: Axis,
    least_height: int = 110,
    step: int = 8,
) -> Plot:
    """Groups run down the side, each with one point and interval for each series that has one, `step` apart."""
    labels = [textwrap.wrap(group, 22 * len(group) // display_width(group)) for group in groups]
    inside = [[estimate for estimate in estimates if estimate.at == group] for group in groups]
    row = max(max(map(len, labels)) * LINE + 6, max(map(len, inside)) * step + 9, least_height // len(groups))
    left = 12 + round(5.4 * max(display_width(line) for lines in labels for line in lines))
    plot = Plot(x, Axis(None, (row * len(groups), 0), ticks={}), series, HALF, row * len(groups) + 38, left=left)
    plot.guide(*([(end, row * i) for end in x.domain] for i in range(len(groups))), color=FAINT)
    placed = [
        (e, y)
        for i, members in enumerate(inside)
        for e, y in zip(members, _centred(i, row, len(members), step), strict=True)
    ]
    plot.whiskers([(e.series, e.interval[0], y, e.interval[1], y) for e, y in placed if e.interval], strokeWidth=1.2)
    plot.points([(e.series, e.value, y) for e, y in placed if not e.small])
    plot.points([(e.series, e.value, y) for e, y in placed if e.small], size=30, filled=False, strokeWidth=1)
    plot.labels(
        (
            (x.domain[0], y, line)
            for i, lines in enumerate(labels)
            for line, y in zip(lines, _centred(i, row, len(lines), LINE), strict=True)
        ),
        align="right",
        dx=-7,
    )
    return plot


def trend(
    periods: Sequence[str], estimates: Sequence[PlottedValue], series: Sequence[Series], y: Axis, width: int = HALF
) -> Plot:
    """A line for each series along the periods. A period with no rows, or no value, breaks the line."""
    place = period_places(periods)
    length = max(place.values()) + 1
    plot = Plot(
        Axis(None, (-0.7, length - 0.3), ticks=_spaced(place, 52 * length / (width - 50))),
        y,
        series,
        width,
        165,
        left=42,
    )
    apart = 0.5 / len(series)  # so that the intervals of one period do not hide each other
    placed = [(e, place[e.at] + apart * (e.series - (len(series) - 1) / 2)) for e in estimates]
    runs: list[tuple[int, list[tuple[float, float]]]] = []
    for estimate, x in sorted(placed, key=lambda pair: (pair[0].series, pair[1])):
        if not runs or runs[-1][0] != estimate.series or x - runs[-1][1][-1][0] > 1.5:
            runs.append((estimate.series, []))
        runs[-1][1].append((x, estimate.value))
    sparse = len(placed) <= MOST_POINTS
    if sparse:
        plot.whiskers([(e.series, x, e.interval[0], x, e.interval[1]) for e, x in placed if e.interval], opacity=0.35)
    plot.lines(runs, strokeWidth=1.3)
    alone = [(s, *points[0]) for s, points in runs if len(points) == 1]
    plot.points([(e.series, x, e.value) for e, x in placed] if sparse else alone, size=16)
    return plot


def period_places(periods: Sequence[str]) -> dict[str, int]:
    """How many periods each lies after the first, so that a time axis keeps its gaps."""

    def number(period: str) -> int:
        year, _, part = period.partition("-")
        if part.startswith("W"):
            return date.fromisocalendar(int(year), int(part[1:]), 1).toordinal() // 7
        if part.startswith("Q"):
            return 4 * int(year) + int(part[1:])
        return 12 * int(year) + int(part) if part else int(year)

    return {period: number(period) - number(periods[0]) for period in periods}


def _spaced(places: dict[str, int], least: float) -> dict[float, str]:
    """The periods to label, at least so far apart."""
    ticks: dict[float, str] = {}
    for period, place in places.items():
        if not ticks or place - max(ticks) >= least:
            ticks[place] = period
    return ticks


def extent(title: str, estimates: Sequence[PlottedValue], format: str) -> Axis:
    return spanning(title, _ends(estimates), format, unit=True)


def _ends(estimates: Sequence[PlottedValue]) -> list[float]:
    return [end for estimate in estimates for end in (estimate.value, *(estimate.interval or ()))]


def _centred(index: int, row: int, count: int, step: int) -> list[float]:
    return [row * (index + 0.5) + step * (i - (count - 1) / 2) for i in range(count)]
