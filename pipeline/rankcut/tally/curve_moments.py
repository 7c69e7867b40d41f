"""The moments of features that depend only on where a row falls on a model's ROC curve."""

from dataclasses import dataclass

import numpy as np

from rankcut.tally.curves import Curve
from rankcut.tally.knots import BinnedScores
from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import Inquiry, Scope, both
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats


@dataclass(frozen=True)
class _LookUp:
    model: str
    sign: int
    knots: Floats  # ascending
    values: Floats
    vertex: int

    def __call__(self, prepared: PreparedBlock) -> Moments:
        ordered, bins = prepared.ordered(self.model), np.empty(prepared.block.size, dtype=np.int64)
        ascending = BinnedScores(self.knots, ordered.values).bins
        bins[ordered.rows] = 2 * len(self.knots) - ascending if self.sign > 0 else ascending

        def fill(features: Floats, span: slice) -> None:
            features[0], features[1] = self.values.take(bins[span] // 2), bins[span] < self.vertex

        return moments(prepared, 2, fill)


def curve_moments(
    scope: Scope, model: str, sign: int, curve: Curve, values: tuple[Floats, Floats], vertex: int
) -> Inquiry[JointMoments]:
    """The moments of two features, for the variances that weights or clusters keep a curve's counts from giving.

    Feature 1 is a row's entry in `values`, which has an array for the events and one for the non-events. Entry k is for
    the rows that knot k is the first to flag, and the non-events have one more, for those that no knot flags.
    Feature 2 is 1 for the rows in the first `vertex` bins, riskiest first.
    """
    knots = np.ascontiguousarray(curve.knots[::-sign])
    events, non_events = yield from both(
        scope.of_kinds([True], _LookUp(model, sign, knots, values[0], vertex)),
        scope.of_non_events(_LookUp(model, sign, knots, values[1], vertex)),
    )
    return JointMoments(events, non_events, scope.design.simple)
