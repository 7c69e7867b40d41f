"""The cheapest rule within capacity, at every prevalence and cost ratio."""

import math
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from rankcut.sections.decision.analysis.costs.weighted_rates import CostWeightedRates
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records.charts import MapPoint, PreferenceMap, Region
from rankcut.stats.tolerance import at_most, difference

STEPS = 40
JUMP = 1e-6  # a rule that goes over capacity leaves the map between two prevalences this far either side
Ranges = dict[str, tuple[float, float]]


def cheapest_ranges(rates: Mapping[str, tuple[float, float]]) -> Iterator[tuple[str, float, float]]:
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
        current = max((name for at, name in takeovers if at_most(at, until)), key=lambda name: rates[name][0])
        since = until


def prevalence_at_capacity(rule: EvaluatedRule, share: float) -> float | None:
    """The prevalence at which a rule flags this share of all cases, or None if its share never changes."""
    slope = rule.point.sensitivity - rule.point.false_positive_rate
    return (share - rule.point.false_positive_rate) / slope if slope else None


def _decades_around(values: list[float]) -> tuple[float, float]:
    return 10.0 ** math.floor(math.log10(min(values) / 1.5)), 10.0 ** math.ceil(math.log10(max(values) * 1.5))


def preference_map(
    rules: list[EvaluatedRule],
    rates: CostWeightedRates,
    capacity_share: float | None,
    points: list[MapPoint],
    cells_left_out: int,
    ids: list[str],
) -> PreferenceMap:
    """The map of the cells, given as `points`, that share these rates and this capacity as a share of all cases."""
    prevalences = [p for point in points for p in point.prevalence_range or [point.prevalence]] or [0.01, 0.2]
    ratios = [r for point in points for r in point.cost_ratio_range or [point.cost_ratio]] or [2, 50]
    (left, right), (bottom, top) = _decades_around(prevalences), _decades_around(ratios)
    right = min(right, 0.5 if max(prevalences) <= 1 / 3 else (1 + max(prevalences)) / 2)
    # Baselines go first, and so win ties against rules that do just what they do.
    usable = sorted((r for r in rules if not r.record.barred), key=lambda rule: rule.record.method != "baseline")
    share = math.inf if capacity_share is None else capacity_share

    plain = {rule.name: (rule.point.sensitivity, rule.point.false_positive_rate) for rule in usable}

    @cache
    def ranges_among(feasible: tuple[str, ...]) -> Ranges:
        found = cheapest_ranges({name: rates.by_rule[name] for name in feasible})
        return {name: (since, until) for name, since, until in found}

    def ranges_at(p: float) -> Ranges:
        return ranges_among(tuple(name for name, (tp, fp) in plain.items() if at_most(p * tp + (1 - p) * fp, share)))

    crossings = [p for rule in usable if (p := prevalence_at_capacity(rule, share)) and left < p < right]
    jumps = [p * (1 + side) for p in crossings for side in (-JUMP, JUMP)]
    borders = {since for p in (left, *jumps) for since, _ in ranges_at(p).values() if since}
    # Borders get a point where they meet the frame, so that clipping them bends no line.
    corners = [at / (at + ratio) for at in borders for ratio in (bottom, top)]
    grid = np.unique([*np.geomspace(left, right, STEPS), *(p for p in (*corners, *jumps) if left < p < right)])
    columns = [ranges_at(p) for p in grid.tolist()]

    def border(name: str, end: int) -> list[float]:
        at = np.array([column.get(name, (0.0, 0.0))[end] for column in columns])
        return [float(f"{ratio:.6g}") for ratio in np.clip(at * (1 - grid) / grid, bottom, top)]

    names = sorted({name for column in columns for name in column}, key=lambda name: (rates.by_rule[name], name))
    regions = [Region(rule=name, lower=border(name, 0), upper=border(name, 1)) for name in names]
    return PreferenceMap(
        assumptions=ids,
        prevalences=[float(f"{p:.9g}") for p in grid],
        cost_ratio_range=(bottom, top),
        regions=[region for region in regions if region.lower != region.upper],
        points=points,
        cells_left_out=cells_left_out,
        capacity_share=capacity_share,
        cost_scheme=rates.cost_scheme,
    )
