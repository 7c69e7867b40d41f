"""Every table and figure of a report, by section."""

from collections.abc import Iterable

from rankcut.exhibits.figure import Figure
from rankcut.exhibits.table import Table
from rankcut.report.appendix_tables import register_tables
from rankcut.sections.results import SECTIONS, Results


def tables(results: Results) -> dict[str, list[Table]]:
    found = {section.name: section.tables(results) for section in SECTIONS}
    found["assumptions"] = register_tables(results.assumptions, results.methods)
    return {name: [table for table in listed if table.records] for name, listed in found.items()}


def figures(results: Results) -> dict[str, Iterable[Figure]]:
    """Each figure is built when it is asked for, so the first can be drawn while the next is built."""
    colours = results.palette
    return {section.name: section.figures(results, colours) for section in SECTIONS}
