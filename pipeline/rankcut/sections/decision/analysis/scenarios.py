"""A scenario's cases, and the load that a rule's shares put on each action."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import MethodAssumption, MethodDeclaration
from rankcut.config import Config
from rankcut.config.costs import ScenarioConfig
from rankcut.records.data import Data
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.tally.boundaries import Boundary
from rankcut.tally.measures import COUNTS, Measures
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.sorting import Floats
from rankcut.tally.volumes import count_volume

RATES_CARRY_OVER = MethodAssumption(
    id="rates-carry-over",
    title="Catch and false-alarm rates stay steady",
    statement="In every scenario each rule treats the same shares of {events} and of {non_events} as in the sample. "
    "Only their mix changes.",
)
PROJECTION = MethodDeclaration(
    name="Projection",
    formula="Among N {cases} at prevalence p, an action gets N × p × its share of the {events}, and N × (1 − p) × its "
    "share of the {non_events}. At an observed prevalence, its load counts the rows with no outcome too.",
    reference="Zou and Donner (2008), Statistics in Medicine 27, 1693–1702, for the interval of the number flagged.",
    limits="These are expected counts. Actual counts vary around them, and may pass a capacity that the mean meets.",
    assumptions=(RATES_CARRY_OVER,),
)


def measures_of(config: Config) -> Measures:
    return Measures(tuple(config.amount_columns(True)), tuple(config.amount_columns(False)))


@dataclass(frozen=True)
class ResolvedScenario:
    """A scenario, with what it leaves to the sample filled in."""

    name: str
    prevalence: float
    population: float
    capacities: tuple[float, ...]  # by action; infinite where there is none
    measures: Measures
    observed: bool = False  # the prevalence is the sample's own, and so has sampling error
    prevalence_range: tuple[float, float] | None = None
    unlabelled_share: float = 0.0  # of the load

    @property
    def has_capacity(self) -> bool:
        """Whether a queue could ever be full."""
        return min(self.capacities) < self.population

    def cases(self, event: bool) -> float:
        return self.population * (self.prevalence if event else 1 - self.prevalence)

    def weights(self, prevalence: Any = None) -> Floats:
        """What turns shares into totals: for each measure, the number of cases of its class."""
        p = np.asarray(self.prevalence if prevalence is None else prevalence)
        return (self.population * np.stack([p, 1 - p, 0 * p], axis=-1))[..., self.measures.counted_by]

    def load_weights(self, prevalence: Any = None) -> Floats:
        """The events, non-events and cases with no outcome that compete for places."""
        labelled = self.weights(prevalence)[..., :COUNTS] * (1 - self.unlabelled_share)
        return labelled + np.array([0, 0, self.population * self.unlabelled_share])

    def loads(self, shares: Shares) -> Floats:
        """The cases that get each action."""
        return shares.by_action[..., :COUNTS] @ self.load_weights()

    def flagged(self, shares: Shares) -> Any:
        """The cases that get more than the mildest action, as the rows with an outcome project them."""
        return self.cases(True) * shares.sensitivity + self.cases(False) * shares.false_positive_rate

    @property
    def on_labelled_rows(self) -> "ResolvedScenario":
        """For shares that were counted on the rows with an outcome alone."""
        return replace(self, unlabelled_share=0.0)


def are_outcomes_unknown(
    config: Config, scope: Scope | None, cuts: Mapping[str, Boundary]
) -> Inquiry[tuple[bool, float]]:
    """Whether rows with no outcome are unlike the others, and the weight of those whose outcome is not merely late."""
    if not (scope and config.data and (kinds := [kind for kind in scope.kinds if kind in ("no_outcome", "excluded")])):
        return False, 0.0
    volume = yield from count_volume(scope, cuts)
    differ = any(gap.verdict == "differs" for gap in volume.unlabelled_gaps() if gap.kind in kinds)
    return differ or config.data.unknown_event_rate is not None, volume.pooled(kinds).weight


def resolve_scenarios(config: Config, data: Data | None, *, outcomes_unknown: bool = False) -> list[ResolvedScenario]:
    """Rows with no outcome count in the load at an observed prevalence, and at any if they are unlike the others.

    They take places in a queue, so a population that is left to the sample includes them where there is a capacity.
    """
    size = data.event_weight + data.non_event_weight if data else math.nan
    without_outcome = sum(group.weight for group in data.unlabelled) if data else 0.0

    def resolved(scenario: ScenarioConfig) -> ResolvedScenario:
        unlabelled = without_outcome if outcomes_unknown or scenario.prevalence is None else 0.0
        capacities = scenario.capacities(config.actions)
        return ResolvedScenario(
            scenario.name,
            scenario.prevalence or (data.prevalence if data else None) or math.nan,
            scenario.population or (size + unlabelled if capacities else size),
            tuple(capacities.get(action, math.inf) for action in config.actions),
            measures_of(config),
            observed=scenario.prevalence is None,
            prevalence_range=scenario.prevalence_range,
            unlabelled_share=unlabelled / (size + unlabelled) if unlabelled else 0.0,
        )

    return list(map(resolved, config.scenarios_or_default))
