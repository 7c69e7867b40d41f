"""Find the files that a setting names, check their age, hash them, and notice if they change during the run."""

import glob
import hashlib
import os
import stat
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote

from rankcut.config import Job, bounds
from rankcut.errors import InputError, RankcutError
from rankcut.text.hints import did_you_mean
from rankcut.text.spelling import counted

FORMATS = {
    **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
    **dict.fromkeys([".arrow", ".arrows", ".ipc", ".feather"], "arrow"),
    **dict.fromkeys([".ndjson", ".jsonl", ".json"], "ndjson"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel"),
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt"], "delimited"),
}
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
SIDE_FILES = (".", "_", "~$")  # such as _SUCCESS, checksums and Excel's locks


@dataclass(frozen=True)
class InputFile:
    name: str  # as the config leads to it, whatever the working directory
    path: Path
    partition: dict[str, str | None] = field(default_factory=dict)  # from folders named key=value

    @property
    def compression(self) -> str | None:
        return COMPRESSIONS.get(self.path.suffix.lower())

    @property
    def format(self) -> str | None:
        return FORMATS.get((self.path.with_suffix("") if self.compression else self.path).suffix.lower())


def list_files(job: Job, paths: Sequence[str], setting: str) -> list[InputFile]:
    """The files that paths, folders and globs name: in the config's order, and by name within a folder or glob."""
    files: dict[Path, InputFile] = {}
    for written in paths:
        try:
            names = _names(job, written, setting)
        except (OSError, RuntimeError) as error:
            raise InputError(f"{setting} is {written!r}, which cannot be read: {error}.") from None
        if len(files) + len(names) > bounds.FILES_PER_PATH:
            raise InputError(
                f"{setting} names over {bounds.FILES_PER_PATH:,} files, which is the limit. Combine them into fewer."
            )
        for name in names:
            pairs = (folder.split("=", 1) for folder in Path(name).parent.parts if "=" in folder)
            partition = {unquote(k): None if v == "__HIVE_DEFAULT_PARTITION__" else unquote(v) for k, v in pairs}
            file = InputFile(name, job.resolve(name), partition)
            if files.setdefault(file.path.resolve(), file) is not file:
                raise InputError(f"{setting} names {name} twice, so its rows would count twice. Name it once.")
    return list(files.values())


def _names(job: Job, written: str, setting: str) -> list[str]:
    if "://" in written:
        raise InputError(f"{setting} is an address, but must be a local path. Copy or mount the files first.")
    path = job.resolve(written)
    found = [written]  # a name that exists is never a pattern, even with brackets in it
    if not path.exists():
        matches = glob.glob(str(Path(written).expanduser()), root_dir=job.folder, recursive=True)  # noqa: PTH207
        found = sorted(name for name in matches if not _is_side_file(Path(name), Path(written)))
        if "**" in written:
            found = [name for name in found if not job.resolve(name).is_dir()]
    if not found:
        beside = sorted(other.name for other in path.parent.glob("*") if other.suffix.lower() in FORMATS)
        hint = did_you_mean(path.name, beside) if beside else "A path starts from the config's folder."
        raise InputError(f"{setting} is {written!r}, but there is no such file. {hint}")
    return [
        name for each in found for name in (_files_in(job, each, setting) if job.resolve(each).is_dir() else [each])
    ]


def _is_side_file(match: Path, pattern: Path) -> bool:
    """Whether a wildcard matched a side file or folder that the pattern did not ask for."""
    asked = any(part.startswith(SIDE_FILES) and "*" in part for part in pattern.parts)
    unasked = set(match.parts) - set(pattern.expanduser().parts)
    return not asked and any(part.startswith(SIDE_FILES) and "=" not in part for part in unasked)


def _files_in(job: Job, folder: str, setting: str) -> list[str]:
    names = []
    for child in sorted(job.resolve(folder).iterdir()):
        name = (Path(folder) / child.name).as_posix()
        if child.name.startswith(SIDE_FILES) and "=" not in child.name:
            continue
        if not child.is_dir() and not InputFile(name, child).format:
            raise InputError(f"{setting}: {name} is of no known format. Move it, or use a glob such as '*.parquet'.")
        names += _files_in(job, name, setting) if child.is_dir() else [name]
    return names


class FileMonitor:
    """Hashes the input files in the background while they are read, and later checks that none has changed."""

    def __init__(self, job: Job, max_age: timedelta | None) -> None:
        self._job, self._max_age = job, max_age
        self._lists: list[tuple[Sequence[str], str, list[InputFile]]] = []
        self._states: dict[Path, tuple[int, ...]] = {}
        self._hashes: dict[Path, Future[str]] = {}
        self._pool, self._stopped = ThreadPoolExecutor(1), threading.Event()

    def files(self, paths: Sequence[str], setting: str) -> list[InputFile]:
        files = list_files(self._job, paths, setting)
        if not files:
            raise InputError(f"{setting} is an empty folder: it holds no score file.")
        for file in files:
            if file.path not in self._states:
                self._states[file.path] = _state(self._inspect(file))
                self._hashes[file.path] = self._pool.submit(self._hash, file.path)
        self._lists.append((paths, setting, files))
        return files

    def size(self, file: InputFile) -> int:
        return self._states[file.path][0]

    def sha256(self, file: InputFile) -> str:
        try:
            return self._hashes[file.path].result()
        except OSError as error:
            raise RankcutError(f"{file.name} cannot be read: {error.strerror}.") from None

    def refuse_changes(self) -> None:
        for paths, setting, files in self._lists:
            try:
                changed = [file.name for file in files if _state(file.path.stat()) != self._states[file.path]]
                if not changed and list_files(self._job, paths, setting) != files:
                    changed = [", ".join(paths)]
            except (OSError, InputError):
                changed = [", ".join(paths)]
            if changed:
                raise changed_input_error(changed[0]) from None

    def stop(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)

    def _inspect(self, file: InputFile) -> os.stat_result:
        try:
            status = file.path.stat()
        except OSError as error:
            raise InputError(f"{file.name} cannot be read: {error.strerror}.") from None
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{file.name} is not a regular file, so it cannot be hashed. Save its rows to a file.")
        if not status.st_size:
            raise InputError(f"{file.name} is empty.")
        age = timedelta(seconds=time.time() - status.st_mtime)
        if self._max_age is not None and age > self._max_age:
            raise InputError(
                f"{self._job.at('data', 'max_age')} is {_spelled(self._max_age)}, but {file.name} was last changed "
                f"{_spelled(age)} ago. Refresh the stale file, or raise the limit."
            )
        return status

    def _hash(self, path: Path) -> str:
        digest, buffer = hashlib.sha256(), memoryview(bytearray(1 << 22))
        with path.open("rb", buffering=0) as file:
            while not self._stopped.is_set() and (size := file.readinto(buffer)):
                digest.update(buffer[:size])
        return digest.hexdigest()


def changed_input_error(name: str) -> RankcutError:
    return RankcutError(f"{name} changed during the run. Run again once it is fully written.")


def _state(status: os.stat_result) -> tuple[int, ...]:
    """What tells that a file has changed. It includes ctime, which unlike mtime a writer cannot set back."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _spelled(span: timedelta) -> str:
    hours = span / timedelta(hours=1)
    return counted(round(hours, 1), "hour") if hours < 48 else counted(round(hours / 24, 1), "day")
