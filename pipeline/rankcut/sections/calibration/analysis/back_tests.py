"""The back-tests of a model's bands of probability and of its rating grades: observed against predicted rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.schema import ModelConfig
from rankcut.sections.calibration.analysis.jeffreys import GroupSums, back_tests
from rankcut.sections.calibration.analysis.one_factor import Binomial
from rankcut.sections.calibration.analysis.recalibration import Group, RuleThreshold
from rankcut.sections.calibration.records import Grade, ReliabilityBin
from rankcut.stats.tolerance import RELATIVE, at_most
from rankcut.tally.bins import FINE_EDGES, Binned, count_bins, sum_cluster_squares
from rankcut.tally.grid import Grid
from rankcut.tally.passes import ByClass, Inquiry, Scope, all_three, together
from rankcut.tally.slices import count_rows

BINS = 10
SLIVER = 0.02  # of the cases. An edge that would leave less than this beside a threshold gives way to it.

RELIABILITY = MethodDeclaration(
    name="Reliability and the Jeffreys test",
    formula="Bands hold about a tenth of the {cases}, and part at the rules' thresholds. In each, p = BetaCDF(mean "
    "probability; {events} + ½, {non_events} + ½), at its effective size. The bands share 5% among both tails.",
    reference="Brown, Cai and DasGupta (2001), Statistical Science 16, 101–133.",
    limits="In a large sample it marks gaps too small to matter. With few clusters it marks less than it might.",
)


def _borders(weight: np.ndarray) -> list[int]:
    """Where to cut the fine bins so that the groups are about equal, and none is empty."""
    reached = weight.cumsum()
    targets = reached[-1] * np.arange(1, BINS) / BINS
    nearest = abs(reached[:, None] - targets).argmin(axis=0)
    filled = np.flatnonzero(weight)
    cuts = {int(filled[filled.searchsorted(at, "right") - 1]) + 1 for at in nearest if filled[0] <= at < filled[-1]}
    return [0, *sorted(cuts), len(weight)]


def reliability_bins(
    scope: Scope, model: ModelConfig, fine: ByClass[Binned], grid: Grid, thresholds: Sequence[RuleThreshold]
) -> Inquiry[tuple[list[ReliabilityBin], Group]]:
    """Join the fine bins into bands that end on the grid or at a threshold, and test each.

    An end inside a fine bin takes one more pass, and so do clusters.
    """
    name, wanted = model.name, _borders(fine.events.weight + fine.non_events.weight)[1:-1]
    printed = {scope.as_stored(name, edge): edge for edge in (*FINE_EDGES, 1.0)}  # by its value as stored
    tenths = {scope.as_stored(name, edge): edge for edge in grid.snapped(FINE_EDGES[border - 1] for border in wanted)}
    at_rules = {each.edge: each.typed for each in thresholds if 0 < each.edge <= 1 and not grid.too_small}
    edges = [scope.as_stored(name, edge) for edge in FINE_EDGES]
    if extra := {*tenths, *at_rules}.difference(edges):
        edges = sorted([*edges, *extra])
        fine = yield from count_bins(scope, name, edges, sum_scores=True)
    of_rules, of_tenths = ([edges.index(edge) + 1 for edge in ends] for ends in (at_rules, tenths))
    starts = _band_starts(fine, of_rules, of_tenths, grid.settings.min_group)
    inner = [edges[start - 1] for start in starts[1:]]
    clusters = yield from sum_cluster_squares(scope, name, inner)
    spans = pairwise([*starts, len(edges) + 1])
    bands = [GroupSums.of(fine, slice(*span), clusters[i] if clusters else None) for i, span in enumerate(spans)]
    # A threshold that does not flag its own value is printed as the next number up, which its band does start at.
    printed |= tenths | {edge: typed for edge, typed in at_rules.items() if scope.as_stored(name, typed) == edge}
    ends = pairwise([0.0, *(printed.get(edge, edge) for edge in inner), 1.0])
    fields, counts = zip(*back_tests(bands, model.asset_correlation), strict=True)
    records = [ReliabilityBin(lower=lower, upper=upper, **of) for (lower, upper), of in zip(ends, fields, strict=True)]
    return records, Group(scope, edges, fine, starts, counts)


def _band_starts(fine: ByClass[Binned], at_rules: list[int], tenths: list[int], min_group: int) -> list[int]:
    """The first fine bin of each band. Thresholds come first, but none may leave a band of under `min_group` cases."""
    # Under sampling weights this is a bin's effective number of rows, which is at most their number.
    cases = sum(side.weight**2 / np.where(side.weight > 0, side.variance_weight, 1) for side in fine)
    below, least = np.append(0, np.cumsum(cases)), max(min_group, 0.5) * (1 - RELATIVE)
    borders = [0, len(below) - 1]
    for start in at_rules:
        if all(abs(below[start] - below[other]) >= least for other in borders):
            borders.append(start)
    sliver = max(least, SLIVER * below[-1])
    apart = [start for start in tenths if all(abs(below[start] - below[other]) >= sliver for other in borders[2:])]
    return sorted([0, *borders[2:], *apart])


@dataclass(frozen=True)
class GradeScale:
    grades: list[Grade]  # in order of mean probability
    groups: list[Group]  # likewise

    @property
    def tested(self) -> list[tuple[Grade, Binomial]]:
        return [(grade, group.counts[0]) for grade, group in zip(self.grades, self.groups, strict=True)]

    @property
    def model_fields(self) -> dict[str, Any]:
        """What the model's record says of its grades. Herfindahl's Σ share² runs from 1 / their number up to 1."""
        return {
            "grade_concentration": sum((grade.share or 0) ** 2 for grade in self.grades),
            "grade_inversions": sum(grade.inverted for grade in self.grades),
        }


class _CountedGrade(NamedTuple):
    name: str
    scope: Scope
    bins: ByClass[Binned]
    sums: GroupSums
    rows: ByClass[int]


def back_test_grades(scope: Scope, model: ModelConfig, assumptions: list[str]) -> Inquiry[GradeScale | None]:
    """None for a model without grades. It takes one pass."""
    if not model.grade:
        return None
    edges = [scope.as_stored(model.name, edge) for edge in FINE_EDGES]

    def count_grade(name: str, part: Scope) -> Inquiry[_CountedGrade]:
        bins, clusters, rows = yield from all_three(
            count_bins(part, model.name, edges, sum_scores=True),
            sum_cluster_squares(part, model.name, []),
            count_rows(part),
        )
        return _CountedGrade(name, part, bins, GroupSums.of(bins, slice(None), clusters[0] if clusters else None), rows)

    counted = yield from together(count_grade(*grade) for grade in scope.slices(model.grade_key).items())
    # Means that differ only by rounding keep the order of their names.
    counted.sort(key=lambda grade: float(f"{grade.sums.mean_probability:.12g}"))
    cases, scale = sum(grade.sums.cases for grade in counted), GradeScale([], [])
    tested = back_tests([grade.sums for grade in counted], model.asset_correlation)
    for grade, (fields, count) in zip(counted, tested, strict=True):
        scale.grades.append(
            Grade(
                assumptions=assumptions,
                model=model.name,
                grade=grade.name,
                rows=sum(grade.rows),
                event_rows=grade.rows.events,
                share=grade.sums.cases / cases,
                inverted=bool(scale.grades) and not at_most(scale.grades[-1].event_rate or 0, grade.sums.rate),
                **fields,
            )
        )
        scale.groups.append(Group(grade.scope, edges, grade.bins, [0], [count]))
    return scale
