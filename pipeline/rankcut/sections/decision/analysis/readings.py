"""What each limit on a rule reads: the metric's estimate in the whole sample, in each slice, or in each cell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rankcut.assumptions.declarations import cite
from rankcut.config.limits import LimitConfig
from rankcut.sections.decision.analysis.advice.unknown_outcomes import SavingBounds
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.rules.amounts import caught_amount
from rankcut.sections.decision.analysis.rules.confusion import CrossValidatedOutcomes, MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule, Evaluation
from rankcut.sections.decision.analysis.rules.ratios import CountedSegment, ratio_readings
from rankcut.sections.decision.analysis.rules.settled import SettledRule
from rankcut.sections.decision.analysis.rules.slices import SliceFlags
from rankcut.sections.decision.metrics.amounts import AMOUNT_CAUGHT
from rankcut.sections.decision.metrics.cost import COST_DIFFERENCE
from rankcut.sections.decision.metrics.rates import FLAG_RATE, SENSITIVITY, SPECIFICITY
from rankcut.sections.decision.metrics.ratios import GroupRatio
from rankcut.sections.decision.records.rules import Confusion
from rankcut.sections.metric import Estimate, Metric, methods_of
from rankcut.sections.section import CostCell, Reading
from rankcut.sections.study import AnalysisInputs
from rankcut.stats.intervals import wilson
from rankcut.tally.boundaries import Boundary, boundary_name
from rankcut.tally.passes import Inquiry, together
from rankcut.tally.slices import is_small
from rankcut.tally.swaps import Pair
from rankcut.tally.volumes import PooledRows, count_volume
from rankcut.text.messages import say

FlagRates = Mapping[str | None, Mapping[str | None, PooledRows]]  # by column and value, with None for the whole sample


def action_place(actions: Sequence[str], action: str | None) -> int:
    return actions.index(action) if action else 1


def limited_boundaries(
    study: AnalysisInputs, rules: Mapping[str, SettledRule], limits: Sequence[LimitConfig]
) -> dict[str, Boundary]:
    """Every rule's first boundary, and those further ones that these limits name."""
    places = {1, *(action_place(study.config.actions, limit.action) for limit in limits)}
    return {boundary_name(name, at): rule.boundaries[at - 1] for name, rule in rules.items() for at in sorted(places)}


def count_flag_rates(study: AnalysisInputs, rules: Mapping[str, SettledRule]) -> Inquiry[FlagRates]:
    """For the limits on a flag rate, once some rows have no outcome. A declined case is a flagged one."""
    limits, scope = [limit for limit in study.config.limits if limit.metric == FLAG_RATE.key], study.all_rows
    if not (limits and rules and scope and study.data and study.data.unlabelled):
        return {}
    boundaries = limited_boundaries(study, rules, limits)
    parts = [
        (by, value, rows)
        for by in dict.fromkeys(limit.by for limit in limits)
        for value, rows in (scope.slices(by, unlabelled=True).items() if by else [(None, scope)])
    ]
    found: dict[str | None, dict[str | None, PooledRows]] = {}
    volumes = yield from together(count_volume(rows, boundaries) for *_, rows in parts)
    for (by, value, _), volume in zip(parts, volumes, strict=True):
        found.setdefault(by, {})[value] = volume.pooled()
    return found


@dataclass(frozen=True)
class RuleReadings:
    """What the rules do in the parts of the sample, and the readings that limits take from that."""

    study: AnalysisInputs
    slices: Sequence[SliceFlags]
    segments: Sequence[CountedSegment]
    flag_rates: FlagRates
    evaluation: Evaluation | None = None  # None when no row has an outcome

    def of(self, metric: Metric[Any], name: str, action: str | None, by: str | None) -> list[Reading]:
        cites, place = self.study.cites, action_place(self.study.config.actions, action)
        boundary, rule = boundary_name(name, place), self.evaluation.rules[name] if self.evaluation else None
        if rule and not rule.measured:
            return [self._stated(metric, rule, by)]
        own = rule.assumptions if rule else cites.of_rule(next(r for r in self.study.config.rules if r.name == name))
        ids = cite(own, cites.variance, cites.slices[by] if by else [])
        if isinstance(metric, GroupRatio):
            return ratio_readings(
                next(each for each in self.segments if each.segment.name == by), boundary, metric, ids
            )
        if metric is FLAG_RATE and by in self.flag_rates:
            return list(self._flag_rates(boundary, by, ids))
        assert rule and self.evaluation and self.evaluation.flags
        if by:
            headers = [part.header for part in self.slices if part.header["by"] == by]
            return [
                Reading(metric.estimate(outcomes), ids, by, each["value"], each["small"], each["is_period"])
                for each, outcomes in zip(headers, self.outcomes(name, action, by).values(), strict=True)
            ]
        ids, is_chosen = cite(ids, *(method.ids for method in methods_of(Confusion))), rule.held_out is not None
        if metric is AMOUNT_CAUGHT:
            held_out = rule.shares.at_least(place) if is_chosen else None
            caught = partial(caught_amount, self.evaluation.flags, boundary, held_out=held_out)
            return [
                Reading(metric.estimate(caught(column)), ids, cross_validated=is_chosen, amount=column)
                for column in self.study.config.miss_columns
            ]
        return [Reading(metric.estimate(self.outcomes(name, action, None)[None]), ids, cross_validated=is_chosen)]

    def outcomes(self, name: str, action: str | None, by: str | None) -> dict[str | None, Any]:
        """What one boundary of a measured rule did: in each slice of `by`, or under None in the whole sample."""
        assert self.evaluation and self.evaluation.flags
        place, rule = action_place(self.study.config.actions, action), self.evaluation.rules[name]
        if by:
            own = (part for part in self.slices if part.header["by"] == by)
            return {part.header["value"]: MeasuredOutcomes(part.flags, boundary_name(name, place)) for part in own}
        measured = MeasuredOutcomes(self.evaluation.flags, boundary_name(name, place))
        return {None: CrossValidatedOutcomes.at(rule.shares.at_least(place), measured) if rule.held_out else measured}

    def _flag_rates(self, boundary: str, by: str | None, ids: list[str]) -> Iterator[Reading]:
        data = self.study.config.data
        is_period = bool(by and data and by not in data.segment_names)
        for value, rows in self.flag_rates[by].items():
            share, size = rows.flag_rate(boundary)
            estimate = Estimate(share, partial(wilson, share, size))
            yield Reading(estimate, ids, by, value, bool(by) and is_small(size), is_period)

    @staticmethod
    def _stated(metric: Metric[Any], rule: EvaluatedRule, by: str | None) -> Reading:
        if by:
            return Reading(Estimate(None, reason=say("Stated rates cannot be broken down.")), [])
        if metric in (SENSITIVITY, SPECIFICITY):
            return Reading(Estimate(getattr(rule.shares, metric.key)), rule.assumptions)
        of_amounts, of_counts = (
            "Stated rates do not say which amounts are caught.",
            "Stated rates come with no {cases} to count.",
        )
        return Reading(
            Estimate(None, reason=say(of_amounts if metric is AMOUNT_CAUGHT else of_counts)), rule.assumptions
        )


@dataclass(frozen=True)
class CostReadings:
    """For a limit on cost with `versus`. `bounds` is None unless outcomes are unknown."""

    cells: Sequence[PricedCell]
    bounds: Mapping[tuple[str, Pair], SavingBounds] | None
    sample_cases: float

    def of(self, name: str, other: str) -> list[Reading]:
        return [
            Reading(
                COST_DIFFERENCE.estimate(self._excess(cell, name, other)),
                cell.assumptions,
                cross_validated=any(cell.work.rules[each].held_out for each in (name, other)),
                cell=CostCell(cell.scenario.name, cell.prices.name, cell.prices.scheme.unit),
            )
            for cell in self.cells
        ]

    def _excess(self, cell: PricedCell, name: str, other: str) -> Estimate:
        if cell.work.rules[name].barred:
            return Estimate(None, reason=say("The rule cannot be preferred, whatever it costs."))
        if self.bounds is None:
            excess, error = cell.excess(name, other), cell.error(name, other)
            return Estimate(excess, partial(error.around, excess) if error else None)  # exact if nothing was measured
        if not (found := self.bounds.get((cell.prices.name, (other, name)))):
            return Estimate(None, reason=say("Stated rates give no bounds for the {cases} with no outcome."))
        if not all(cell.work.workloads[each].fits for each in (name, other)):
            return Estimate(None, reason=say("A queue is full, and some of its {cases} have no outcome."))
        # The value is the worst that the bounds allow, for as many cases as the cell has.
        worst = Estimate(found.bounds[0], found.interval)
        return worst.rescaled(-cell.scenario.population / self.sample_cases)
