"""Finding every report under some folders, each with all its runs."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rankcut.archive.folders import series_name
from rankcut.archive.series import ListedRun, is_run_folder, list_run
from rankcut.errors import InputError, RankcutError

PACKS = "_packs"  # the folder of packs. No report's folder can have this name, since a slug has no underscore.


@dataclass(frozen=True)
class ReportRuns:
    root: Path  # the pack names folders from here, so that it holds no path of this machine
    runs: list[ListedRun]

    def relative(self, text: object) -> str:
        return str(text).replace(os.path.join(self.root, ""), "")  # noqa: PTH118  (a Path drops the last separator)


def find_reports(folders: Sequence[Path]) -> list[ReportRuns]:
    """Runs belong to one report if they lie in one folder and share a title, dates apart. Packs are passed over."""
    by_parent: dict[Path, tuple[Path, dict[Path, ListedRun]]] = {}
    for given in folders:
        if not given.is_dir():
            raise InputError(f"{given} is not a folder. Name the one that `rankcut run --out` wrote to.")
        folder = given.resolve()
        runs = [run for run in map(list_run, _run_folders(folder, set())) if not _is_pack(run)]
        if not runs:
            raise InputError(f"{given} holds no run of a report. Name the folder that `rankcut run --out` wrote to.")
        for run in runs:
            by_parent.setdefault(run.folder.parent, (folder.parent, {}))[1][run.folder] = run
    return [ReportRuns(root, runs) for root, found in by_parent.values() for runs in _by_series(list(found.values()))]


def _run_folders(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, once each. A folder that cannot be listed is an error, since it may hold a report."""
    if is_run_folder(folder):
        yield folder
    elif (real := folder.resolve()) not in seen:
        seen.add(real)
        try:
            children = sorted(folder.iterdir())
        except OSError as error:
            raise RankcutError(f"{folder}: cannot be searched for runs: {error.strerror}.") from None
        for child in children:
            if not child.name.startswith(".") and child.name != PACKS and child.is_dir():
                yield from _run_folders(child, seen)


def _is_pack(run: ListedRun) -> bool:
    return bool(run.sealed and run.sealed.manifest.kind == "pack")


def _by_series(runs: list[ListedRun]) -> list[list[ListedRun]]:
    """The runs of one folder. One that no longer says which report it is joins the others, if they are all one."""
    newest = max(runs, key=lambda run: (run.sealed is not None, run.created))
    if _series(newest) == newest.folder.parent.name:  # the report's own folder, so older runs need not be opened
        stray = [run for run in runs if run.sealed and run.sealed.manifest.key_figures]
        if all(_series(run) == newest.folder.parent.name for run in stray):
            return [runs]
    named = [(_series(run), run) for run in runs]
    known = {name for name, _ in named if name}
    only = next(iter(known), "") if len(known) <= 1 else None
    groups: dict[object, list[ListedRun]] = {}
    for name, run in named:
        groups.setdefault(name or (run.folder if only is None else only), []).append(run)
    return list(groups.values())


def _series(run: ListedRun) -> str | None:
    with suppress(RankcutError):
        return series_name(run.sealed.key_figures.series) if run.sealed else None
    return None
