"""The findings behind the lines on fitness: all for the workbook, and for the brief those that page one leaves out."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace

from rankcut.exhibits.fitness import STATUS_WORDS, TOPIC_WORDS, shown_lines
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.records.fitness import FitFinding, FitnessLine, gravity
from rankcut.text.messages import say

TONES = {"concern": "red", "watch": "amber"}


def fitness_tables(lines: Sequence[FitnessLine]) -> Iterator[Table]:
    rows = [_row(line, finding) for line in lines for finding in line.findings]
    columns = [
        Column(say("Status"), lambda row: STATUS_WORDS[row.status]),
        Column(say("Of"), "subject"),
        Column(say("Topic"), lambda row: TOPIC_WORDS[row.topic]),
        Column(say("Finding"), "text"),
    ]
    yield Table("fitness", say("Every finding on fitness"), rows, columns, on_page=False)
    shown = " ".join(line.text for line in shown_lines(lines))
    further = [_row(line, finding) for line in lines for finding in line.warnings if finding.text not in shown]
    yield Table(
        "further-findings",
        say("Findings on fitness beyond those of the first page"),
        sorted(further, key=lambda row: gravity(row.status)),
        columns,
        tone=lambda row: TONES[row.status],
        abridge=Abridge(8, kept="the gravest"),
    )


def _row(line: FitnessLine, finding: FitFinding) -> SimpleNamespace:
    return SimpleNamespace(subject=line.subject, topic=line.topic, **dict(finding))
