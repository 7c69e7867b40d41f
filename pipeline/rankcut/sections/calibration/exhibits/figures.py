"""The reliability chart."""

from collections.abc import Iterator

from rankcut.exhibits import slice_plots
from rankcut.exhibits.figure import Figure, Plot, named, panel_width, spanning
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.table import cited
from rankcut.sections.calibration.records import Calibration
from rankcut.text.messages import say

MOST_PANELS = 6


def calibration_figures(calibration: Calibration, palette: Palette) -> Iterator[Figure]:
    models = calibration.models
    if all(band.withheld for model in models for band in model.bins):
        return
    shown, plots = models[:MOST_PANELS], []
    for model in shown:
        bands = [(b.mean_probability or 0, b.event_rate or 0, b.interval) for b in model.bins if b.interval]
        ends = [0, *(end for mean, _, interval in bands for end in (mean, interval[1]))]
        x, y = (spanning(say(title), ends, ".1~%", unit=True) for title in ("Predicted", "Observed"))
        heading = model.name if len(models) > 1 else ""
        plot = Plot(x, y, [palette.models[model.name]], panel_width(len(shown)), 180, heading)
        plot.guide([(end, end) for end in x.domain])
        plot.whiskers((0, mean, interval[0], mean, interval[1]) for mean, _, interval in bands)
        plot.points([(0, mean, rate) for mean, rate, _ in bands], size=24)
        plots.append(plot)
    off = [model.name for model in models if any(band.finding for band in model.bins)]
    title = say("No band's {event} rate differs from its predicted risk by more than noise")
    if off:
        title = say("Predicted risk is off by more than noise in at least one band for {models}", models=named(off))
    notes = [f"{slice_plots.INTERVALS} {say('Above the diagonal, the model puts the risk too low.')}"]
    if any(band.withheld for model in shown for band in model.bins):
        notes.append(say("Bands that are withheld for privacy are not drawn."))
    if len(models) > MOST_PANELS:
        notes.append(say("Shows the first {shown} of {count} models.", shown=MOST_PANELS, count=len(models)))
    subtitle = say("{Event} rate in each band of predicted risk")
    yield Figure("reliability-chart", title, subtitle, plots, [], cited(models), notes)
