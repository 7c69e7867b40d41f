"""What calls for the committee's attention in a report, the gravest first. It orders the pack and sums it up."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rankcut.pack.records import PackedRun, PackEntry
from rankcut.text.spelling import counted


class Concern(NamedTuple):
    wording: str  # follows "3 reports with"
    is_grave: bool
    applies: Callable[[PackEntry], object]


def _of_latest(test: Callable[[PackedRun], object]) -> Callable[[PackEntry], object]:
    return lambda entry: entry.latest and test(entry.latest)


CONCERNS = [
    Concern("a damaged latest run", True, lambda entry: entry.damage),
    Concern("a red limit", True, _of_latest(lambda run: run.status == "red")),
    Concern("a run that is overdue", True, _of_latest(lambda run: run.run_is_overdue)),
    Concern("a rejection", True, _of_latest(lambda run: any(s.decision == "rejected" for s in run.sign_offs))),
    Concern("limits removed or loosened", True, _of_latest(lambda run: run.limits_weakened)),
    Concern("an overdue finding", True, _of_latest(lambda run: any(f.overdue for f in run.open_findings))),
    Concern("a damaged sign-off", True, _of_latest(lambda run: run.damaged_sign_offs)),
    Concern("amber status", False, _of_latest(lambda run: run.status == "amber")),
    Concern("a concern over its fitness", False, _of_latest(lambda run: run.fitness_concerns)),
    Concern("a challenger past a red limit", False, _of_latest(lambda run: run.challengers_status == "red")),
    Concern("advice to switch or retune", False, _of_latest(lambda run: run.action in ("switch", "retune"))),
    Concern("advice that the data cannot settle", False, _of_latest(lambda run: run.cause)),
    Concern("a damaged older run", False, lambda entry: entry.damaged_runs),
    Concern("no limit set or assessed", False, _of_latest(lambda run: run.status in ("no_limits", "not_assessed"))),
    Concern("some limits not assessed", False, _of_latest(lambda run: run.status == "partly_assessed")),
    Concern("a sign-off missing", False, _of_latest(lambda run: run.not_signed)),
    Concern("no run yet", False, lambda entry: not (entry.latest or entry.damage)),
]


def worst_first(entries: Sequence[PackEntry]) -> list[PackEntry]:
    return sorted(entries, key=lambda entry: ([not c.applies(entry) for c in CONCERNS], entry.title, entry.folder))


def concerns_found(entries: Sequence[PackEntry]) -> list[tuple[Concern, list[int]]]:
    """Each concern that any report has, with the numbers of those reports."""
    found = [(c, [number for number, entry in enumerate(entries, 1) if c.applies(entry)]) for c in CONCERNS]
    return [(concern, numbers) for concern, numbers in found if numbers]


def summary_lines(entries: Sequence[PackEntry]) -> list[str]:
    lines = [f"{counted(len(numbers), 'report')} with {c.wording}." for c, numbers in concerns_found(entries)]
    return [f"The pack covers {counted(len(entries), 'report')}.", *lines]
