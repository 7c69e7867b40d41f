"""PDF signatures (PAdES, ETSI EN 319 142). Only this package uses pyHanko, which the `sign` extra installs.

A fault in a signed PDF is a VerificationError whose message goes on from the file's name.
"""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rankcut.errors import RankcutError, VerificationError

try:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "DSA is deprecated")  # pyHanko imports it; rankcut makes no such key
        import pyhanko.sign.validation  # noqa: F401
        from pyhanko.pdf_utils import generic
        from pyhanko.pdf_utils.reader import PdfFileReader
except ModuleNotFoundError:
    raise RankcutError("Making or checking a signature needs pyHanko. Install rankcut[sign].") from None

for library in ("pyhanko", "pyhanko_certvalidator"):  # or Python prints each of their findings with a traceback
    logging.getLogger(library).addHandler(logging.NullHandler())


class _Reader(PdfFileReader):
    """pyHanko parses an object stream's whole index to read each object, which takes minutes for a long report.

    This overrides a private method to parse it once, so pyproject.toml caps pyHanko's version.
    """

    def __init__(self, content: bytes) -> None:
        self._object_streams: dict[int, tuple[io.BytesIO, dict[int, int]]] = {}
        super().__init__(io.BytesIO(content), strict=False)  # strict would refuse the index that poppler appends

    def _get_object_from_stream(self, idnum: int, stmnum: int, idx: int) -> Any:
        if stmnum not in self._object_streams:
            stream: Any = generic.Reference(stmnum, 0, self).get_object()
            index = list(map(int, re.sub(rb"%[^\r\n]*", b"", stream.data[: stream["/First"]]).split()))
            starts = {number: stream["/First"] + offset for number, offset in zip(index[::2], index[1::2], strict=True)}
            if not len(starts) == len(index) // 2 == stream["/N"]:
                raise ValueError("an object stream repeats or omits an object")
            self._object_streams[stmnum] = io.BytesIO(stream.data + b"\n"), starts
        data, starts = self._object_streams[stmnum]
        data.seek(starts[idnum])
        return generic.read_object(data, generic.Reference(idnum, 0, self))


@contextmanager
def reading(content: bytes) -> Iterator[PdfFileReader]:
    """A reader of the PDF. pyHanko parses lazily, and can raise anything on a damaged file, anywhere in the block."""
    try:
        yield _Reader(content)
    except (RankcutError, MemoryError):
        raise
    except Exception as error:
        raise VerificationError(f"it cannot be read as a signed PDF: {str(error)[:200].rstrip('.')}.") from None
