"""The champion's thresholds of least regret over the cells, among those that keep its red limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config import Config
from rankcut.config.limits import LimitConfig
from rankcut.config.schema import RuleSpec
from rankcut.sections.decision.analysis.prices import Prices
from rankcut.sections.decision.analysis.rules.chosen import Choice, Thresholds
from rankcut.sections.decision.analysis.rules.confusion import ExpectedOutcomes
from rankcut.sections.decision.analysis.rules.folds import Groups, Positions
from rankcut.sections.decision.analysis.rules.tuned import TuningTable, gains
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario
from rankcut.sections.decision.metrics.amounts import AMOUNT_CAUGHT
from rankcut.sections.decision.metrics.rates import FLAG_RATE
from rankcut.sections.decision.records.rules import Confusion
from rankcut.sections.metric import metrics_of
from rankcut.stats.tolerance import RELATIVE, at_most
from rankcut.tally.lines import ByScore
from rankcut.tally.measures import COUNTS, EVENTS, NON_EVENTS
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.sorting import Floats, Places

FEWEST_CANDIDATES, MOST_CANDIDATES = 128, 2048
WORK = 100_000  # candidates times cells times boundaries squared: a larger grid gets fewer candidates
MOST_SWEEPS = 20
RATES = {metric.key: metric for metric in metrics_of(Confusion)}

RETUNE = MethodDeclaration(
    name="Retuning the rule in use",
    formula="Its thresholds move, one at a time, to the {events}' scores that make its largest regret over the cells "
    "least while keeping its red limits. That is cross-validated, and tested like one more rival. It is advised when "
    "it would earn a switch, saves at least 2% of the cost, and has less regret than any rule that earns one.",
    limits="With several thresholds the search may stop short of the best. A min_cost policy is exact for one cell.",
)


def red_limits(config: Config, rule: RuleSpec) -> list[LimitConfig]:
    """The red limits on the rule's own rates."""
    own = (each for each in config.limits if each.model in (None, rule.model_name) and each.rule in (None, rule.name))
    return [limit for limit in own if limit.red is not None and not limit.versus]


def _breaches(config: Config, rule: RuleSpec, table: TuningTable) -> Floats:
    """By boundary and position: the number of red limits on the whole sample that a threshold there would breach."""
    (candidates,) = table.whole
    sums, totals = candidates.sums(slice(None)), candidates.totals
    found = np.zeros((len(config.actions) - 1, len(sums)))
    for limit in (limit for limit in red_limits(config, rule) if not limit.by):
        if limit.metric == AMOUNT_CAUGHT.key:
            places = [candidates.measures.place(True, column) for column in config.miss_columns]
            values, bad = (sums[:, places] / np.maximum(totals[places], RELATIVE)).min(axis=1), AMOUNT_CAUGHT.bad
        elif limit.metric == FLAG_RATE.key:
            values, bad = sums[:, :COUNTS].sum(axis=1) / totals[:COUNTS].sum(), FLAG_RATE.bad
        elif metric := RATES.get(limit.metric):
            counts = ((tp, fp, totals[EVENTS] - tp, totals[NON_EVENTS] - fp) for tp, fp in sums[:, :2].tolist())
            outcomes = (ExpectedOutcomes({"tp": tp, "fp": fp, "fn": fn, "tn": tn}) for tp, fp, fn, tn in counts)
            values, bad = np.array([metric.estimate(each).value for each in outcomes], np.float64), metric.bad
        else:
            continue
        is_kept = at_most(limit.red, values) if bad == "low" else at_most(values, limit.red)
        found[config.actions.index(limit.action) - 1 if limit.action else 0] += ~is_kept
    return found


@dataclass(frozen=True)
class _Cell:
    """What thresholds save in one cell, once its queues are worked."""

    gains: Floats  # by boundary and position
    loads: Floats  # by position
    places: Sequence[float]  # for each boundary's action; 0 for one that the rule does not use

    def saving(self, positions: Places) -> Floats:
        """For each line of positions. A full queue moves its boundary to where the load meets the capacity."""
        saved, reached = np.zeros(len(positions)), np.zeros(len(positions))
        for boundary in reversed(range(positions.shape[1])):
            reached = np.minimum(self.loads[positions[:, boundary]], reached + self.places[boundary])
            saved += np.interp(reached, self.loads, self.gains[boundary])
        return saved

    def overflows(self, positions: Places) -> Any:
        loads = -np.diff(self.loads[positions], axis=1, append=0.0)
        return ~at_most(loads, np.array(self.places)).all(axis=1)


@dataclass(frozen=True)
class _Search:
    uses: Sequence[bool]  # for each boundary's action
    breaches: Floats
    must_fit: bool  # every capacity, as a rule must under unknown outcomes; a red limit still comes first

    def least_regret(self, cells: Sequence[_Cell], start: Places) -> Places:
        """Regret is measured from each cell's own best thresholds, and the search starts from the safest of those."""
        optima = np.array([self._descend([cell], [0.0], start) for cell in cells])
        if len(cells) == 1:
            return optima[0]
        savings = np.array([cell.saving(optima) for cell in cells])
        best = savings.diagonal()
        return self._descend(cells, best.tolist(), optima[(best[:, None] - savings).max(axis=0).argmin()])

    def _descend(self, cells: Sequence[_Cell], best: Sequence[float], positions: Places) -> Places:
        """Move each threshold in turn to its best place. It pushes along any other that is in its way."""
        boundaries, every = np.arange(len(positions)), np.arange(self.breaches.shape[1])[:, None]
        moving = np.flatnonzero(self.uses).tolist()
        for _ in range(MOST_SWEEPS if moving[1:] else 1):
            before = positions
            for boundary in moving:
                tried = np.where(boundaries < boundary, np.maximum(positions, every), np.minimum(positions, every))
                tried[:, boundary] = every[:, 0]
                for unused in reversed(np.flatnonzero(np.logical_not(self.uses)).tolist()):
                    tried[:, unused] = tried[:, unused + 1] if unused < boundaries[-1] else 0
                regret: Any = np.max([top - cell.saving(tried) for cell, top in zip(cells, best, strict=True)], axis=0)
                breached = self.breaches[boundaries, tried].sum(axis=1)
                if self.must_fit:
                    breached += 0.5 * np.any([cell.overflows(tried) for cell in cells], axis=0)
                allowed = np.where(breached == breached.min(), regret, np.inf)
                positions = tried[np.flatnonzero(allowed <= allowed.min() + RELATIVE * abs(regret).max())[0]]
            if (positions == before).all():
                break
        return positions


def retune(
    config: Config,
    scope: Scope,
    stated: Thresholds,
    schemes: Sequence[Prices],
    scenarios: Sequence[ResolvedScenario],
    *,
    must_fit: bool,
) -> Inquiry[Choice | None]:
    """None if no thresholds keep the red limits, or if they cannot be cross-validated.

    Costs in different units cannot be weighed against each other, so the first unit's cells decide.
    """
    rule = config.retunable_champion
    assert rule and rule.model
    model, uses = rule.model, [threshold is not None for threshold in stated]
    schemes = [prices for prices in schemes if prices.scheme.unit.casefold() == schemes[0].scheme.unit.casefold()]
    most = min(max(WORK // (len(schemes) * len(scenarios) * sum(uses) ** 2), FEWEST_CANDIDATES), MOST_CANDIDATES)
    table = yield from TuningTable.counted(config, scope, model, ByScore(model.name, model.sign), most)
    search = _Search(uses, _breaches(config, rule, table), must_fit)
    loads = [table.loads(scenario)[0] for scenario in scenarios]

    def choose(groups: Groups) -> Positions:
        cells = [
            _Cell(
                gains(groups, np.diff(prices.table, axis=0) * scenario.weights())[0],
                load,
                [capacity if used else 0.0 for capacity, used in zip(scenario.capacities[1:], uses, strict=True)],
            )
            for scenario, load in zip(scenarios, loads, strict=True)
            for prices in schemes
        ]
        return [tuple(search.least_regret(cells, np.zeros(len(uses), np.int64)).tolist())]

    final = choose(table.whole)
    if search.breaches[np.arange(len(uses)), final[0]].any() or not (held_out := table.held_out(choose, final)):
        return None
    return Choice({None: table.thresholds(0, final[0])}, held_out)
