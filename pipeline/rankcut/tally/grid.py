"""The points down a model's order at which a report may publish counts.

Someone who holds the scores can subtract any two published points, and learns the outcomes of the cases between them.
So every curve and table takes its points from one grid, whose points lie at least `privacy.min_group` cases apart. They
are placed by the scores alone: a point that sat on an event's score would give that event away.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np

from rankcut.records.base import Points
from rankcut.stats.rounding import rounded_down, shortest_between
from rankcut.stats.tolerance import RELATIVE
from rankcut.tally.bins import FINE_EDGES, HUNDREDTHS, histogram_edges
from rankcut.tally.columns import at_precision
from rankcut.tally.curves import running
from rankcut.tally.passes import ByClass, Inquiry, Scope, both, together
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.quantiles import Bracket, bracket_scores, kept_in_brackets
from rankcut.tally.sorting import Floats, Places

FEWEST_STEPS = 5  # a sample with room for fewer gets no curve
TENTHS = np.arange(1, 10) / 10
_DIGITS = (10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 50, 60, 70, 80, 90)
# The shares of the cases at which curves have a point. Rare events lie among the riskiest few, so those are dense.
SHARES = np.array([*(digits / 10**power for power in (6, 5, 4, 3) for digits in _DIGITS), *HUNDREDTHS[9:]])
LARGE_TIE = 0.005  # of the cases. Such a tie is a straight stretch of a curve, and needs a point at each end.
MOST_DIGITS = 6  # of a round threshold
MOST_PARTS = 32  # of one step, in `finest_steps`


@dataclass(frozen=True)
class GridSettings:
    model: str
    sign: int  # 1 if higher scores are riskier, and -1 if lower ones are
    min_group: int
    is_probability: bool = False
    grade_key: str | None = None  # the slices that are the model's grades


@dataclass(frozen=True)
class Grid:
    """One model's points, riskiest first. Point 0 flags no case, and the last flags them all."""

    settings: GridSettings
    scope: Scope
    gaps: Floats  # for each point, the scores on either side of it: the lower, then the higher. ±inf beyond the ends.
    cases: Floats  # flagged at each point: rows, or repeated rows under frequency weights
    weight: ByClass[Floats]  # flagged at each point
    amounts: ByClass[Mapping[str, Floats]]  # weight times amount, flagged at each point

    @property
    def too_small(self) -> bool:
        """Whether the sample is too small for a curve. The grid then has its two ends alone."""
        return bool(self.cases[-1] < FEWEST_STEPS * self.settings.min_group)

    @property
    def sensitivity(self) -> Floats:
        return self.weight.events / float(self.weight.events[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return self.weight.non_events / float(self.weight.non_events[-1])

    @property
    def flag_rate(self) -> Floats:
        flagged = self.weight.events + self.weight.non_events
        return flagged / float(flagged[-1])

    def drawn(self) -> Places:
        """The points that a curve needs, both ends among them. There are none if the sample is too small."""
        if self.too_small:
            return np.arange(0)
        rates = self.flag_rate
        at_shares = rates.searchsorted(np.append(SHARES, 1) * (1 - RELATIVE))
        before_ties = at_shares[rates[at_shares] - rates[at_shares - 1] > LARGE_TIE] - 1
        return np.unique(np.concatenate([[0], at_shares, before_ties, [len(rates) - 1]]))

    def finest_steps(self) -> Floats:
        """The weight flagged at each point, and at further ones that part long steps into runs of `min_group` cases."""
        cases, least = self.cases.round(), self.settings.min_group
        ends = [
            np.linspace(start, end, int(np.clip((end - start) // least, 1, MOST_PARTS)), endpoint=False) // 1
            for start, end in pairwise(cases)
        ]
        return np.interp(np.concatenate([*ends, cases[-1:]]), cases, self.weight.events + self.weight.non_events)

    def threshold(self, point: int) -> float:
        """The inclusive threshold with the fewest digits that flags just these cases. Point 0 has none."""
        sign = self.settings.sign
        passed, flagged = (sign * self.gaps[point][::sign]).tolist()
        if math.isinf(passed):  # every case is flagged, so anything just below the least risk will do
            low, high = self.scope.sample.score_ranges[self.settings.model]
            passed = flagged - (high / 100 - low / 100)
        return sign * self._shortest_between(passed, flagged) + 0.0

    def point_at(self, edge: float) -> int | None:
        """The point that parts the scores below `edge` from the rest, if the grid has it."""
        stored = self.scope.as_stored(self.settings.model, edge)
        found = np.flatnonzero((self.gaps[:, 0] < stored) & (stored <= self.gaps[:, 1]))
        return int(found[0]) if len(found) else None

    def snapped(self, edges: Iterable[float]) -> list[float]:
        """Ascending edges of bins that lie on the grid. An edge that is off it moves to the nearest point, or goes."""
        edges = list(edges)
        points = [self.point_at(edge) for edge in edges]
        kept = [edge for edge, point in zip(edges, points, strict=True) if point is not None]
        nearest = {self._nearest(edge) for edge, point in zip(edges, points, strict=True) if point is None}
        moved = nearest - {0, len(self.gaps) - 1, *points}
        return sorted([*kept, *(self._shortest_between(*self.gaps[point].tolist()) for point in moved)])

    def _nearest(self, score: float) -> int:
        return int(np.abs(self.gaps / 2 - score / 2).min(axis=1).argmin())

    def _shortest_between(self, low: float, high: float) -> float:
        scope, model = self.scope, self.settings.model
        shortest = shortest_between(scope.as_typed(model, low), scope.as_typed(model, high))
        return shortest if low < scope.as_stored(model, shortest) else scope.as_typed(model, high)


Grids = Mapping[str, Grid]  # by model


def rounded_points(x: Floats, y: Floats) -> Points:
    """A curve as it is stored: to six digits, which no chart can tell from the rest, and without repeats."""
    return list(dict.fromkeys((float(f"{a:.6g}"), float(f"{b:.6g}")) for a, b in zip(x, y, strict=True)))


@dataclass(frozen=True)
class _Stretches:
    """Some of the distinct scores, ascending. Each has the sums of the rows from the score before it up to its own."""

    scores: Floats
    cases: Floats
    weight: Floats
    amounts: dict[str, Floats]


@dataclass(frozen=True)
class _SumStretches:
    """Keeps each score in a bracket, and the nearest on either side. The running sums are then exact in brackets."""

    model: str
    brackets: Sequence[Bracket]

    def __call__(self, prepared: PreparedBlock) -> list[_Stretches]:
        block = prepared.block
        amounts = {name: values.take(prepared.ordered(self.model).rows) for name, values in block.amounts.items()}
        scores, weights = prepared.ascending(self.model), prepared.ordered_weights(self.model)
        ends = kept_in_brackets(scores, self.brackets)
        starts = np.append(0, ends[:-1])
        rows = (ends - starts).astype(np.float64)
        weight = rows if weights is None else np.add.reduceat(weights, starts)
        sums = {name: np.add.reduceat(x if weights is None else x * weights, starts) for name, x in amounts.items()}
        return [_Stretches(scores[ends - 1], rows if prepared.design.sampling_weights else weight, weight, sums)]


@dataclass(frozen=True)
class _GradeRanges:
    model: str
    key: str
    grades: int

    def __call__(self, prepared: PreparedBlock) -> list[Floats]:
        lowest, highest = np.full(self.grades, np.inf), np.full(self.grades, -np.inf)
        codes, scores = prepared.block.slices[self.key], prepared.block.scores[self.model]
        np.minimum.at(lowest, codes, scores)
        np.maximum.at(highest, codes, scores)
        return [np.column_stack([lowest, highest])]


def _grade_ranges(scope: Scope, settings: GridSettings) -> Inquiry[list[Bracket]]:
    """Each grade's lowest and highest score."""
    if not (key := settings.grade_key):
        return []
    question = _GradeRanges(settings.model, key, len(scope.sample.slices[key]))
    ranges = np.array((yield from scope.of_kinds([True, False], question)))
    lowest, highest = ranges[..., 0].min(axis=0).tolist(), ranges[..., 1].max(axis=0).tolist()
    return [(low, high) for low, high in zip(lowest, highest, strict=True) if low <= high]


def lay_grids(scope: Scope, models: Sequence[GridSettings]) -> Inquiry[Grids]:
    grids = yield from together(_lay_grid(scope, settings) for settings in models)
    return {grid.settings.model: grid for grid in grids}


def _lay_grid(scope: Scope, settings: GridSettings) -> Inquiry[Grid]:
    """In two passes: one brackets the scores at given shares of the cases, and one sums the rows up to each."""
    model, sign = settings.model, settings.sign
    brackets, grades = yield from both(
        bracket_scores(scope, model, _shares_below(SHARES, sign)),
        _grade_ranges(scope, settings),
    )
    low, high = (scope.as_typed(model, end) for end in scope.sample.score_ranges[model])
    edges = [*histogram_edges(low, high)[1:-1], *([*HUNDREDTHS, *FINE_EDGES] if settings.is_probability else [])]
    # A risk in a bracket rounds down either to a number in that bracket, or to what the bracket's least risk does.
    least_risks = {sign * bracket[::sign][0] for bracket in brackets}
    rounded = [sign * number for risk in least_risks for number in _roundings(scope, model, risk)]
    exact = np.unique(_as_stored(scope, model, [*edges, *rounded, *chain(*grades)])).tolist()
    pieces = yield from scope.of_both(_SumStretches(model, [*brackets, *((score, score) for score in exact)]))

    scores = np.unique(np.concatenate([piece.scores for of_class in pieces for piece in of_class]))
    events, non_events = (_merged(of_class, scores) for of_class in pieces)
    wanted = _wanted_borders(scope, settings, scores, events.weight + non_events.weight, grades, edges)
    borders = _spaced(wanted, running(events.cases + non_events.cases), settings.min_group)

    def flagged(sums: Floats) -> Floats:
        return running(np.add.reduceat(sums, borders[:-1])[::-sign])

    beyond = np.concatenate([[-np.inf], scores, [np.inf]])
    return Grid(
        settings,
        scope,
        gaps=np.column_stack([beyond[borders], beyond[borders + 1]])[::-sign],
        cases=flagged(events.cases + non_events.cases),
        weight=ByClass(flagged(events.weight), flagged(non_events.weight)),
        amounts=ByClass(*({name: flagged(x) for name, x in side.amounts.items()} for side in (events, non_events))),
    )


def _shares_below(shares_flagged: Floats, sign: int) -> Floats:
    return 1 - shares_flagged if sign > 0 else shares_flagged


def _as_stored(scope: Scope, model: str, scores: Sequence[float]) -> Floats:
    return at_precision(np.array(scores, dtype=np.float64), scope.sample.score_bits[model])


def _roundings(scope: Scope, model: str, risk: float) -> list[float]:
    """A risk rounded down to one digit, to two, and so on."""
    return list(islice(rounded_down(scope.as_typed(model, risk)), MOST_DIGITS)) if math.isfinite(risk) else []


def _merged(pieces: Sequence[_Stretches], scores: Floats) -> _Stretches:
    places = scores.searchsorted(np.concatenate([piece.scores for piece in pieces]))

    def summed(sums: Iterable[Floats]) -> Floats:
        return np.bincount(places, np.concatenate(list(sums)), len(scores)).astype(np.float64)

    amounts = {name: summed(piece.amounts[name] for piece in pieces) for name in sorted(pieces[0].amounts)}
    return _Stretches(scores, summed(p.cases for p in pieces), summed(p.weight for p in pieces), amounts)


def _wanted_borders(
    scope: Scope, settings: GridSettings, scores: Floats, weight: Floats, grades: list[Bracket], edges: list[float]
) -> Iterator[int]:
    """The borders that some table or curve would like, the most needed first. Border b has b of the scores below it."""
    model, sign, below = settings.model, settings.sign, running(weight) / weight.sum()

    def holding(shares: Floats) -> list[int]:
        """The place of the score in which each share of the cases is reached."""
        places: list[int] = (below.searchsorted(shares * (1 - RELATIVE)) - 1).tolist()
        return places

    for lowest, highest in sorted(grades):  # a grade's counts are published wherever its ends lie
        yield from (int(scores.searchsorted(lowest)), int(scores.searchsorted(highest, "right")))
    tenths = _shares_below(TENTHS, sign)
    sides = [
        sorted((place, place + 1), key=lambda border: round(abs(below[border] - share), 12))
        for share, place in zip(tenths, holding(tenths), strict=True)
    ]
    yield from (nearer for nearer, _ in sides)
    yield from (farther for _, farther in sides)
    yield from scores.searchsorted(_as_stored(scope, model, edges)).tolist()

    at_shares = list(dict.fromkeys(holding(_shares_below(SHARES, sign))))  # riskiest first
    for place in at_shares:
        if below[place + 1] - below[place] > LARGE_TIE:
            yield from (place, place + 1)
    least_risk = sign * float(scores[::sign][0])
    for risk, next_risk in pairwise([*(sign * scores[at_shares]).tolist(), least_risk]):
        near = (number for number in _roundings(scope, model, risk) if risk - number <= risk / 4 - next_risk / 4)
        threshold = scope.as_stored(model, sign * next(near, risk))
        yield int(scores.searchsorted(threshold, "left" if sign > 0 else "right"))


def _spaced(wanted: Iterable[int], cases_below: Floats, least: int) -> Places:
    """Both ends, and each wanted border that lies at least `least` cases from all those taken before it."""
    taken, cases = [0, len(cases_below) - 1], cases_below.tolist()
    for border in wanted if cases[-1] >= FEWEST_STEPS * least else ():
        place = bisect_left(taken, border)
        if taken[place] != border and all(abs(cases[border] - cases[b]) >= least for b in taken[place - 1 : place + 1]):
            taken.insert(place, border)
    return np.array(taken)
