"""The signer's row of the sign-off table, filled in as the picture of the signature. The page itself is untouched.

templates/sign_off.html marks the bottom left of each empty cell with an id, which the PDF keeps as a named place.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.font.opentype import GlyphAccumulator
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import init_xobject_dictionary
from pyhanko.sign import fields

from rankcut.report.typefaces import TYPEFACES
from rankcut.signoff.pades.structure import items, named, pages, resolved

CELL = re.compile(r"sign-(\d+)-\d+")
HEIGHT, BASELINE, GAP, FONT_SIZE, SMALLEST_FONT = 14, 2, 12, 8, 5  # in points
UNPRINTABLE = "See the signature"  # for a name with letters that the report's typeface lacks


@dataclass(frozen=True)
class TableRow:
    page: int  # counted from 0
    bottom: float
    lefts: list[float]  # of its empty cells, which are equally wide

    @property
    def cell_width(self) -> float:
        return self.lefts[1] - self.lefts[0]

    @property
    def box(self) -> tuple[int, int, int, int]:
        bottom, right = round(self.bottom), round(self.lefts[-1] + self.cell_width - GAP)
        return round(self.lefts[0]), bottom, right, bottom + HEIGHT


def table_rows(reader: PdfFileReader) -> dict[int, TableRow]:
    """Each row, by its number from 0. A PDF of release 0.2.0 or earlier names none."""
    places = {page.number: place for place, page in enumerate(pages(reader))}
    rows: dict[int, TableRow] = {}
    for name, destination in named(resolved(reader.root.get("/Names", {})).get("/Dests", {})):
        if cell := CELL.fullmatch(str(name)):
            page, _, left, bottom, _ = items(destination)
            row = rows.setdefault(int(cell[1]), TableRow(places[page.idnum], float(bottom), []))
            row.lefts[:] = sorted([*row.lefts, float(left)])
    return {reviewer: row for reviewer, row in rows.items() if len(row.lefts) > 1}


def pages_with_rows(reader: PdfFileReader) -> set[int]:
    return {row.page for row in table_rows(reader).values()}


def add_filled_field(writer: IncrementalPdfFileWriter, name: str, row: TableRow, texts: Sequence[str]) -> None:
    """Add a signature field that lies over the row, and shows one text in each cell."""
    fields.append_signature_field(
        writer, fields.SigFieldSpec(name, row.page, row.box, readable_field_name=", ".join(texts))
    )
    *_, reference = next(fields.enumerate_sig_fields(writer, with_name=name))
    font = GlyphAccumulator(writer, io.BytesIO(TYPEFACES[0].subset("".join([*texts, UNPRINTABLE, "…"]))), font_size=1)
    placed = (
        _text(font, text, left - row.lefts[0], row.cell_width) for text, left in zip(texts, row.lefts, strict=False)
    )
    picture = init_xobject_dictionary(b"0.11 0.13 0.15 rg " + b" ".join(placed), row.box[2] - row.box[0], HEIGHT)
    picture["/BBox"] = generic.ArrayObject(map(generic.NumberObject, (0, 0, row.box[2] - row.box[0], HEIGHT)))
    picture["/Resources"] = _dictionary(Font=_dictionary(F1=font.as_resource()))
    font.prepare_write()
    reference.get_object()["/AP"] = _dictionary(N=writer.add_object(picture))
    _tag(writer, reference, row.page)


def _text(font: GlyphAccumulator, text: str, left: float, width: float) -> bytes:
    """A long text is set smaller, and then cut."""
    if not set(map(ord, text)) <= font.tt.getBestCmap().keys():
        text = UNPRINTABLE
    room = width - GAP
    while (shaped := font.shape(text, with_actual_text=False)).x_advance * SMALLEST_FONT > room and len(text) > 1:
        text = text[: min(len(text) - 2, 100)] + "…"
    size = min(FONT_SIZE, room / (shaped.x_advance or 1))
    return b"BT /F1 1 Tf %.2f 0 0 %.2f %.2f %d Tm %s ET" % (size, size, left, BASELINE, shaped.graphics_ops)


def _tag(writer: IncrementalPdfFileWriter, widget: generic.IndirectObject, page: int) -> None:
    """PDF/UA asks that a screen reader can reach the field, so it ends the document's structure."""
    tree = writer.root["/StructTreeRoot"]
    document, parents = items(tree.raw_get("/K"))[0], tree["/ParentTree"]
    page_reference, _ = writer.find_page_for_modification(page)
    target = _dictionary(Type=generic.pdf_name("/OBJR"), Obj=widget, Pg=page_reference)
    names = {"Type": generic.pdf_name("/StructElem"), "S": generic.pdf_name("/Form")}
    element = writer.add_object(_dictionary(**names, P=document, K=target))
    resolved(document)["/K"].append(element)
    widget.get_object()["/StructParent"] = key = generic.NumberObject(max(items(parents["/Nums"])[::2]) + 1)
    parents["/Nums"].extend([key, element])
    for changed in (resolved(document), parents):
        writer.update_container(changed)


def _dictionary(**values: generic.PdfObject) -> generic.DictionaryObject:
    return generic.DictionaryObject({generic.pdf_name(f"/{key}"): value for key, value in values.items()})
