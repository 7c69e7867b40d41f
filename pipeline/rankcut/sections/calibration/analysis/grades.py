"""The back-test of a model's rating grades: each grade's event rate against its mean probability."""

from dataclasses import dataclass
from typing import Any

from rankcut.sections.calibration.analysis.jeffreys import GroupSums, jeffreys_fields
from rankcut.sections.calibration.records import BackTest, Grade
from rankcut.stats.tolerance import at_most
from rankcut.tally.bands import sum_cluster_squares
from rankcut.tally.bins import FINE_EDGES, count_bins
from rankcut.tally.passes import ByClass, Inquiry, Scope, all_three, both, together
from rankcut.tally.slices import count_rows


@dataclass(frozen=True)
class GradeScale:
    grades: list[Grade]
    total: BackTest

    def model_fields(self, column: str) -> dict[str, Any]:
        """What the model's record says of its grades. Herfindahl's Σ share² runs from 1 / their number up to 1."""
        return {
            "grade_column": column,
            "grade_total": self.total,
            "grade_concentration": sum((grade.share or 0) ** 2 for grade in self.grades),
            "grade_inversions": sum(grade.inverted for grade in self.grades),
        }


def _sums(scope: Scope, model: str) -> Inquiry[tuple[GroupSums, ByClass[int]]]:
    edges = [scope.as_stored(model, edge) for edge in FINE_EDGES]
    bins, clusters, rows = yield from all_three(
        count_bins(scope, model, edges, sum_scores=True), sum_cluster_squares(scope, model, []), count_rows(scope)
    )
    return GroupSums.of(bins, slice(None), clusters[0] if clusters else None), rows


def back_test(scope: Scope, model: str, key: str, assumptions: list[str]) -> Inquiry[GradeScale]:
    """`key` names the grades among the rows' slices. It all takes one pass."""
    grades = scope.slices(key)
    (whole, _), found = yield from both(_sums(scope, model), together(_sums(rows, model) for rows in grades.values()))
    # Means that differ only by rounding keep the order of their names.
    ordered = sorted(zip(grades, found, strict=True), key=lambda item: float(f"{item[1][0].mean_probability:.12g}"))
    records: list[Grade] = []
    for (name, (sums, rows)), fields in zip(ordered, jeffreys_fields([sums for _, (sums, _) in ordered]), strict=True):
        records.append(
            Grade(
                assumptions=assumptions,
                model=model,
                grade=name,
                rows=sum(rows),
                event_rows=rows.events,
                share=sums.cases / whole.cases,
                inverted=bool(records) and not at_most(records[-1].event_rate or 0, sums.rate),
                **fields,
            )
        )
    return GradeScale(records, BackTest(**jeffreys_fields([whole])[0]))
