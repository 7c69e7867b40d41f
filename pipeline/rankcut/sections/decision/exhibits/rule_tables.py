"""The decision section's tables of what each rule flags."""

import math
from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import Any

from rankcut.exhibits import slices
from rankcut.exhibits.formats import AMOUNT, COUNT, DIFFERENCE, PERCENT, STATED, THRESHOLD
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.sections.decision.exhibits import measures
from rankcut.sections.decision.exhibits.carry_over_table import carry_over_table
from rankcut.sections.decision.exhibits.labels import flag_meaning
from rankcut.sections.decision.exhibits.ratios import ratios
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.rules import Confusion, DecisionSlice
from rankcut.sections.metric import metrics_of
from rankcut.text import spelling
from rankcut.text.messages import how_many, places_for, say

RULE = attrgetter("rule")
INTERVALS = [name for name in Confusion.model_fields if name.endswith("_interval")]
METRIC_KEYS = [metric.key for metric in metrics_of(Confusion)]
CLASS_RATES = ("sensitivity", "specificity")  # all that is known of a rule with stated rates


def tables(decision: Decision, breached: slices.Breached) -> Iterator[Table]:
    if all(rule.baseline for rule in decision.rules) and not decision.cells:
        return
    yield from _rules(decision)
    yield from measures.tables(decision.rules)
    yield from _projections(decision)
    yield Table(
        "net-benefit",
        "Net benefit",
        decision.net_benefit,
        [
            Column("Model", "model"),
            Column("Threshold", "threshold", STATED),
            Column("Net benefit", "value", DIFFERENCE),
        ],
    )
    for number, by, records in slices.by_column(decision.slices):
        yield from _slices(number, by, records, breached)
    yield carry_over_table(decision.carry_over)


def _counts(decision: Decision) -> list[Column]:
    flagged, missed, passed = "Flagged", "Missed", "Passed"
    if decision.has_named_actions and len(decision.actions) == 2:
        missed, flagged = map(spelling.capitalised, decision.actions)
        passed = missed
    return [
        Column(f"{flagged} (TP)", "tp", COUNT, over=say("{Events}")),
        Column(f"{missed} (FN)", "fn", COUNT, over=say("{Events}")),
        Column(f"{flagged} (FP)", "fp", COUNT, over=say("{Non_events}")),
        Column(f"{passed} (TN)", "tn", COUNT, over=say("{Non_events}")),
    ]


def _rate_columns(
    *, with_interval: Collection[str] = (), off_page: Collection[str] = (), without: Collection[str] = ()
) -> Iterator[Column]:
    """A value and an interval for each metric. The page shows the interval only for those `with_interval`."""
    for metric in (metric for metric in metrics_of(Confusion) if metric.key not in without):
        name, on_page, paired = metric.heading or metric.title, metric.key not in off_page, metric.key in with_interval
        yield Column(
            "Rate" if paired else name, metric.key, metric.format, over=name if paired else "", on_page=on_page
        )
        if metric.interval_key in Confusion.model_fields:
            yield Column(
                "95% interval", metric.interval_key, metric.format.interval, over=name, on_page=on_page and paired
            )


def _rules(decision: Decision) -> Iterator[Table]:
    rules = [*decision.rules, *([decision.retune.rule] if decision.retune else ())]
    yield Table(
        "rules",
        "The rules, and where they came from",
        rules,
        [
            Column("Rule", "name"),
            Column("Model", "model", on_page=False),
            Column("Threshold", "printed_threshold", THRESHOLD, on_page=False),
            Column("What it does", "description"),
            Column("Origin", lambda rule: " ".join(filter(None, [rule.origin, rule.barred]))),
        ],
        abridge=Abridge(
            20,
            lambda rule: math.inf if rule.baseline and rule.name != decision.champion else 0,
            "all but the baselines",
        ),
    )
    rows: list[Any] = []
    for rule in rules:
        rows.append(rule)
        if rule.cross_validated:
            reasons = dict.fromkeys(INTERVALS, "It is not estimated under cross-validation") | {
                "precision": say("No {case} is flagged")
            }
            rows.append(joined(rule.cross_validated, name=f"{rule.name}, cross-validated", undefined=reasons))
    optimism = (
        "A threshold looks better than it is on the rows that it was chosen on. Its cross-validated row judges each "
        "part of the sample by a threshold chosen on the rest, and only that row is costed."
    )
    yield Table(
        "confusion",
        "What each rule did in the sample",
        [row for row in rows if row.tp is not None],
        [Column("Rule", "name"), *_counts(decision), *_rate_columns(without=set(METRIC_KEYS) - {"flag_rate"})],
        notes=[optimism] if any(rule.cross_validated for rule in rules) else [],
        abridge=Abridge(24, lambda row: math.inf if getattr(row, "baseline", False) else 0, "all but the baselines"),
        on_page=len(decision.actions) == 2 and decision.costs_hold,
    )
    measured = any(rule.tp is not None for rule in rules)
    need_cases = set(METRIC_KEYS) - set(CLASS_RATES)
    rates = _rate_columns(
        with_interval=[*CLASS_RATES, "precision"],
        off_page=["accuracy"] if measured else need_cases,
        without=measures.KEYS,
    )
    notes = flag_meaning(decision)
    notes.append(say("Sensitivity is the share of {events} flagged, and specificity the share of {non_events} passed."))
    if measured:
        notes.append(say("Precision, the share of flags that are {events}, holds at the sample's {event} rate only."))
    if any(rule.cross_validated for rule in rules):
        notes.append(
            say("A chosen threshold looks better in-sample than it is, so its cross-validated row is the one costed.")
        )
    if not decision.costs_hold:
        notes.append(say("These rates are for the {cases} with a recorded outcome, and may be far from those for all."))
    yield Table(
        "rates",
        "Rates of each rule",
        [row for row in rows if not getattr(row, "baseline", False)],
        [Column("Rule", "name"), *rates],
        notes=notes,
        on_page=len(decision.actions) == 2,
    )


def _projections(decision: Decision) -> Iterator[Table]:
    scenarios = {scenario.name: scenario for scenario in decision.scenarios}
    yield Table(
        "scenarios",
        "Scenarios",
        decision.scenarios,
        [
            Column("Scenario", "name"),
            Column("Prevalence", "prevalence", PERCENT),
            Column("Population", "population", COUNT),
            Column("Capacity", "capacity", COUNT),
        ],
    )

    def heading(name: str) -> str:
        scenario = scenarios[name]
        cases = how_many(scenario.population, "case")
        text = say(
            "{name}: {total}, {share} of them {events}",
            name=name,
            total=cases,
            share=spelling.percent(scenario.prevalence),
        )
        places = [places_for(action, size) for action, size in scenario.capacities.items()]
        return say("{text}; {places}", text=text, places=spelling.listed(places, 5)) if places else text

    count = len(decision.rules)
    has_capacity = any(scenario.capacity is not None for scenario in decision.scenarios)
    yield Table(
        "projections",
        "What each rule would do in each scenario",
        decision.projections,
        [
            Column("Scenario", "scenario", on_page=False),
            Column("Rule", "rule"),
            *_counts(decision),
            Column("All flagged", "flagged", AMOUNT),
            Column("95% interval", "flagged_interval", AMOUNT.interval, on_page=has_capacity),
            Column("Precision", "precision", PERCENT),
            Column("Accuracy", "accuracy", PERCENT),
            Column("Capacity", lambda projection: None if projection.within_capacity else "exceeded"),
        ],
        subtitle=say("Expected {cases} before any capacity, if the rates carry over"),
        group=lambda projection: heading(projection.scenario),
        abridge=Abridge(count * max(1, 28 // count), kept="the first scenarios"),
        on_page=len(decision.actions) == 2
        and not decision.cells
        and len(decision.projections) > 0
        and decision.costs_hold
        and any(each.capacities or each.name != "observed" for each in decision.scenarios),
    )


def _slices(number: int, by: str, records: list[DecisionSlice], breached: slices.Breached) -> Iterator[Table]:
    rules = {name: i for i, name in enumerate(dict.fromkeys(map(RULE, records)))}
    records = sorted(records, key=lambda s: rules[s.rule])
    yield Table(
        f"rates-by-{number}",
        f"Counts and rates by {by}",
        records,
        [
            Column("Rule", RULE, on_page=False),
            *slices.leading_columns(records, sizes=False),
            *(Column(field.upper(), field, COUNT) for field in ("tp", "fn", "fp", "tn")),
            *_rate_columns(with_interval=[*CLASS_RATES, "accuracy"], off_page=["accuracy", *measures.KEYS]),
        ],
        subtitle="At the whole sample's thresholds",
        notes=slices.small_note(records),
        group=RULE,
        abridge=slices.abridged(records, breached, len(rules) * max(2, 50 // len(rules))),
    )
    yield from ratios(number, by, records, breached)
