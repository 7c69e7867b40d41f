"""The tables and charts of the scores' stability."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.figure import Figure, leaders, spanning
from rankcut.exhibits.formats import DECIMAL, P_VALUE, PERCENT
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import Abridge, Column, Table, cited, joined
from rankcut.sections.stability.exhibits.common import (
    MOST_PANELS,
    SharesPanel,
    is_noticeable,
    latest_periods,
    psi_notes,
    shaded_trend,
    shading,
    shares_legend,
    shares_plots,
    withheld_note,
)
from rankcut.sections.stability.records import InputBin, Psi, Stability
from rankcut.sections.stability.wording import reference_in_words
from rankcut.text import spelling
from rankcut.text.messages import say, with_remarks

MODEL = attrgetter("model")


def tables(stability: Stability, breached: slices.Breached, over_limit: bool) -> Iterator[Table]:
    if not stability.psi:
        return
    yield Table(
        "psi",
        say("Population stability index"),
        stability.psi,
        [
            Column(say("Period"), lambda psi: psi.period or say("All rows"), on_page=False),
            Column(say("Period"), lambda psi: slices.label(psi.period or say("All rows"), psi.small), in_full=False),
            Column(say("Model"), MODEL),
            Column("PSI", "value", DECIMAL, spread=True),
            Column("p", "p_value", P_VALUE, on_page=False),
        ],
        subtitle=say("Scores against those of {reference}", reference=reference_in_words(stability)),
        notes=psi_notes(stability, stability.psi),
        tone=lambda psi: "strong" if stability.periods and psi.period is None else "",
        across=MODEL,
        most_across=6,
        abridge=latest_periods(stability.periods, breached),
        on_page=over_limit or is_noticeable(stability.psi, stability),
    )
    yield Table(
        "psi-bins",
        say("The bins of the index"),
        stability.bins,
        [
            Column(say("Model"), "model"),
            Column(say("Bins, from the reference alone"), lambda binning: "; ".join(binning.bins)),
        ],
        notes=[
            say("A square bracket includes its end, and a round one does not. results.json has the edges unrounded.")
        ],
        abridge=Abridge(6),
    )
    bins = {binning.model: binning for binning in stability.bins}
    yield Table(
        "psi-shares",
        say("The share of each period's {cases} in each bin"),
        [
            joined(psi, bin=name, share=share, reference_share=then)
            for psi in stability.psi
            for name, share, then in zip_longest(
                bins[psi.model].bins, psi.shares or (), bins[psi.model].reference_shares or ()
            )
        ],
        [
            Column(say("Model"), "model"),
            Column(say("Period"), lambda psi: psi.period or say("All rows")),
            Column(say("Bin"), "bin"),
            Column(say("Share"), "share", PERCENT),
            Column(say("Share in the reference"), "reference_share", PERCENT),
        ],
    )


def figures(stability: Stability, palette: Palette, over_limit: bool) -> Iterator[Figure]:
    """`over_limit` says whether a limit on PSI is breached."""
    by_period = [psi for psi in stability.psi if psi.period]
    if any(not psi.withheld and psi.period != stability.reference for psi in by_period) and len(stability.periods) > 1:
        yield replace(_trend(stability, by_period, palette), on_page=over_limit or is_noticeable(by_period, stability))
    if whole := [psi for psi in stability.psi if psi.period is None and not psi.withheld]:
        figure = _against_the_sample(stability, sorted(whole, key=lambda psi: -(psi.value or 0))[:MOST_PANELS])
        yield replace(figure, on_page=over_limit or is_noticeable(whole, stability))


def _trend(stability: Stability, records: list[Psi], palette: Palette) -> Figure:
    place = {name: i for i, name in enumerate(dict.fromkeys(psi.model for psi in records))}
    series = [entry.drawn_as("both") for entry in palette.of_models(place)]
    shown = {(psi.model, str(psi.period)): psi.value for psi in records if psi.value is not None}
    values = [PlottedValue(place[model], period, value) for (model, period), value in shown.items()]
    top, withheld = max(shown.values()), withheld_note(psi.period for psi in records if psi.withheld)
    title = say("No period's scores differ from the reference's")
    if top:
        places = {
            say("{model} in {period}", model=spelling.quoted(model), period=period): value
            for (model, period), value in shown.items()
        }
        worst = spelling.listed(leaders(places), 2)
        title = say("Scores moved most for {worst}, with a PSI of {psi}", worst=worst, psi=spelling.significant(top))
    title = with_remarks(title, bool(withheld) and say("withheld periods aside"))
    plot = shaded_trend(stability.periods, values, series, spanning("PSI", [0, top]))
    subtitle = say("Stability of scores against {reference}", reference=reference_in_words(stability))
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
    title = say("Over all the rows, the scores of {name} have a PSI of {psi}", name=name, psi=value)
    subtitle = say(
        "The share of {cases} in each bin of the scores, against {reference}", reference=reference_in_words(stability)
    )
    return Figure("psi-shares-chart", title, subtitle, shares_plots(panels, legend), legend, cited(records))
