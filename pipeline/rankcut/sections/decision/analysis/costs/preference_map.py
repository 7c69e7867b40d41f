"""The cheapest rule at every prevalence and cost ratio, with full queues worked."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.costs.break_even import CostWeighting
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.prices import COST
from rankcut.sections.decision.analysis.queues import Queues
from rankcut.sections.decision.analysis.scenarios import PROJECTION
from rankcut.sections.decision.analysis.workloads import ScenarioWork
from rankcut.sections.decision.records.charts import MapPoint, PreferenceMap, Region
from rankcut.stats.tolerance import at_most, difference
from rankcut.tally.sorting import Floats

MAPS_DRAWN = 4
STEPS, STEPS_WITH_QUEUES = 40, 100
Ranges = dict[str, tuple[float, float]]


def cheapest_ranges(rates: Mapping[str, Sequence[float]]) -> Iterator[tuple[str, float, float]]:
    """Each rule that is ever the cheapest, with the range of (cost ratio × odds of an event) where it is.

    `rates` holds each rule's sensitivity and false-positive rate. Of rules with equal rates, the first wins.
    """
    current, since = min(rates, key=lambda name: (rates[name][1], -rates[name][0])), 0.0
    while True:
        takeovers = [
            ((alarms - rates[current][1]) / gain, name)
            for name, (caught, alarms) in rates.items()
            if (gain := difference(caught, rates[current][0])) > 0
        ]
        until = min((at for at, _ in takeovers), default=math.inf)
        yield current, since, until
        if not takeovers:
            return
        caught_by = {name: rates[name][0] for at, name in takeovers if at_most(at, until)}
        current = next(name for name, caught in caught_by.items() if at_most(max(caught_by.values()), caught))
        since = until


def _decades_around(values: list[float]) -> tuple[float, float]:
    return 10.0 ** math.floor(math.log10(min(values) / 1.5)), 10.0 ** math.ceil(math.log10(max(values) * 1.5))


def _capacity_share(work: ScenarioWork) -> float | None:
    scenario = work.scenario
    return scenario.capacities[1] / scenario.population if scenario.has_capacity else None


def preference_maps(
    scenarios: Sequence[ScenarioWork], cells: Sequence[PricedCell], published: Mapping[str, Queues], cites: Citations
) -> list[PreferenceMap]:
    """Cells share a map when their queues fill alike, and they have fixed costs or one scheme's per-case costs."""
    groups: dict[object, tuple[ScenarioWork, CostWeighting, list[MapPoint]]] = {}

    def points_of(work: ScenarioWork, weighting: CostWeighting) -> list[MapPoint]:
        share = _capacity_share(work)
        key = weighting.cost_scheme, share, 0.0 if share is None else work.scenario.unlabelled_share
        return groups.setdefault(key, (work, weighting, []))[2]

    for cell in cells:
        weighting = CostWeighting.under(cell.prices, cell.prices.table, cell.mean_amounts)
        if weighting and cell.cost_ratio and cell.cost_ratio > 0:
            points_of(cell.work, weighting).append(_point(cell, cell.cost_ratio, weighting))
    for work in () if cells else scenarios:
        points_of(work, CostWeighting.plain(len(work.scenario.measures)))
    drawn = list(groups.values())[:MAPS_DRAWN]
    left_out = len(cells) - sum(len(points) for *_, points in drawn)
    of_rules = [rule.assumptions for work in scenarios[:1] for rule in work.rules.values() if rule.competes]
    ids = cite(*of_rules, PROJECTION.ids, COST.ids, *cites.scenarios.values(), *(cell.assumptions for cell in cells))
    by_name = {work.scenario.name: work for work in scenarios}
    return [_map(*group, by_name, published, left_out, ids) for group in drawn]


def _point(cell: PricedCell, ratio: float, weighting: CostWeighting) -> MapPoint:
    return MapPoint(
        scenario=cell.scenario.name,
        cost_scheme=cell.prices.name,
        prevalence=cell.scenario.prevalence,
        cost_ratio=ratio,
        prevalence_range=cell.scenario.prevalence_range,
        cost_ratio_range=_ratio_range(cell, weighting),
    )


def _ratio_range(cell: PricedCell, weighting: CostWeighting) -> Interval | None:
    """The cost ratios that the ranges span. None if a corner lies off the map's scales, or would redraw the map."""
    prices, ratios = cell.prices, []
    for table in map(prices.table_of, prices.scheme.corners() if prices.scheme.ranges else ()):
        ratio, there = prices.ratio_of(table, cell.mean_amounts), CostWeighting.under(prices, table, cell.mean_amounts)
        if not (ratio and ratio > 0 and there and np.allclose(there.factors, weighting.factors, rtol=1e-9, atol=0)):
            return None
        ratios.append(ratio)
    return (min(ratios), max(ratios)) if ratios else None


def _map(
    work: ScenarioWork,
    weighting: CostWeighting,
    points: list[MapPoint],
    scenarios: Mapping[str, ScenarioWork],
    published: Mapping[str, Queues],
    cells_left_out: int,
    ids: list[str],
) -> PreferenceMap:
    """The map of the cells that are given as `points`.

    A full queue ends at another place for each prevalence, and the exact places would tell single outcomes. So only
    the cells' own prevalences use the rows, and the others use the `published` queues.
    """
    prevalences = [p for point in points for p in point.prevalence_range or [point.prevalence]] or [0.01, 0.2]
    ratios = [r for point in points for r in point.cost_ratio_range or [point.cost_ratio]] or [2, 50]
    (left, right), (bottom, top) = _decades_around(prevalences), _decades_around(ratios)
    right = min(right, 0.5 if max(prevalences) <= 1 / 3 else (1 + max(prevalences)) / 2)
    names, is_queued = work.usable, work.scenario.has_capacity
    workloads = {name: replace(work.workloads[name], queues=published[name]) for name in names}
    as_published = ScenarioWork(work.scenario, work.rules, workloads, work.flags)

    def ranges_at(grid: Floats) -> list[Ranges]:
        shares = (as_published if is_queued else work).shares_at(names, grid)
        for point in points:
            own = scenarios[point.scenario].workloads
            shares[grid == point.prevalence] = [own[name].shares.by_action for name in names]
        rates = weighting.rates(shares).tolist()
        by_column = (cheapest_ranges(dict(zip(names, column, strict=True))) for column in rates)
        return [{name: (since, until) for name, since, until in found} for found in by_column]

    at_left = ranges_at(np.array([left]))
    # Borders get a point where they meet the frame, so that clipping them bends no line.
    corners = [at / (at + ratio) for at, _ in at_left[0].values() if at for ratio in (bottom, top)]
    exact = [*corners, *(point.prevalence for point in points if is_queued)]
    steps = np.geomspace(left, right, STEPS_WITH_QUEUES if is_queued else STEPS)
    grid = np.unique([*steps, *(p for p in exact if left < p < right)])
    columns = ranges_at(grid) if is_queued else at_left * len(grid)

    def region(name: str) -> Region:
        """Where the rule is never the cheapest, its region closes on the border that it would have lain along."""
        ends = np.array([column.get(name, (math.nan, math.nan)) for column in columns])
        present = np.flatnonzero(~np.isnan(ends[:, 0]))
        for absent in np.flatnonzero(np.isnan(ends[:, 0])):
            nearest = ends[present[abs(present - absent).argmin()]].clip(1e-300, 1e300)
            borders = np.array([end for span in columns[absent].values() for end in span]).clip(1e-300, 1e300)
            ends[absent] = borders[abs(np.log(borders[:, None]) - np.log(nearest)).min(axis=1).argmin()]
        lower, upper = np.clip(np.minimum(ends.T, 1e200) * (1 - grid) / grid, bottom, top)
        return Region(rule=name, lower=[float(f"{r:.6g}") for r in lower], upper=[float(f"{r:.6g}") for r in upper])

    plain = {name: weighting.rates(work.rules[name].shares.by_action).tolist() for name in names}
    regions = map(region, sorted({name for column in columns for name in column}, key=lambda name: (plain[name], name)))
    return PreferenceMap(
        assumptions=ids,
        prevalences=[float(f"{p:.9g}") for p in grid],
        cost_ratio_range=(bottom, top),
        regions=[each for each in regions if each.lower != each.upper],
        points=points,
        cells_left_out=cells_left_out,
        capacity_share=_capacity_share(work),
        cost_scheme=weighting.cost_scheme,
    )
