"""Which runs are one report.

A report is a config file with a title, its dates apart, and a subject. Two titles are two reports, however alike their
folder names, and so are two files with one title. A config that was moved or renamed is still the same report: its old
file is gone, and it names the same data. One file, or a mapping, may also serve several reports in turn, which their
subjects tell apart. `report.series` overrides all but the title.

Each run records its series in its manifest. A run of release 0.2.0 or earlier did not, and 0.3.0 recorded it whatever
the subject, so the same rules are applied to the runs when they are listed.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property, partial
from itertools import takewhile
from operator import attrgetter, eq
from pathlib import Path, PurePath
from typing import Self

from rankcut.archive.folders import ID_DIGITS
from rankcut.archive.listing import ListedRun
from rankcut.archive.manifest import CONFIG, config_file, sha256
from rankcut.archive.stored import SealedRun
from rankcut.archive.subjects import ReportSubject, SubjectChanges, subject_of
from rankcut.config.job import MAPPING, Job
from rankcut.errors import RankcutError


@dataclass(frozen=True)
class Origin:
    """The config that a run came from. Its text is read only if it is needed."""

    title: str  # without its dates, capitals, spaces, commas and colons
    file: str
    as_of: date
    digest: str | None  # the SHA-256 of its text
    read_text: Callable[[], str]
    run: ListedRun | None = None  # None for the run that is about to be made

    @classmethod
    def of_job(cls, job: Job) -> Self:
        return cls(_title_key(job.series), config_file(job), job.as_of, sha256(job.text.encode()), lambda: job.text)

    @classmethod
    def of_run(cls, run: ListedRun) -> Self | None:
        """None if it is too damaged to say."""
        with suppress(RankcutError):
            if sealed := run.sealed:
                title, config = _title_key(sealed.key_figures.series), sealed.manifest.outputs.get(CONFIG)
                digest = config.sha256 if config else None
                return cls(title, sealed.config_file, sealed.manifest.as_of, digest, partial(_config_text, sealed), run)
        return None

    @cached_property
    def subject(self) -> ReportSubject | None:
        """None if the sealed config is damaged."""
        with suppress(RankcutError):
            return subject_of(self.read_text())
        return None

    @property
    def stated_series(self) -> str | None:
        return self.subject.series if self.subject else None

    def series_id(self, name: str | None = None) -> str:
        """The id of a series that begins at this file, or that has this name."""
        return sha256(f"{self.title}\n{name or self.file}".encode())[:ID_DIGITS]


@dataclass(eq=False)
class ReportSeries:
    """The runs of one report. They include any damaged run in their folder that may be one of them."""

    id: str
    folder: Path
    runs: list[ListedRun] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)  # of the runs that still say, in the order they were made

    @property
    def origin(self) -> Origin | None:
        return self.origins[-1] if self.origins else None

    def add(self, origin: Origin) -> None:
        self.origins.append(origin)
        self.runs += [origin.run] if origin.run else []


@dataclass(frozen=True)
class Likeness:
    """How a config compares with a series' last run or, if that is closer, with its run of the same date."""

    series: ReportSeries
    changes: SubjectChanges
    same_date: Origin | None  # the series' last run with the config's as-of date
    closeness: tuple[int, bool, int]  # the higher the closer

    @property
    def is_another_report(self) -> bool:
        return self.changes.make_another_report(on_one_date=self.same_date is not None)

    @property
    def names_same_data(self) -> bool:
        return self.closeness[:2] == (0, True)


def by_likeness(origin: Origin, candidates: Sequence[ReportSeries]) -> list[Likeness]:
    """The closest comes last; of equals, the one whose last run was made last."""
    found = [_likeness(origin, series) for series in sorted(candidates, key=_last_made)]
    return sorted(found, key=attrgetter("closeness"))


def grouped(runs: Sequence[ListedRun]) -> list[ReportSeries]:
    """The runs in one folder, by report."""
    recorded: list[ReportSeries] = []
    unplaced = []
    for run in sorted(runs, key=attrgetter("created")):
        origin = Origin.of_run(run)
        if not (run.sealed and origin):
            unplaced.append(run)
            continue
        stored_id = run.sealed.manifest.series_id
        matches = [each for each in recorded if each.id == stored_id] if stored_id else of_config(origin, recorded)
        if not matches:
            recorded.append(ReportSeries("", run.folder.parent))
        series = (matches or recorded)[-1]
        # Until a run records it, the id follows the last run, and so survives the removal of earlier ones.
        series.id = stored_id or (
            series.id if series.origin and series.origin.file == origin.file else origin.series_id()
        )
        series.add(origin)
    found = [series for each in recorded for series in _by_subject(each)]
    if unplaced and not found:
        found.append(ReportSeries("", unplaced[0].folder.parent))
    for series in found:
        series.runs += unplaced
    return found


def of_config(origin: Origin, existing: Sequence[ReportSeries]) -> list[ReportSeries]:
    """The series of its title from the same file, or else from a file that is gone and named the same data."""
    namesakes = [
        (series, series.origin) for series in existing if series.origin and series.origin.title == origin.title
    ]
    same_file = [series for series, last in namesakes if _place(last.file) == _place(origin.file)]
    if not all(each.is_another_report for each in by_likeness(origin, same_file)):
        return same_file
    moved = [(series, last) for series, last in namesakes if series not in same_file and _has_moved(last, origin)]
    return [max(moved, key=lambda pair: _shared_ending(pair[1].file, origin.file))[0]] if moved else same_file


def _by_subject(recorded: ReportSeries) -> list[ReportSeries]:
    """The reports among runs that were filed as one. They keep its id."""
    if len({origin.digest for origin in recorded.origins}) == 1:
        return [recorded]
    found: list[ReportSeries] = []
    readable = {origin.digest: origin for origin in reversed(recorded.origins) if origin.subject}
    for origin in recorded.origins:
        if origin.digest not in readable:
            continue
        stand_in = readable[origin.digest]  # its own copy of the config may be damaged
        origin = replace(origin, read_text=stand_in.read_text)
        closest = by_likeness(origin, found)[-1] if found else None
        if closest and (origin.stated_series or not closest.is_another_report):
            series = closest.series
            _take_in_corrected(series, origin, found)
        else:
            found.append(series := ReportSeries(recorded.id, recorded.folder))
        series.add(origin)
    for series in found:
        series.runs += [origin.run for origin in recorded.origins if origin.run and origin.digest not in readable]
    return found or [recorded]


def _take_in_corrected(series: ReportSeries, origin: Origin, found: list[ReportSeries]) -> None:
    """When a series first reaches a later date, the runs that it displaced prove to have been corrected, not rivals.

    Those are of a series that ended where this one began, and differed from it in one setting.
    """
    if {each.as_of for each in series.origins} != {series.origins[0].as_of} or origin.as_of <= series.origins[0].as_of:
        return
    for earlier in reversed(found[: found.index(series)]):
        first = series.origins[0]
        likeness = _likeness(first, earlier)
        has_ended = first.run and _last_made(earlier) < first.run.created
        if has_ended and likeness.same_date and not likeness.changes.make_another_report(on_one_date=False):
            series.origins[:0], series.runs[:0] = earlier.origins, earlier.runs
            found.remove(earlier)


def _likeness(origin: Origin, series: ReportSeries) -> Likeness:
    same_date = next((each for each in reversed(series.origins) if each.as_of == origin.as_of), None)
    last = next((each for each in reversed(series.origins) if each.digest == origin.digest or each.subject), None)
    found = []
    for old in filter(None, (last, same_date)):
        if old.digest == origin.digest:
            return Likeness(series, SubjectChanges(), same_date, (0, True, sys.maxsize))
        if (now := origin.subject) and (then := old.subject):
            changes = now.changes_from(then, on_one_date=same_date is not None)
            closeness = (-len(changes.settings), now.data == then.data, now.words_shared_with(then))
            found.append(Likeness(series, changes, same_date, closeness))
    return max(found, key=attrgetter("closeness"), default=Likeness(series, SubjectChanges(), same_date, (0, False, 0)))


def _last_made(series: ReportSeries) -> datetime:
    return max(origin.run.created for origin in series.origins if origin.run)


def _place(file: str) -> tuple[bytes, str]:
    """Only the folder is resolved: two links to one config read different data, if that lies beside each."""
    return os.path.realpath(os.path.dirname(file).encode()), PurePath(file).name  # noqa: PTH120


def _has_moved(old: Origin, new: Origin) -> bool:
    """Whether `new` is the config that `old` was. If a whole folder has moved, the old file may be beside the new."""
    beside = str(PurePath(new.file).with_name(PurePath(old.file).name))
    if any(os.path.isfile(file.encode()) for file in {old.file, beside} - {new.file}):  # noqa: PTH113
        return False
    if not (old.subject and new.subject) or old.subject.data != new.subject.data:
        return False
    return not new.subject.changes_from(old.subject, on_one_date=False).settings and not _left_its_data(old, new)


def _left_its_data(old: Origin, new: Origin) -> bool:
    """A mapping has no file that could be gone. It has not moved if its relative path now leads to other data."""
    inputs = old.run.sealed.manifest.inputs if old.run and old.run.sealed else []
    if PurePath(old.file).name != MAPPING or not inputs:
        return False
    then, now = (os.path.realpath(str(PurePath(each.file).parent / inputs[0].name).encode()) for each in (old, new))
    return then != now and os.path.exists(then)  # noqa: PTH110


def _shared_ending(a: str, b: str) -> int:
    """The number of names with which both paths end."""
    return len(list(takewhile(bool, map(eq, reversed(PurePath(a).parts), reversed(PurePath(b).parts)))))


def _config_text(run: SealedRun) -> str:
    return run.read(CONFIG).decode()


def _title_key(title: str) -> str:
    """Words and signs count, since "LTV > 80%" is not "LTV < 80%"."""
    return " ".join(re.findall(r"[^\W_]+|[^\s,;:]", unicodedata.normalize("NFC", title).casefold()))
