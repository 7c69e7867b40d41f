"""Reading a key, a signed PDF or a file of certificates that the user names."""

from pathlib import Path

from rankcut.errors import InputError

LARGEST_FILE = 100_000_000  # bytes


def read_given_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path}: the limit for this file is {LARGEST_FILE:,} bytes. Is it the right one?")
    return content
