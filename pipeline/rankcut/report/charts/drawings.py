"""The images of one report. A chart's SVG may still be on its way while the page is laid out."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from xml.etree import ElementTree

from rankcut.exhibits.figure import Plot
from rankcut.report.charts.converter import Converter
from rankcut.report.charts.lean_svg import SVG

Svg = Future[str] | str


@dataclass(frozen=True)
class Label:
    """Text that the page sets over a chart. Both of its coordinates are in percent of the chart's width."""

    text: str
    x: float
    y: float
    anchor: str


@dataclass(frozen=True)
class Drawing:
    """One panel. The PDF shows it `without_labels`, and sets over it those that it could not draw in an SVG."""

    svg: Svg
    without_labels: Svg
    labels: list[Label]


def start_drawing(plot: Plot, converter: Converter) -> Drawing:
    svg = converter.submit(plot)
    if any(map(_needs_shaping, plot.texts)):
        return Drawing(svg, *_extract_labels(_finished(svg), plot))
    return Drawing(svg, svg, [])


class DataUris:
    """Each image itself as its address, for a page that must stand alone."""

    for_print = False

    def __call__(self, svg: Svg) -> str:
        return f"data:image/svg+xml;base64,{b64encode(_finished(svg).encode()).decode()}"


class ImageAddresses:
    """Short addresses for a page whose layout should start before its images are drawn."""

    for_print = True

    def __init__(self) -> None:
        self._addresses: dict[Svg, str] = {}

    def __call__(self, svg: Svg) -> str:
        return self._addresses.setdefault(svg, f"drawing:{len(self._addresses)}")

    def svgs(self) -> dict[str, Callable[[], str]]:
        """For each address given so far, a function that waits for its SVG."""
        return {address: partial(_finished, svg) for svg, address in self._addresses.items()}


def _finished(svg: Svg) -> str:
    return svg if isinstance(svg, str) else svg.result()


def _needs_shaping(text: str) -> bool:
    """WeasyPrint draws an SVG's text letter by letter, left to right. That garbles Arabic, Hebrew, Hindi or Thai."""
    return any(unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c)[0] == "M" for c in text)


def _extract_labels(svg: str, plot: Plot) -> tuple[str, list[Label]]:
    """Take the text that needs shaping out of the SVG, with its position, so that the page can set it."""
    labels = []

    def visit(element: ElementTree.Element, x: float, y: float) -> None:
        for across, down in re.findall(r"translate\(([^,]+),([^)]+)\)", element.get("transform", "")):
            x, y = x + float(across), y + float(down)
        if element.tag == f"{SVG}text" and element.text and _needs_shaping(element.text):
            place = round(100 * x / plot.width, 2), round(100 * y / plot.width, 2)
            labels.append(Label(element.text, *place, element.get("text-anchor", "start")))
            element.text = ""
        for child in element:
            visit(child, x, y)

    visit(root := ElementTree.fromstring(svg), 0, 0)
    return ElementTree.tostring(root, encoding="unicode"), labels
