"""The HTML page as a Word document, with real headings, tables, captions and lists."""

import io
import math
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import lxml.html
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu, Pt
from docx.table import _Cell

from rankcut.exhibits.figure import FULL
from rankcut.records.report import Heading
from rankcut.report.word.document import element, new_document, text_width
from rankcut.report.word.text import Bookmarks, Emphasis, add_inline, add_text

INLINE = {"a", "abbr", "b", "br", "code", "em", "i", "img", "small", "span", "strong", "sub", "sup", "u"}
SKIPPED = {"footer"}  # Word has its own
BY_TAG = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2", "h4": "Label", "li": "List Bullet"}
BY_CLASS = {
    **{"caption": "Caption", "subtitle": "Exhibit Subtitle", "purpose": "Subtitle", "plots": "Picture"},
    **dict.fromkeys(("imprint", "label", "plot-heading"), "Label"),
    **{"kicker": "Heading 2", "panel-title": "Heading 2", "notes": "Note", "contents": "Contents"},
    **{"verdict": "Advice", "qualifier": "Qualifier", "alerts": "Warning", "given": "Given", "fit": "Fitness"},
    **dict.fromkeys(("method", "item", "bases"), "Register"),
    **dict.fromkeys(("legend", "question"), "Exhibit Subtitle"),
    **dict.fromkeys(("small", "answer", "flips", "notice"), "Small"),
}
BY_CLASSES = {"alerts grave": "Grave Warning", "kicker advice-label": "Advice Label"}
COLUMNS = {"panels": (0.38, 0.62), "fitness": (0.68, 0.32), "half": (0.5, 0.5)}  # the first page's, as shares
RULE, FAINT_RULE, SHADE = "565d66", "dcdfe3", "f1f2f4"
UNBROKEN_ROWS = 12
INSET = Pt(6)  # keeps a table within the cell that holds it


def write_docx(html: str, report: Heading) -> bytes:
    document = new_document(report)
    body = lxml.html.document_fromstring(html, lxml.html.HTMLParser(remove_comments=True, huge_tree=True)).body
    _Conversion(document).block(body, document, "Normal", Emphasis())
    saved = io.BytesIO()
    document.save(saved)
    return _without_clock_time(saved)


@dataclass
class _Conversion:
    document: Any
    bookmarks: Bookmarks = field(default_factory=Bookmarks)
    breaks_page: bool = False  # before the next paragraph
    _style_ids: dict[str, str] = field(default_factory=dict)

    def block(self, node: Any, parent: Any, style: str, emphasis: Emphasis) -> None:
        """Each run of inline content becomes a paragraph. `parent` is the document or a table's cell."""
        if node.get("id"):
            self.bookmarks.waiting.append(node.get("id"))
        if node.tag == "table":
            return self._table(node, parent)
        if "plots" in node.classes and len(node) > 1:
            across = max(1, min(len(node), FULL // int(node.find(".//img").get("width"))))
            return self._side_by_side(node, parent, [1 / across] * across, "Picture")
        if "pair" in node.classes and len(node.findall(".//figure")) == 2:
            return self._side_by_side(node, parent, COLUMNS["half"], style)
        if {"panels", "beside-chart"}.intersection(node.classes) and len(node) == 2:
            shares = next((COLUMNS[name] for name in (*node.classes, *node[0].classes) if name in COLUMNS), None)
            return self._side_by_side(node, parent, shares or COLUMNS["half"], style, gutter=80)
        style = next((BY_CLASS[name] for name in node.classes if name in BY_CLASS), BY_TAG.get(node.tag, style))
        style = BY_CLASSES.get(node.get("class"), style)
        emphasis, paragraph = emphasis.inside(node), None
        for item in [node.text, *(item for child in node for item in (child, child.tail))]:
            if item is None or (isinstance(item, str) and paragraph is None and not item.strip()):
                continue
            if not isinstance(item, str) and item.tag not in INLINE:
                paragraph = None
                if item.tag not in SKIPPED:
                    self.block(item, parent, style, emphasis)
                continue
            if is_new := paragraph is None or (not isinstance(item, str) and "entry" in item.classes):
                paragraph = self._paragraph(parent, style)
            if isinstance(item, str):
                add_text(
                    paragraph, item.lstrip() if is_new or paragraph._p.xpath("*[last()]/w:tab") else item, emphasis
                )
            else:
                self.bookmarks.waiting += filter(None, [item.get("id")])
                self.bookmarks.place(paragraph)
                add_inline(paragraph, item, emphasis, self._width(parent))
        self.breaks_page |= "first-page" in node.classes
        return None

    def _width(self, parent: Any) -> int:
        return parent.width if isinstance(parent, _Cell) else self.text_width

    @cached_property
    def text_width(self) -> int:
        return text_width(self.document)

    def _paragraph(self, parent: Any, style: str) -> Any:
        if style not in self._style_ids:  # python-docx searches all the styles each time that it is given a name
            self._style_ids[style] = self.document.styles[style].style_id
        paragraph = parent.add_paragraph()
        paragraph._p.style = self._style_ids[style]
        if self.breaks_page:
            paragraph.paragraph_format.page_break_before, self.breaks_page = True, False
        self.bookmarks.place(paragraph)
        return paragraph

    def _fill(self, cell: Any, node: Any, style: str, emphasis: Emphasis) -> None:
        """A cell starts with an empty paragraph, and must end with a paragraph."""
        cell._tc.clear_content()
        self.block(node, cell, style, emphasis)
        if not len(cell._tc) or not cell._tc[-1].tag.endswith("}p"):
            self._paragraph(cell, style)

    def _side_by_side(self, node: Any, parent: Any, shares: Sequence[float], style: str, gutter: int = 0) -> None:
        """The node's children in a table without borders, whose columns have these shares of the width."""
        across = len(shares)
        table = _new_table(parent, math.ceil(len(node) / across), across, margins=(0, gutter))
        for column, share in zip(table.columns, shares, strict=True):
            column.width = Emu(round(share * self._width(parent)))
            for cell in column.cells:
                cell.width = column.width
        for row in table.rows:
            row._tr.get_or_add_trPr().append(element("cantSplit"))
        for index, part in enumerate(node):
            self._fill(table.cell(*divmod(index, across)), part, style, Emphasis())

    def _table(self, node: Any, parent: Any) -> None:
        rows = node.xpath("tr | */tr")
        spans = [[_span(cell) for cell in row] for row in rows]
        columns = max(map(sum, spans), default=0)
        if not columns:
            return
        shares = [
            float(found[1]) / 100
            for col in node.iter("col")
            if (found := re.search(r"([\d.]+)%", col.get("style", "")))
        ]
        widths = [
            Emu(round((self._width(parent) - INSET * isinstance(parent, _Cell)) * share))
            for share in (shares if len(shares) == columns else [1 / columns] * columns)
        ]
        table = _new_table(parent, 0, columns, margins=(50, 50))
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for index, (row, of_row) in enumerate(zip(rows, spans, strict=True)):
            is_header = row.getparent().tag == "thead"
            stays = is_header or len(rows) <= UNBROKEN_ROWS or "stay" in row.classes or index == len(rows) - 1
            line = table._tbl.add_tr()
            line.get_or_add_trPr().extend([element("cantSplit"), *([element("tblHeader")] if is_header else [])])
            start = 0
            for source, span in zip(row, of_row, strict=True):
                cell = _Cell(line.add_tc(), table)
                cell.width, cell._tc.grid_span = Emu(sum(widths[start : start + span])), span
                start += span
                _decorate(cell, source, is_header)
                self._fill(cell, source, "Table Text", Emphasis().inside(row))
                for paragraph in cell.paragraphs:
                    paragraph.alignment = _alignment(source)
                    paragraph.paragraph_format.keep_with_next = stays or None


def _new_table(parent: Any, rows: int, columns: int, margins: tuple[int, int]) -> Any:
    """`margins` are left and right of each cell's text, in twentieths of a point."""
    table = parent.add_table(rows, columns)
    table.autofit = False
    padding = element("tblCellMar")
    padding.extend(element(side, w=width, type="dxa") for side, width in zip(("left", "right"), margins, strict=True))
    table._tbl.tblPr[-1].addprevious(padding)
    if isinstance(parent, _Cell):  # python-docx adds an empty paragraph after it
        parent._tc.remove(parent._tc[-1])
    return table


def _span(cell: Any) -> int:
    stated = cell.get("colspan", "")
    return min(max(int(stated), 1), 63) if stated.isdecimal() else 1  # Word's most columns


def _alignment(cell: Any) -> WD_ALIGN_PARAGRAPH | None:
    if "over" in cell.classes:
        return WD_ALIGN_PARAGRAPH.CENTER
    return None if {"text", "group", "fact"}.intersection(cell.classes) else WD_ALIGN_PARAGRAPH.RIGHT


def _decorate(cell: Any, source: Any, is_header: bool) -> None:
    properties = cell._tc.get_or_add_tcPr()
    if "blank" not in source.classes:
        borders = element("tcBorders")
        strong = is_header or "sign" in source.classes
        borders.append(element("bottom", val="single", sz=4, color=RULE if strong else FAINT_RULE))
        properties.append(borders)
    if {"group", "choice"}.intersection(source.classes):
        colour = re.search(r"background: #(\w{6})", source.get("style", ""))
        properties.append(element("shd", val="clear", color="auto", fill=colour[1] if colour else SHADE))
    if is_header:
        properties.append(element("vAlign", val="bottom"))


def _without_clock_time(saved: io.BytesIO) -> bytes:
    """A zip file dates each of its parts, which would make two runs differ."""
    undated = io.BytesIO()
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(undated, "w") as copy:
        for name in parts.namelist():
            copy.writestr(zipfile.ZipInfo(name), parts.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()
