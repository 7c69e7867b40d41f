"""An empty Word document with the report's paper, styles, header and footer."""

from datetime import datetime, time
from typing import Any, NamedTuple

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor

from rankcut.exhibits.figure import FULL
from rankcut.exhibits.palette import INK, MUTED
from rankcut.records.report import Heading
from rankcut.text.spelling import day

PIXEL = 9525  # a CSS pixel, in Word's units
TEXT_WIDTH = Emu(FULL * PIXEL)
PAPER = {"a4": (Mm(210), Mm(297)), "letter": (Mm(215.9), Mm(279.4))}
ACCENT = "accent"


class ParagraphStyle(NamedTuple):
    size: float  # in points, like the two spaces
    before: float = 0
    after: float = 4
    colour: str = INK
    bold: bool = False
    with_next: bool = False


STYLES = {
    "Normal": ParagraphStyle(10),
    "Title": ParagraphStyle(22, colour=ACCENT, bold=True),
    "Subtitle": ParagraphStyle(12),
    "Heading 1": ParagraphStyle(15, 16, 5, ACCENT, bold=True, with_next=True),
    "Heading 2": ParagraphStyle(11.5, 10, 4, ACCENT, bold=True, with_next=True),
    "Caption": ParagraphStyle(9.5, 8, 1, bold=True, with_next=True),
    "List Bullet": ParagraphStyle(10, after=2),
    "Label": ParagraphStyle(8.5, 4, 2, ACCENT, bold=True, with_next=True),
    "Exhibit Subtitle": ParagraphStyle(8.5, after=2, colour=MUTED, with_next=True),
    "Picture": ParagraphStyle(8.5, after=0, with_next=True),
    "Note": ParagraphStyle(8, 2, 6, MUTED),
    "Small": ParagraphStyle(9, after=2),
    "Table Text": ParagraphStyle(8, 1, 1),
    "Header": ParagraphStyle(8, colour=MUTED),
    "Footer": ParagraphStyle(8, colour=MUTED),
}


def element(tag: str, **attributes: object) -> Any:
    """An element of WordprocessingML, for what python-docx has no call."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def add_field(paragraph: Any, instruction: str, value: str) -> None:
    """A number that Word keeps up to date, such as a page's or a caption's."""
    field = element("fldSimple", instr=instruction)
    field.append(paragraph.add_run(value)._r)
    paragraph._p.append(field)


def new_document(report: Heading) -> Any:
    document: Any = docx.Document()
    properties = document.core_properties
    properties.title, properties.author = report.title[:255], (report.owner or "")[:255]  # Word's own limit
    properties.comments, properties.language = "", "en"
    properties.created = properties.modified = datetime.combine(report.as_of, time())
    for name, look in STYLES.items():
        _set_style(document.styles, name, look, report.look.accent)
    for setting in document.settings.element.iterfind(f".//{qn('w:compatSetting')}"):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")

    paper = document.sections[0]
    paper.page_width, paper.page_height = PAPER[report.look.page_size]
    paper.left_margin = paper.right_margin = Emu((paper.page_width - TEXT_WIDTH) // 2)
    paper.top_margin = paper.bottom_margin = Mm(22)
    paper.header.paragraphs[0].add_run(f"{report.title}\t{day(report.as_of)}")
    footer = paper.footer.paragraphs[0]
    footer.add_run(f"{report.look.classification or ''}\tPage ")
    add_field(footer, "PAGE", "1")
    footer.add_run(" of ")
    add_field(footer, "NUMPAGES", "1")
    return document


def _set_style(styles: Any, name: str, look: ParagraphStyle, accent: str) -> None:
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[name]
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs"):
        inherited.getparent().remove(inherited)
    font, layout = style.font, style.paragraph_format
    font.name, font.size, font.bold = "Calibri", Pt(look.size), look.bold
    font.color.rgb = RGBColor.from_string((accent if look.colour == ACCENT else look.colour)[1:])
    layout.space_before, layout.space_after, layout.line_spacing = Pt(look.before), Pt(look.after), 1.0
    layout.keep_with_next = look.with_next
    if name in ("Header", "Footer"):
        layout.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
