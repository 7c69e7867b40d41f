"""Reading a PDF's page tree, name trees, dictionaries and arrays. References stay unresolved unless asked for."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader

from rankcut.errors import VerificationError

INHERITED = ("/Resources", "/MediaBox", "/CropBox", "/Rotate")


@dataclass(frozen=True)
class PdfPage:
    reference: generic.IndirectObject
    entries: dict[str, Any]  # with those that it inherits, and without its parent

    @property
    def number(self) -> int:
        """The number of the PDF object that holds it."""
        return self.reference.idnum


def pages(reader: PdfFileReader) -> list[PdfPage]:
    seen: set[int] = set()

    def under(reference: generic.IndirectObject, inherited: dict[str, Any]) -> list[PdfPage]:
        if reference.idnum in seen:
            raise ValueError("its page tree repeats itself")
        seen.add(reference.idnum)
        node = inherited | entries(reference, {"/Parent"})
        if resolved(node["/Type"]) == "/Page":
            return [PdfPage(reference, node)]
        passed_on = {key: node[key] for key in INHERITED if key in node}
        found = [page for child in items(node["/Kids"]) for page in under(child, passed_on)]
        if resolved(node["/Count"]) != len(found):  # a viewer would believe the count
            raise VerificationError("it shows something other than the sealed PDF: it miscounts its pages.")
        return found

    return under(reader.root.raw_get("/Pages"), {})


def named(tree: Any) -> Iterator[tuple[Any, Any]]:
    """The names and values in a name tree, such as that of the attachments. A repeated name is numbered."""
    pending, seen, names = [tree], set(), set[object]()
    while pending:
        node = resolved(pending.pop())
        if id(node) in seen:
            raise ValueError("a name tree repeats itself")
        seen.add(id(node))
        pending += items(node.get("/Kids", []))
        flat = items(node.get("/Names", []))
        for name, value in zip(map(resolved, flat[::2]), flat[1::2], strict=True):
            yield (name, len(names)) if name in names else name, value
            names.add(name)


def entries(dictionary: Any, without: Container[str] = ()) -> dict[str, Any]:
    return {key: value for key, value in dict.items(resolved(dictionary)) if key not in without}


def items(array: Any) -> list[Any]:
    """One value stands for an array of one."""
    found = resolved(array)
    return list(list.__iter__(found)) if isinstance(found, list) else [array]


def resolved(item: Any) -> Any:
    return item.get_object() if isinstance(item, generic.IndirectObject) else item
