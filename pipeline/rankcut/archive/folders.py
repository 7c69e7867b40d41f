"""Writing to disk. A run folder appears whole or not at all, and nothing that exists is replaced."""

import errno
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from rankcut.archive.manifest import EDITABLE, MANIFEST, RESULTS, Manifest, sha256
from rankcut.errors import InputError, RankcutError
from rankcut.text.spelling import slug

PARTIAL = ".partial-"
ABANDONED_AFTER = 24 * 3600  # seconds; writing a run takes well under one
SLUG_BYTES = 100
ID_DIGITS = 8
ANY_SERIES_ID = "[0-9a-f]" * ID_DIGITS  # a glob. A series' folder ends in its id if another has the plain name.


def series_name(series: str) -> str:
    """The name of the folder that holds every period's run of one report. On disk it is UTF-8 in any locale."""
    return os.fsdecode(series_slug(series).encode())


def series_slug(series: str) -> str:
    """That folder's name as text, for a link or a scheduler."""
    name = slug(series).encode()
    if name and len(name) <= SLUG_BYTES:
        return name.decode()
    if not series.strip():
        return "report"
    # The hash keeps apart titles that differ only in what was cut.
    return f"{name[:SLUG_BYTES].decode(errors='ignore').rstrip('-') or 'report'}-{sha256(series.encode())[:8]}"


def check_destination(folder: Path) -> None:
    """Refuse, before any work, a folder that cannot take new files. Nothing is created."""
    resolved = Path(os.path.realpath(folder))
    existing = [place for place in (resolved, *resolved.parents) if place.exists()]
    for place in existing:
        if (place / MANIFEST).exists() and (place / RESULTS).exists():
            raise InputError(f"{folder}: nothing may be written into the sealed run {place}. Choose another folder.")
    if not existing[0].is_dir():
        raise RankcutError(
            f"{folder}: cannot be written, as {existing[0]} is not a folder. Choose another folder.",
            cause="output_not_writable",
        )
    if not os.access(existing[0], os.W_OK | os.X_OK):
        raise RankcutError(
            f"{folder}: cannot be written, as {existing[0]} is read-only. Choose another folder.",
            cause="output_not_writable",
        )


def seal(parent: Path, manifest: Manifest, files: Mapping[str, bytes]) -> Path:
    """Write a new run or pack with its manifest, and return its folder."""
    return write_folder(parent, manifest.run_id, {**files, MANIFEST: manifest.to_json()})


def write_folder(parent: Path, name: str, files: Mapping[str, bytes]) -> Path:
    """Write read-only files into a hidden folder, then give that its name in one step."""
    partial, folder = parent / f"{PARTIAL}{name}", parent / name
    with _writing(parent):
        _remove_abandoned(parent)
        partial.mkdir(parents=True)
        try:
            for file_name, content in files.items():
                _create(partial / file_name, content, 0o644 if file_name == EDITABLE else 0o444)
            _flush_folder(partial)
            partial.rename(folder)  # fails if a folder of that name has anything in it
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        _flush_folder(parent)
    return folder


def write_new(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Add all of these files to a folder, or none of them."""
    check_destination(folder)
    for name in files:
        if os.path.lexists(folder / name):
            raise InputError(f"{folder / name} exists already, and is never overwritten. Move it away first.")
    written: list[Path] = []
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, content in files.items():
                _create(folder / name, content)
                written.append(folder / name)
        except BaseException:
            for path in written:
                path.unlink()
            raise
    return written


def replace(path: Path, content: bytes) -> None:
    """Swap a file's content in one step, so that a crash leaves the old or the new. The caller holds a lock."""
    partial = path.with_name(f".{path.name}.new")
    with _writing(path):
        partial.unlink(missing_ok=True)
        _create(partial, content)
        partial.replace(path)
        _flush_folder(path.parent)


@contextmanager
def _writing(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RankcutError(
            f"{place}: cannot be written: {error.strerror}.",
            cause="disk_full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "output_not_writable",
        ) from error


def _create(path: Path, content: bytes, mode: int = 0o666) -> None:
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink()
        raise


def _flush_folder(folder: Path) -> None:
    """Flush the folder's list of files to disk, to survive a power cut. Windows and some network drives cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_abandoned(series: Path) -> None:
    """Clear up after killed runs. A recent folder may belong to a run that is writing now."""
    for partial in series.glob(f"{PARTIAL}*"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > ABANDONED_AFTER:
                shutil.rmtree(partial)
