"""A report's figures over its runs. They come from the manifests, so an older run's results are not opened."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from rankcut.archive.key_figures import CellCosts, KeyFigures
from rankcut.archive.listing import ListedRun
from rankcut.archive.verification import has_its_files
from rankcut.errors import RankcutError
from rankcut.pack.records import TrendPoint

MOST_DATES = 24


@dataclass(frozen=True)
class TrendSubject:
    """What a trend follows through the runs."""

    model: str | None = None
    rule: str | None = None
    cell: CellCosts | None = None


def last_of_each_date(runs: Sequence[ListedRun], until: date) -> list[ListedRun]:
    """Oldest first, for the latest dates up to `until`."""
    by_date = {run.as_of: run for run in sorted(runs, key=lambda run: run.created) if run.as_of and run.as_of <= until}
    return [by_date[day] for day in sorted(by_date)[-MOST_DATES:]]


def looks_whole(run: ListedRun) -> bool:
    return run.sealed is not None and has_its_files(run.sealed)


def trend_point(run: ListedRun, subject: TrendSubject, whole: bool) -> TrendPoint:
    assert run.as_of
    try:
        figures = run.sealed.key_figures if run.sealed and whole else None
    except RankcutError:
        figures = None
    if figures is None:
        return TrendPoint(as_of=run.as_of, status="damaged")
    return TrendPoint(
        as_of=run.as_of,
        status=figures.status_in_use or figures.status,
        auc=figures.auc.get(subject.model or ""),
        sensitivity=figures.sensitivity.get(subject.rule or ""),
        cost_per_thousand=_cost(figures, subject),
    )


def _cost(figures: KeyFigures, subject: TrendSubject) -> float | None:
    """Costs in another unit, or under another scenario or scheme, are never drawn on one line."""
    cell, wanted = figures.first_cell, subject.cell
    if not (cell and wanted and subject.rule in cell.per_case):
        return None
    same = (cell.scenario, cell.cost_scheme, cell.unit) == (wanted.scenario, wanted.cost_scheme, wanted.unit)
    return 1000 * cell.per_case[str(subject.rule)] if same else None
