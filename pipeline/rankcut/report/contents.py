"""Every table and figure of a report, by section."""

from collections.abc import Iterable, Iterator

from rankcut.exhibits.figure import Figure
from rankcut.exhibits.formats import COUNT
from rankcut.exhibits.table import Column, Table, joined
from rankcut.records.report import Assumption, Method
from rankcut.sections.results import SECTIONS, Results


def tables(results: Results) -> dict[str, list[Table]]:
    found = {section.name: section.tables(results) for section in SECTIONS}
    found["assumptions"] = _register_tables(results.assumptions, results.methods)
    return {name: [table for table in listed if table.records] for name, listed in found.items()}


def figures(results: Results) -> dict[str, Iterable[Figure]]:
    """Each figure is built when it is asked for, so the first can be drawn while the next is built."""
    colours = results.palette
    return {section.name: section.figures(results, colours) for section in SECTIONS}


def _register_tables(assumptions: list[Assumption], methods: list[Method]) -> Iterator[Table]:
    """The assumptions and the methods, for the workbook and the API. The page sets them as lists."""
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
