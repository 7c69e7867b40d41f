"""Check the input files' age, hash them, and notice if they change during the run."""

import hashlib
import os
import stat
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

from rankcut.config import Job
from rankcut.errors import InputError, RankcutError
from rankcut.intake.sources.cloud import CloudMirror
from rankcut.intake.sources.discovery import FileFinder
from rankcut.intake.sources.files import InputFile, changed_input_error
from rankcut.text.spelling import counted


class FileMonitor:
    """Hashes the input files in the background while they are read, and later checks that none has changed."""

    def __init__(self, job: Job, max_age: timedelta | None) -> None:
        self._job, self._max_age = job, max_age
        self._mirror = CloudMirror()
        self._finder = FileFinder(job, self._mirror)
        self._lists: list[tuple[Sequence[str], str, list[InputFile]]] = []
        self._states: dict[Path, tuple[int, ...]] = {}
        self._hashes: dict[Path, Future[str]] = {}
        self._pool, self._stopped = ThreadPoolExecutor(1), threading.Event()

    def files(self, paths: Sequence[str], setting: str, *, may_be_old: bool = False) -> list[InputFile]:
        """The files behind a setting. With `may_be_old`, as a reference sample is, `data.max_age` does not apply."""
        files = self._finder.files(paths, setting)
        if not files:
            raise InputError(f"{setting} is an empty folder: it holds no score file.", cause="missing_file")
        self._mirror.download(files)
        for file in files:
            if file.path not in self._states:
                self._states[file.path] = _state(self._inspect(file, may_be_old))
                self._hashes[file.path] = self._pool.submit(self._hash, file.path)
        self._lists.append((paths, setting, files))
        return files

    def size(self, file: InputFile) -> int:
        return self._states[file.path][0]

    def sha256(self, file: InputFile) -> str:
        try:
            return self._hashes[file.path].result()
        except OSError as error:
            raise RankcutError(f"{file.name} cannot be read: {error.strerror}.", cause="unreadable_file") from None

    def refuse_changes(self) -> None:
        for paths, setting, files in self._lists:
            try:
                changed = [file.name for file in files if _state(file.path.stat()) != self._states[file.path]]
                if not changed and self._finder.files(paths, setting) != files:
                    changed = [", ".join(paths)]
            except (OSError, InputError):
                changed = [", ".join(paths)]
            if changed:
                raise changed_input_error(changed[0]) from None

    def stop(self) -> None:
        """End the hashing, and delete the local copies of cloud objects."""
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)
        self._mirror.close()

    def _inspect(self, file: InputFile, may_be_old: bool) -> os.stat_result:
        try:
            status = file.path.stat()
        except OSError as error:
            gone = file.delta and isinstance(error, FileNotFoundError)
            hint = " The table's log lists it, so VACUUM may have removed it." if gone else ""
            raise InputError(f"{file.name} cannot be read: {error.strerror}.{hint}", cause="unreadable_file") from None
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{file.name} is not a regular file, so it cannot be hashed. Save its rows to a file.")
        if not status.st_size:
            raise InputError(f"{file.name} is empty.", cause="no_rows")
        # A table that is kept up to date still has old files.
        name, changed = (file.delta.table, file.delta.committed) if file.delta else (file.name, status.st_mtime)
        age = timedelta(seconds=time.time() - changed)
        if self._max_age is not None and age > self._max_age and not may_be_old:
            raise InputError(
                f"{self._job.at('data', 'max_age')} is {_spelled(self._max_age)}, but {name} was last changed "
                f"{_spelled(age)} ago. Refresh the stale file, or raise the limit.",
                cause="stale_file",
            )
        return status

    def _hash(self, path: Path) -> str:
        digest, buffer = hashlib.sha256(), memoryview(bytearray(min(1 << 22, self._states[path][0])))
        with path.open("rb", buffering=0) as file:
            while not self._stopped.is_set() and (size := file.readinto(buffer)):
                digest.update(buffer[:size])
        return digest.hexdigest()


def _state(status: os.stat_result) -> tuple[int, ...]:
    """What tells that a file has changed. It includes ctime, which unlike mtime a writer cannot set back."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _spelled(span: timedelta) -> str:
    hours = span / timedelta(hours=1)
    return counted(round(hours, 1), "hour") if hours < 48 else counted(round(hours / 24, 1), "day")
