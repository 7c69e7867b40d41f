"""What each rule catches of the amounts that price a miss."""

from dataclasses import replace
from typing import Any

from rankcut.sections.decision.analysis.costs.uncertainty import UNSEEN_AMOUNT
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.points import OperatingPoint
from rankcut.sections.decision.metrics.amounts import AMOUNT_CAUGHT, CaughtAmount
from rankcut.sections.decision.records.rules import AmountCaught
from rankcut.tally.flags import Flags


def caught_amount(flags: Flags, rule: str, column: str, held_out: OperatingPoint | None = None) -> CaughtAmount:
    """The share r = Σ flagged amounts / Σ amounts, and how many events of equal amount it is worth.

    The variance of r is that of the mean of (flagged amount − r × amount), over the squared mean amount. See Cochran
    (1977), Sampling Techniques, chapter 6. The size is r (1 − r) / variance, and at most Kish's size of the amounts.
    As for costs, those include one unseen amount of twice the largest, since a sample usually lacks a heavy tail's end.
    """
    events, flagged, every = flags.side(True), flags.flagged(rule, True, column), flags.every(True, column)
    total = float(every @ events.sums)
    if total <= 0:
        return CaughtAmount(None)
    share = min(float(flagged @ events.sums) / total, 1.0)
    largest = flags.largest.events[flags.amounts.events.index(column)].given_mean(total / float(events.sums[0]))
    squares = float(every @ events.products @ every)
    size = min((total + unseen) ** 2 / (squares + unseen**2) for unseen in (0.0, UNSEEN_AMOUNT * largest))
    deviation = (flagged - share * every) * events.sums[0] / total
    if 0 < share < 1 and (variance := flags.joint.variance_of_means(deviation, 0 * flags.every(False)).events):
        size = min(size, share * (1 - share) / variance)
    caught = CaughtAmount(share, share, max(size, 1.0))
    if held_out is None:
        return caught
    of_events = held_out.events
    return replace(caught, share=of_events.flagged[column] / (of_events.flagged[column] + of_events.passed[column]))


def amounts_caught(
    flags: Flags, rule: str, columns: list[str], held_out: OperatingPoint | None = None
) -> list[AmountCaught]:
    estimates = {column: AMOUNT_CAUGHT.estimate(caught_amount(flags, rule, column, held_out)) for column in columns}
    return [AmountCaught(column=name, share=found.value, interval=found.interval) for name, found in estimates.items()]


def with_amounts(rule: EvaluatedRule, flags: Flags | None, columns: list[str]) -> EvaluatedRule:
    """The rule with `amounts_caught` in its record."""
    if not (flags and rule.measured and columns):
        return rule
    update: dict[str, object] = {"amounts_caught": amounts_caught(flags, rule.name, columns)}
    if held_out := rule.record.cross_validated:
        caught = amounts_caught(flags, rule.name, columns, rule.point)
        update["cross_validated"] = held_out.model_copy(update={"amounts_caught": caught})
    return replace(rule, record=rule.record.model_copy(update=update))


def amounts_by_rule(rules: list[EvaluatedRule], flags: Flags | None, columns: list[str]) -> dict[Any, CaughtAmount]:
    """What a limit reads, by rule and column."""
    return {
        (rule.name, column): caught_amount(flags, rule.name, column, rule.point if rule.held_out else None)
        for rule in rules
        if flags and rule.measured
        for column in columns
    }
