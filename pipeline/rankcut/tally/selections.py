"""Parts of a sample that are no slice of it. Each can stand as a scope's `where`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import RowKind
from rankcut.tally.sorting import Floats, Places

BANDS = 64


@dataclass(frozen=True)
class GroupInPeriods:
    """The rows of one value of a segment, in some of the periods."""

    segment: str
    code: int
    period_column: str
    period_codes: tuple[int, ...]

    def __call__(self, prepared: PreparedBlock) -> Places:
        rows = prepared.rows_of(self.segment, self.code)
        return rows[np.isin(prepared.block.slices[self.period_column].take(rows), self.period_codes)]


@dataclass(frozen=True)
class InScoreBands:
    """The rows whose score lies in a band that is `kept`. There is one more band than there are edges."""

    model: str
    edges: tuple[float, ...]
    kept: tuple[bool, ...]

    def __call__(self, prepared: PreparedBlock) -> Places:
        return np.flatnonzero(np.take(self.kept, np.searchsorted(self.edges, prepared.block.scores[self.model])))


@dataclass(frozen=True)
class _WeighBands:
    edges: Mapping[str, Floats]

    def __call__(self, prepared: PreparedBlock) -> tuple[Floats, ...]:
        block = prepared.block
        return tuple(
            np.bincount(edges.searchsorted(block.scores[model]), block.weight, len(edges) + 1).astype(float)
            for model, edges in self.edges.items()
        )


def scores_with_outcomes(scope: Scope, models: list[str]) -> Inquiry[InScoreBands | None]:
    """The scores at which outcomes are known, if they stop somewhere in a model's order, as at a cut-off for declines.

    A band is left out when its share of known outcomes is under half that of the whole sample. The model is the one
    whose bands so hold the most of the cases with no outcome. None if that is under half of them.
    """
    unknown_kinds: list[RowKind] = [kind for kind in ("no_outcome", "excluded") if kind in scope.kinds]
    events = scope.events().block
    if not (unknown_kinds and events.size):
        return None
    question = _WeighBands({model: _band_edges(events.scores[model], events.weight) for model in models})
    known = yield from scope.of_kinds([True, False], question)
    unknown = yield from scope.of_kinds(unknown_kinds, question)
    candidates = []
    for (model, edges), with_outcome, without in zip(question.edges.items(), known, unknown, strict=True):
        overall = with_outcome.sum() / (with_outcome.sum() + without.sum())
        kept = with_outcome >= overall / 2 * (with_outcome + without)
        share_left_out = without[~kept].sum() / without.sum()
        candidates.append((share_left_out, InScoreBands(model, tuple(edges.tolist()), tuple(kept.tolist()))))
    share_left_out, selection = max(candidates, key=lambda candidate: candidate[0])
    return selection if share_left_out >= 0.5 else None


def _band_edges(scores: Floats, weights: Floats | None) -> Floats:
    """Quantiles of the events' scores. A band ends at its edge, so the lowest edge lies just below the lowest score."""
    edges = np.quantile(scores, np.linspace(0, 1, BANDS + 1), method="inverted_cdf", weights=weights)
    return np.unique([np.nextafter(edges[0], -np.inf), *edges[1:]])
