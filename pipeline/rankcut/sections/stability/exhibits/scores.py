"""The tables and charts of the scores' stability."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.figure import Figure, leaders, spanning
from rankcut.exhibits.formats import DECIMAL, P_VALUE, PERCENT
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import Abridge, Column, Table, cited, joined
from rankcut.sections.stability.exhibits.periods import latest_periods, shaded_trend, shading, withheld_note
from rankcut.sections.stability.exhibits.shares import MOST_PANELS, SharesPanel, shares_legend, shares_plots
from rankcut.sections.stability.records import ComparedShares, InputBin, Psi, Stability
from rankcut.sections.stability.wording import reference_in_words
from rankcut.text import spelling

MODEL = attrgetter("model")


def psi_notes(stability: Stability, records: Sequence[ComparedShares]) -> list[str]:
    small = "† Small: it or the reference has few cases, so chance alone can give a large PSI."
    floor = f"Each bin's share is floored at {spelling.stated(stability.floor or 0)}."
    return [floor, small] if any(record.small for record in records) else [floor]


def tables(stability: Stability, breached: slices.Breached) -> Iterator[Table]:
    if not stability.psi:
        return
    source = "sample" if stability.reference_sample else "period"
    whose = "Each period's scores" if stability.periods else "The scores"
    yield Table(
        "psi",
        "Population stability index",
        stability.psi,
        [
            Column("Period", lambda psi: psi.period or "All rows", on_page=False),
            Column("Period", lambda psi: slices.label(psi.period or "All rows", psi.small), in_full=False),
            Column("Model", MODEL),
            Column("PSI", "value", DECIMAL, spread=True),
            Column("p", "p_value", P_VALUE, on_page=False),
        ],
        subtitle=f"{whose} against those of {reference_in_words(stability)}",
        notes=psi_notes(stability, stability.psi),
        tone=lambda psi: "strong" if stability.periods and psi.period is None else "",
        across=MODEL,
        most_across=6,
        abridge=latest_periods(stability.periods, breached),
    )
    yield Table(
        "psi-bins",
        "The bins of the index",
        stability.bins,
        [
            Column("Model", "model"),
            Column(f"Bins, from the reference {source} alone", lambda binning: "; ".join(binning.bins)),
        ],
        notes=["A square bracket includes its end, and a round one does not. results.json has the edges unrounded."],
        abridge=Abridge(6),
    )
    bins = {binning.model: binning for binning in stability.bins}
    yield Table(
        "psi-shares",
        "The share of each period's cases in each bin",
        [
            joined(psi, bin=name, share=share, reference_share=then)
            for psi in stability.psi
            for name, share, then in zip_longest(
                bins[psi.model].bins, psi.shares or (), bins[psi.model].reference_shares or ()
            )
        ],
        [
            Column("Model", "model"),
            Column("Period", lambda psi: psi.period or "All rows"),
            Column("Bin", "bin"),
            Column("Share", "share", PERCENT),
            Column("Share in the reference", "reference_share", PERCENT),
        ],
    )


def figures(stability: Stability, palette: Palette) -> Iterator[Figure]:
    by_period = [psi for psi in stability.psi if psi.period]
    if any(not psi.withheld and psi.period != stability.reference for psi in by_period) and len(stability.periods) > 1:
        yield _trend(stability, by_period, palette)
    if whole := [psi for psi in stability.psi if psi.period is None and not psi.withheld]:
        yield _against_the_sample(stability, sorted(whole, key=lambda psi: -(psi.value or 0))[:MOST_PANELS])


def _trend(stability: Stability, records: list[Psi], palette: Palette) -> Figure:
    place = {name: i for i, name in enumerate(dict.fromkeys(psi.model for psi in records))}
    series = [entry.drawn_as("both") for entry in palette.of_models(place)]
    shown = {(psi.model, str(psi.period)): psi.value for psi in records if psi.value is not None}
    values = [PlottedValue(place[model], period, value) for (model, period), value in shown.items()]
    top, withheld = max(shown.values()), withheld_note(psi.period for psi in records if psi.withheld)
    title = f"No period's scores differ from the reference {'sample' if stability.reference_sample else 'period'}'s"
    if top:
        worst = leaders({f"{spelling.quoted(model)} in {period}": value for (model, period), value in shown.items()})
        title = f"Scores moved most for {spelling.listed(worst, 2)}, with a PSI of {spelling.significant(top)}"
    title += ", withheld periods aside" if withheld else ""
    plot = shaded_trend(stability.periods, values, series, spanning("PSI", [0, top]))
    subtitle = f"Stability of scores against {reference_in_words(stability)}"
    legend = [*series, *shading(stability.periods)]
    return Figure("psi-chart", title, subtitle, [plot], legend, cited(records), withheld)


def _against_the_sample(stability: Stability, records: list[Psi]) -> Figure:
    legend, binnings, panels = shares_legend(stability), {binning.model: binning for binning in stability.bins}, []
    for psi in records:
        binning = binnings[psi.model]
        assert binning.reference_shares and psi.shares and psi.value is not None
        shares = zip(binning.bins, binning.reference_shares, psi.shares, strict=True)
        bins = [InputBin(name=name, reference_share=then, share=now) for name, then, now in shares if now or then]
        panels.append(SharesPanel(psi.model, None, psi.value, bins))
    first = records[0]
    name, value = spelling.quoted(first.model), spelling.significant(first.value or 0)
    title = f"Over all the rows, the scores of {name} have a PSI of {value}"
    subtitle = f"The share of cases in each bin of the scores, against {reference_in_words(stability)}"
    return Figure("psi-shares-chart", title, subtitle, shares_plots(panels, legend), legend, cited(records))
