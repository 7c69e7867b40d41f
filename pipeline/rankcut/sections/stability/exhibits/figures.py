"""The charts of the stability section."""

from collections.abc import Iterator

from rankcut.exhibits import slice_plots
from rankcut.exhibits.figure import Figure, leaders, spanning
from rankcut.exhibits.palette import INK, Palette, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import cited
from rankcut.sections.stability.records import Stability
from rankcut.text import spelling


def stability_figures(stability: Stability, palette: Palette) -> Iterator[Figure]:
    volumes = stability.periods
    periods = [volume.period for volume in volumes]
    if len(periods) < 2:
        return
    sample = [Series("The sample", INK)]
    rates = [PlottedValue(0, volume.period, volume.event_rate, volume.interval) for volume in volumes]
    rows = [PlottedValue(0, volume.period, volume.rows) for volume in volumes]
    plots = [
        slice_plots.trend(periods, rates, sample, slice_plots.extent("Event rate", rates, ".1~%")),
        slice_plots.trend(periods, rows, sample, spanning("Rows", [0, *(row.value for row in rows)], "~s")),
    ]
    low, high = (spelling.percent(end(volume.event_rate for volume in volumes)) for end in (min, max))
    title = f"The event rate is {low} in every period" if low == high else f"The event rate ranges from {low} to {high}"
    notes = [slice_plots.INTERVALS] if len(periods) <= slice_plots.MOST_POINTS else []
    yield Figure("periods-chart", title, "Event rate and volume by period", plots, [], cited(volumes), notes)
    if not stability.psi:
        return
    place = {name: i for i, name in enumerate(dict.fromkeys(psi.model for psi in stability.psi))}
    series = [entry.drawn_as("both") for entry in palette.of_models(place)]
    values = [PlottedValue(place[psi.model], psi.period, psi.value) for psi in stability.psi]
    top = max(psi.value for psi in stability.psi)
    title = "No period's scores differ from the reference period's"
    if top:
        worst = leaders({f"{spelling.quoted(psi.model)} in {psi.period}": psi.value for psi in stability.psi})
        title = f"Scores moved most for {spelling.listed(worst, 2)}, with a PSI of {spelling.significant(top)}"
    plot = slice_plots.trend(periods, values, series, spanning("PSI", [0, top]))
    yield Figure(
        "psi-chart", title, f"Stability of scores against {stability.reference}", [plot], series, cited(stability.psi)
    )
