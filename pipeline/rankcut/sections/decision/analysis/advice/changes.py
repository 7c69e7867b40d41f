"""Whether a rival's saving has changed over the periods, and from when."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.workloads import ScenarioWork, named_boundaries
from rankcut.stats.intervals import LEVEL, critical_value
from rankcut.tally.flags import Flags, count_flags
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.sorting import Floats

FEWEST_CASES = 10  # independent ones of each class, on each side of a date

SAVING_CHANGED = MethodDeclaration(
    name="A saving that has changed",
    formula="Each rival's saving, at the cell's prevalence, is compared before and after every date, with Bonferroni's "
    "correction for dates, rivals and cells. If it or a rate has changed, the advice is worked out again on the "
    "periods since. Where the advised rule's saving fell, or a rival's rose, and that advice differs, the "
    "recommendation is undecided.",
    limits="The date is picked from these same rows, and chosen thresholds are not cross-validated again.",
)


@dataclass(frozen=True)
class SavingChange:
    rule: str
    since: str  # the first period after the change
    has_risen: bool


def count_periods(
    periods: Mapping[str, Scope], scenarios: Sequence[ScenarioWork], before_capacity: Mapping[str, Flags], plain: Flags
) -> Inquiry[dict[int, list[Flags]]]:
    """Each period's flags, by the `id` of the scenario's own. Only those that a full queue has moved take a pass."""
    moved = {id(work.flags): work for work in scenarios if work.flags is not plain}
    counted = yield from together(
        together(count_flags(rows, named_boundaries(work.workloads), plain.measures) for rows in periods.values())
        for work in moved.values()
    )
    return {id(plain): [before_capacity[period] for period in periods], **dict(zip(moved, counted, strict=True))}


def changed_savings(
    cells: Sequence[PricedCell],
    champion: str,
    rivals: Collection[str],
    periods: Sequence[str],
    by_period: Mapping[int, list[Flags]],
    advised: Collection[str] = (),
) -> list[SavingChange]:
    """The changes that are clear, the clearest first. One that a later change has overtaken gives way to it.

    Only a fall can undo the advice to use a rule, so the `advised` ones are tested for that on one side.
    """
    tests = [
        (statistics, name)
        for cell in cells
        for name in rivals
        if cell.work.flags and cell.error(champion, name)
        for statistics in _z_by_date(cell, champion, name, by_period[id(cell.work.flags)])
    ]
    if not tests:
        return []
    clusters = cells[0].evaluation.flags.joint.clusters if cells[0].evaluation.flags else None
    alpha, degrees = LEVEL / (len(tests) * (len(periods) - 1)), (clusters or math.inf) - 1
    either_way, one_way = critical_value(alpha, degrees), critical_value(2 * alpha, degrees)
    peaks = [(int(abs(statistics).argmax()), statistics, name) for statistics, name in tests]
    clear = [
        (at, z[at], name) for at, z, name in peaks if abs(z[at]) > either_way or (name in advised and z[at] < -one_way)
    ]
    clear.sort(key=lambda each: -abs(each[1]))
    found = []
    for at, has_risen, name in dict.fromkeys((at, bool(z > 0), name) for at, z, name in clear):
        since = {key: flags[1 + at :] for key, flags in by_period.items()}
        later = changed_savings(cells, champion, [name], periods[1 + at :], since) if periods[2 + at :] else []
        found.append(later[0] if later else SavingChange(name, periods[1 + at], has_risen))
    return found


def _z_by_date(cell: PricedCell, champion: str, rival: str, periods: list[Flags]) -> Iterator[Floats]:
    """For each date, by how many standard errors the saving after it exceeds the one before.

    The variance is the larger of two estimates: from the whole sample, which allows for clusters that span periods,
    and from each side alone, which allows for a very large amount on the shorter one.
    """
    assert cell.uncertainty and cell.work.flags
    whole, (old, new) = cell.work.flags, map(cell.uncertainty.priced, (champion, rival))
    savings = [old.row_cost(whole, event) - new.row_cost(whole, event) for event in (True, False)]
    spread = whole.joint.variance_of_means(*savings)
    change, pooled, separate = np.zeros((3, len(periods) - 1))
    is_testable = np.ones(len(periods) - 1, dtype=bool)
    for event, saving, variance in zip((True, False), savings, (spread.events, spread.non_events), strict=True):
        used = np.union1d(np.flatnonzero(saving), [0])
        saving, cases = saving[used], cell.scenario.cases(event)
        moments = [period.side(event) for period in periods]
        sums = np.array([each.sums[used] for each in moments])
        products = np.array([each.products[np.ix_(used, used)] for each in moments])
        # By period: Σw, Σwx, and over the units Σ(w)², Σ(w)(wx) and Σ(wx)².
        terms = [sums[:, 0], sums @ saving, products[:, 0, 0], products[:, 0] @ saving, products @ saving @ saving]
        before = np.cumsum(terms, axis=1)[:, :-1]
        after = np.cumsum(np.flip(terms, axis=1), axis=1)[:, -2::-1]
        for sign, (weight, total, of_weights, mixed, of_totals) in ((-1, before), (1, after)):
            is_testable &= weight**2 >= FEWEST_CASES * np.maximum(of_weights, 1e-300)
            weight = np.where(weight > 0, weight, np.inf)
            mean = total / weight
            change += sign * cases * mean
            pooled += cases**2 * variance * whole.side(event).sums[0] / weight
            separate += cases**2 * (of_totals - 2 * mean * mixed + mean**2 * of_weights) / weight**2
    error = np.sqrt(np.maximum(pooled, separate))
    if (is_testable := is_testable & (error > 0)).any():
        yield np.where(is_testable, change / np.where(is_testable, error, 1), 0.0)
