"""What several of the section's tables and charts share: trends along the periods, and panels of the bins' shares."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import Axis, Plot, spanning
from rankcut.exhibits.palette import GREY, INK, SHAPES, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import Abridge
from rankcut.sections.stability.records import ComparedShares, InputBin, PeriodVolume, Stability
from rankcut.text import spelling
from rankcut.text.messages import say

MOST_PANELS, MOST_BINS = 4, 12
LONGEST_NAME = 42
NOTICEABLE = 0.4  # of the material PSI, so 0.1 by default. Below it a chart would only show noise.
IMMATURE = Series("Immature: no outcomes yet", GREY, fill="#e9e2cf", drawn="area")
PARTLY_IMMATURE = Series("Partly immature", GREY, fill="#f6f3ea", drawn="area")


def is_noticeable(records: Iterable[ComparedShares], stability: Stability) -> bool:
    """Whether any of them has drifted, or has a PSI that is not near 0."""
    least = NOTICEABLE * (stability.material_psi or 0)
    return any(each.verdict == "drifted" or (not each.small and (each.value or 0) >= least) for each in records)


def psi_notes(stability: Stability, records: Sequence[ComparedShares]) -> list[str]:
    small = say("† Small: it or the reference has few {cases}, so chance alone can give a large PSI.")
    floor = say("Each bin's share is floored at {floor}.", floor=spelling.stated(stability.floor or 0))
    return [floor, small] if any(record.small for record in records) else [floor]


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
    names = list(dict.fromkeys(period or say("all rows") for period in periods))
    return [say("Withheld for privacy: {periods}.", periods=spelling.listed(names))] if names else []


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


def shares_legend(stability: Stability) -> list[Series]:
    reference = stability.reference_sample or stability.reference
    return [
        Series(say("Reference: {name}", name=reference), GREY, shape=SHAPES[1], drawn="point"),
        Series(say("Compared with it"), INK, drawn="point"),
    ]


class SharesPanel(NamedTuple):
    name: str
    period: str | None
    psi: float
    bins: Sequence[InputBin]


def shares_plots(panels: Sequence[SharesPanel], series: Sequence[Series]) -> list[Plot]:
    """On one scale, so that a slight change does not look like a large one."""
    shares = (share for panel in panels for each in panel.bins for share in (each.reference_share, each.share))
    axis = spanning(say("Share of {cases}"), [0, *shares], ".1~%")
    return [_plot(*panel, series, axis) for panel in panels]


def _plot(
    name: str, period: str | None, psi: float, bins: Sequence[InputBin], series: Sequence[Series], axis: Axis
) -> Plot:
    """Of many bins, those whose share changed most are drawn."""
    changed = sorted(bins, key=lambda each: -abs(each.share - each.reference_share))[:MOST_BINS]
    shown = [each for each in bins if each in changed]
    labels = [shortened(each.name, LONGEST_NAME) for each in shown]
    labels = [f"{label} ({i + 1})" if labels.count(label) > 1 else label for i, label in enumerate(labels)]
    values = [
        PlottedValue(side, label, share)
        for label, each in zip(labels, shown, strict=True)
        for side, share in enumerate((each.reference_share, each.share))
    ]
    plot = slice_plots.intervals(labels, values, series, axis, least_height=60, step=0)
    heading = "{name} in {period}: PSI {psi}" if period else "{name}: PSI {psi}"
    plot.heading = say(heading, name=name, period=period, psi=spelling.significant(psi, 2))
    if len(shown) < len(bins):
        plot.heading += say(" ({shown} of {bins} bins)", shown=len(shown), bins=spelling.whole(len(bins)))
    return plot


def shortened(text: str, most: int) -> str:
    """One line that keeps both ends, since names often differ only in their last part."""
    text = " ".join(text.split())
    most = max(6, most * len(text) // max(spelling.display_width(text), 1))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"
