"""Checking that a signed PDF still shows what the sealed one shows.

A signature is appended to a PDF, but so is any edit: a file can start with the sealed bytes, replace a page, and then
be validly signed. So whatever the appended bytes replace is compared. pyHanko's own comparison does not serve: it needs
a form in the earlier document, and allows a signature's picture to cover a page.
"""

import math
import re
from collections.abc import Container, Iterator
from decimal import Decimal
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader

from rankcut.errors import VerificationError
from rankcut.signoff.pades import reading

# The entries of the document's catalog that signing programs add or rewrite. None of them changes what a page shows.
SIGNING_KEYS = {"/AcroForm", "/DSS", "/Extensions", "/Metadata", "/Perms", "/StructTreeRoot", "/Version"}
SCRIPTED_FORM_KEYS = {"/XFA", "/CO"}
OBJECT_HEADER = re.compile(rb"(?<!\d)(\d{1,10})\s+\d{1,5}\s+obj\b")
LARGEST_SHARE = 1 / 4  # of the last page, for the pictures of all signatures together
ALTERED = "it shows something other than the sealed PDF: a page, a note or an attachment was changed or added."


def check_only_signatures_added(sealed: bytes, signed: bytes) -> None:
    if not signed.startswith(sealed):
        raise VerificationError(
            "it does not start with this run's report.pdf. Sign that very file, with a program that appends the "
            "signature and does not save the document afresh."
        )
    with reading(sealed) as before, reading(signed) as after:
        form = _resolved(after.root.get("/AcroForm", {}))
        if SCRIPTED_FORM_KEYS & set(form) or not _same_document(before, after, signed[len(sealed) :]):
            raise VerificationError(ALTERED)
        links = {_address(one) for page in _pages(before.root["/Pages"]) for one in _annotations(page)} - {None}
        pages = list(_pages(after.root["/Pages"]))
        *on_earlier_pages, on_last_page = (_signature_area(page, links) for page in pages)
        if any(on_earlier_pages) or on_last_page > LARGEST_SHARE * _area(pages[-1]["/MediaBox"]):
            raise VerificationError(
                "a signature's picture could hide part of the report. Put it on the last page, in a quarter of that at "
                "most, or sign without one."
            )


def _same_document(before: PdfFileReader, after: PdfFileReader, appended: bytes) -> bool:
    """Compare the catalogs, and each of the sealed PDF's objects that the appended bytes replace or remove."""
    old_index, new_index = before.xrefs, after.xrefs
    last = old_index.total_revisions - 1
    if new_index.hybrid_xrefs_present or new_index.get_startxref_for_revision(last) != before.last_startxref:
        return False
    revisions = range(last + 1, new_index.total_revisions)
    removed = {ref.idnum for number in revisions for ref in new_index.refs_freed_in_revision(number)}
    written = {ref for number in revisions for ref in new_index.explicit_refs_in_revision(number)}
    # A viewer that finds the index faulty rebuilds it from the objects' headers, and then sees those that it omits.
    unlisted = {int(number) for number in OBJECT_HEADER.findall(appended)} - {ref.idnum for ref in written}
    renumbered = {ref.idnum for ref in written if ref.generation}
    sealed = {ref.idnum for number in range(last + 1) for ref in old_index.explicit_refs_in_revision(number)}
    if sealed & (removed | unlisted | renumbered):
        return False
    pairs = [(_entries(before.root, SIGNING_KEYS), _entries(after.root, SIGNING_KEYS))]
    for ref in written:
        if ref.idnum in sealed and not _is_rewritten_by_signing(ref.idnum, before):
            pairs.append((before.get_object(generic.Reference(ref.idnum, 0, before)), after.get_object(ref)))
    return _same_objects(pairs)


def _is_rewritten_by_signing(number: int, sealed: PdfFileReader) -> bool:
    """The catalog, the metadata, and the tags for screen readers, to which some programs add the signature."""
    pointers = [sealed.trailer.raw_get("/Root"), sealed.trailer_view.get("/Info"), sealed.root.get("/Metadata")]
    if "/StructTreeRoot" in sealed.root:
        pointers += [sealed.root.raw_get("/StructTreeRoot"), sealed.root["/StructTreeRoot"].get("/ParentTree")]
    if number in [pointer.idnum for pointer in pointers if isinstance(pointer, generic.IndirectObject)]:
        return True
    item = sealed.get_object(generic.Reference(number, 0, sealed))
    return isinstance(item, dict) and item.get("/Type") == "/StructElem"


def _same_objects(pending: list[tuple[Any, Any]]) -> bool:
    """Two references to one object are equal here: if that object was replaced, it has a pair of its own."""
    visited = set()
    while pending:
        old, new = pending.pop()
        if isinstance(old, generic.IndirectObject) and isinstance(new, generic.IndirectObject):
            pair = (old.idnum, new.idnum, new.generation)
            if pair in visited or (old.idnum, old.generation) == (new.idnum, new.generation):
                continue
            visited.add(pair)
        old, new = _content(old), _content(new)
        if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
            pending += [(old[key], new[key]) for key in old]
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            pending += zip(old, new, strict=True)
        elif isinstance(old, dict | list) or not _same_value(old, new):
            return False
    return True


def _content(item: Any) -> Any:
    """An object as a plain dict, list or value. A stream includes its bytes, and a page leaves out its signatures."""
    item = _resolved(item)
    if isinstance(item, generic.StreamObject):
        return _entries(item) | {"bytes": item.encoded_data}
    if isinstance(item, generic.DictionaryObject):
        if item.get("/Type") != "/Page":
            return _entries(item)
        return _entries(item) | {"/Annots": [one for one in _annotations(item) if not _is_signature(_resolved(one))]}
    return list(list.__iter__(item)) if isinstance(item, list) else item


def _entries(item: generic.DictionaryObject, without: set[str] | None = None) -> dict[str, Any]:
    return {key: item.raw_get(key) for key in item if key not in (without or ())}


def _resolved(item: Any) -> Any:
    return item.get_object() if isinstance(item, generic.IndirectObject) else item


def _same_value(old: Any, new: Any) -> bool:
    """A program that rewrites a page to add its signature may round the page's coordinates."""
    if isinstance(old, int | Decimal) and isinstance(new, int | Decimal):
        return math.isclose(old, new, abs_tol=0.001)
    return bool(old == new)


def _pages(node: generic.DictionaryObject) -> Iterator[generic.DictionaryObject]:
    if node["/Type"] == "/Page":
        yield node
    else:
        for child in node["/Kids"]:
            yield from _pages(_resolved(child))


def _annotations(page: generic.DictionaryObject) -> list[Any]:
    return _content(page["/Annots"]) if "/Annots" in page else []


def _is_signature(annotation: generic.DictionaryObject) -> bool:
    """The widget of a signature field, with no action that a viewer would run."""
    field = annotation["/Parent"] if "/Parent" in annotation and "/FT" not in annotation else annotation
    has_action = {"/A", "/AA"} & {*annotation, *field}
    return annotation.get("/Subtype") == "/Widget" and field.get("/FT") == "/Sig" and not has_action


def _signature_area(page: generic.DictionaryObject, sealed_links: Container[object]) -> float:
    """The sealed links are known by now to be unchanged. pyHanko would scan its whole index to read each of them."""
    added = (_resolved(one) for one in _annotations(page) if _address(one) not in sealed_links)
    return sum(_area(one["/Rect"]) for one in added if _is_signature(one))


def _address(item: Any) -> tuple[int, int] | None:
    return (item.idnum, item.generation) if isinstance(item, generic.IndirectObject) else None


def _area(rectangle: Any) -> float:
    left, bottom, right, top = (float(_resolved(edge)) for edge in rectangle)
    return abs((right - left) * (top - bottom))
