"""Finding the run that `report.compare_with` names, and what may be quoted from it."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from rankcut.archive.listing import ListedRun, latest_run
from rankcut.archive.manifest import RESULTS
from rankcut.archive.stored import SealedRun, open_run
from rankcut.config.job import Job
from rankcut.errors import InputError, RankcutError
from rankcut.privacy.earlier import Unquotable
from rankcut.records.data import PREVIOUS_REPORT, Input
from rankcut.sections.results import SECTIONS, Results
from rankcut.text.spelling import quoted

PREVIOUS = "previous"


@dataclass(frozen=True)
class Earlier:
    folder: Path
    results: Results
    input: Input


def find_earlier(job: Job, runs: list[ListedRun]) -> Earlier | None:
    """The run to compare with. None if the config names none, or says `previous` and no run in `runs` is earlier."""
    wanted = job.config.report.compare_with
    if wanted is None:
        return None
    try:
        run = _previous(job, runs) if wanted.casefold() == PREVIOUS else open_run(job.resolve(wanted))
        return as_earlier(run, wanted) if run else None
    except RankcutError as error:
        raise InputError(f"{job.at('report', 'compare_with')}: {error}", cause="earlier_run") from None


def as_earlier(run: SealedRun, name: str) -> Earlier:
    results, sealed = run.results(), run.manifest.outputs[RESULTS]
    # It is named as the config names it: a run id or an output folder would make results.json differ between runs.
    which = f"results.json of {quoted(results.report.title)}, as of {results.report.as_of}"
    source = Input(role=PREVIOUS_REPORT, name=name, sha256=sealed.sha256, bytes=sealed.bytes, reading=which)
    return Earlier(run.folder, results, source)


def quotable(earlier: Results, today: Results, min_group: int) -> Results:
    """An earlier report's results, without the names and figures that today's report would not give."""
    then, now = ([group for section in SECTIONS for group in section.groups(results)] for results in (earlier, today))
    unquotable = Unquotable.of(then, now, min_group)
    return earlier.model_copy(update={s.name: s.quotable(earlier, today, unquotable) for s in SECTIONS})


def _previous(job: Job, runs: list[ListedRun]) -> SealedRun | None:
    latest = latest_run(runs, until=job.as_of - timedelta(days=1))
    if latest and latest.damage:
        which = "is the previous run" if latest.as_of else "may be the previous run"
        advice = "To compare with another run, name it in compare_with."
        raise InputError(f"{latest.folder.name} {which}, but cannot be used. {latest.damage} {advice}")
    return latest.sealed if latest else None
