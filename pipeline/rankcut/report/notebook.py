"""The report for a notebook: its first page as HTML, and its tables and figures as objects of Polars and Altair."""

import html
import re
from typing import TYPE_CHECKING

import polars as pl

from rankcut.report import contents
from rankcut.report.printable import printable
from rankcut.report.record_frames import frame_of
from rankcut.report.stable_keys import by_stable_key
from rankcut.sections.results import Results

if TYPE_CHECKING:
    import altair as alt

AFTER_FIRST_PAGE = re.compile('<div id="end-of-first-page">')
LINK = re.compile(r'(<a\b[^>]*?) href="#[^"]*"')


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
    with results.report.worded():
        return {key: frame_of(table) for key, table in by_stable_key(contents.tables(results), results).items()}


def charts(results: Results) -> "dict[str, alt.TopLevelMixin]":
    """Every figure, as an Altair chart with its title and legend."""
    from rankcut.report.charts.vega_lite import figure_chart

    shown = printable(results)
    with shown.report.worded():
        figures = by_stable_key(contents.figures(shown), results)
    return {key: figure_chart(figure) for key, figure in figures.items()}
