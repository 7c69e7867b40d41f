"""The tables of what leaving the champion would save, and of whom that would treat differently."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rankcut.exhibits.formats import AMOUNT, COUNT, PERCENT, ROUGH, each
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.records.base import WITHHELD
from rankcut.sections.decision.exhibits.cost_tables import CELL, in_cell
from rankcut.sections.decision.exhibits.labels import cell_heading
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alternatives import Swap
from rankcut.sections.decision.records.champion import Saving
from rankcut.sections.decision.wording import level
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import quoted

MOST_SAVINGS = 18
MOST_AMOUNTS = 1  # on the page


def tables(decision: Decision) -> Iterator[Table]:
    champion, retune = quoted(decision.champion or ""), decision.retune
    if savings := [*decision.savings, *(retune.savings if retune else ())]:
        title = say("What each rule would save against {champion}", champion=champion)
        subtitle = "" if decision.costs_hold else say("On the {cases} with an outcome alone")
        yield _savings("savings", title, subtitle, savings, decision, on_page=decision.costs_hold)
    if (recent := decision.since_change) and recent.events is not None:
        periods = " to ".join(dict.fromkeys([recent.first_period, recent.last_period]))
        subtitle = say("On {periods} alone, with {number}", periods=periods, number=how_many(recent.events, "event"))
        title = say("The savings since the change")
        yield _savings("savings-since-change", title, subtitle, recent.savings, decision, on_page=bool(recent.differs))
    if decision.unknown_outcomes:
        yield _bounds(decision)
    if swaps := [*decision.swaps, *([retune.swap] if retune and retune.swap else ())]:
        yield _swaps(swaps, decision)
        yield _moves(swaps, decision)


def _finding(saving: Saving) -> str:
    if not saving.usable:
        return say("cannot be used")
    if saving.beats_champion:
        words = say("clear saving" if saving.clear else "could be noise")
        return say("{finding}, from queue order", finding=words) if saving.from_queue_order else words
    could_save = saving.saving < 0 and saving.interval and saving.interval[1] >= 0
    return say("dearer, but could be noise" if could_save else "no saving")


def _savings(key: str, title: str, subtitle: str, savings: list[Saving], decision: Decision, on_page: bool) -> Table:
    notes = [say("A saving leaves out the cost of making the change.")]
    if levels := sorted({saving.level for saving in savings if saving.level}):
        widened = "Intervals are at least {level}, to allow for the number of rivals."
        notes.append(say("Intervals are {level}." if levels == [0.95] else widened, level=level(levels[0])))
    if any(saving.clear and not saving.interval for saving in savings):
        notes.append(say("Rates that were not measured have no interval, so any saving between them counts as clear."))
    if decision.retune or any(rule.cross_validated for rule in decision.rules):
        again = "Chosen thresholds are not cross-validated again here, so their savings are slightly optimistic."
        notes.append(
            say("Chosen thresholds are cross-validated, and get wider intervals." if key == "savings" else again)
        )
    cells = {(cell.scenario, cell.cost_scheme): (place, cell) for place, cell in enumerate(decision.cells)}
    in_order = sorted(savings, key=lambda saving: cells[saving.scenario, saving.cost_scheme][0])
    return Table(
        key,
        title,
        [in_cell(cells[saving.scenario, saving.cost_scheme][1], saving) for saving in in_order],
        [
            *CELL,
            Column("Rule", "rule"),
            Column("Saving", "saving", AMOUNT, rounded_to="interval"),
            Column("Interval", "interval", AMOUNT.interval, rounded_to="interval"),
            Column("Level", "level", each(level, "0.00%"), on_page=False),
            Column("Finding", _finding),
        ],
        subtitle=subtitle,
        notes=notes,
        group=lambda row: cell_heading(row, decision),
        tone=lambda saving: "strong" if saving.clear else "",
        abridge=_largest_of_each_cell(savings, decision),
        on_page=on_page,
    )


def _largest_of_each_cell(savings: list[Saving], decision: Decision) -> Abridge:
    baselines = {rule.name for rule in decision.rules if rule.baseline}
    ranks: dict[tuple[str, str, str], float] = {}
    taken: Counter[tuple[str, str]] = Counter()
    for saving in sorted(savings, key=lambda saving: (not saving.usable, -saving.saving)):
        cell = saving.scenario, saving.cost_scheme
        is_idle = saving.rule in baselines and not saving.beats_champion and taken[cell]
        ranks[*cell, saving.rule] = math.inf if is_idle else taken[cell]
        taken[cell] += 1
    kept = "the largest savings, without the baselines that save nothing"
    return Abridge(MOST_SAVINGS, lambda row: ranks[row.scenario, row.cost_scheme, row.rule], kept)


def _bounds(decision: Decision) -> Table:
    units, found = {scheme.name: scheme.unit for scheme in decision.cost_schemes}, decision.unknown_outcomes
    over, rate = "Saving", say("Break-even {event} rate")
    notes = [
        say(
            "At worst and at best, the {cases} with no outcome have the lowest or highest {event} rate that is assumed."
        ),
        say("A rule pays if those that it treats differently have {an_event} rate on that side of its break-even."),
    ]
    if any(row.trial_cases for row in found):
        notes.append(say("A trial that observes so many of them, drawn at random, has an 80% chance of settling it."))
    if inside := decision.rate_inside_cut_off:
        message = "Among about {number} just inside today's cut-off, the {event} rate is {rate}."
        notes.append(say(message, number=how_many(inside.cases, "case"), rate=PERCENT.speller([])(inside.rate)))
    return Table(
        "unknown-outcomes",
        say(
            "What each rule could save against {champion}, with outcomes unknown",
            champion=quoted(decision.champion or ""),
        ),
        found,
        [
            Column("Cost scheme", "cost_scheme", on_page=False),
            Column("Rule", "rule"),
            Column("Unknown, treated differently", "cases", COUNT),
            Column("At worst", lambda row: row.saving_bounds[0], ROUGH, over),
            Column("At best", lambda row: row.saving_bounds[1], ROUGH, over),
            Column("With sampling error", "interval", ROUGH.interval, over),
            Column("Rate", "break_even_rate", PERCENT, rate),
            Column("Pays", lambda row: {True: "below it", False: "above it", None: None}[row.pays_below], over=rate),
            Column("Random trial needed", "trial_cases", ROUGH),
        ],
        subtitle=say("On all {number}, before any capacity", number=how_many(round(found[0].sample_cases), "case")),
        notes=notes,
        group=lambda row: say(
            "{scheme}: {unit}" if len(units) > 1 else "In {unit}", scheme=row.cost_scheme, unit=units[row.cost_scheme]
        ),
        tone=lambda row: "strong" if row.clear else "",
        abridge=Abridge(12, lambda row: -row.saving_bounds[1] > 0, "first the rules that could save"),
    )


def _swaps(swaps: Sequence[Swap], decision: Decision) -> Table:
    has_unknown = any(swap.added_unknown or swap.dropped_unknown for swap in swaps)

    def columns(side: str, over: str) -> Iterator[Column]:
        yield Column(say("{Events}"), f"{side}_events", COUNT, over)
        yield Column(say("{Non_events}"), f"{side}_non_events", COUNT, over)
        if has_unknown:
            yield Column("Unknown", f"{side}_unknown", COUNT, over)
        for place, amount in enumerate(swaps[0].amounts):
            heading = say(
                "{column} of the {events}" if amount.of_events else "{column} of the {non_events}", column=amount.column
            )

            def value(swap: Swap, place: int = place) -> float | None:
                return getattr(swap.amounts[place], side)

            yield Column(heading, value, AMOUNT, over, WITHHELD, on_page=place < MOST_AMOUNTS)

    added, dropped = "Newly flagged", "Newly passed"
    if decision.has_named_actions and len(decision.actions) == 2:
        mild, strong = map(quoted, decision.actions)
        added, dropped = (say("From {old} to {new}", old=old, new=new) for old, new in [(mild, strong), (strong, mild)])
    return Table(
        "swaps",
        say("Whom a change from {champion} would treat differently", champion=quoted(swaps[0].champion)),
        swaps,
        [Column("Change to", "rule"), *columns("added", added), *columns("dropped", dropped)],
        subtitle=say("{Cases} in the sample"),
        abridge=Abridge(12),
        on_page=len(decision.actions) == 2,
    )


def _moves(swaps: Sequence[Swap], decision: Decision) -> Table:
    """Against a recorded action, these are the overrides."""
    recorded = {rule.name for rule in decision.rules if rule.method == "recorded"}
    advised = decision.advised_rule
    unit = next((scheme.unit for scheme in decision.cost_schemes if scheme.name == swaps[0].cost_scheme), None)

    def heading(row: Any) -> str:
        is_override = recorded & {row.rule, row.champion}
        return say("To {rule}: the overrides" if is_override else "To {rule}", rule=quoted(row.rule))

    def rank(row: Any) -> float:
        return -1 if advised and row.rule == advised.name else 0 if recorded & {row.rule, row.champion} else 1

    rows = [
        joined(move, rule=swap.rule, champion=swap.champion, withheld=swap.withheld)
        for swap in swaps
        for move in swap.moves
    ]
    money = say("In {unit}", unit=unit)
    return Table(
        "moves",
        say("Whom a change from {champion} would treat differently", champion=quoted(swaps[0].champion)),
        rows,
        [
            Column("Change to", "rule", on_page=False),
            Column("Old action", "old"),
            Column("New action", "to"),
            Column(say("{Events}"), "events", COUNT),
            Column(say("{Non_events}"), "non_events", COUNT),
            *([Column("Unknown", "unknown", COUNT)] if any(row.unknown for row in rows) else []),
            *(
                [
                    Column("Loss at stake", "loss", ROUGH, money, WITHHELD),
                    Column("Saving", "saving", ROUGH, money, WITHHELD),
                ]
                if unit
                else []
            ),
        ],
        subtitle=say("{Cases} in the sample, before any capacity"),
        cites=swaps,
        group=heading,
        abridge=Abridge(16, rank, "first the advised rule and the overrides"),
        on_page=len(decision.actions) > 2 or bool(recorded),
    )
