"""Find the files that a setting names: paths, folders, globs, Delta tables and addresses."""

import glob
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from rankcut.config import Job, bounds
from rankcut.errors import InputError
from rankcut.intake.sources import addresses, delta, table_folders
from rankcut.intake.sources.cloud import CloudMirror
from rankcut.intake.sources.files import FORMATS, InputFile, partition_of
from rankcut.text.hints import did_you_mean

SIDE_FILES = (".", "_", "~$")  # such as _SUCCESS, checksums and Excel's locks


@dataclass(frozen=True)
class _Root:
    """Where relative paths start from: the config's folder, or the local mirror of one kind of cloud storage."""

    folder: Path
    resolve: Callable[[str], Path]
    scheme: str = ""  # such as s3://, which goes before each name


class FileFinder:
    """Lists files for one run. A Delta table stays at the version first seen, however often it is listed."""

    def __init__(self, job: Job, mirror: CloudMirror) -> None:
        self._job, self._mirror = job, mirror
        self._format = job.config.data.format if job.config.data else None
        self._delta_files = cache(partial(delta.live_files, versions=job.table_versions))

    def files(self, paths: Sequence[str], setting: str) -> list[InputFile]:
        """The files that the paths name: in the config's order, and by name within a folder, glob or table."""
        addresses.refuse_credentials(paths, setting)
        files: dict[Path, InputFile] = {}
        for written in paths:
            try:
                found = self._named_by(written, setting)
            except (OSError, RuntimeError) as error:
                raise InputError(
                    f"{setting} is {written!r}, which cannot be read: {error}.", cause="unreadable_file"
                ) from None
            if len(files) + len(found) > bounds.FILES_PER_PATH:
                raise InputError(
                    f"{setting} names over {bounds.FILES_PER_PATH:,} files, which is the limit. "
                    "Combine them into fewer."
                )
            for file in found:
                if (real := file.path.resolve()) in files:
                    raise InputError(f"{setting} names {file.name} twice, so its rows would count twice. Name it once.")
                files[real] = file
        table_folders.refuse_files_of_tables({real: file for real, file in files.items() if not file.delta}, setting)
        return list(files.values())

    def _named_by(self, written: str, setting: str) -> list[InputFile]:
        root, pattern = _Root(self._job.folder, self._job.resolve), written
        if addresses.is_address(written) and not self._job.resolve(written).exists():  # verify may be given a copy
            scheme, pattern = addresses.split(written, setting)
            folder = self._mirror.folder_for(written, setting)
            root = _Root(folder, folder.joinpath, f"{scheme}://")
        if not (names := _matches(root, pattern)):
            path = root.resolve(pattern)
            beside = sorted(other.name for other in path.parent.glob("*") if other.suffix.lower() in FORMATS)
            start = "" if root.scheme else " A path starts from the config's folder."
            hint = f" {did_you_mean(path.name, beside)}" if beside else start
            raise InputError(f"{setting} is {written!r}, but there is no such file.{hint}", cause="missing_file")
        return [file for name in names for file in self._files_at(root, name, setting, in_folder=False)]

    def _files_at(self, root: _Root, name: str, setting: str, *, in_folder: bool) -> list[InputFile]:
        path, shown = root.resolve(name), root.scheme + name
        if not path.is_dir():
            file = InputFile(shown, path, partition_of(name), self._format)
            if in_folder and not file.format:
                raise InputError(
                    f"{setting}: {shown} is of no known format. Name its format in data.format, move it, "
                    "or use a glob such as '*.parquet'."
                )
            return [file]
        if table_folders.is_delta(path):
            return self._delta_files(shown.rstrip("/"), path)
        table_folders.refuse_table(path, shown, setting)
        children = (child.name for child in sorted(path.iterdir()) if not _is_side_name(child.name))
        return [
            file
            for child in children
            for file in self._files_at(root, (Path(name) / child).as_posix(), setting, in_folder=True)
        ]


def _matches(root: _Root, pattern: str) -> list[str]:
    if root.resolve(pattern).exists():  # a name that exists is never a pattern, even with brackets in it
        return [pattern]
    matches = glob.glob(str(Path(pattern).expanduser()), root_dir=root.folder, recursive=True)  # noqa: PTH207
    found = sorted(name for name in matches if not _is_side_file(Path(name), Path(pattern)))
    return [name for name in found if not root.resolve(name).is_dir()] if "**" in pattern else found


def _is_side_name(name: str) -> bool:
    return name.startswith(SIDE_FILES) and "=" not in name


def _is_side_file(match: Path, pattern: Path) -> bool:
    """Whether a wildcard matched a side file or folder that the pattern did not ask for."""
    asked = any(part.startswith(SIDE_FILES) and "*" in part for part in pattern.parts)
    return not asked and any(map(_is_side_name, set(match.parts) - set(pattern.expanduser().parts)))
