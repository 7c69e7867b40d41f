"""An empty Word document with the report's paper, styles, header and footer, or those of the user's template."""

import io
import zipfile
import zlib
from base64 import b64decode
from datetime import datetime, time
from typing import Any, NamedTuple

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Inches, Mm, Pt, RGBColor

from rankcut.errors import InputError
from rankcut.exhibits.figure import FULL
from rankcut.exhibits.palette import INK, MUTED, tint
from rankcut.records.report import Heading
from rankcut.text.spelling import day

PIXEL = 9525  # a CSS pixel, in Word's units
NARROWEST_TEXT = Mm(120)
LARGEST_UNPACKED = 20_000_000
UNREADABLE = (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError, RuntimeError, AttributeError)
WORD = "http://schemas.microsoft.com/office/word"
PAPER = {"a4": (Mm(210), Mm(297)), "letter": (Mm(215.9), Mm(279.4))}
ACCENT = "accent"


class ParagraphStyle(NamedTuple):
    size: float  # in points, like the two spaces
    before: float = 0
    after: float = 4
    colour: str = INK
    bold: bool = False
    with_next: bool = False
    box: str | None = None  # the colour of the bar beside a shaded paragraph
    tabs: tuple[float, ...] = ()  # its text hangs from the last


STYLES = {
    "Normal": ParagraphStyle(10),
    "Title": ParagraphStyle(19, colour=ACCENT, bold=True),
    "Subtitle": ParagraphStyle(11),
    "Heading 1": ParagraphStyle(15, 16, 5, ACCENT, bold=True, with_next=True),
    "Heading 2": ParagraphStyle(11.5, 10, 4, ACCENT, bold=True, with_next=True),
    "Caption": ParagraphStyle(9.5, 8, 1, bold=True, with_next=True),
    "List Bullet": ParagraphStyle(10, after=2),
    "Label": ParagraphStyle(8.5, 4, 2, ACCENT, bold=True, with_next=True),
    "Exhibit Subtitle": ParagraphStyle(8.5, after=2, colour=MUTED, with_next=True),
    "Picture": ParagraphStyle(8.5, after=0, with_next=True),
    "Note": ParagraphStyle(8, 2, 6, MUTED),
    "Small": ParagraphStyle(9, after=2),
    "Advice Label": ParagraphStyle(8.5, 6, 0, ACCENT, bold=True, with_next=True, box=ACCENT),
    "Advice": ParagraphStyle(11.5, after=2, box=ACCENT),
    "Qualifier": ParagraphStyle(9, after=1, box=ACCENT),
    "Warning": ParagraphStyle(9, 2, 1, box="#b87400"),
    "Grave Warning": ParagraphStyle(9, 2, 1, box="#a31d1d"),
    "Given": ParagraphStyle(9, after=1, tabs=(36,)),
    "Fitness": ParagraphStyle(9, after=2, tabs=(56, 112)),
    "Contents": ParagraphStyle(9, after=1),
    "Register": ParagraphStyle(8, after=2),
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
    """A template keeps its own paper, styles, headers and footers, and gains those that it lacks."""
    template = report.look.word_template
    if template:
        document = opened_template(b64decode(template.partition(",")[2]), "report.word_template")
        document.element.body.clear_content()
    else:
        document, (width, height) = docx.Document(), PAPER[report.look.page_size]
        paper = document.sections[0]
        paper.page_width, paper.page_height = width, height
        paper.left_margin = paper.right_margin = Emu((width - FULL * PIXEL) // 2)
        paper.top_margin = paper.bottom_margin = Mm(18)
        paper.header_distance = paper.footer_distance = Mm(10)
    properties = document.core_properties
    properties.title, properties.author = report.title[:255], (report.owner or "")[:255]  # Word's own limit
    properties.comments, properties.language, properties.last_modified_by = "", "en", ""
    properties.created = properties.modified = datetime.combine(report.as_of, time())
    for name, look in STYLES.items():
        if not template or name not in document.styles:
            _set_style(document, name, look, report.look.accent)
    _set_settings(document)
    _set_header_and_footer(document, report)
    return document


def opened_template(content: bytes, setting: str) -> Any:
    """A .docx or a .dotx as a document. `setting` says in a message where it was named."""
    try:
        as_document = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as parts, zipfile.ZipFile(as_document, "w") as copy:
            if sum(part.file_size for part in parts.infolist()) > LARGEST_UNPACKED:
                raise InputError(
                    f"{setting} unpacks to over {LARGEST_UNPACKED:,} bytes. Use a smaller template.",
                    cause="design_file",
                )
            for name in parts.namelist():
                part = parts.read(name)
                is_index = name == "[Content_Types].xml"
                copy.writestr(name, part.replace(b".template.main+xml", b".document.main+xml") if is_index else part)
        document = docx.Document(as_document)
        if "Normal" in document.styles and text_width(document) >= NARROWEST_TEXT:
            return document
    except UNREADABLE:
        raise InputError(
            f"{setting} must be a .docx or .dotx file, with no macros and no password.", cause="design_file"
        ) from None
    raise InputError(
        f"{setting} must have the style Normal, and at least {NARROWEST_TEXT.cm:g} cm between its margins.",
        cause="design_file",
    )


def text_width(document: Any) -> Emu:
    """A template that leaves out its paper or margins has Word's own."""
    paper = document.sections[-1]
    margins = (Inches(1) if margin is None else margin for margin in (paper.left_margin, paper.right_margin))
    return Emu((paper.page_width or Inches(8.5)) - sum(margins))


def _set_settings(document: Any) -> None:
    """They are written afresh: python-docx's own break the schema, and a template's may lock the document."""
    settings = document.settings.element
    even_and_odd = settings.findall(qn("w:evenAndOddHeaders"))
    compatibility = element("compat")
    compatibility.append(element("compatSetting", name="compatibilityMode", uri=WORD, val=15))
    # Only Word knows on which page a heading falls, so it fills in the contents when it opens the file.
    settings[:] = [element("zoom", percent=100), *even_and_odd, element("updateFields", val="true"), compatibility]
    package = document.part.package
    for name in [name for name, link in package.rels.items() if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del package.rels[name]


def _set_header_and_footer(document: Any, report: Heading) -> None:
    """Every footer bears the classification, even a template's own."""
    paper, classification = document.sections[-1], report.look.classification or ""
    if paper.header.is_linked_to_previous:  # it has none
        paper.header.paragraphs[0].add_run(f"{report.title}\t{day(report.as_of)}")
    footers = [paper.footer]
    footers += [paper.first_page_footer] if paper.different_first_page_header_footer else []
    footers += [paper.even_page_footer] if document.settings.odd_and_even_pages_header_footer else []
    for footer in footers:
        if footer.is_linked_to_previous:
            line = footer.paragraphs[0]
            line.add_run(f"{classification}\tPage ")
            add_field(line, "PAGE", "1")
            line.add_run(" of ")
            add_field(line, "NUMPAGES", "1")
        elif classification:
            footer.add_paragraph(classification, "Footer")


def _set_style(document: Any, name: str, look: ParagraphStyle, accent: str) -> None:
    styles = document.styles
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[name]
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs"):
        inherited.getparent().remove(inherited)
    font, layout = style.font, style.paragraph_format
    font.size, font.bold = Pt(look.size), look.bold
    font.color.rgb = RGBColor.from_string((accent if look.colour == ACCENT else look.colour)[1:])
    if name == "Normal":
        font.name = "Calibri"
    layout.keep_with_next = look.with_next
    if look.box:  # the schema wants borders and shading before the spacing
        bar, borders = accent if look.box == ACCENT else look.box, element("pBdr")
        borders.append(element("left", val="single", sz=18, space=6, color=bar[1:]))
        style.element.pPr.extend([borders, element("shd", val="clear", color="auto", fill=tint(bar, 0.07)[1:])])
        layout.left_indent = Pt(8)
    layout.space_before, layout.space_after, layout.line_spacing = Pt(look.before), Pt(look.after), 1.0
    for stop in look.tabs:
        layout.tab_stops.add_tab_stop(Pt(stop))
        layout.left_indent, layout.first_line_indent = Pt(stop), Pt(-stop)
    if name in ("Header", "Footer", "Contents"):
        leader = WD_TAB_LEADER.DOTS if name == "Contents" else WD_TAB_LEADER.SPACES
        layout.tab_stops.add_tab_stop(text_width(document), WD_TAB_ALIGNMENT.RIGHT, leader)
