"""Tipping points in words, each tied to the assumption that it bears on."""

import math
from collections.abc import Iterator
from dataclasses import replace

from rankcut.assumptions.declarations import TippingStatement
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.costs.cost import RATES_CARRY_OVER
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell, TippingPoint
from rankcut.sections.decision.wording import SHORT_NAME, cause_in_words, cell_in_words
from rankcut.text.spelling import percent, quoted, significant, stated

RATES_ID = RATES_CARRY_OVER.id


def _log_odds(share: float) -> float:
    share = min(max(share, 1e-15), 1 - 1e-15)
    return math.log(share / (1 - share))


def _apart(now: float, then: float, share: bool) -> tuple[str, str]:
    """Two values, with enough digits to tell them apart."""
    spelt = (percent(now), percent(then)) if share else (significant(now), significant(then))
    for digits in range(4, 10):
        if spelt[0] != spelt[1] or math.isclose(now, then, rel_tol=1e-9):
            break
        scale, sign = (100, "%") if share else (1, "")
        spelt = (significant(scale * now, digits) + sign, significant(scale * then, digits) + sign)
    return spelt


def _sentence(cell: Cell, what: str, now: float, tip: TippingPoint, rising: bool, share: bool) -> str:
    start, end = _apart(now, tip.value, share)
    move = f"{'rises' if rising else 'falls'} from {start} to {'above' if rising else 'below'} {end}"
    if start == end:
        move = f"{'rises' if rising else 'falls'} at all from {start}"
    change = f"{quoted(cell.preferred)} gives way to {quoted(tip.successor)} if {what} {move}{cause_in_words(tip)}"
    return f"In {cell_in_words(cell)}, {change}."


def tipping_statements(decision: Decision, cites: Citations) -> list[TippingStatement]:
    # A run with another value for one of these would choose its `min_cost` threshold afresh.
    tuned_to = {name for rule in decision.rules if rule.method == "min_cost" for name in rule.assumptions}
    return [
        replace(tip, statement=f"{tip.statement[:-1]}, with thresholds unchanged.")
        if tip.assumption in tuned_to
        else tip
        for tip in _tips(decision, cites)
    ]


def _tips(decision: Decision, cites: Citations) -> Iterator[TippingStatement]:
    points = {point.rule: point for point in decision.operating_points}
    capacities = {scenario.name: scenario.capacity for scenario in decision.scenarios}
    barred = {rule.name for rule in decision.rules if rule.barred}
    baselines = {rule.name for rule in decision.rules if not rule.model}
    for cell in decision.cells:
        scenario, scheme, moves = cites.scenarios[cell.scenario][0], cites.schemes[cell.cost_scheme][0], cell.robustness
        for tip, rising in [(moves.prevalence_below, False), (moves.prevalence_above, True)]:
            if tip:
                text = _sentence(cell, "the share of cases that are events", cell.prevalence, tip, rising, share=True)
                # A nearer change to a baseline must not hide the one between two models, so it is a kind of its own.
                kind = "prevalence, with a baseline" if baselines & {cell.preferred, tip.successor} else "prevalence"
                yield TippingStatement(scenario, kind, abs(_log_odds(tip.value) - _log_odds(cell.prevalence)), text)
        for tip, rising in [(moves.cost_ratio_below, False), (moves.cost_ratio_above, True)]:
            if tip and cell.cost_ratio:
                text = _sentence(
                    cell, "the cost of a miss, counted in false alarms,", cell.cost_ratio, tip, rising, False
                )
                yield TippingStatement(scheme, "cost ratio", abs(math.log(tip.value / cell.cost_ratio)), text)
        point = points[cell.preferred]
        rule = quoted(cell.preferred) if len(cell.preferred) <= SHORT_NAME else "the former"
        for name, rate, tip in [
            (f"events that {rule} catches", point.sensitivity, moves.sensitivity_below),
            (f"non-events that {rule} passes", 1 - point.false_positive_rate, moves.specificity_below),
        ]:
            if tip:
                text = _sentence(cell, f"the share of {name}", rate, tip, rising=False, share=True)
                yield TippingStatement(RATES_ID, "rates", _log_odds(rate) - _log_odds(tip.value), text)
        shut_out = {c.rule for c in cell.costs if not c.feasible and c.excess < 0} - barred
        if shut_out and (capacity := capacities[cell.scenario]) is not None:
            projected = (p for p in decision.projections if p.scenario == cell.scenario and p.rule in shut_out)
            nearest = min(projected, key=lambda projection: projection.flagged)
            text = (
                f"In {cell_in_words(cell)}, {quoted(cell.preferred)} gives way to the cheaper {quoted(nearest.rule)} "
                f"if capacity rises from {stated(capacity)} to {math.ceil(nearest.flagged * (1 - 1e-12)):,}."
            )
            yield TippingStatement(
                scenario, "capacity", math.log(nearest.flagged / capacity) if capacity else math.inf, text
            )
