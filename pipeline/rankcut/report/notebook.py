"""The report's tables and figures as objects of Polars and Altair, for the Python API."""

from typing import TYPE_CHECKING

import polars as pl

from rankcut.report import contents
from rankcut.report.printable import printable
from rankcut.sections.results import Results

if TYPE_CHECKING:
    import altair as alt


def tables(results: Results) -> dict[str, pl.DataFrame]:
    """Every table in full, under the name of its sheet in the workbook."""
    return {
        table.key: pl.DataFrame([_series(name, kind.is_text, values) for name, kind, values in table.flat()])
        for listed in contents.tables(results).values()
        for table in listed
    }


def charts(results: Results) -> "dict[str, alt.TopLevelMixin]":
    """Every figure, as an Altair chart with its title and legend."""
    from rankcut.report.charts.vega_lite import figure_chart

    figures = contents.figures(printable(results)).values()
    return {figure.key: figure_chart(figure) for listed in figures for figure in listed}


def _series(name: str, is_text: bool, values: list[object]) -> pl.Series:
    whole = any(isinstance(value, int) for value in values) and not any(isinstance(v, float) for v in values)
    fits = whole and all(abs(value) < 2**63 for value in values if isinstance(value, int))
    return pl.Series(name, values, pl.String if is_text else pl.Int64 if fits else pl.Float64, strict=False)
