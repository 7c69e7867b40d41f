"""Which runs are one report.

A report is a config file with a title, its dates apart. Two titles are two reports, however alike their folder names,
and so are two files with one title. A config that was moved or renamed is still the same report: its old file is gone,
and it names the same data.

Each run records its series in its manifest. A run of release 0.2.0 or earlier did not, so the same rule is applied to
it when it is listed.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from operator import attrgetter, eq
from pathlib import Path, PurePath

from rankcut.archive.folders import series_name
from rankcut.archive.listing import ListedRun, list_runs
from rankcut.archive.manifest import CONFIG, config_file, sha256
from rankcut.archive.stored import SealedRun
from rankcut.config.document import parse
from rankcut.config.job import Job
from rankcut.errors import RankcutError

ID_DIGITS = 8
SOURCE_KEYS = ("path", "query", "table", "sheet", "where", "label")


@dataclass(frozen=True)
class Origin:
    """The config that a run came from."""

    title: str  # without its dates, capitals, spaces, commas and colons
    file: str
    read_text: Callable[[], str] = field(compare=False)

    @property
    def series_id(self) -> str:
        return sha256(f"{self.title}\n{self.file}".encode())[:ID_DIGITS]


@dataclass
class ReportSeries:
    """The runs of one report. They include any damaged run in their folder that may be one of them."""

    id: str
    folder: Path
    runs: list[ListedRun] = field(default_factory=list)
    origin: Origin | None = None  # of the last run that was made; None if no run still says
    remark: str | None = None  # why a new series does not have the folder that its title would give


def series_of_job(job: Job, out: Path) -> ReportSeries:
    """The series under `out` that the job's next run belongs to, which may be a new one."""
    origin, usual = Origin(_title_key(job.series), config_file(job), lambda: job.text), out / series_name(job.series)
    folders = [usual, *sorted(out.glob(f"{usual.name}-{'[0-9a-f]' * ID_DIGITS}"))]
    existing = [series for folder in folders for series in grouped(list_runs(folder))]
    if continued := _continued(origin, existing):
        return continued
    new_id = origin.series_id
    while new_id in [series.id for series in existing if series.origin]:  # it began at this file, and has moved
        new_id = sha256(new_id.encode())[:ID_DIGITS]
    folder, remark = usual, None
    if others := [series.origin.file for series in existing if series.origin and series.folder == usual]:
        folder = usual.with_name(f"{usual.name}-{new_id}")
        remark = (
            f"This run starts a new series, since {usual} holds a report with another title or config file "
            f"({others[-1]}). To carry that one on, keep its title and run it from that file."
        )
    damaged = [run for series in existing if series.folder == folder for run in series.runs]
    return ReportSeries(new_id, folder, damaged, origin, remark)


def grouped(runs: Sequence[ListedRun]) -> list[ReportSeries]:
    """The runs in one folder, by report."""
    found: list[ReportSeries] = []
    unplaced = []
    for run in sorted(runs, key=attrgetter("created")):
        origin = _origin(run.sealed) if run.sealed else None
        if not (run.sealed and origin):
            unplaced.append(run)
            continue
        stored_id = run.sealed.manifest.series_id
        series = (
            next((each for each in found if each.id == stored_id), None) if stored_id else _continued(origin, found)
        )
        if series is None:
            found.append(series := ReportSeries("", run.folder.parent))
        # Until a run records it, the id follows the last run, and so survives the removal of earlier ones.
        series.id = stored_id or (series.id if series.origin == origin else origin.series_id)
        series.origin = origin
        series.runs.append(run)
    if unplaced and not found:
        found.append(ReportSeries("", unplaced[0].folder.parent))
    for series in found:
        series.runs += unplaced
    return found


def _continued(origin: Origin, existing: Sequence[ReportSeries]) -> ReportSeries | None:
    """The series from the same file, or else from a file that is gone and named the same data."""
    namesakes = [
        (series, series.origin) for series in existing if series.origin and series.origin.title == origin.title
    ]
    if same_file := [series for series, last in namesakes if _place(last.file) == _place(origin.file)]:
        return same_file[-1]
    moved = [(series, last) for series, last in namesakes if _has_moved(last, origin)]
    return max(moved, key=lambda pair: _shared_ending(pair[1].file, origin.file))[0] if moved else None


def _place(file: str) -> tuple[bytes, str]:
    """Only the folder is resolved: two links to one config read different data, if that lies beside each."""
    return os.path.realpath(os.path.dirname(file).encode()), PurePath(file).name  # noqa: PTH120


def _has_moved(old: Origin, new: Origin) -> bool:
    """Whether `new` is the config that `old` was. If a whole folder has moved, the old file may be beside the new."""
    beside = str(PurePath(new.file).with_name(PurePath(old.file).name))
    if any(os.path.isfile(file.encode()) for file in {old.file, beside} - {new.file}):  # noqa: PTH113
        return False
    with suppress(RankcutError, KeyError, TypeError):
        return _subject(old.read_text()) == _subject(new.read_text())
    return False


def _subject(config: str) -> list[object]:
    """The data that a config names, as written. One with stated rates alone is known by its models."""
    values = parse(config, CONFIG).values
    if data := values.get("data"):
        return [data.get(key) for key in SOURCE_KEYS]
    return [model["name"] for model in values["models"]]


def _shared_ending(a: str, b: str) -> int:
    """The number of names with which both paths end."""
    return len(list(takewhile(bool, map(eq, reversed(PurePath(a).parts), reversed(PurePath(b).parts)))))


def _origin(run: SealedRun) -> Origin | None:
    with suppress(RankcutError):
        return Origin(_title_key(run.key_figures.series), run.config_file, partial(_config_text, run))
    return None


def _config_text(run: SealedRun) -> str:
    return run.read(CONFIG).decode()


def _title_key(title: str) -> str:
    """Words and signs count, since "LTV > 80%" is not "LTV < 80%"."""
    return " ".join(re.findall(r"[^\W_]+|[^\s,;:]", unicodedata.normalize("NFC", title).casefold()))
