"""The tables of policies: what each action does, the thresholds and SQL to deploy, and costs by slice."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from rankcut.exhibits import slices
from rankcut.exhibits.formats import COUNT, PERCENT, RATIO, ROUGH, THRESHOLD
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.records.base import POOL
from rankcut.sections.decision.exhibits.cost_tables import CELL, in_cell
from rankcut.sections.decision.exhibits.labels import cell_heading, flag_meaning
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.rules import Rule, SliceCost
from rankcut.text.messages import say
from rankcut.text.spelling import listed, quoted

MOST_SQL_LINES = 60  # on the page
SQL_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\w+|.""", re.DOTALL)
MOST_ROWS = 24


def tables(decision: Decision) -> Iterator[Table]:
    rules = [*decision.rules, *([decision.retune.rule] if decision.retune else ())]
    # The page follows the rule in use and the one that is advised or, with no advice, the cheapest.
    leading = {decision.champion, decision.advised_rule and decision.advised_rule.name}
    leading |= set() if decision.recommendation else {cell.preferred for cell in decision.cells}
    leading |= set() if decision.cells else {rule.name for rule in rules if not rule.baseline}
    yield _actions_in_sample(decision, rules)
    yield _actions(decision, leading)
    yield _group_thresholds(decision, [rule for rule in rules if rule.groups])
    yield _sql(decision, [rule for rule in rules if not rule.baseline], leading)
    for number, by, records in slices.by_column(decision.slice_costs):
        yield _slice_costs(decision, number, by, records)


def _actions_in_sample(decision: Decision, rules: list[Rule]) -> Table:
    rows = [joined(each, rule=rule.name) for rule in rules if not rule.baseline for each in rule.actions]
    return Table(
        "actions-in-sample",
        say("What each rule did in the sample, before any capacity"),
        rows,
        [
            Column("Rule", "rule", on_page=False),
            Column("Action", "action"),
            Column("Threshold", "printed_threshold", THRESHOLD),
            Column(say("{Events}"), "events", COUNT),
            Column(say("{Non_events}"), "non_events", COUNT),
            *([Column("No outcome", "no_outcome", COUNT)] if any(row.no_outcome for row in rows) else []),
        ],
        cites=rules,
        group=attrgetter("rule"),
        abridge=Abridge(MOST_ROWS),
        on_page=len(decision.actions) > 2 and not (decision.cells and decision.costs_hold),
    )


def _actions(decision: Decision, leading: set[Any]) -> Table:
    retune, baselines = decision.retune, {rule.name for rule in decision.rules if rule.baseline}
    loads = {(each.scenario, each.rule): each.actions for each in decision.projections_with_retune}
    rows = [
        in_cell(cell, price, **vars(load) | {"rule": cost.rule, "cases": load.events + load.non_events})
        for place, cell in enumerate(decision.cells)
        for cost in (*cell.costs, *([retune.cells[place].cost] if retune else ()))
        if cost.rule not in baselines
        for price, load in zip(cost.actions, loads[cell.scenario, cost.rule], strict=True)
    ]
    over = say("Full queue")
    # The page has the first cell, and the first in which a leading rule's queue is full.
    queued = [row for row in rows if row.overflow and row.rule in leading]
    shown = {(row.scenario, row.cost_scheme) for row in (*rows[:1], *queued[:1])}
    columns = [
        *CELL,
        Column("Rule", "rule", on_page=False),
        Column("Action", "action"),
        Column(say("{Cases}"), "cases", ROUGH),
        Column(say("{Events}"), "events", ROUGH),
        Column(say("{Non_events}"), "non_events", ROUGH),
        Column("Loss stopped", "stopped", ROUGH),
        Column("Cost", "cost", ROUGH),
        Column("Load", "load", ROUGH, over, on_page=False),
        Column("Load", lambda row: row.load if row.overflow else None, ROUGH, over, in_full=False),
        Column("No place", lambda row: row.overflow or None, ROUGH, over),
        Column("Next place saves", "next_place_saves", ROUGH, over),
    ]

    def rank(row: Any) -> float:
        return row.rule not in leading if (row.scenario, row.cost_scheme) in shown else float("inf")

    return Table(
        "actions",
        say("What each action does and costs"),
        rows,
        columns,
        subtitle=say("Once any full queue is worked"),
        notes=[
            say("The load is all the {cases} sent to an action. Those with no place get the rule's next milder one.")
        ]
        if queued
        else [],
        cites=decision.cells,
        group=lambda row: say("{rule}, {cell}", rule=quoted(row.rule), cell=cell_heading(row, decision)),
        abridge=Abridge(
            MOST_ROWS // len(decision.actions) * len(decision.actions) if decision.actions[2:] else 8,
            rank,
            "the main scenarios and rules",
        ),
        on_page=decision.costs_hold and (len(decision.actions) > 2 or bool(queued)),
    )


def _group_thresholds(decision: Decision, rules: list[Rule]) -> Table:
    def threshold(action: str) -> Column:
        return Column(action, lambda row: row.thresholds.get(action), THRESHOLD, "Threshold")

    def too_small(rule: Rule) -> str:
        groups = [
            say("some very small groups") if name == POOL else quoted(name) for name in rule.groups_tuned_together
        ]
        message = "For {rule}, these had too few {events} to be tuned alone, and count as other: {groups}."
        return say(message, rule=quoted(rule.name), groups=listed(groups, 8))

    notes = flag_meaning(decision)
    if any(len(group.thresholds) < len(decision.actions) - 1 for rule in rules for group in rule.groups):
        notes.append(say("Where a threshold is blank, the group never gets that action."))
    notes += [too_small(rule) for rule in rules if rule.groups_tuned_together]
    return Table(
        "group-thresholds",
        say("Thresholds by group"),
        [joined(group, rule=rule.name, by=rule.by) for rule in rules for group in rule.groups],
        [
            Column("Rule", "rule", on_page=False),
            Column("Group", lambda row: say("any other") if row.group is None else row.group),
            *map(threshold, decision.actions[1:]),
            Column("Share flagged", "flag_rate", PERCENT),
            Column("Ratio to the largest group", "flag_ratio", RATIO),
        ],
        notes=notes,
        cites=rules,
        group=lambda row: say("{rule}, by {column}", rule=row.rule, column=row.by),
        abridge=Abridge(MOST_ROWS),
    )


@dataclass(frozen=True)
class SqlLine:
    rule: str
    text: str
    is_nested: bool


def sql_lines(rule: Rule) -> Iterator[SqlLine]:
    """The expression with a line for each branch. A CASE within a condition or a score stays on its line."""
    line, last = "", ""
    gives_action: list[bool] = []  # for each CASE that is open
    is_nested = False
    for token in SQL_TOKEN.findall(rule.sql or ""):
        if token == "CASE":
            gives_action.append(all(gives_action) and last in ("", "THEN", "ELSE"))
        elif token in ("WHEN", "ELSE") and all(gives_action):
            if line != "CASE ":
                yield SqlLine(rule.name, line.strip(), is_nested)
                line = ""
            is_nested = len(gives_action) > 1
        elif token == "END":
            gives_action.pop()
        line, last = line + token, token.strip() or last
    yield SqlLine(rule.name, line, is_nested)


def _sql(decision: Decision, rules: list[Rule], leading: set[Any]) -> Table:
    advised = decision.advised_rule
    shown = {advised.name} if advised and advised.name != decision.champion else leading
    has_policy = len(decision.actions) > 2 or any(
        rule.sql and rule.threshold is None and not rule.baseline and rule.method != "flag" for rule in rules
    )
    lines = [line for rule in rules if rule.sql for line in sql_lines(rule)]
    unwritten = [quoted(rule.name) for rule in rules if not rule.sql and rule.method != "stated"]
    note = "There is no SQL for {rules}, since SQLite and PostgreSQL would not agree on some part."

    def rank(line: SqlLine) -> float:
        return 0 if line.rule in shown else float("inf")

    return Table(
        "sql",
        say("The rules as SQL"),
        lines,
        [Column("Rule", "rule", on_page=False), Column("Expression", "text")],
        subtitle=say("A rule's lines make one expression. It gives a row its action, in SQLite and in PostgreSQL"),
        notes=[say(note, rules=listed(unwritten))] if unwritten else [],
        cites=rules,
        group=attrgetter("rule"),
        tone=lambda line: "sql nested" if line.is_nested else "sql",
        abridge=Abridge(MOST_SQL_LINES, rank, "the rule that the advice is about"),
        on_page=has_policy and any(line.rule in shown for line in lines),
    )


def _slice_costs(decision: Decision, number: int, by: str, records: list[SliceCost]) -> Table:
    advised, scheme = decision.advised_rule, decision.cost_schemes[0]
    shown = advised.name if advised and any(each.rule == advised.name for each in records) else records[0].rule

    def share(place: int, action: str) -> Column:
        return Column(action, lambda row: row.shares and row.shares[place], PERCENT, say("Share of {cases}"))

    units = {each.name: each.unit for each in decision.cost_schemes}
    return Table(
        f"costs-by-{number}",
        say("Actions and costs by {column}", column=by),
        records,
        [
            Column("Rule", "rule", on_page=False),
            Column("Cost scheme", "cost_scheme", on_page=False),
            *slices.leading_columns(records),
            *(share(place, action) for place, action in enumerate(decision.actions) if place),
            Column("Cost", "cost", ROUGH),
            Column("Saving", "saving", ROUGH),
        ],
        subtitle=say("In the sample, before any capacity and without cross-validation"),
        notes=[say("Savings are against {rule}.", rule=quoted(decision.champion))] if decision.champion else [],
        group=lambda row: say(
            "{rule}, {scheme}: {unit}" if len(units) > 1 else "{rule}: {unit}",
            rule=row.rule,
            scheme=row.cost_scheme,
            unit=units[row.cost_scheme],
        ),
        abridge=Abridge(
            14, lambda row: 0 if (row.rule, row.cost_scheme) == (shown, scheme.name) else float("inf"), "one rule"
        ),
        on_page=len(decision.actions) > 2 and decision.costs_hold,
    )
