"""A figure as data, and the few marks from which every chart is built.

Titles, legends and panel headings are set by the page and not by the chart, so that long names wrap.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rankcut.exhibits.palette import GREY, INK, Series
from rankcut.stats.tolerance import at_most
from rankcut.text import spelling
from rankcut.text.wording import in_force

FULL, HALF, THIRD = 650, 315, 208  # widths in CSS pixels
FONT_SIZE = 10
Rows = list[dict[str, Any]]
SKIPPED = "A line runs straight across the scores that are withheld for privacy."  # a note for a curve


@dataclass(frozen=True)
class Axis:
    title: str | None
    domain: tuple[float, float]
    format: str = ",~r"
    log: bool = False
    ticks: dict[float, str] | None = None  # places and their labels, where the scale's own will not do

    def channel(self, field: str, length: int) -> dict[str, Any]:
        axis: dict[str, Any] = {"title": self.title, "format": self.format, "tickCount": max(3, min(6, length // 42))}
        if self.format == "~s":
            axis["labelExpr"] = "replace(datum.label, 'G', 'bn')"
        if self.ticks is not None:
            labels = f"{json.dumps([*self.ticks.values()])}[indexof({json.dumps([*self.ticks])}, datum.value)]"
            axis = {"title": self.title, "values": list(self.ticks), "labelExpr": labels, "labelOverlap": False}
        scale = {"domain": list(self.domain), "nice": False, "type": "log" if self.log else "linear"}
        return {
            "field": field,
            "type": "quantitative",
            "scale": scale | ({} if self.log else {"zero": False}),
            "axis": axis,
        }


def shares(title: str | None) -> Axis:
    return Axis(title, (0, 1), ticks={quarter / 4: f"{25 * quarter}%" for quarter in range(5)})


def spanning(title: str | None, values: Iterable[float], format: str = ",~r", *, unit: bool = False) -> Axis:
    """An axis that holds the values with a little room. With `unit`, it stays between 0 and 1."""
    ends = list(values) or [0, 1]
    low, high = min(ends), max(ends)
    room = 0.07 * (high - low) or 0.05 * abs(high) or 0.05
    low, high = low - room if low else 0, high + room
    return Axis(title, (max(0, low), min(1, high)) if unit else (low, high), format)


@dataclass
class Plot:
    """One panel. Marks name their series by its place in `series`, so that no user's text is a field or a key."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    width: int = HALF
    height: int = 200
    heading: str = ""
    left: int = 38
    layers: list[tuple[Rows, dict[str, Any], dict[str, Any]]] = field(default_factory=list)  # data, mark, encoding
    texts: list[str] = field(default_factory=list)
    locale: str | None = field(default_factory=lambda: in_force().locale)  # another process draws the axes

    @property
    def padding(self) -> dict[str, int]:
        return {"left": self.left, "right": 14, "top": 19 if self.y.title else 6, "bottom": 32 if self.x.title else 18}

    @property
    def inner(self) -> tuple[int, int]:
        return self.width - self.left - 14, self.height - self.padding["top"] - self.padding["bottom"]

    def lines(self, lines: Iterable[tuple[int, Sequence[tuple[float, float]]]], **mark: Any) -> None:
        """Each line is its series and its points, joined in the order given."""
        rows = [(s, x, y, n, i) for n, (s, points) in enumerate(lines) for i, (x, y) in enumerate(points)]
        mark = {"type": "line", "strokeWidth": 1.5, "strokeJoin": "round"} | mark
        order = {"detail": {"field": "line", "type": "nominal"}, "order": {"field": "step", "type": "quantitative"}}
        self._add(rows, "series x y line step", mark, color=self._by("colour"), strokeDash=self._by("dash"), **order)

    def points(self, points: Iterable[tuple[int, float, float]], size: int = 42, **mark: Any) -> None:
        mark = {"type": "point", "filled": True, "opacity": 1, "size": size} | mark
        self._add(list(points), "series x y", mark, color=self._by("colour"), shape=self._by("shape"))

    def whiskers(self, spans: Iterable[tuple[int, float, float, float, float]], **mark: Any) -> None:
        ends = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
        self._add(list(spans), "series x y x2 y2", {"type": "rule"} | mark, color=self._by("colour"), **ends)

    def areas(self, rows: Iterable[tuple[int, float, float, float]], **mark: Any) -> None:
        self._add(list(rows), "series x y y2", {"type": "area"} | mark, fill=self._by("fill"), y2={"field": "y2"})

    def rectangles(self, rows: Iterable[tuple[int, float, float, float, float]], **mark: Any) -> None:
        ends = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
        self._add(list(rows), "series x y x2 y2", {"type": "rect"} | mark, fill=self._by("fill"), **ends)

    def guide(self, *lines: Sequence[tuple[float, float]], **mark: Any) -> None:
        """Thin lines of reference that belong to no series."""
        rows = [(x, y, n) for n, points in enumerate(lines) for x, y in points]
        mark = {"type": "line", "color": GREY, "strokeWidth": 0.7} | mark
        self._add(rows, "x y line", mark, detail={"field": "line", "type": "nominal"})

    def dots(self, points: Iterable[tuple[float, float]], **mark: Any) -> None:
        mark = {"type": "point", "fill": INK, "stroke": "white", "strokeWidth": 0.8, "opacity": 1, "size": 64} | mark
        self._add(list(points), "x y", mark)

    def labels(self, labels: Iterable[tuple[float, float, str]], **mark: Any) -> None:
        rows = list(labels)
        self.texts += [text for *_, text in rows]
        mark = {"type": "text", "fontSize": FONT_SIZE, "color": INK, "baseline": "middle"} | mark
        self._add(rows, "x y text", mark, text={"field": "text", "type": "nominal"})

    def _by(self, look: str) -> dict[str, Any]:
        values = [getattr(series, look) for series in self.series]
        scale = {"domain": list(range(len(values))), "range": [list(v) if look == "dash" else v for v in values]}
        return {"field": "series", "type": "nominal", "scale": scale}

    def _add(self, rows: Sequence[tuple[Any, ...]], names: str, mark: dict[str, Any], **channels: Any) -> None:
        if not rows:
            return
        width, height = self.inner
        x, y = self.x.channel("x", width), self.y.channel("y", height)
        y["axis"] |= {
            "titleAngle": 0,
            "titleAlign": "left",
            "titleBaseline": "bottom",
            "titleX": -self.left,
            "titleY": -7,
        }
        fields = names.split()
        self.layers.append(([dict(zip(fields, row, strict=True)) for row in rows], mark, {"x": x, "y": y, **channels}))


@dataclass(frozen=True)
class Figure:
    key: str
    title: str  # the finding
    subtitle: str  # what is drawn
    plots: Sequence[Plot]
    legend: Sequence[Series]
    assumptions: Sequence[str]
    notes: Sequence[str] = ()
    on_page: bool = True  # otherwise it is left to the API, unless a user's template shows it


def panel_width(count: int) -> int:
    return HALF if count in (1, 2, 4) else THIRD


def named(names: Sequence[str]) -> str:
    """For a title: a few short names, or one and a count of the rest."""
    return spelling.listed([spelling.quoted(name) for name in names], 3 if sum(map(len, names)) < 60 else 2)


def leaders(values: dict[str, float]) -> list[str]:
    """The names with the highest value: several, if they tie."""
    best = max(values.values())
    return [name for name, value in values.items() if at_most(best, value)]
