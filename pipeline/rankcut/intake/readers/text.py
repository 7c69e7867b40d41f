"""A text file as chunks of whole records, in UTF-8 and with plain line ends."""

import codecs
import gzip
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.config import bounds
from rankcut.errors import InputError
from rankcut.intake.sources.files import InputFile

CHUNK_BYTES = 1 << 23
HEAD_BYTES = 1 << 18
HEAD_LINES = 200
NEWLINE = ord("\n")
RecordEnd = Callable[[bytes], int]  # how many of these bytes, which start at a record, make up whole records


@dataclass(frozen=True)
class Chunk:
    data: bytes
    first_line: int  # its number in the file, from 1


def last_line_end(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def count_lines(data: bytes) -> int:
    """The number of line ends. NumPy counts them several times faster than `bytes.count`."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + HEAD_BYTES] == NEWLINE)) for at in range(0, len(data), HEAD_BYTES))


@dataclass(frozen=True)
class TextFile:
    file: InputFile
    encoding: str

    def blocks(self, size: int | None = None) -> Iterator[bytes]:
        """The content, without its byte-order mark and with plain line ends. A block may end anywhere."""
        damage: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error)
        opener: Any = gzip.open if self.file.compression == "gzip" else open
        if self.file.compression == "zstd":
            import pyzstd

            opener, damage = pyzstd.open, (*damage, pyzstd.ZstdError)
        try:
            # UTF-8 is left as bytes, and checked when a chunk is parsed.
            mode = {"mode": "rb"} if self.encoding == "utf-8" else {"mode": "rt", "encoding": self.encoding}
            with opener(self.file.path, **mode) as stream:
                mark, after_return = codecs.BOM_UTF8, False
                while block := stream.read(size or CHUNK_BYTES):
                    block += stream.readline(len(block) >> 7)  # a block of whole lines is not copied again
                    block = (block.encode() if isinstance(block, str) else block).removeprefix(mark)
                    if after_return:  # the last block ended in the middle of a Windows line end
                        block = block.removeprefix(b"\n")
                    mark, after_return = b"", block.endswith(b"\r")
                    yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
        except UnicodeError:
            raise self.wrong_encoding(self.file.name) from None
        except damage as error:
            reason = getattr(error, "strerror", None) or f"it is cut off or damaged ({error})"
            raise InputError(f"{self.file.name} cannot be read: {reason}.", cause="unreadable_file") from None

    def chunks(
        self, record_end: RecordEnd = last_line_end, *, skip_lines: int = 0, size: int | None = None
    ) -> Iterator[Chunk]:
        """The content after the first `skip_lines` lines, cut only between records."""
        line, pending = 1, b""
        for block in self.blocks(size):
            pending += block
            if len(pending) > bounds.RECORD_BYTES and not record_end(pending[: bounds.RECORD_BYTES + 1]):
                raise self.too_long(self.place(line))
            if line <= skip_lines:
                *skipped, pending = pending.split(b"\n", skip_lines - line + 1)
                line += len(skipped)
            if end := record_end(pending):
                chunk, pending = Chunk(pending[:end], line), pending[end:]
                line += count_lines(chunk.data)
                yield chunk
        if pending and line > skip_lines:
            yield Chunk(pending, line)

    def decoded(self, chunk: Chunk) -> str:
        try:
            return chunk.data.decode()
        except UnicodeDecodeError as error:
            raise self.wrong_encoding(self.place(chunk.first_line + chunk.data.count(b"\n", 0, error.start))) from None

    def head(self) -> str:
        """The first lines, enough to see how the file is laid out."""
        head = ""
        for chunk in self.chunks(size=HEAD_BYTES):
            head += self.decoded(chunk)
            if chunk.first_line + count_lines(chunk.data) > HEAD_LINES or len(head) > bounds.RECORD_BYTES:
                break
        if "\0" in head:
            line = head.count("\n", 0, head.index("\0")) + 1
            raise self.wrong_encoding(f"{self.place(line)}, which has a NUL byte")
        if not head.strip():
            raise InputError(f"{self.file.name} is empty.", cause="no_rows")
        return head

    def place(self, line: int) -> str:
        return f"{self.file.name}, line {line}"

    def described(self, kind: str, *details: str) -> str:
        encoding = self.encoding if self.encoding != "utf-8" else None
        return ", ".join(filter(None, [kind, self.file.compression, encoding, *details]))

    def wrong_encoding(self, place: str) -> InputError:
        return InputError(
            f"{place}: this is not {self.encoding} text. Save the file as UTF-8, or name its encoding in "
            "data.encoding, such as cp1252 or utf-16. A format other than text needs its usual file ending.",
            cause="unreadable_file",
        )

    def too_long(self, place: str) -> InputError:
        return InputError(
            f"{place}: this row is longer than {bounds.RECORD_BYTES >> 20} MiB, which is the limit. Is a quote left "
            "open, or is the file in another format? If it does hold so large a value, leave that column out.",
            cause="unreadable_file",
        )
