"""Finding every report under some folders, each with all its runs."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from rankcut.archive.listing import ListedRun, damaged_run, is_run_folder, list_run
from rankcut.archive.series import Origin, ReportSeries, grouped
from rankcut.errors import InputError
from rankcut.signoff.records import FOLDER_ENDING

PACKS = "_packs"  # the folder of packs. No report's folder can have this name, since a slug has no underscore.


@dataclass(frozen=True)
class ReportRuns:
    root: Path  # the pack names folders from here, so that it holds no path of this machine
    folder: Path
    runs: list[ListedRun]
    config: str | None = None  # tells it from another report with the same title

    def relative(self, text: object) -> str:
        return str(text).replace(os.path.join(self.root, ""), "")  # noqa: PTH118  (a Path drops the last separator)


def find_reports(folders: Sequence[Path]) -> list[ReportRuns]:
    """Every series of runs, and as a damaged report each folder that cannot be searched. Packs are passed over."""
    roots: dict[Path, Path] = {}
    by_folder: dict[Path, dict[Path, ListedRun]] = defaultdict(dict)
    for given in folders:
        if not given.is_dir():
            raise InputError(f"{given} is not a folder. Name the one that `rankcut run --out` wrote to.")
        found = list(_runs_under(given.resolve(), set()))
        if not found:
            raise InputError(f"{given} holds no run of a report. Name the folder that `rankcut run --out` wrote to.")
        for folder, run in found:
            roots.setdefault(folder, given.resolve().parent)
            by_folder[folder][run.folder] = run
    reports = [(folder, series) for folder, runs in by_folder.items() for series in grouped(list(runs.values()))]
    every = [series for _, series in reports]
    return [ReportRuns(roots[folder], folder, series.runs, _telling_name(series, every)) for folder, series in reports]


def _runs_under(folder: Path, seen: set[Path]) -> Iterator[tuple[Path, ListedRun]]:
    """Each run, with its report's folder. Links are followed, once each."""
    if is_run_folder(folder):
        if run := list_run(folder):
            yield folder.parent, run
        return
    real = Path(os.path.realpath(folder))
    if real in seen:
        return
    seen.add(real)
    try:
        children = sorted(folder.iterdir())
        # A link that leads nowhere may have led to a report.
        children = [child for child in children if is_run_folder(child) or child.is_dir() or not child.exists()]
    except OSError as error:
        yield folder, damaged_run(folder, f"{folder}: cannot be searched for runs: {error.strerror}.")
        return
    for child in children:
        if not child.name.startswith(".") and not child.name.endswith(FOLDER_ENDING) and child.name != PACKS:
            yield from _runs_under(child, seen)


def _telling_name(series: ReportSeries, every: Sequence[ReportSeries]) -> str | None:
    """What tells it from the reports with the same title: its config's path, its subject, or both."""
    if not (origin := series.origin):
        return None
    others = [each.origin for each in every if each is not series and each.origin and each.origin.title == origin.title]
    twins = [other for other in others if other.file == origin.file]
    parts = [
        _telling_path(origin.file, [other.file for other in others if other.file != origin.file]),
        _telling_subject(origin, twins),
    ]
    return ": ".join(filter(None, parts)) or None


def _telling_path(file: str, others: Sequence[str]) -> str | None:
    """The shortest ending of a path that none of the others shares."""
    paths, own = [PurePath(other).parts for other in others], PurePath(file).parts
    lengths = [n for n in range(1, len(own) + 1) if all(path[-n:] != own[-n:] for path in paths)]
    return PurePath(*own[-lengths[0] :]).as_posix() if paths and lengths else None


def _telling_subject(origin: Origin, twins: Sequence[Origin]) -> str | None:
    """The first of its descriptions that none of the reports from the same file shares."""
    others = [twin.subject.descriptions for twin in twins if twin.subject]
    if not (others and origin.subject):
        return None
    described = zip(origin.subject.descriptions, *others, strict=True)
    return next((own for own, *theirs in described if own and own not in theirs), None)
