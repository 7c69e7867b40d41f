"""The images of one report. The page names each by an address, and its SVG may still be on the way."""

import re
import unicodedata
from base64 import b64encode
from concurrent.futures import Future
from dataclasses import dataclass
from xml.etree import ElementTree

from pipeline.render.converter import Converter
from pipeline.render.figure import Plot

SVG = "{http://www.w3.org/2000/svg}"
ADDRESS = re.compile(r'(?<=<img src=")drawing:\d+')


@dataclass(frozen=True)
class Label:
    """Text that the page sets over a chart. Both of its coordinates are in percent of the chart's width."""

    text: str
    x: float
    y: float
    anchor: str


@dataclass(frozen=True)
class Drawing:
    address: str
    labels: list[Label]


class Drawings:
    def __init__(self, converter: Converter) -> None:
        self._converter = converter
        self._svgs: list[Future[str] | str] = []

    def start(self, plot: Plot) -> Drawing:
        svg = self._converter.submit(plot.spec())
        if any(map(_needs_shaping, plot.texts)):
            rest, labels = _lift_labels(svg.result(), plot)
            return Drawing(self.add(rest), labels)
        return Drawing(self.add(svg), [])

    def add(self, svg: Future[str] | str) -> str:
        if svg not in self._svgs:
            self._svgs.append(svg)
        return f"drawing:{self._svgs.index(svg)}"

    def svg(self, address: str) -> str:
        svg = self._svgs[int(address.removeprefix("drawing:"))]
        return svg if isinstance(svg, str) else svg.result()

    def embedded_in(self, page: str) -> str:
        return ADDRESS.sub(lambda at: f"data:image/svg+xml;base64,{b64encode(self.svg(at[0]).encode()).decode()}", page)


def _needs_shaping(text: str) -> bool:
    """WeasyPrint draws an SVG's text letter by letter, left to right. That garbles Arabic, Hebrew, Hindi or Thai."""
    return any(unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c)[0] == "M" for c in text)


def _lift_labels(svg: str, plot: Plot) -> tuple[str, list[Label]]:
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
