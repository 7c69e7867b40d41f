"""How the limits changed between two reports, and what became of the earlier report's breaches.

It compares what each limit was applied to, not its line in the config. So narrowing a limit from every model to one
removes it from the others, and splitting one line into two changes nothing.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from rankcut.sections.comparison.records import BreachOutcome, EarlierBreach, LimitChange
from rankcut.sections.limits.records import STATUS_WORDS, LimitResult
from rankcut.sections.limits.verdict import is_past
from rankcut.sections.results import METRICS
from rankcut.text.messages import say
from rankcut.text.spelling import apart, fixed, listed, quoted, significant, stated

GRAVITY = {"red": 2, "amber": 1, "green": 0, "not_assessed": -1}
EAGERNESS = {"certain": 0, "estimate": 1, "possible": 2}  # of `breach_when`
CHANGE_ORDER = ("removed", "loosened", "tightened", "added")
OUTCOME_ORDER = get_args(BreachOutcome)


class LimitScope(NamedTuple):
    """What a limit is applied to."""

    metric: str
    model: str | None
    rule: str | None
    input: str | None
    versus: str | None
    by: str | None
    action: str | None

    @classmethod
    def of(cls, limit: LimitResult) -> "LimitScope":
        # A limit on drift holds for each period whether or not it says so, and only some records name the column.
        by = None if METRICS[limit.metric][1].name == "stability" else limit.by
        return cls(limit.metric, limit.model, limit.rule, limit.input, limit.versus, by, limit.action)


class BreachLevel(NamedTuple):
    """One amber or red level of a limit."""

    colour: str
    value: float
    breach_when: str

    def covers(self, other: "BreachLevel", low_is_bad: bool) -> bool:
        """Whether all that breaches the other level breaches this one too, and at least as gravely."""
        as_tight = self.value >= other.value if low_is_bad else self.value <= other.value
        as_eager = EAGERNESS[self.breach_when] >= EAGERNESS[other.breach_when]
        return as_tight and as_eager and GRAVITY[self.colour] >= GRAVITY[other.colour]

    def __str__(self) -> str:
        message = "{colour} at {value}" if self.breach_when == "estimate" else "{colour} at {value} when {when}"
        return say(message, colour=self.colour, value=stated(self.value), when=self.breach_when)


def limit_changes(before: Sequence[LimitResult], after: Sequence[LimitResult]) -> list[LimitChange]:
    """The weakened limits come first. One that is looser in any way is loosened, even if it is tighter in another."""
    old, new, changes = _by_scope(before), _by_scope(after), []
    for scope, (example, *_) in (old | new).items():
        was, now = _levels(old.get(scope, [])), _levels(new.get(scope, []))
        if change := _change(was, now, example.bad == "low"):
            earlier, later = (listed([str(level) for level in levels], 6) or None for levels in (was, now))
            subject = say("{subject} by {by}" if scope.by else "{subject}", subject=_subject(example), by=scope.by)
            before_and_now = {"before": earlier or say("no limit"), "now": later or say("no limit")}
            statement = say("{subject} had {before}, and now has {now}.", subject=subject, **before_and_now)
            fields = {"subject": subject, "before": earlier, "after": later, "statement": statement}
            changes.append(LimitChange(**scope._asdict(), change=change, **fields))
    return sorted(changes, key=lambda found: CHANGE_ORDER.index(found.change))


def earlier_breaches(before: Sequence[LimitResult], after: Sequence[LimitResult]) -> list[EarlierBreach]:
    """Each amber or red reading of the earlier report. Those that went away without being mended come first."""
    old, new, found = _by_scope(before), _by_scope(after), []
    for scope, records in old.items():
        change = _change(_levels(records), _levels(new.get(scope, [])), records[0].bad == "low")
        readings = _gravest_readings(new.get(scope, []))
        for place, was in _gravest_readings(records).items():
            if was.status in ("red", "amber") or was.fails_closed:
                now = readings.get(place)
                outcome = _outcome(was, now, change)
                found.append(
                    EarlierBreach(
                        **scope._asdict(),
                        slice=was.slice,
                        subject=_reading(was),
                        status_before=was.status,
                        value_before=was.value,
                        status_now=now.status if now else None,
                        value_now=now.value if now else None,
                        outcome=outcome,
                        statement=_statement(was, now, outcome),
                    )
                )
    return sorted(found, key=lambda breach: (OUTCOME_ORDER.index(breach.outcome), breach.status_before == "amber"))


def _by_scope(limits: Sequence[LimitResult]) -> dict[LimitScope, list[LimitResult]]:
    scopes: dict[LimitScope, list[LimitResult]] = {}
    for limit in limits:
        scopes.setdefault(LimitScope.of(limit), []).append(limit)
    return scopes


def _levels(limits: Sequence[LimitResult]) -> list[BreachLevel]:
    return list(dict.fromkeys(level for limit in limits for level in _levels_of(limit)))


def _levels_of(limit: LimitResult) -> Iterator[BreachLevel]:
    for colour, value in [("amber", limit.amber), ("red", limit.red)]:
        if value is not None:
            yield BreachLevel(colour, value, limit.breach_when)


def _change(
    was: list[BreachLevel], now: list[BreachLevel], low_is_bad: bool
) -> Literal["removed", "loosened", "tightened", "added"] | None:
    def all_covered(levels: list[BreachLevel], by: list[BreachLevel]) -> bool:
        return all(any(other.covers(level, low_is_bad) for other in by) for level in levels)

    if not (was and now):
        return "removed" if was else "added"
    if not all_covered(was, by=now):
        return "loosened"
    return None if all_covered(now, by=was) else "tightened"


def _gravest_readings(limits: Sequence[LimitResult]) -> dict[tuple[str | None, ...], LimitResult]:
    """One record for each slice or cell, since two lines of a config may watch the same reading."""
    return {(m.slice, m.scenario, m.cost_scheme): m for m in sorted(limits, key=_gravity)}


def _gravity(limit: LimitResult) -> int:
    return GRAVITY["red" if limit.fails_closed else limit.status]


def _outcome(was: LimitResult, now: LimitResult | None, change: str | None) -> BreachOutcome:
    if now is None:
        return "limit_removed" if change == "removed" else "not_measured"
    if now.status == "not_assessed":
        return "not_assessed"
    if _gravity(now) < _gravity(was) and change == "loosened" and _would_be_graver(now, was):
        return "limit_loosened"
    return "cleared" if now.status == "green" else "still_breached"


def _would_be_graver(now: LimitResult, was: LimitResult) -> bool:
    """Whether the earlier limit would give today's reading a graver status than it has."""
    if now.withheld:
        return False
    value = math.inf if now.value is None else now.value  # it has a status, so it is infinite
    ends = now.interval if now.interval and was.breach_when != "estimate" else (value, value)
    return any(
        is_past(ends, level.value, METRICS[now.metric][0], wholly=was.breach_when != "possible")
        for level in _levels_of(was)
        if GRAVITY[level.colour] > _gravity(now)
    )


def _subject(limit: LimitResult) -> str:
    """What a limit watches."""
    message = {
        (False, False): "{measure} of {name}",
        (True, False): "{measure} of {name} at {action} or stronger",
        (False, True): "{measure} of {name} less that of {other}",
        (True, True): "{measure} of {name} at {action} or stronger less that of {other}",
    }[bool(limit.action), bool(limit.versus)]
    name, action, other = (quoted(each or "") for each in (limit.subject, limit.action, limit.versus))
    return say(message, measure=limit.title, name=name, action=action, other=other)


def _reading(limit: LimitResult) -> str:
    """What a limit watches, and in which cell or slice."""
    subject = _subject(limit)
    if limit.scenario and limit.cost_scheme:
        cell = {"scenario": quoted(limit.scenario), "scheme": quoted(limit.cost_scheme)}
        return say("{subject} in {scenario} under {scheme}", subject=subject, **cell)
    if limit.slice is None:
        return subject
    if limit.by:
        return say("{subject} for {by} {group}", subject=subject, by=limit.by, group=quoted(limit.slice))
    return say("{subject} in {period}", subject=subject, period=limit.slice)


def _statement(was: LimitResult, now: LimitResult | None, outcome: BreachOutcome) -> str:
    def at(limit: LimitResult) -> str:
        if limit.value is None:
            return STATUS_WORDS[limit.status]
        levels = [level.value for each in (was, now) if each for level in _levels_of(each)]
        value = fixed(limit.value, min(10, max(apart(limit.value, level) for level in levels)))
        is_tiny = 0 < abs(limit.value) < 0.0005
        return say(
            "{status} at {value}",
            status=STATUS_WORDS[limit.status],
            value=significant(limit.value) if is_tiny else value,
        )

    if outcome == "limit_removed":
        message = "{reading} was {before}. Its limit was removed."
    elif now is None:
        message = "{reading} was {before}, and is not in this report."
    elif outcome == "limit_loosened":
        message = "{reading} was {before}. It is now {now} only because its limit was loosened."
    elif now.status == was.status:
        message = "{reading} was {before}, and is still {now}."
    else:
        message = "{reading} was {before}, and is now {now}."
    return say(message, reading=_reading(was), before=at(was), now=now and at(now))
