"""The cheapest rule at every prevalence and cost ratio."""

import math
from collections.abc import Iterator

import numpy as np

from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records.charts import MapPoint, PreferenceMap, Region
from rankcut.sections.decision.records.costs import Cell
from rankcut.stats.tolerance import at_most, difference

STEPS = 40


def cheapest_ranges(rules: list[EvaluatedRule]) -> Iterator[tuple[str, float, float]]:
    """Each rule that is ever the cheapest, with the range of (cost ratio × odds of an event) where it is."""
    # Baselines come last in the list, and win ties against rules that do just what they do.
    ranked = sorted(rules, key=lambda rule: rule.record.method != "baseline")
    current, since = min(ranked, key=lambda rule: (rule.point.false_positive_rate, -rule.point.sensitivity)), 0.0
    while True:
        takeovers = [
            ((rule.point.false_positive_rate - current.point.false_positive_rate) / gain, rule)
            for rule in ranked
            if (gain := difference(rule.point.sensitivity, current.point.sensitivity)) > 0
        ]
        until = min((at for at, _ in takeovers), default=math.inf)
        yield current.name, since, until
        if not takeovers:
            return
        current = max((rule for at, rule in takeovers if at_most(at, until)), key=lambda rule: rule.point.sensitivity)
        since = until


def _decades_around(values: list[float]) -> tuple[float, float]:
    return 10.0 ** math.floor(math.log10(min(values) / 1.5)), 10.0 ** math.ceil(math.log10(max(values) * 1.5))


def preference_map(rules: list[EvaluatedRule], cells: list[Cell], per_case: set[str], ids: list[str]) -> PreferenceMap:
    """`per_case` names the cost schemes that the map cannot show."""
    points = [
        MapPoint(scenario=c.scenario, cost_scheme=c.cost_scheme, prevalence=c.prevalence, cost_ratio=c.cost_ratio)
        for c in cells
        if c.cost_ratio and c.cost_scheme not in per_case and not c.decided_by_capacity
    ]
    prevalences, ratios = [cell.prevalence for cell in cells] or [0.01, 0.2], [p.cost_ratio for p in points] or [2, 50]
    (left, right), (bottom, top) = _decades_around(prevalences), _decades_around(ratios)
    right = min(right, 0.5 if max(prevalences) <= 1 / 3 else (1 + max(prevalences)) / 2)
    spans = list(cheapest_ranges([rule for rule in rules if not rule.record.barred]))
    # Borders get a point where they meet the frame, so that clipping them bends no line.
    corners = [at / (at + ratio) for _, at, _ in spans[1:] for ratio in (bottom, top)]
    grid = np.unique([*np.geomspace(left, right, STEPS), *(p for p in corners if left < p < right)])

    def border(at: float) -> list[float]:
        return [float(f"{ratio:.6g}") for ratio in np.clip(at * (1 - grid) / grid, bottom, top)]

    regions = [Region(rule=name, lower=border(since), upper=border(until)) for name, since, until in spans]
    return PreferenceMap(
        assumptions=ids,
        prevalences=[float(f"{p:.9g}") for p in grid],
        cost_ratio_range=(bottom, top),
        regions=[region for region in regions if region.lower != region.upper],
        points=points,
        cells_left_out=len(cells) - len(points),
    )
