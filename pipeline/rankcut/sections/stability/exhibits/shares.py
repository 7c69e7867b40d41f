"""A panel that sets the bins' shares beside the reference's."""

from collections.abc import Sequence
from typing import NamedTuple

from rankcut.exhibits import slice_plots
from rankcut.exhibits.figure import Axis, Plot, spanning
from rankcut.exhibits.palette import GREY, INK, SHAPES, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.sections.stability.records import InputBin, Stability
from rankcut.text import spelling

MOST_PANELS, MOST_BINS = 4, 12
LONGEST_NAME = 42


def shares_legend(stability: Stability) -> list[Series]:
    reference = stability.reference_sample or stability.reference
    return [
        Series(f"Reference: {reference}", GREY, shape=SHAPES[1], drawn="point"),
        Series("Compared with it", INK, drawn="point"),
    ]


class SharesPanel(NamedTuple):
    name: str
    period: str | None
    psi: float
    bins: Sequence[InputBin]


def shares_plots(panels: Sequence[SharesPanel], series: Sequence[Series]) -> list[Plot]:
    """On one scale, so that a slight change does not look like a large one."""
    shares = (share for panel in panels for each in panel.bins for share in (each.reference_share, each.share))
    axis = spanning("Share of cases", [0, *shares], ".1~%")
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
    plot.heading = f"{name}{f' in {period}' if period else ''}: PSI {spelling.significant(psi, 2)}"
    if len(shown) < len(bins):
        plot.heading += f" ({len(shown)} of {len(bins)} bins)"
    return plot


def shortened(text: str, most: int) -> str:
    """One line that keeps both ends, since names often differ only in their last part."""
    text = " ".join(text.split())
    most = max(6, most * len(text) // max(spelling.display_width(text), 1))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"
