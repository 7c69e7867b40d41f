"""Figures as Vega-Lite. This is the only module that uses Altair, and `debug_mode` is its one use of an internal."""

import json
from collections.abc import Callable
from typing import Any

import altair as alt

from rankcut.exhibits.figure import FONT_SIZE, Figure, Plot, Rows
from rankcut.exhibits.palette import FAINT, GREY, MUTED

FONT = "Report Sans, Source Sans Pro, Liberation Sans, Arial, sans-serif"
THEME = {
    "font": FONT,
    "aria": False,
    "view": {"stroke": None},
    "axis": {
        **{"labelFontSize": FONT_SIZE, "titleFontSize": FONT_SIZE, "titleFontWeight": "normal"},
        **{"labelColor": MUTED, "titleColor": MUTED, "domainColor": GREY, "tickColor": GREY, "tickSize": 3},
        **{"gridColor": FAINT, "gridWidth": 0.6, "labelFlush": False, "labelLimit": 0},
    },
    "axisX": {"grid": False},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 5},
    "legend": {"orient": "bottom", "direction": "vertical", "symbolOpacity": 1, "labelLimit": 0},
}


def plot_spec(plot: Plot) -> dict[str, Any]:
    """One panel at exactly its own size, without a legend. The rows bypass Altair, for speed."""
    spec = _layered(plot, lambda i, _: alt.NamedData(f"layer{i}"), legend=False).to_dict(validate=False)
    spec["datasets"] = {f"layer{i}": rows for i, (rows, _, _) in enumerate(plot.layers)}
    return spec | {"config": _theme(plot.locale), "autosize": "none", "padding": plot.padding, "background": None}


def figure_chart(figure: Figure) -> alt.TopLevelMixin:
    """A whole figure that can stand alone, with its title and legend."""
    import polars as pl

    def frame(_: int, rows: Rows) -> pl.DataFrame:
        return pl.DataFrame(rows, infer_schema_length=None)

    panels = [_layered(plot, frame, legend=True).properties(title=plot.heading) for plot in figure.plots]
    title = alt.Title(figure.title, subtitle=figure.subtitle, anchor="start")
    config: Any = _theme(figure.plots[0].locale)
    chart = alt.concat(*panels, columns=3, title=title, config=config, description=figure.title)
    # Each panel numbers its own series, so they cannot share a scale.
    independent: Any = dict.fromkeys(("color", "fill", "shape", "strokeDash"), "independent")
    return chart.resolve_scale(**independent)


def _theme(locale: str | None) -> dict[str, Any]:
    if not locale:
        return THEME
    from rankcut.text.locales import axis_format

    return THEME | {"locale": {"number": axis_format(locale)}}


def _layered(plot: Plot, data: Callable[[int, Rows], Any], *, legend: bool) -> alt.LayerChart:
    """`data` turns a layer's number and rows into something that Altair takes as data."""
    names = json.dumps([series.name for series in plot.series])
    key = {"legend": {"title": None, "labelExpr": f"{names}[datum.value]"} if legend else None}

    def encoding(channels: dict[str, Any]) -> alt.FacetedEncoding:
        return alt.FacetedEncoding(**{n: c | key if c["field"] == "series" else c for n, c in channels.items()})

    with alt.utils.schemapi.debug_mode(False):  # or Altair validates every part as it is made
        layers = [
            alt.Chart(data(i, rows), mark=mark, encoding=encoding(channels))  # type: ignore[arg-type]
            for i, (rows, mark, channels) in enumerate(plot.layers)
        ]
        return alt.LayerChart(layer=layers, width=plot.inner[0], height=plot.inner[1])
