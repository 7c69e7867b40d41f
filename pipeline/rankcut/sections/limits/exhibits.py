"""The table of limits."""

from collections import Counter
from collections.abc import Collection, Iterator
from types import SimpleNamespace

from rankcut.exhibits import slices
from rankcut.exhibits.formats import COUNT, DECIMAL, SPELT, STATED, each
from rankcut.exhibits.table import Abridge, Column, Null, Table
from rankcut.sections.limits.alerts import severity
from rankcut.sections.limits.records import STATUS_WORDS, LimitResult
from rankcut.sections.results import METRICS
from rankcut.text import spelling
from rankcut.text.messages import say

MOST_BREACHES = 30  # in the brief
CONFIDENCE = each(lambda level: spelling.stated_percent(level) if level == 0.95 else spelling.percent(level), "0.000%")


def limit_tables(limits: list[LimitResult], periods: Collection[str]) -> Iterator[Table]:
    turns = _place_within_limit(limits)
    intervals = [
        Column("Interval", "interval", DECIMAL.interval, on_page=False),
        Column("Interval", _interval, SPELT, in_full=False),
        Column("Level", "confidence", CONFIDENCE),
    ]
    yield Table(
        "limits",
        "Each limit and its status",
        sorted(limits, key=lambda limit: (severity(limit), limit.status == "green" and limit.slice is not None)),
        [
            Column("Status", lambda limit: STATUS_WORDS[limit.status], on_page=False),
            Column("Status", _status, in_full=False),
            Column("Measure", "title"),
            Column("Of", _of),
            Column("Where", _where, on_page=False),
            Column("Where", lambda limit: _where(limit, periods), in_full=False),
            Column("Value", "value", DECIMAL, on_page=False),
            Column("Value", _value, SPELT, in_full=False),
            *(intervals if any(limit.interval for limit in limits) else []),
            Column("Breached when", _breached_when),
            Column("Amber", "amber", STATED),
            Column("Red", "red", STATED),
            Column("Could be noise", lambda m: {True: "yes", False: "no"}.get(m.could_be_noise), on_page=False),
            Column("Finding", "statement", on_page=False),
        ],
        notes=list(_notes(limits)),
        tone=lambda limit: "red" if limit.fails_closed else limit.status,
        abridge=Abridge(
            8,
            lambda limit: (
                severity(limit) + (0.5 if limit.slice is not None else 0) + 0.4 * turns[id(limit)] / len(limits)
            ),
            "every breach, then those not assessed, then those on the whole sample",
        ),
    )
    if has_many_breaches(limits):
        yield _counts_table(limits)


def tally_in_words(limits: list[LimitResult]) -> str:
    if len(limits) == 1:
        return say("The one check is {status}.", status=STATUS_WORDS[limits[0].status])
    counts = Counter(limit.status for limit in limits)
    parts = [f"{spelling.whole(counts[status])} {word}" for status, word in STATUS_WORDS.items() if counts[status]]
    return say("The {number} checks give {counts}.", number=spelling.whole(len(limits)), counts=spelling.listed(parts))


def _of(limit: LimitResult) -> str:
    watched = say("{name} less {other}" if limit.versus else "{name}", name=limit.subject, other=limit.versus)
    if not limit.action:
        return watched
    return say("{watched}, at {action} or stronger", watched=watched, action=spelling.quoted(limit.action))


def _place_within_limit(limits: list[LimitResult]) -> dict[int, int]:
    """Each check's place among its limit's, the surest first. So one limit's slices cannot fill the table."""
    taken: Counter[object] = Counter()
    turns = {}
    for limit in sorted(limits, key=lambda limit: (bool(limit.could_be_noise), limit.small)):
        key = (limit.status, limit.title, limit.subject, limit.by)
        turns[id(limit)] = taken[key] if severity(limit) < 0 else 0
        taken[key] += 1
    return turns


def has_many_breaches(limits: list[LimitResult]) -> bool:
    return sum(severity(limit) < 0 for limit in limits) > MOST_BREACHES


def _counts_table(limits: list[LimitResult]) -> Table:
    """Too many breaches for the brief are counted, for each measure and breakdown."""
    groups: dict[tuple[str, str], list[LimitResult]] = {}
    for limit in limits:
        groups.setdefault((limit.metric, limit.by or "overall"), []).append(limit)
    rows = [
        SimpleNamespace(
            metric=metric,
            title=METRICS[metric][0].title,
            by=by,
            checks=len(same),
            **{status: sum(limit.status == status for limit in same) for status in STATUS_WORDS},
            could_be_noise=sum(bool(limit.could_be_noise) for limit in same),
        )
        for (metric, by), same in groups.items()
    ]
    return Table(
        "limit-counts",
        "The checks, counted by measure and status",
        sorted(rows, key=lambda row: (-row.red, -row.amber)),
        [
            Column("Measure", "title"),
            Column("By", "by"),
            Column("Checks", "checks", COUNT),
            *(Column(word.capitalize(), status, COUNT) for status, word in STATUS_WORDS.items()),
            Column("Breaches that could be noise", "could_be_noise", COUNT),
        ],
        cites=limits,
        tone=lambda row: "red" if row.red else "amber" if row.amber else "",
        abridge=Abridge(MOST_BREACHES, kept="those with the most breaches"),
    )


def _notes(limits: list[LimitResult]) -> Iterator[str]:
    yield "A value at a limit is within it."
    if any(limit.could_be_noise for limit in limits):
        yield "‡ Could be noise: the sample does not rule out a value within the limit."
    if any(limit.fails_closed for limit in limits):
        yield "A red limit on the whole sample that cannot be assessed counts as a red breach."
    if any((limit.confidence or 0) > 0.95 for limit in limits):
        yield "A level above 95% allows for the number of slices."
    yield from slices.small_note(limits)
    if any(limit.small and limit.status == "not_assessed" and limit.value is not None for limit in limits):
        yield "A small slice is not assessed unless its interval settles the matter."


def _status(limit: LimitResult) -> str:
    return STATUS_WORDS[limit.status] + ("\N{NO-BREAK SPACE}‡" if limit.could_be_noise else "")


def _where(limit: LimitResult, periods: Collection[str] = ()) -> str:
    """A period needs no column's name before it."""
    if limit.scenario is not None:
        return f"{limit.scenario}, {limit.cost_scheme}"
    if limit.slice is None:
        return "overall"
    return (f"{limit.by}: " if limit.by and limit.slice not in periods else "") + slices.label(limit.slice, limit.small)


def _breached_when(limit: LimitResult) -> str:
    far = f"this far from {spelling.stated(limit.ideal or 0)}"
    side = {"low": "below", "high": "above", "far": far, "ratio": "this factor from 1"}[limit.bad]
    return {"estimate": side, "certain": f"certainly {side}", "possible": f"possibly {side}"}[limit.breach_when]


def _number(value: float, limit: LimitResult) -> str:
    bounds = [level for level in (limit.amber, limit.red) if level is not None]
    if limit.ideal is not None:
        bounds = [limit.ideal + sign * distance for distance in bounds for sign in (-1, 1)]
    elif limit.bad == "ratio":
        bounds += [1 / level for level in bounds]
    if limit.scenario is not None and abs(value) >= 100:
        return spelling.clear_of(value, bounds, 0)
    return spelling.clear_of(value, bounds, 5 if 0 < abs(limit.value or 0) < 0.01 else 3)


def _value(limit: LimitResult) -> str | Null:
    if limit.value is not None:
        return _number(limit.value, limit)
    is_undefined = limit.withheld or limit.status == "not_assessed"
    return Null(limit.undefined.get("value", "It is undefined")) if is_undefined else "infinite"


def _interval(limit: LimitResult) -> str | Null | None:
    if limit.interval:
        return " to ".join(_number(end, limit) for end in limit.interval)
    return Null(limit.undefined["interval"]) if "interval" in limit.undefined else None
