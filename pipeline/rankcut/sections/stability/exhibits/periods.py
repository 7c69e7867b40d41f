"""What the section's tables and charts by period share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import Axis, Plot
from rankcut.exhibits.palette import GREY, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import Abridge
from rankcut.sections.stability.records import PeriodVolume
from rankcut.text.spelling import listed

IMMATURE = Series("Immature: no outcomes yet", GREY, fill="#e9e2cf", drawn="area")
PARTLY_IMMATURE = Series("Partly immature", GREY, fill="#f6f3ea", drawn="area")


def latest_periods(volumes: Sequence[PeriodVolume], breached: slices.Breached) -> Abridge:
    """Keeps the latest periods of a table, and its rows for the whole sample."""
    latest = {volume.period: i for i, volume in enumerate(reversed(volumes))}
    periods = {value for _, value in breached}
    return Abridge(
        24,
        lambda record: -1 if record.period is None or record.period in periods else latest[record.period],
        "the latest periods, and any that breach a limit" if periods else "the latest periods",
    )


def has_outcomes(volume: PeriodVolume) -> bool:
    """A withheld period is taken to have some, unless its counts show that it has none."""
    if volume.withheld:
        return volume.rows != (volume.immature or 0) + (volume.no_outcome or 0)
    return volume.event_rate is not None


def withheld_note(periods: Iterable[str | None]) -> list[str]:
    """For a chart, which has no mark for them."""
    names = list(dict.fromkeys(period or "all rows" for period in periods))
    return [f"Withheld for privacy: {listed(names)}."] if names else []


def shading(volumes: Sequence[PeriodVolume]) -> list[Series]:
    """The legend's entries for the periods that are shaded."""
    used = [_shade(volume) for volume in volumes]
    return [shade for shade in (PARTLY_IMMATURE, IMMATURE) if shade in used]


def shaded_trend(
    volumes: Sequence[PeriodVolume], values: Sequence[PlottedValue], series: Sequence[Series], y: Axis
) -> Plot:
    """A trend along the periods, drawn over a band for each one that is immature."""
    shades = shading(volumes)
    places = slice_plots.period_places([volume.period for volume in volumes])
    trend = slice_plots.trend(list(places), values, series, y)
    plot = replace(trend, series=[*series, *shades], layers=[])
    plot.rectangles(
        (len(series) + shades.index(shade), place - 0.5, y.domain[0], place + 0.5, y.domain[1])
        for place, volume in zip(places.values(), volumes, strict=True)
        if (shade := _shade(volume))
    )
    plot.layers += trend.layers
    return plot


def _shade(volume: PeriodVolume) -> Series | None:
    if not volume.immature:
        return None
    return PARTLY_IMMATURE if has_outcomes(volume) else IMMATURE
