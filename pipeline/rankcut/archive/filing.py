"""The series that a new run is filed in, and what the user is told where that is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rankcut.archive.folders import ANY_SERIES_ID, ID_DIGITS, series_name
from rankcut.archive.listing import list_runs
from rankcut.archive.manifest import sha256
from rankcut.archive.series import Likeness, Origin, ReportSeries, by_likeness, grouped, of_config
from rankcut.config.job import Job
from rankcut.records.data import PREVIOUS_REPORT, Input

IF_TWO_REPORTS = "If they are two reports, remove this run and give its config another report.title or report.series."


@dataclass(frozen=True)
class Filing:
    series: ReportSeries
    doubt: str | None = None
    replaced: Origin | None = None  # the series' run of the same date, unless `report.series` vouches for the new one

    def remark(self, inputs: Sequence[Input]) -> str | None:
        """What to tell the user about a run that read these inputs. Only they tell one frame from another."""
        run = self.replaced.run if self.replaced else None
        if self.doubt or not (run and run.sealed) or _hashes(run.sealed.manifest.inputs) == _hashes(inputs):
            return self.doubt
        return (
            f"This run takes the place of {run.folder}, which has the same date but read other data. {IF_TWO_REPORTS}"
        )


def filing_of(job: Job, out: Path) -> Filing:
    """Where under `out` the job's next run belongs, which may be in a new series."""
    origin, usual = Origin.of_job(job), out / series_name(job.series)
    folders = [usual, *sorted(out.glob(f"{usual.name}-{ANY_SERIES_ID}"))]
    existing = [series for folder in folders for series in grouped(list_runs(folder))]
    namesakes = [series for series in existing if series.origin and series.origin.title == origin.title]
    if name := origin.stated_series:
        named = by_likeness(origin, [series for series in namesakes if series.id in (name, origin.series_id(name))])
        if named:
            return Filing(named[-1].series)
    candidates = by_likeness(origin, of_config(origin, [series for series in namesakes if not _is_named(series)]))
    if not candidates:
        return _new_series(origin, usual, existing, None if name else _name_taken(usual, existing, namesakes))
    cause = "has a new report.series" if name else _why_not_continued(candidates)
    if not cause:
        return _continued(candidates[-1])
    closest = candidates[-1].series
    doubt = (
        f"This run starts a new series, since it {cause}. If it is the report in {closest.folder}, remove this run "
        f"and set report.series: {closest.id}."
    )
    return _new_series(origin, usual, existing, doubt)


def _is_named(series: ReportSeries) -> bool:
    """Whether its last config gave it a name, which no config without that name may take over. An id is no name."""
    return series.origin is not None and series.origin.stated_series not in (None, series.id)


def _why_not_continued(candidates: Sequence[Likeness]) -> str | None:
    *others, closest = candidates
    settings = " and ".join(closest.changes.settings)
    if closest.changes.make_another_report(on_one_date=False):
        return f"differs in {settings} from the last run with this title and config"
    if closest.is_another_report:
        return f"differs in {settings} from a run with this title, config and date"
    if others and others[-1].closeness == closest.closeness and not closest.names_same_data:
        return "is equally like several reports with this title and config"
    return None


def _continued(likeness: Likeness) -> Filing:
    series, doubt = likeness.series, None
    if settings := likeness.changes.settings:
        doubt = (
            f"This run carries on the series in {series.folder}, though it differs in {settings[0]}. {IF_TWO_REPORTS}"
        )
    return Filing(series, doubt, likeness.same_date)


def _name_taken(usual: Path, existing: Sequence[ReportSeries], namesakes: Sequence[ReportSeries]) -> str | None:
    """Why the first run from a config does not get the folder that its title would give."""
    holder = next((series for series in reversed(existing) if series.origin and series.folder == usual), None)
    if not (holder and holder.origin):
        return None
    if holder not in namesakes:
        held, remedy = "another title", "keep its title"
    elif _is_named(holder):
        held, remedy = "a report.series", f"set report.series: {holder.origin.stated_series}"
    else:
        held, remedy = f"another config file ({holder.origin.file})", f"set report.series: {holder.id}"
    return (
        f"This run starts a new series, since {usual} holds a report with {held}. "
        f"To carry that one on, remove this run and {remedy}."
    )


def _new_series(origin: Origin, usual: Path, existing: Sequence[ReportSeries], doubt: str | None) -> Filing:
    taken = [series for series in existing if series.origin]
    new_id = origin.series_id(origin.stated_series)
    while new_id in [series.id for series in taken]:  # another began at this file
        new_id = sha256(new_id.encode())[:ID_DIGITS]
    folder = usual.with_name(f"{usual.name}-{new_id}") if usual in [series.folder for series in taken] else usual
    of_unknown_report = [run for series in existing if series.folder == folder for run in series.runs]
    return Filing(ReportSeries(new_id, folder, of_unknown_report), doubt)


def _hashes(inputs: Sequence[Input]) -> set[str]:
    return {each.sha256 for each in inputs if each.role != PREVIOUS_REPORT}
