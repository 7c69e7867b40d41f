"""What the outcomes look like at the champion's cut-offs: whether they stop there, and their rate just inside."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.decision.analysis.rules.settled import SettledRule
from rankcut.tally.flags import Flags
from rankcut.tally.lines import ByScore, by_action, count_line
from rankcut.tally.measures import EVENTS, NON_EVENTS, UNLABELLED, Measures
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.sorting import Floats

KNOTS = 512
NEXT_TO_NONE = 0.2  # of the events that the band beside the cut-off leads one to expect
HARDLY_ANY = 0.02  # the same for a rule that is no threshold, and so may know more than its model's scores do
BEYOND_CHANCE = 3.0  # between the square roots of two counts, each of which has a standard error of a half
NEARLY_ALL = 2 / 3  # a band that is richer in events than this is a sign of a sharp model, not of missing outcomes
INSIDE, FEWEST_INSIDE = 0.1, 30

ONE_SIDED = MethodDeclaration(
    name="Outcomes on one side",
    formula="The third of the {cases} next to a cut-off gives an {event} rate, which is carried across at the slope "
    "from the third before it. Outcomes stop there when the whole other side has under a fifth of the {events} that "
    "as many {cases} should, by more than four standard errors. Where the rule is no threshold, it is a fiftieth.",
    limits="Outcomes that are only partly missing on one side go unnoticed.",
)


class OneSided(NamedTuple):
    action: int  # of the boundary
    flagged_lack_events: bool  # otherwise the passed cases do


@dataclass(frozen=True)
class _Side:
    """The labelled cases on one side of a boundary, summed from the boundary outwards."""

    cases: Floats
    events: Floats

    def events_in(self, start: float, stop: float) -> float:
        ends = np.interp([start, stop], self.cases, self.events)
        return float(ends[1] - ends[0])


@dataclass(frozen=True)
class CutOffs:
    sums: Floats  # by action, bin (riskiest first) and measure
    next_to_none: float
    event_scale: float  # the independent events that one unit of weight is worth

    @classmethod
    def counted(cls, scope: Scope, rule: SettledRule, flags: Flags) -> Inquiry["CutOffs"]:
        model, events = rule.spec.model, flags.side(True)
        order = ByScore(model.name, model.sign) if model and model.score else ByScore(None)
        line = yield from count_line(scope, order, by_action(rule.boundaries, skip_mildest=False), Measures(), KNOTS)
        share = NEXT_TO_NONE if rule.comparison else HARDLY_ANY
        return cls(line.sums, share, 1.0 if flags.joint.simple else events.effective_size / float(events.sums[0]))

    def _side(self, action: int, flagged: bool) -> _Side:
        sums = self.sums[action:].sum(axis=0)[::-1] if flagged else self.sums[:action].sum(axis=0)
        events, non_events = (np.append(0, sums[:, place].cumsum()) for place in (EVENTS, NON_EVENTS))
        return _Side(events + non_events, events)

    def one_sided(self, suspects: list[OneSided]) -> OneSided | None:
        return next(filter(self._stops_there, suspects), None)

    def _stops_there(self, suspect: OneSided) -> bool:
        bare, rich = (self._side(suspect.action, suspect.flagged_lack_events == own) for own in (True, False))
        band = rich.cases[-1] / 3
        near, far = rich.events_in(0, band), rich.events_in(band, 2 * band)
        if not near or near > NEARLY_ALL * band:
            return False
        odds, odds_before = near / (band - near), far / max(band - far, 1e-9 * band)
        carried = odds * min(odds / odds_before, 1) if far else odds
        expected = self.event_scale * min(band, bare.cases[-1]) * carried / (1 + carried)
        found = self.event_scale * bare.events[-1]
        return found <= self.next_to_none * expected and math.sqrt(expected) - math.sqrt(found) >= BEYOND_CHANCE

    def rate_inside(self, min_group: int) -> tuple[float, float] | None:
        """The event rate and number of the labelled cases next to the action whose outcomes are mostly unknown."""
        unknown, labelled = self.sums[..., UNLABELLED].sum(axis=1), self.sums[..., :UNLABELLED].sum(axis=(1, 2))
        hidden = np.flatnonzero(unknown > 2 * labelled).tolist()
        if not hidden or len(hidden) == len(unknown):
            return None
        known_are_flagged = hidden[0] == 0
        action = next(at for at in range(len(unknown)) if at not in hidden) if known_are_flagged else hidden[0]
        side = self._side(action, known_are_flagged)
        cases = max(INSIDE * float(side.cases[-1]), FEWEST_INSIDE, 3 * min_group)
        if (
            cases > side.cases[-1] / 2 or np.count_nonzero(np.diff(side.cases)) < 2
        ):  # no score says which lie next to it
            return None
        widths = cases * np.linspace(0.6, 1.4, 17)  # one sharp end, off the model's grid, could single out a case
        return float(f"{sum(side.events_in(0, width) for width in widths) / widths.sum():.2g}"), float(f"{cases:.2g}")


def suspect_cut_offs(rule: SettledRule, flags: Flags) -> Iterator[OneSided]:
    """The boundaries with so few events on one side that a closer look is worth a pass over the rows."""
    totals = flags.sums()[:UNLABELLED]
    for action, name in enumerate(rule.named_boundaries, 1):
        flagged = flags.sums(name)[:UNLABELLED]
        passed = totals - flagged
        if not (flagged.sum() and passed.sum()):
            continue
        if passed[EVENTS] <= NEXT_TO_NONE * flagged[EVENTS] / 3:
            yield OneSided(action, flagged_lack_events=False)
        elif flagged[EVENTS] / flagged.sum() < passed[EVENTS] / passed.sum():
            yield OneSided(action, flagged_lack_events=True)
