"""The tables of the stability section."""

from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.formats import COUNT, DECIMAL, PERCENT
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.sections.stability.records import Stability
from rankcut.text import spelling

MODEL = attrgetter("model")


def stability_tables(stability: Stability, breached: slices.Breached) -> Iterator[Table]:
    latest = {volume.period: i for i, volume in enumerate(reversed(stability.periods))}
    periods = {value for _, value in breached}
    recent = Abridge(
        24,
        lambda r: -1 if r.period in periods else latest[r.period],
        "the latest periods, and any that breach a limit" if periods else "the latest periods",
    )
    yield Table(
        "periods",
        "Volume and event rate by period",
        stability.periods,
        [
            Column("Period", "period", on_page=False),
            Column("Period", lambda volume: slices.label(volume.period, volume.small), in_full=False),
            Column("Rows", "rows", COUNT),
            Column("Events", "events", COUNT),
            Column("Event rate", "event_rate", PERCENT),
            Column("95% interval", "interval", PERCENT.interval),
        ],
        notes=slices.small_note(stability.periods),
        abridge=recent,
    )
    if not stability.psi:
        return
    small = {volume.period for volume in stability.periods if volume.small}
    yield Table(
        "psi",
        "Population stability index",
        stability.psi,
        [
            Column("Period", "period", on_page=False),
            Column("Period", lambda psi: slices.label(psi.period, psi.period in small), in_full=False),
            Column("Model", MODEL),
            Column("PSI", "value", DECIMAL, spread=True),
        ],
        subtitle=f"Each period's scores against those of {stability.reference}",
        notes=[
            f"Each bin's share is floored at {spelling.stated(stability.floor or 0)}.",
            *slices.small_note(stability.periods),
        ],
        across=MODEL,
        most_across=6,
        abridge=recent,
    )
    yield Table(
        "psi-bins",
        "The bins of the index",
        stability.bins,
        [
            Column("Model", "model"),
            Column("Bins, from the reference period alone", lambda binning: "; ".join(binning.bins)),
        ],
        notes=["A square bracket includes its end, and a round one does not. results.json has the edges unrounded."],
        abridge=Abridge(6),
    )
    bins = {binning.model: binning.bins for binning in stability.bins}
    yield Table(
        "psi-shares",
        "The share of each period's cases in each bin",
        [
            joined(psi, bin=name, share=share)
            for psi in stability.psi
            for name, share in zip(bins[psi.model], psi.shares, strict=True)
        ],
        [Column("Model", "model"), Column("Period", "period"), Column("Bin", "bin"), Column("Share", "share", PERCENT)],
    )
