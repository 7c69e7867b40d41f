"""A model's curves, tenths and histogram. All are read off its grid, so together they single nobody out."""

import math
from typing import Any

import numpy as np

from rankcut.records.base import Notice
from rankcut.sections.ranking.records import Decile, Distribution
from rankcut.tally.bins import count_bins, histogram_edges
from rankcut.tally.grid import Grid, rounded_points
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.sorting import Places
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import whole


def curve_fields(grid: Grid) -> dict[str, Any]:
    """The fields of a `RankedModel` that follow the model's order."""
    drawn, caught = _corners(grid), grid.sensitivity
    rising = drawn[1:][np.diff(caught[drawn]) > 0]
    events, non_events = (weight[rising] for weight in grid.weight)
    return {
        "roc": rounded_points(grid.false_positive_rate[drawn], caught[drawn]),
        "precision_recall": rounded_points(caught[rising], events / (events + non_events)),
        "gains": rounded_points(grid.flag_rate[drawn], caught[drawn]),
        "deciles": _deciles(grid) if _has_room_for_tenths(grid) else [],
        "distribution": _distribution(grid),
    }


def _corners(grid: Grid) -> Places:
    """The points to draw, but for those inside a run that has no events."""
    drawn = grid.drawn()
    caught = grid.weight.events[drawn]
    return drawn[(np.diff(caught, prepend=-1) != 0) | (np.diff(caught, append=np.inf) != 0)]


def _has_room_for_tenths(grid: Grid) -> bool:
    return bool(grid.cases[-1] >= 10 * grid.settings.min_group)


def _deciles(grid: Grid) -> list[Decile]:
    """The grid has a point at each tenth's end, or as near as whole cases, ties and the ends of grades allow."""
    cases, events = grid.weight.events + grid.weight.non_events, float(grid.weight.events[-1])
    tenth = float(cases[-1]) / 10
    caught = [0.0, *np.interp(np.arange(1, 10) * tenth, cases, grid.weight.events).tolist(), events]
    return [
        Decile(decile=k, events=found, event_rate=found / tenth, lift=10 * found / events, captured=caught[k] / events)
        for k, found in enumerate(np.diff(caught).tolist(), 1)
    ]


def _distribution(grid: Grid) -> Distribution:
    scope, model, sign = grid.scope, grid.settings.model, grid.settings.sign
    first, *inner, last = histogram_edges(*(scope.as_typed(model, end) for end in scope.sample.score_ranges[model]))
    inner = grid.snapped(inner)
    lowest, highest = (0, len(grid.cases) - 1)[::-sign]
    borders = np.array([lowest, *map(grid.point_at, inner), highest], dtype=np.int64)
    events, non_events = (
        np.abs(np.diff(shares[borders])).round(6).tolist() for shares in (grid.sensitivity, grid.false_positive_rate)
    )
    return Distribution(edges=[first, *inner, last], events=events, non_events=non_events)


def too_small_notices(grid: Grid) -> list[Notice]:
    if _has_room_for_tenths(grid):
        return []
    sizes = {"size": how_many(grid.cases[-1], "case"), "least": whole(grid.settings.min_group)}
    if grid.too_small:
        message = say(
            "A sample of {size} is too small for curves. Their points must lie at least {least} {cases} apart "
            "(privacy.min_group), or they would show single outcomes.",
            **sizes,
        )
    else:
        message = say(
            "A sample of {size} is too small for a table of tenths. Each needs at least {least} {cases} "
            "(privacy.min_group).",
            **sizes,
        )
    return [Notice(code="too_small_for_curves", section="ranking", message=message)]


def takes_two_values(scope: Scope, model: str) -> Inquiry[bool]:
    low, high = scope.sample.score_ranges[model]
    bins = yield from count_bins(scope, model, [math.nextafter(low, high), high])
    return low < high and not any(side.weight[1] for side in bins)
