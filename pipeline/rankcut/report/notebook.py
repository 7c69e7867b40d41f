"""The report for a notebook: its first page as HTML, and its tables and figures as objects of Polars and Altair."""

import html
import re
from collections.abc import Iterable, Mapping
from itertools import count
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from rankcut.exhibits.figure import Figure
from rankcut.exhibits.slices import by_column
from rankcut.exhibits.table import Table
from rankcut.report import contents
from rankcut.report.printable import printable
from rankcut.report.record_frames import frame_of
from rankcut.sections.results import Results
from rankcut.text.spelling import slug

if TYPE_CHECKING:
    import altair as alt

AFTER_FIRST_PAGE = re.compile(r'<nav\b|<section id="brief"|<main\b')
LINK = re.compile(r'(<a\b[^>]*?) href="#[^"]*"')
TableOrFigure = TypeVar("TableOrFigure", Table, Figure)


def first_page(page: str, title: str) -> str:
    """The screen HTML's first page, in an inline frame so that its styles and the notebook's stay apart."""
    head, _, body = page.partition("</head>")
    opening = LINK.sub(r"\1", AFTER_FIRST_PAGE.split(body, maxsplit=1)[0])  # what the links lead to is cut off
    return (
        f'<iframe sandbox title="{html.escape(title)}" srcdoc="{html.escape(f"{head}</head>{opening}")}" '
        'style="width: 100%; max-width: 790px; height: 1020px; border: 0"></iframe>'
    )


def tables(results: Results) -> dict[str, pl.DataFrame]:
    """Every table's records in full."""
    return {key: frame_of(table) for key, table in by_stable_key(contents.tables(results), results).items()}


def charts(results: Results) -> "dict[str, alt.TopLevelMixin]":
    """Every figure, as an Altair chart with its title and legend."""
    from rankcut.report.charts.vega_lite import figure_chart

    figures = by_stable_key(contents.figures(printable(results)), results)
    return {key: figure_chart(figure) for key, figure in figures.items()}


def by_stable_key(exhibits: Mapping[str, Iterable[TableOrFigure]], results: Results) -> dict[str, TableOrFigure]:
    """A template's `auc-by-1` is `auc-by-race` here, so that a key does not move when the config gains a column."""
    found: dict[str, TableOrFigure] = {}
    for section, listed in exhibits.items():
        for exhibit in listed:
            key = stem = _stable_key(exhibit, section, results)
            repeats = count(2)
            while key in found:  # two names that differ only in case or punctuation
                key = f"{stem}-{next(repeats)}"
            found[key] = exhibit
    return found


def _stable_key(exhibit: Table | Figure, section: str, results: Results) -> str:
    """A numbered exhibit is about one column of its section's slices, or else is a table of one model."""
    prefix, _, number = exhibit.key.rpartition("-")
    if not number.isdigit():
        return exhibit.key
    if isinstance(exhibit, Table) and not prefix.endswith("-by"):
        subject = exhibit.records[0].model
    else:
        subject = [by for _, by, _ in by_column(getattr(results, section).slices)][int(number) - 1]
    return f"{prefix}-{slug(subject) or subject}"
