"""Running text in Word: bold, colour, superscripts, links, bookmarks and caption numbers."""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from docx.shared import RGBColor

from rankcut.report.word.document import add_field, element
from rankcut.report.word.pictures import add_picture

COLOURS = {
    "red": "a31d1d",
    "contradicted": "a31d1d",
    "amber": "855400",
    "watch": "855400",
    "concern": "a31d1d",
    "no_finding": "1b6141",
    "doubt": "855400",
    "checked": "1b6141",
    "green": "1b6141",
    "muted": "565d66",
    "aside": "565d66",
}
SPACED = {"entry-label", "item-number", "swatch"}  # the stylesheet leaves room after these
TABBED = {"term", "status"}  # and sets these in columns


@dataclass(frozen=True)
class Emphasis:
    """What a piece of text inherits from the elements around it."""

    bold: bool = False
    italic: bool = False
    raised: bool = False
    colour: str | None = None
    link: str | None = None  # the id that it leads to
    keeps_lines: bool = False

    def inside(self, node: Any) -> "Emphasis":
        href = node.get("href", "")
        return replace(
            self,
            bold=self.bold or node.tag in ("b", "strong", "th") or "strong" in node.classes,
            italic=self.italic or node.tag in ("i", "em"),
            raised=self.raised or node.tag == "sup",
            colour=next((COLOURS[name] for name in node.classes if name in COLOURS), self.colour),
            link=href[1:] if href.startswith("#") else self.link,
            keeps_lines=self.keeps_lines or node.tag == "pre" or "lines" in node.classes,
        )


@dataclass
class Bookmarks:
    """An element's id becomes a bookmark at the next paragraph."""

    waiting: list[str] = field(default_factory=list)
    numbers: "count[int]" = field(default_factory=count)

    def place(self, paragraph: Any) -> None:
        for name, number in zip(self.waiting, self.numbers, strict=False):
            paragraph._p.append(element("bookmarkStart", id=number, name=_bookmark(name)))
            paragraph._p.append(element("bookmarkEnd", id=number))
        self.waiting.clear()


def add_text(paragraph: Any, text: str, emphasis: Emphasis) -> None:
    text = text if emphasis.keeps_lines else re.sub(r"[ \t\r\n]+", " ", text)
    run = paragraph.add_run(text)
    if emphasis.bold:
        run.bold = True
    if emphasis.italic:
        run.italic = True
    if emphasis.raised:
        run.font.superscript = True
    if emphasis.colour:
        run.font.color.rgb = RGBColor.from_string(emphasis.colour)
    if emphasis.link:
        link = element("hyperlink", anchor=_bookmark(emphasis.link))
        link.append(run._r)
        paragraph._p.append(link)


def add_inline(paragraph: Any, node: Any, emphasis: Emphasis, room: int) -> None:
    """An inline element and all that it holds, without the text that follows it. `room` is the line's width."""
    emphasis = emphasis.inside(node)
    if node.tag == "img":
        add_picture(paragraph.add_run(), node, room)
    elif node.tag == "br":
        paragraph.add_run().add_break()
    elif "number" in node.classes and (caption := re.fullmatch(r"(Table|Figure) (\d+)", node.text or "")):
        add_text(paragraph, f"{caption[1]} ", emphasis)
        add_field(paragraph, f"SEQ {caption[1]} \\* ARABIC", caption[2])
    else:
        if node.text:
            add_text(paragraph, node.text, emphasis)
        for child in node:
            add_inline(paragraph, child, emphasis, room)
            if child.tail:
                add_text(paragraph, child.tail, emphasis)
    if SPACED.intersection(node.classes):
        add_text(paragraph, "\N{EN SPACE}", Emphasis())
    elif TABBED.intersection(node.classes):
        paragraph.add_run().add_tab()
    elif "entry" in node.classes and emphasis.link:
        paragraph.add_run().add_tab()
        add_field(paragraph, f"PAGEREF {_bookmark(emphasis.link)} \\h", "")


def _bookmark(name: str) -> str:
    return re.sub(r"\W", "_", name)
