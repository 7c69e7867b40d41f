"""A text file as chunks of whole lines, in UTF-8 and with plain line ends."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from rankcut.errors import InputError
from rankcut.intake.sources.files import InputFile

CHUNK_BYTES = 1 << 24
MOST_LINES_IN_A_FIELD = 1000


@dataclass(frozen=True)
class TextFile:
    file: InputFile
    encoding: str

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        """No chunk ends inside a quoted field."""
        damage: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error)
        opener: Any = gzip.open if self.file.compression == "gzip" else open
        if self.file.compression == "zstd":
            import pyzstd

            opener, damage = pyzstd.open, (*damage, pyzstd.ZstdError)
        try:
            # UTF-8 is left as bytes for Polars, which checks it.
            mode = {"mode": "rb"} if self.encoding == "utf-8" else {"mode": "rt", "encoding": self.encoding}
            with opener(self.file.path, **mode) as stream:
                start = codecs.BOM_UTF8
                while chunk := _whole_lines(stream, size or CHUNK_BYTES):
                    if b"\r" in chunk:
                        chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                    yield chunk.removeprefix(start)
                    start = b""
        except UnicodeError:
            raise self.wrong_encoding(self.file.name) from None
        except damage as error:
            reason = getattr(error, "strerror", None) or f"it is cut off or damaged ({error})"
            raise InputError(f"{self.file.name} cannot be read: {reason}.") from None

    def decoded(self, chunk: bytes, index: int) -> str:
        try:
            return chunk.decode()
        except UnicodeDecodeError as error:
            line = self.lines_before(index) + chunk.count(b"\n", 0, error.start) + 1
            raise self.wrong_encoding(f"{self.file.name}, line {line}") from None

    def head(self) -> str:
        """The first lines, enough to see how the file is laid out."""
        head = self.decoded(next(self.chunks(min(CHUNK_BYTES, 1 << 18)), b""), 0)
        if "\0" in head:
            line = head.count("\n", 0, head.index("\0")) + 1
            raise self.wrong_encoding(f"{self.file.name}, line {line}, which has a NUL byte")
        if not head.strip():
            raise InputError(f"{self.file.name} is empty.")
        return head

    def lines_before(self, index: int) -> int:
        """Counted only for a message, since counting costs a pass over the file."""
        return sum(chunk.count(b"\n") for chunk in islice(self.chunks(), index))

    def chunk(self, index: int) -> bytes:
        return next(islice(self.chunks(), index, None), b"")

    def described(self, kind: str, *details: str) -> str:
        encoding = self.encoding if self.encoding != "utf-8" else None
        return ", ".join(filter(None, [kind, self.file.compression, encoding, *details]))

    def wrong_encoding(self, place: str) -> InputError:
        return InputError(
            f"{place}: this is not {self.encoding} text. Save the file as UTF-8, or name its encoding in "
            "data.encoding, such as cp1252 or utf-16. A format other than text needs its usual file ending."
        )


def _whole_lines(stream: IO[Any], size: int) -> bytes:
    def utf8(text: str | bytes) -> bytes:
        return text.encode() if isinstance(text, str) else text

    lines = [utf8(stream.read(size)), utf8(stream.readline())]
    quotes = sum(line.count(b'"') for line in lines if b'"' in line)
    while quotes % 2 and lines[-1] and len(lines) < MOST_LINES_IN_A_FIELD:
        lines.append(utf8(stream.readline()))
        quotes += lines[-1].count(b'"')
    return b"".join(lines)
