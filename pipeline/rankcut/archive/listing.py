"""The runs in a folder, and which is the latest. A damaged run keeps its place, so no older one stands in for it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from pydantic_core import from_json

from rankcut.archive.manifest import MANIFEST, RESULTS
from rankcut.archive.stored import SealedRun, open_run
from rankcut.archive.verification import check_is_pack
from rankcut.errors import RankcutError

RUN_ID = re.compile(r"([0-9]{8}T[0-9]{6}Z)-[0-9a-f]{6}")
UNKNOWN_TIME = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class ListedRun:
    folder: Path
    as_of: date | None  # None if none of its files still says
    created: datetime
    sealed: SealedRun | None  # None if its manifest cannot be read
    damage: str | None = None


def is_run_folder(folder: Path) -> bool:
    """Whether it is a run, or is named as one and is no longer whole. A hidden folder is a run being written."""
    if RUN_ID.fullmatch(folder.name):
        return os.path.lexists(folder)
    return not folder.name.startswith(".") and os.path.lexists(folder / MANIFEST)


def list_runs(folder: Path) -> list[ListedRun]:
    """Every run of a report that lies directly in the folder. Of a run that is whole, only the manifest is read."""
    return [run for path in sorted(folder.glob("*")) if is_run_folder(path) and (run := list_run(path))]


def list_run(folder: Path) -> ListedRun | None:
    """None for a committee pack."""
    try:
        run = open_run(folder)
        if run.manifest.kind == "pack":
            check_is_pack(run)
            return None
    except RankcutError as damage:
        return damaged_run(folder, str(damage))
    return ListedRun(folder, run.manifest.as_of, run.manifest.created, run)


def damaged_run(folder: Path, damage: str) -> ListedRun:
    return ListedRun(folder, _date_in_results(folder), _time_in_name(folder), None, damage)


def latest_run(runs: list[ListedRun], until: date) -> ListedRun | None:
    """The run with the latest as-of date up to `until`; of several, the last one made. It may be damaged.

    A run that was made after that one might be the latest after all. So its manifest's date is checked against its
    results, and if it has no date left it is taken to be the latest.
    """
    first_choice = _latest_dated(runs, until)
    made_later = [_cross_checked(run) for run in runs if not first_choice or run.created > first_choice.created]
    if undated := [run for run in made_later if run.as_of is None]:
        return undated[-1]
    return _latest_dated([*made_later, first_choice] if first_choice else made_later, until)


def _latest_dated(runs: list[ListedRun], until: date) -> ListedRun | None:
    dated = [run for run in runs if run.as_of and run.as_of <= until]
    return max(dated, key=lambda run: (run.as_of, run.created), default=None)


def _cross_checked(run: ListedRun) -> ListedRun:
    stated = _date_in_results(run.folder) if run.sealed else None
    if stated in (None, run.as_of):
        return run
    damage = f"{run.folder / MANIFEST} and {RESULTS} disagree about the as-of date."
    return replace(run, as_of=None, sealed=None, damage=damage)


def _date_in_results(folder: Path) -> date | None:
    """It stands near the start of results.json, so a file that was cut short still has it."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return date.fromisoformat(from_json((folder / RESULTS).read_bytes(), allow_partial=True)["report"]["as_of"])
    return None


def _time_in_name(folder: Path) -> datetime:
    """The end of the second in a run's id, so that a damaged run never counts as older than it is."""
    with suppress(ValueError):
        if named := RUN_ID.fullmatch(folder.name):
            return datetime.fromisoformat(named[1]) + timedelta(seconds=1)
    return UNKNOWN_TIME
