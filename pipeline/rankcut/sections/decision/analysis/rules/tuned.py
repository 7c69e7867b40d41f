"""Thresholds for several actions at once, overall or by group: the candidates, their folds, and `min_cost`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config import Config
from rankcut.config.schema import ModelConfig, RuleSpec
from rankcut.errors import SettingError
from rankcut.records.base import POOL
from rankcut.sections.decision.analysis.rules.chosen import Choice, Thresholds
from rankcut.sections.decision.analysis.rules.folds import (
    Chooser,
    ClassBins,
    Groups,
    HeldOut,
    Positions,
    cross_validate,
    totals_of,
    train_on_clusters,
    train_on_rows,
)
from rankcut.sections.decision.analysis.rules.search import ThresholdCandidates, TuningCell
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario, measures_of
from rankcut.sections.decision.analysis.shares import per_case
from rankcut.sections.decision.analysis.tuning import (
    MOST_NODES,
    MOST_VARIABLES,
    GroupGains,
    TooHardToTuneError,
    cheapest_positions,
)
from rankcut.tally.cluster_folds import ClusterFolds
from rankcut.tally.lines import ByScore, Levels, Line, count_branches, count_line
from rankcut.tally.measures import COUNTS, UNLABELLED
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.sorting import Floats, Places

FEWEST_EVENTS = 30  # for a group to be tuned alone

TUNING = MethodDeclaration(
    name="Tuning a policy",
    formula="The thresholds are the cheapest in their cell that split no tie and fit its capacities. A group with 30 "
    "{events} has its own, and the others share one set. The search is exact, or within 0.1% of the best saving where "
    "groups share a capacity.",
    limits="Past 250,000 rows, the candidates are the scores of up to 32,768 {events}, evenly spread.",
)


@dataclass(frozen=True)
class TuningTable:
    """One model's rows, riskiest first within each group. A threshold can stand at each knot, and at the very end."""

    config: Config
    scope: Scope
    model: ModelConfig
    line: Line  # its levels are the folds, if clusters were dealt
    tiers: int

    @classmethod
    def counted(
        cls, config: Config, scope: Scope, model: ModelConfig, order: ByScore, most_knots: int | None = None
    ) -> Inquiry["TuningTable"]:
        levels = Levels()
        if config.data and config.data.cluster:
            folds = ClusterFolds.dealt(scope, config.analysis.folds, config.analysis.seed)
            levels = Levels(folds.count, folds)
        line = yield from count_line(scope, order, levels, measures_of(config), most_knots)
        return cls(config, scope, model, line, order.tiers)

    @cached_property
    def _ends(self) -> list[Places]:
        """For each group: the number of the line's bins before its own, and then up to each of its candidates."""
        starts = self.line.tiers.searchsorted(np.arange(self.tiers + 1))
        after_knots = np.flatnonzero(self.line.lowest == self.line.highest) + 1
        return [
            np.unique([start, *after_knots[slice(*after_knots.searchsorted([start, stop], "right"))].tolist(), stop])
            for start, stop in pairwise(starts)
        ]

    def _groups(self, sums: Floats) -> Groups:
        running = np.vstack([np.zeros(sums.shape[1]), sums.cumsum(axis=0)])
        flagged = (running[ends] - running[ends[0]] for ends in self._ends)
        return [ThresholdCandidates(list(each.T), each[-1], measures_of(self.config)) for each in flagged]

    @cached_property
    def whole(self) -> Groups:
        return self._groups(self.line.sums.sum(axis=0))

    def _trainings(self) -> Iterator[Groups]:
        line, measures, settings = self.line, measures_of(self.config), self.config.analysis
        by_level = ByClass(*([line.sums[..., place] for place in measures.places(event)] for event in (True, False)))
        if self.config.data and self.config.data.cluster:
            trainings = train_on_clusters(by_level)
        else:
            tied = line.lowest == line.highest
            classes = (ClassBins(n, [x[0] for x in sums], tied) for n, sums in zip(line.cases, by_level, strict=True))
            trainings = train_on_rows(ByClass(*classes), settings.folds, settings.seed)
        for training in trainings:
            sums = np.zeros(line.sums.shape[1:])
            for event in (True, False):
                sums[:, measures.places(event)] = np.transpose(training.of(event))
            yield self._groups(sums)

    def held_out(self, choose: Chooser, final: Positions) -> HeldOut | None:
        found = cross_validate(self.whole, self._trainings(), [choose], [final])
        return found[0] if found else None

    def loads(self, scenario: ResolvedScenario) -> list[Floats]:
        """By group, the scenario's cases up to each position. A fold's thresholds must fit the whole sample's."""
        totals = totals_of(self.whole)
        weights = (scenario if totals[UNLABELLED] else scenario.on_labelled_rows).load_weights()
        each_case = weights / np.where(totals[:COUNTS] > 0, totals[:COUNTS], 1)
        return [group.sums(slice(None))[:, :COUNTS] @ each_case for group in self.whole]

    def thresholds(self, group: int, positions: Sequence[int]) -> Thresholds:
        """An action whose position is that of the next stronger one gets no case, and is left out."""
        least_risk = min(self.model.sign * end for end in self.scope.sample.score_ranges[self.model.name])

        def at(position: int) -> float:
            risk = max(float(self.line.lowest[self._ends[group][position] - 1]), least_risk)
            return self.scope.as_typed(self.model.name, self.model.sign * risk)

        return tuple(at(own) if own > stronger else None for own, stronger in pairwise([*positions, 0]))


def gains(groups: Groups, steps: Floats) -> list[Floats]:
    """By group, boundary and position, what flagging saves. `steps` is what each boundary adds to a share's cost."""
    each_row = -per_case(steps, totals_of(groups), groups[0].measures)
    return [each_row @ group.sums(slice(None)).T for group in groups]


def tune_policy(config: Config, scope: Scope, rule: RuleSpec, cell: TuningCell, judged_here: bool) -> Inquiry[Choice]:
    model, policy, (prices, scenario) = rule.model, rule.policy, cell
    assert model
    order, names, together = ByScore(model.name, model.sign), list[str | None]([None]), []
    if policy and policy.by:
        values = scope.sample.slices[policy.group_key]
        events, non_events = yield from count_branches(scope, policy.name, len(values))
        can_be_named = events + non_events >= config.privacy.min_group
        is_alone = (events >= FEWEST_EVENTS) & can_be_named
        names = [*(value for value, alone in zip(values, is_alone, strict=True) if alone), None]
        tiers = np.where(is_alone, is_alone.cumsum() - 1, len(names) - 1)
        order = ByScore(model.name, model.sign, policy.name, tuple(tiers.tolist()))
        together = list(dict.fromkeys(values[at] if can_be_named[at] else POOL for at in np.flatnonzero(~is_alone)))
    table = yield from TuningTable.counted(config, scope, model, order)
    steps, loads = np.diff(prices.table, axis=0) * scenario.weights(), table.loads(scenario)
    capacities = [capacity if capacity < scenario.population else None for capacity in scenario.capacities]

    def choose(groups: Groups) -> Positions:
        try:
            return cheapest_positions(list(map(GroupGains, gains(groups, steps), loads)), capacities)
        except TooHardToTuneError:
            assert policy  # one threshold is always found
            raise SettingError(
                f"is too large to tune within its capacities: the limit is {MOST_VARIABLES:,} candidate thresholds "
                f"and {MOST_NODES:,} steps of the search. Give it fewer groups, or fewer capacities.",
                ("policies", config.policies.index(policy), "by"),
            ) from None

    final = choose(table.whole)
    thresholds = {
        name: table.thresholds(group, own) for group, (name, own) in enumerate(zip(names, final, strict=False))
    }
    # If every group was tuned alone, one that appears later gets the thresholds of the largest.
    largest = names[int(np.argmax([load[-1] for load in loads]))]
    thresholds.setdefault(None, thresholds[largest])
    return Choice(thresholds, table.held_out(choose, final) if judged_here else None, tuned_together=together)
