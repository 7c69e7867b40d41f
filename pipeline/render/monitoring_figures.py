"""The charts of calibration and stability."""

from collections.abc import Iterator

from pipeline import spelling
from pipeline.render import slice_plots
from pipeline.render.figure import Figure, Plot, leaders, named, panel_width, spanning
from pipeline.render.palette import INK, Palette, Series
from pipeline.render.slice_plots import Estimate
from pipeline.render.table import cited
from pipeline.results.monitoring import Calibration, Stability

MOST_PANELS = 6


def calibration_figures(calibration: Calibration, palette: Palette) -> Iterator[Figure]:
    models = calibration.models
    if not models:
        return
    shown, plots = models[:MOST_PANELS], []
    for model in shown:
        ends = [0, *(end for b in model.bins for end in (b.mean_probability, b.interval[1]))]
        x, y = (spanning(title, ends, ".1~%", unit=True) for title in ("Predicted", "Observed"))
        plot = Plot(x, y, [palette.models[model.name]], panel_width(len(shown)), 180, model.name * (len(models) > 1))
        plot.guide([(end, end) for end in x.domain])
        plot.whiskers((0, b.mean_probability, b.interval[0], b.mean_probability, b.interval[1]) for b in model.bins)
        plot.points([(0, b.mean_probability, b.event_rate) for b in model.bins], size=24)
        plots.append(plot)
    off = [model.name for model in models if any(band.finding for band in model.bins)]
    title = "No band's event rate differs from its predicted risk by more than noise"
    if off:
        title = f"Predicted risk is off by more than noise in at least one band for {named(off)}"
    notes = [f"{slice_plots.INTERVALS} Above the diagonal, the model puts the risk too low."]
    notes += [f"Shows the first {MOST_PANELS} of {len(models)} models."] * (len(models) > MOST_PANELS)
    yield Figure(
        "reliability-chart", title, "Event rate in each band of predicted risk", plots, [], cited(models), notes
    )


def stability_figures(stability: Stability, palette: Palette) -> Iterator[Figure]:
    volumes = stability.periods
    periods = [volume.period for volume in volumes]
    if len(periods) < 2:
        return
    sample = [Series("The sample", INK)]
    rates = [Estimate(0, volume.period, volume.event_rate, volume.interval) for volume in volumes]
    rows = [Estimate(0, volume.period, volume.rows) for volume in volumes]
    plots = [
        slice_plots.trend(periods, rates, sample, slice_plots.extent("Event rate", rates, ".1~%")),
        slice_plots.trend(periods, rows, sample, spanning("Rows", [0, *(row.value for row in rows)], "~s")),
    ]
    low, high = (spelling.percent(end(volume.event_rate for volume in volumes)) for end in (min, max))
    title = f"The event rate is {low} in every period" if low == high else f"The event rate ranges from {low} to {high}"
    notes = [slice_plots.INTERVALS] * (len(periods) <= slice_plots.MOST_POINTS)
    yield Figure("periods-chart", title, "Event rate and volume by period", plots, [], cited(volumes), notes)
    if not stability.psi:
        return
    place = {name: i for i, name in enumerate(dict.fromkeys(psi.model for psi in stability.psi))}
    series = [entry.drawn_as("both") for entry in palette.of_models(place)]
    values = [Estimate(place[psi.model], psi.period, psi.value) for psi in stability.psi]
    top = max(psi.value for psi in stability.psi)
    title = "No period's scores differ from the reference period's"
    if top:
        worst = leaders({f"{spelling.quoted(psi.model)} in {psi.period}": psi.value for psi in stability.psi})
        title = f"Scores moved most for {spelling.listed(worst, 2)}, with a PSI of {spelling.significant(top)}"
    plot = slice_plots.trend(periods, values, series, spanning("PSI", [0, top]))
    yield Figure(
        "psi-chart", title, f"Stability of scores against {stability.reference}", [plot], series, cited(stability.psi)
    )
