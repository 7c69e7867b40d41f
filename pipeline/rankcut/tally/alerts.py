"""The alerts that a rule raises as it goes through each case's rows in time."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.boundaries import Boundary
from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import MILLISECOND, Block, Timelines
from rankcut.tally.sorting import Floats, Places, run_starts

HOUR, DAY = timedelta(hours=1) / MILLISECOND, timedelta(days=1) / MILLISECOND
ALERTS, CASE_DAYS, IN_TIME, UP_TO_MEDIAN = np.eye(5)[1:]  # the coefficients that pick out each feature of a case
EVERY = np.eye(5)[0]


@dataclass(frozen=True)
class AlertRule:
    cut: Boundary
    snooze: timedelta
    shortest_lead: timedelta
    longest_lead: timedelta | None


class Leads(NamedTuple):
    """Of the events that are alerted in time."""

    hours: Floats  # ascending
    weight: Floats

    def quantile(self, share: float) -> float:
        """Midway between two leads where the share falls exactly between them."""
        reached = self.weight.cumsum()
        places = reached.searchsorted(share * reached[-1] * np.array([1 - 1e-12, 1 + 1e-12]))
        return float(self.hours.take(places, mode="clip").mean())


def after_snooze(cases: Places, at: Places, snooze: int) -> NDArray[np.bool_]:
    """Which flagged rows alert: each case's first, then the next one that is at least `snooze` after the last alert.

    The rows are in order of case and time. Each points to the row that would alert next, and the chain of those is
    followed by pointer doubling, so the steps grow only with the logarithm of the number of alerts.
    """
    if not snooze or not len(at):
        return np.ones(len(at), dtype=bool)
    gaps = np.where(cases[1:] == cases[:-1], np.diff(at).clip(max=snooze), snooze)
    clock = np.concatenate([[0], gaps.cumsum()])  # one clock for all cases, on which no wait outlasts the snooze
    following = np.append(clock.searchsorted(clock + snooze), len(at))
    following[:-1][cases.take(following[:-1], mode="clip") != cases] = len(at)
    alerts = np.zeros(len(at) + 1, dtype=bool)
    alerts[run_starts(cases)] = alerts[-1] = True
    while not alerts[reached := following[alerts]].all():
        alerts[reached] = True
        following = following[following]
    return alerts[:-1]


@dataclass(frozen=True)
class _CountAlerts:
    timelines: Timelines
    rule: AlertRule

    def __call__(self, prepared: PreparedBlock) -> tuple[Moments, Leads | None]:
        block = prepared.block
        by_case = np.hstack([np.empty((3, 0)), *(self._follow(block.take(span)) for span in prepared.spans())])
        alerts, days, lead = by_case
        in_time, leads, median = lead >= 0, None, -1.0
        if in_time.any():
            order = lead[in_time].argsort(kind="stable")
            weight = np.ones(len(order)) if block.weight is None else block.weight[in_time][order]
            leads = Leads(lead[in_time][order], weight)
            median = leads.quantile(0.5)
        values = np.array([alerts, days, in_time, in_time & (lead <= median)])
        return moments(prepared, len(values), lambda features, span: np.copyto(features, values[:, span])), leads

    def _follow(self, block: Block) -> Floats:
        """For each case: its alerts, its days, and the lead in hours of its first useful alert, or else -1."""
        assert block.timeline is not None
        lines, rule = self.timelines, self.rule
        starts, stops = lines.starts[block.timeline], lines.starts[block.timeline + 1]
        lengths = stops - starts
        cases = np.arange(block.size).repeat(lengths)
        rows = np.arange(len(cases)) + (stops - lengths.cumsum())[cases]
        of_rows = replace(
            replace(block, scores={}, flags={}, input_numbers={}, input_texts={}).take(cases),
            scores={model: values[rows] for model, values in lines.scores.items()},
            flags={model: values[rows] for model, values in lines.flags.items()},
        )
        flagged = np.flatnonzero(rule.cut.flags(of_rows))
        alerts = flagged[after_snooze(cases[flagged], lines.at[rows[flagged]], rule.snooze // MILLISECOND)]

        found = np.array([np.bincount(cases[alerts], minlength=block.size), 0 * lengths, 0 * lengths - 1], dtype=float)
        found[1, lengths > 0] = (lines.at[stops[lengths > 0] - 1] - lines.at[starts[lengths > 0]]) / DAY
        lead = lines.lead[rows[alerts]]
        longest = np.inf if rule.longest_lead is None else rule.longest_lead // MILLISECOND
        is_useful = (lead >= rule.shortest_lead // MILLISECOND) & (lead <= longest)
        np.maximum.at(found[2], cases[alerts[is_useful]], lead[is_useful] / HOUR)
        return found


def count_alerts(scope: Scope, rule: AlertRule) -> Inquiry[tuple[JointMoments, Leads | None]]:
    """The moments of the labelled cases' features, and the leads if any event is alerted in time."""
    assert scope.sample.timelines
    events, non_events = yield from scope.of_both(_CountAlerts(scope.sample.timelines, rule))
    return JointMoments(events[0], non_events[0], scope.design.simple), events[1]
