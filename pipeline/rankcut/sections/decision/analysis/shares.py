"""Shares: all that projection and cost need to know of a rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.tally.measures import EVENTS, NON_EVENTS, UNLABELLED, Measures
from rankcut.tally.sorting import Floats


def per_case(sums: Floats, totals: Floats, measures: Measures) -> Floats:
    """Sums of the measures, each divided by the number of all the cases of its own kind."""
    cases = totals[measures.counted_by]
    return sums / np.where(cases > 0, cases, 1)


@dataclass(frozen=True)
class Shares:
    """Per case of each class: how many cases, and how much of each amount, get each action.

    `by_action` has a line for each action, mildest first, and a column for each of the `Measures`. Further axes in
    front stand for many thresholds or scenarios at once.
    """

    by_action: Floats

    @classmethod
    def from_sums(cls, flagged: Floats, totals: Floats, measures: Measures) -> "Shares":
        """`flagged` has a line for each boundary: the sums over the rows that get its action or a stronger one."""
        edge = np.zeros_like(flagged[..., :1, :])
        at_least = np.concatenate([edge + totals, flagged, edge], axis=-2)
        return cls(per_case(np.maximum(at_least[..., :-1, :] - at_least[..., 1:, :], 0), totals, measures))

    @classmethod
    def at_rates(cls, of_events: Floats, of_non_events: Floats, totals: Floats, measures: Measures) -> "Shares":
        """For a rule that gives each action to these shares of the two classes, whatever the cases' amounts."""
        prevalence = totals[EVENTS] / (totals[EVENTS] + totals[NON_EVENTS])
        rates = np.column_stack([of_events, of_non_events, of_non_events + prevalence * (of_events - of_non_events)])
        return cls(rates[:, measures.counted_by] * per_case(totals, totals, measures))

    def at_least(self, action: int) -> "Shares":
        """As a rule that flags or passes, where a flag is this action or a stronger one."""
        parts = self.by_action[..., :action, :], self.by_action[..., action:, :]
        return Shares(np.stack([part.sum(axis=-2) for part in parts], axis=-2))

    def flagged(self, measure: int) -> Any:
        return _plain(self.by_action[..., 1:, measure].sum(axis=-1))

    def passed(self, measure: int) -> Any:
        return _plain(self.by_action[..., 0, measure])

    @property
    def sensitivity(self) -> Any:
        return self.flagged(EVENTS)

    @property
    def specificity(self) -> Any:
        return self.passed(NON_EVENTS)

    @property
    def false_positive_rate(self) -> Any:
        return self.flagged(NON_EVENTS)

    @property
    def only_action(self) -> int | None:
        """The action of every case that has an outcome, if they all get the same."""
        used = np.flatnonzero(self.by_action[:, :UNLABELLED].any(axis=1))
        return int(used[0]) if len(used) == 1 else None


def _plain(values: Any) -> Any:
    return values if np.ndim(values) else float(values)
