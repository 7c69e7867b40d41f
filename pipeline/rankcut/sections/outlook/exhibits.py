"""The outlook's tables. Ranking and decision have one each."""

import math
from collections.abc import Iterator
from typing import Any

from rankcut.exhibits.formats import COUNT, DECIMAL, PERCENT, SPELT, each
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.outlook.records import Outlook, OutlookBackTest
from rankcut.text import spelling
from rankcut.text.messages import say

MOST_ROWS = 8
WHOLE = each(lambda value: spelling.fixed(value, 0), "#,##0.0")


def tables(outlook: Outlook) -> Iterator[Table]:
    places = {period: -place for place, period in enumerate(dict.fromkeys(each.period for each in outlook.periods))}
    latest = Abridge(MOST_ROWS, lambda record: places[record.period], say("the latest periods"))
    period = Column(say("Period"), lambda record: record.period or say("Still to come"))
    interval, several = say("95% interval"), len(outlook.models) > 1
    failed = [spelling.quoted(model.model) for model in outlook.models if model.verdict == "contradicted"]
    doubt = say("The back-test contradicts the outlook for {models}.", models=spelling.listed(failed)) if failed else ""
    is_partly_known = any(record.cases != record.to_come for record in outlook.periods)
    yield Table(
        "outlook",
        say("Expected {event} rate and ranking"),
        outlook.periods,
        [
            Column(say("Model"), "model", on_page=several),
            period,
            Column(say("{Cases}"), "cases", COUNT),
            Column(say("Still to come"), "to_come", COUNT, on_page=is_partly_known),
            Column(say("Expected"), "event_rate", PERCENT, over=say("{Event} rate")),
            Column(interval, "event_rate_interval", PERCENT.interval, over=say("{Event} rate")),
            Column(say("Expected"), "auc", DECIMAL, over="AUC"),
            Column(interval, "auc_interval", DECIMAL.interval, over="AUC"),
        ],
        subtitle=doubt,
        abridge=latest,
    )
    yield Table(
        "outlook-catches",
        say("Expected catches"),
        outlook.rules,
        [
            Column(say("Rule"), "rule"),
            period,
            Column(say("Flagged"), "flagged", COUNT),
            Column(say("Expected"), "catches", WHOLE, over=say("{Events} among them")),
            Column(interval, "catches_interval", WHOLE.interval, over=say("{Events} among them")),
        ],
        subtitle=doubt,
        abridge=latest,
    )
    yield _back_tests(outlook, several)


def _back_tests(outlook: Outlook, several: bool) -> Table:
    measures = {"event_rate": say("{Event} rate"), "auc": "AUC"}

    def in_both_forms(heading: str, field: str) -> list[Column]:
        """Rates and AUCs share a column, so the page spells each by its row."""
        form = DECIMAL.interval if field == "interval" else DECIMAL
        spelt = Column(heading, lambda test: _spelt(test, getattr(test, field)), SPELT, in_full=False)
        return [Column(heading, field, form, on_page=False), spelt]

    return Table(
        "outlook-back-test",
        say("The outlook for periods whose outcomes are known"),
        outlook.back_tests,
        [
            Column(say("Model"), "model", on_page=several),
            Column(say("Period"), "period"),
            Column(say("Measure"), lambda test: measures[test.measure]),
            *in_both_forms(say("Expected"), "expected"),
            *in_both_forms(say("Interval"), "interval"),
            *in_both_forms(say("Observed"), "observed"),
            Column(say("Finding"), lambda test: say("inside") if test.holds else say("outside")),
        ],
        notes=[say("The 95% intervals are widened for the number of tests.")],
        abridge=Abridge(4, lambda test: math.inf if test.holds else 0, say("only those that fail")),
    )


def _spelt(test: OutlookBackTest, value: Any) -> str:
    if isinstance(value, tuple):
        return "–".join(_spelt(test, end) for end in value)
    if value is None:
        return say("withheld")
    return spelling.fixed(value, 3) if test.measure == "auc" else spelling.percent(value)
