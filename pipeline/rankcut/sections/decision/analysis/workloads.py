"""Every rule in every scenario: what is done once the queues are worked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rankcut.sections.decision.analysis.queues import Queues
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.tally.boundaries import Boundary, boundary_name
from rankcut.tally.flags import Flags, count_flags
from rankcut.tally.lines import FullQueues, WorkedAtLeast
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.sorting import Floats

FURTHER_PLACES = 0.1  # of the capacity: one place alone would be valued on a single case


def _next_place(queues: Queues, scenario: ResolvedScenario, action: int) -> Shares:
    """How one more place in a full queue changes a rule's shares."""
    weights, capacities = scenario.load_weights(), np.array(scenario.capacities)
    worked = queues.work(weights, capacities)
    further = min(max(FURTHER_PLACES * capacities[action], 1.0), worked.overflow[0, action]) or 1.0
    larger = queues.work(weights, capacities + further * (np.arange(len(capacities)) == action))
    return Shares((larger.shares.by_action[0] - worked.shares.by_action[0]) / further)


@dataclass(frozen=True)
class Workload:
    """One rule in one scenario."""

    shares: Shares  # of what is done
    in_sample: Shares  # the same without cross-validation
    loads: Floats  # by action
    overflow: Floats  # by action
    next_place: Mapping[int, Shares]  # for each action whose queue is full: how one more place changes the shares
    boundaries: tuple[Boundary, ...]  # as the full queues have moved them; empty for a rule that reads no rows
    is_queued: bool  # whether some capacity changes its shares
    queues: Queues  # for asking what another capacity or prevalence would do. They are exact at this scenario's own.

    @classmethod
    def of(cls, rule: EvaluatedRule, scenario: ResolvedScenario) -> "Workload":
        weights, capacities = scenario.load_weights(), np.array(scenario.capacities)
        worked = rule.queues.work(weights, capacities)
        in_sample = rule.in_sample_queues.work(weights, capacities) if rule.held_out else worked
        boundaries = rule.settled.boundaries if rule.settled else ()
        if rule.settled and rule.line and len(full := np.flatnonzero(in_sample.overflow[0])):
            ends = rule.in_sample_queues.last_places(in_sample, rule.line)
            as_worked = FullQueues(boundaries, rule.settled.order, ends)
            moved = range(1, full.max() + 1)
            boundaries = (*(WorkedAtLeast(as_worked, action) for action in moved), *boundaries[len(moved) :])
        # The thresholds that would be deployed fit the capacity that they were tuned to, whatever their folds did.
        fitted = (rule.fitted_to == scenario.name or not rule.competes) and not in_sample.overflow.any()
        reported = in_sample if fitted else worked
        full_queues = np.flatnonzero(reported.overflow[0]).tolist()
        # An answer that is exact at some other place in a queue would tell the outcome of the case there.
        queues = rule.queues if rule.private_places is None else rule.queues.straightened(rule.private_places, worked)
        next_places = {action: _next_place(queues, scenario, action) for action in full_queues}
        done, done_in_sample = (Shares(each.shares.by_action[0]) for each in (worked, in_sample))
        loads = worked.loads[0] - worked.overflow[0] + reported.overflow[0]
        is_queued = bool(worked.overflow.any())
        return cls(done, done_in_sample, loads, reported.overflow[0], next_places, boundaries, is_queued, queues)

    @property
    def fits(self) -> bool:
        return not self.overflow.any()


@dataclass(frozen=True)
class ScenarioWork:
    """All the rules in one scenario."""

    scenario: ResolvedScenario
    rules: Mapping[str, EvaluatedRule]
    workloads: Mapping[str, Workload]
    flags: Flags | None  # of the boundaries as this scenario's full queues have moved them
    _swept: dict[object, Floats] = field(default_factory=dict)

    def is_usable(self, name: str) -> bool:
        """Whether the rule may be preferred. A baseline has no order, so its full queue is no way to work."""
        rule = self.rules[name]
        return not rule.barred and (not rule.baseline or self.workloads[name].fits)

    @cached_property
    def usable(self) -> list[str]:
        """The rules that compete. Baselines come first, and so win ties against rules that do just what they do."""
        names = (name for name, rule in self.rules.items() if rule.competes and self.is_usable(name))
        return sorted(names, key=lambda name: not self.rules[name].baseline)

    def same_rows(self, name: str, other: str) -> bool:
        """Whether two rules end up giving every row the same action."""
        first, second = (self.workloads[each].in_sample for each in (name, other))
        return self.rules[name].same_rows(self.rules[other], self.flags, first, second)

    def shares_at(
        self, names: Sequence[str], prevalences: Floats | None = None, capacities: Floats | None = None
    ) -> Floats:
        """What is done at other prevalences or capacities: by setting, rule, action and measure."""
        weights = self.scenario.load_weights(prevalences)
        places = np.array(self.scenario.capacities) if capacities is None else capacities
        setting = weights.tobytes(), places.tobytes()  # every cost scheme asks for the same grids
        for name in (name for name in names if (name, setting) not in self._swept):
            self._swept[name, setting] = self.workloads[name].queues.work(weights, places).shares.by_action
        return np.stack([self._swept[name, setting] for name in names], axis=1)


def work_scenarios(
    scope: Scope | None, rules: Mapping[str, EvaluatedRule], scenarios: Sequence[ResolvedScenario], flags: Flags | None
) -> Inquiry[list[ScenarioWork]]:
    """This takes a pass only if a full queue moves some boundary."""
    workloads = [{name: Workload.of(rule, scenario) for name, rule in rules.items()} for scenario in scenarios]
    layouts = [tuple(named_boundaries(of_scenario).items()) for of_scenario in workloads]
    moved = list(dict.fromkeys(each for each in layouts if any(isinstance(b, WorkedAtLeast) for _, b in each)))
    counted = yield from together(count_flags(scope, dict(each), flags.measures) for each in moved if scope and flags)
    by_layout = dict(zip(moved, counted, strict=True))
    return [
        ScenarioWork(scenario, rules, of_scenario, by_layout.get(layout, flags))
        for scenario, of_scenario, layout in zip(scenarios, workloads, layouts, strict=True)
    ]


def named_boundaries(workloads: Mapping[str, Workload]) -> dict[str, Boundary]:
    return {
        boundary_name(name, action): boundary
        for name, workload in workloads.items()
        for action, boundary in enumerate(workload.boundaries, 1)
    }
