"""The assumptions and methods as tables."""

from collections.abc import Iterator

from rankcut.exhibits.formats import COUNT
from rankcut.exhibits.table import Column, Table, joined
from rankcut.records.report import Assumption, Method


def register_tables(assumptions: list[Assumption], methods: list[Method]) -> Iterator[Table]:
    """For the workbook and the API. The page sets these two as lists."""
    yield Table(
        "assumptions",
        "Assumptions",
        [joined(assumption, number=number) for number, assumption in enumerate(assumptions, 1)],
        [
            Column("Number", "number", COUNT),
            *(
                Column(name.capitalize(), name)
                for name in ("id", "title", "statement", "origin", "source", "status", "evidence")
            ),
            Column("Tipping points", lambda assumption: " ".join(assumption.tipping_points) or None),
        ],
    )
    fields = ("section", "name", "formula", "reference", "limits")
    yield Table("methods", "Methods", methods, [Column(name.capitalize(), name) for name in fields])
