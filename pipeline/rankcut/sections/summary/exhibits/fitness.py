"""The findings behind the lines on fitness: all for the workbook, and for the brief those that page one leaves out."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace

from rankcut.exhibits.fitness import STATUS_WORDS, TOPIC_WORDS, shown_lines
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.records.fitness import FitnessLine, gravity
from rankcut.text.messages import say

TONES = {"concern": "red", "watch": "amber"}


def fitness_tables(lines: Sequence[FitnessLine]) -> Iterator[Table]:
    rows = [
        SimpleNamespace(subject=line.subject, topic=line.topic, **dict(finding))
        for line in lines
        for finding in line.findings
    ]
    columns = [
        Column(say("Status"), lambda row: STATUS_WORDS[row.status]),
        Column(say("Of"), "subject"),
        Column(say("Topic"), lambda row: TOPIC_WORDS[row.topic]),
        Column(say("Finding"), "text"),
    ]
    yield Table("fitness", say("Every finding on fitness"), rows, columns, on_page=False)
    shown = " ".join(line.text for line in shown_lines(lines))
    further = [  # a breach has an alert of its own
        row
        for row in rows
        if row.status in TONES and row.text not in shown and row.topic != "limits" and not row.code.endswith("_limit")
    ]
    yield Table(
        "further-findings",
        say("Findings on fitness beyond those of the first page"),
        sorted(further, key=lambda row: gravity(row.status)),
        columns,
        tone=lambda row: TONES[row.status],
        abridge=Abridge(8, kept="the gravest"),
    )
