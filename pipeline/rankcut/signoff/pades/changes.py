"""Checking that a signed PDF still shows what the sealed one shows.

Some programs append a signature to the sealed bytes. Others, such as Acrobat, first save the file afresh, with other
numbers, compression and layout. And an edit can be appended just as a signature is. So bytes prove nothing either way:
the two documents are compared object by object. pyHanko's own comparison does not serve, since it needs an appended
file with a form, and allows a signature's picture to cover a page.
"""

import math
import re
import zlib
from collections.abc import Container, Iterator
from decimal import Decimal
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader

from rankcut.errors import VerificationError
from rankcut.signoff.files import LARGEST_FILE
from rankcut.signoff.pades import reading
from rankcut.signoff.pades.structure import PdfPage, entries, items, named, pages, resolved
from rankcut.signoff.pades.table_row import pages_with_rows

# Entries that programs add or rewrite when they save or sign. None of them changes what a page shows.
CATALOG_BOOKKEEPING = {"/AcroForm", "/DSS", "/Extensions", "/Perms", "/StructTreeRoot", "/Version", "/PageMode"}
BOOKKEEPING = {"/Type", "/Metadata", "/PieceInfo", "/LastModified", "/StructParent", "/StructParents", "/Tabs", "/P"}
STREAM_ENCODING = {"/Length", "/DL", "/Filter"}
SCRIPTED_FORM_KEYS = {"/XFA", "/CO"}
OBJECT_HEADER = re.compile(rb"(?<!\d)\d{1,10}\s+\d{1,5}\s+obj\b")
CONTENT_TOKEN = re.compile(rb"\((?:\\.|[^\\)])*+\)|<<|>>|/?[^ \t\r\n\f\[\]<>()/]+|[^ \t\r\n\f]", re.DOTALL)
LARGEST_SHARE = 1 / 4  # of a page, for the pictures of all signatures together
ALTERED = (
    "it shows something other than the sealed PDF: a page, a note or an attachment was changed or added. "
    "Sign this run's report.pdf, without editing, printing or optimising it."
)


def check_only_signatures_added(sealed: bytes, signed: bytes) -> None:
    with reading(sealed) as before, reading(signed) as after:
        is_scripted = SCRIPTED_FORM_KEYS & set(resolved(after.root.get("/AcroForm", {})))
        if is_scripted or not _is_wholly_indexed(after, signed, sealed):
            raise VerificationError(ALTERED)
        old, new = _Document(before), _Document(after)
        if not _same(old, new):
            raise VerificationError(ALTERED)
        _check_pictures(list(new.pages.values()), {len(new.pages) - 1, *pages_with_rows(before)})


def _is_wholly_indexed(reader: PdfFileReader, content: bytes, sealed: bytes) -> bool:
    """A viewer that finds the index faulty rebuilds it from the objects' headers, and then sees any that it omits."""
    index = reader.xrefs
    offsets: set[object] = set()
    generations: dict[int, int] = {}
    for revision in range(index.total_revisions):
        offsets.add(index.get_xref_container_info(revision).start_location)
        for ref in index.explicit_refs_in_revision(revision) - index.refs_freed_in_revision(revision):
            offsets.add(index.get_historical_ref(ref, revision))
            if generations.setdefault(ref.idnum, ref.generation) != ref.generation:
                return False
    listed = {found.start() for at in offsets if isinstance(at, int) and (found := OBJECT_HEADER.search(content, at))}
    headers = OBJECT_HEADER.finditer(content, len(sealed) if content.startswith(sealed) else 0)
    return not index.hybrid_xrefs_present and all(header.start() in listed for header in headers)


class _Document:
    """A PDF's objects as plain dicts, lists and values, without what only says how the file is laid out."""

    def __init__(self, reader: PdfFileReader) -> None:
        self.pages = {page.number: page for page in pages(reader)}
        self.catalog = entries(reader.root, CATALOG_BOOKKEEPING | BOOKKEEPING) | {
            "/Pages": [page.reference for page in self.pages.values()],
            "/Names": {kind: dict(named(tree)) for kind, tree in entries(reader.root.get("/Names", {})).items()},
        }
        self._bytes_left = 2 * LARGEST_FILE  # of inflated streams, so that a small file cannot fill the memory

    def plain(self, item: Any) -> Any:
        if isinstance(item, generic.IndirectObject) and item.idnum in self.pages:
            return self._page(self.pages[item.idnum])
        item = resolved(item)
        if isinstance(item, generic.StreamObject):
            filters, data = self._stream(item)
            values = entries(item, BOOKKEEPING | STREAM_ENCODING) | {"filters": filters, "bytes": data}
            return self._with_used_resources(values, CONTENT_TOKEN.findall(data)) if "/Resources" in item else values
        if isinstance(item, generic.DictionaryObject):
            return entries(item, BOOKKEEPING)
        return items(item) if isinstance(item, list) else item

    def _page(self, page: PdfPage) -> dict[str, Any]:
        """Defaults are written out, a content stream that was split is joined, and signatures are left out."""
        values = {"/Rotate": 0, "/CropBox": page.entries["/MediaBox"]} | page.entries
        streams = [self._stream(resolved(stream)) for stream in items(values.pop("/Contents", []))]
        tokens = CONTENT_TOKEN.findall(b"\n".join(data for _, data in streams))
        values["contents"] = ([name for filters, _ in streams for name in filters], tokens)
        values["/Annots"] = [one for one in items(values.get("/Annots", [])) if not _is_signature(resolved(one))]
        return self._with_used_resources({key: values[key] for key in values.keys() - BOOKKEEPING}, tokens)

    @staticmethod
    def _with_used_resources(values: dict[str, Any], tokens: list[bytes]) -> dict[str, Any]:
        """Pages share one list of fonts and pictures, which a program may cut down to those that each page uses."""
        names = {token.decode("latin-1") for token in set(tokens)} | {"/DefaultGray", "/DefaultRGB", "/DefaultCMYK"}
        kinds = entries(values.get("/Resources", {}), {"/ProcSet"})
        used = {(kind, name): one for kind in kinds for name, one in entries(kinds[kind]).items() if name in names}
        return values | {"/Resources": used}

    def _stream(self, stream: generic.StreamObject) -> tuple[list[str], bytes]:
        """Its filters and bytes, once plain compression is undone."""
        filters = [str(resolved(name)) for name in items(stream.get("/Filter", []))]
        if filters[:1] != ["/FlateDecode"]:
            return filters, stream.encoded_data
        data = zlib.decompressobj().decompress(stream.encoded_data, self._bytes_left + 1)
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            raise VerificationError(f"it unpacks to over {2 * LARGEST_FILE:,} bytes, which is the limit.")
        return filters if "/DecodeParms" in stream else filters[1:], data


def _same(old_document: _Document, new_document: _Document) -> bool:
    pending, visited = [(old_document.catalog, new_document.catalog)], set()
    while pending:
        old: Any
        new: Any
        old, new = pending.pop()
        if isinstance(old, generic.IndirectObject) and isinstance(new, generic.IndirectObject):
            if (pair := (old.idnum, new.idnum, new.generation)) in visited:
                continue
            visited.add(pair)
        old, new = old_document.plain(old), new_document.plain(new)
        if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
            pending += [(old[key], new[key]) for key in old]
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            pending += zip(old, new, strict=True)
        elif isinstance(old, dict | list) or not _same_value(old, new):
            return False
    return True


def _same_value(old: Any, new: Any) -> bool:
    """A program that writes a coordinate again may round it to six digits."""
    if isinstance(old, int | Decimal) and isinstance(new, int | Decimal):
        return math.isclose(old, new, rel_tol=1e-5, abs_tol=0.001) if old % 1 else old == new
    return bool(old == new)


def _check_pictures(signed_pages: list[PdfPage], allowed: Container[int]) -> None:
    for place, page in enumerate(signed_pages):
        room = LARGEST_SHARE * _area(page.entries["/MediaBox"]) if place in allowed else 0
        if sum(_area(signature["/Rect"]) for signature in _signatures(page)) > room:
            raise VerificationError(
                "a signature's picture could hide part of the report. Put it in the sign-off table, in a quarter of "
                "that page at most, or sign without one."
            )


def _signatures(page: PdfPage) -> Iterator[generic.DictionaryObject]:
    return filter(_is_signature, map(resolved, items(page.entries.get("/Annots", []))))


def _is_signature(annotation: generic.DictionaryObject) -> bool:
    """The widget of a signature field, with no action that a viewer would run."""
    field = annotation["/Parent"] if "/Parent" in annotation and "/FT" not in annotation else annotation
    has_action = {"/A", "/AA"} & {*annotation, *field}
    return annotation.get("/Subtype") == "/Widget" and field.get("/FT") == "/Sig" and not has_action


def _area(rectangle: Any) -> float:
    left, bottom, right, top = (float(resolved(edge)) for edge in items(rectangle))
    return abs((right - left) * (top - bottom))
