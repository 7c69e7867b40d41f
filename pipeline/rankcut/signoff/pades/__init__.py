"""PDF signatures (PAdES, ETSI EN 319 142). Only this package uses pyHanko, which the `sign` extra installs.

A fault in a signed PDF is a VerificationError whose message goes on from the file's name.
"""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from rankcut.errors import RankcutError, VerificationError

try:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "DSA is deprecated")  # pyHanko imports it; rankcut makes no such key
        import pyhanko.sign.validation  # noqa: F401
        from pyhanko.pdf_utils.reader import PdfFileReader
except ModuleNotFoundError:
    raise RankcutError("Making or checking a signature needs pyHanko. Install rankcut[sign].") from None

for library in ("pyhanko", "pyhanko_certvalidator"):  # or Python prints each of their findings with a traceback
    logging.getLogger(library).addHandler(logging.NullHandler())


@contextmanager
def reading(content: bytes) -> Iterator[PdfFileReader]:
    """A reader of the PDF. pyHanko parses lazily, and can raise anything on a damaged file, anywhere in the block."""
    try:
        yield PdfFileReader(io.BytesIO(content), strict=False)  # strict would refuse the index that poppler appends
    except (RankcutError, MemoryError):
        raise
    except Exception as error:
        raise VerificationError(f"it cannot be read as a signed PDF: {str(error)[:200].rstrip('.')}.") from None
