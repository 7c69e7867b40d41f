"""The tables and charts of the inputs' drift: every input by period, and the bins of the few that moved most."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rankcut.exhibits import slices
from rankcut.exhibits.figure import FULL, HALF, THIRD, Axis, Figure, Plot, named
from rankcut.exhibits.formats import DECIMAL, P_VALUE, PERCENT
from rankcut.exhibits.palette import INK, Series
from rankcut.exhibits.table import Abridge, Column, Null, Table, cited, joined
from rankcut.records.base import POOL, WITHHELD
from rankcut.sections.stability.exhibits.common import (
    MOST_PANELS,
    SharesPanel,
    is_noticeable,
    psi_notes,
    shares_legend,
    shares_plots,
    shortened,
)
from rankcut.sections.stability.records import InputPsi, InputShares, Stability
from rankcut.sections.stability.wording import MISSING, reference_in_words
from rankcut.text import spelling
from rankcut.text.messages import say

STEPS = (0.1, 0.4, 1, 2)  # where the colour changes, in multiples of the material PSI
FILLS = ("#f1f2f4", "#fbe3b8", "#f2ad62", "#cf5a2a", "#7a1f12")  # each darker than the last, so they read in grey
MOST_INPUTS, MOST_PERIODS = 210, 36  # so many fill a page
LAYOUTS = ((24, FULL, 17, 34), (110, HALF, 12, 22), (MOST_INPUTS, THIRD, 11, 17))  # inputs, width, line, name's length
Cells = Mapping[tuple[str, str | None], InputPsi]


def figures(stability: Stability, over_limit: bool) -> Iterator[Figure]:
    if not stability.input_shares:
        return
    drifted = {drift.input for drift in stability.drifted if drift.input}
    yield replace(_grid(stability), on_page=bool(stability.periods) and (over_limit or bool(drifted)))
    moved = [shares for shares in stability.input_shares[:MOST_PANELS] if shares.value]
    moved = moved[: max(2, len(drifted))]
    if moved:
        legend, first = shares_legend(stability), moved[0]
        most = max(first.bins or (), key=lambda each: abs(each.share - each.reference_share))
        title = say(
            "In {input}, the bin {bin} went from {before} to {now} of the {cases}",
            input=spelling.quoted(first.input),
            bin=shortened(most.name, 42),
            before=spelling.percent(most.reference_share),
            now=spelling.percent(most.share),
        )
        pooled = any(each.name == POOL for shares in moved for each in shares.bins or ())
        yield Figure(
            "input-shares-chart",
            title,
            say("The share of {cases} in each bin, for the inputs that moved most"),
            shares_plots([SharesPanel(s.input, s.period, s.value or 0, s.bins or ()) for s in moved], legend),
            legend,
            cited(moved),
            [say("Rare texts are shown together as small groups, though PSI gives each its own bin.")]
            if pooled
            else [],
            on_page=over_limit or any(drift.input and not drift.tail for drift in stability.drifted),
        )


def _grid(stability: Stability) -> Figure:
    """A line for each input and a column for each period. Many inputs run on in a second and a third panel."""
    inputs = [shares.input for shares in stability.input_shares][:MOST_INPUTS]
    periods = [volume.period for volume in stability.periods if volume.period != stability.reference]
    columns = [*([None] if stability.reference_sample else []), *periods[-MOST_PERIODS:]]
    cells = {(psi.input, psi.period): psi for psi in stability.input_psi}
    layout = next(layout for layout in LAYOUTS if len(inputs) <= layout[0])
    per_panel = math.ceil(len(inputs) / (FULL // layout[1]))
    plots = [
        _panel(inputs[start : start + per_panel], columns, cells, stability, layout[1:], per_panel)
        for start in range(0, len(inputs), per_panel)
    ]
    notes = ["The inputs that moved most come first."]
    if any(drift.input and drift.periods for drift in stability.drifted):
        notes.append(say("A white dot marks a period in which the input has clearly drifted."))
    if any(psi.withheld for psi in stability.input_psi):
        notes.append(say("A blank cell is withheld for privacy."))
    if any(psi.small for psi in stability.input_psi):
        notes.append(say("Where {cases} are few, chance alone can give a large PSI."))
    if len(inputs) < len(stability.input_shares) or len(periods) > MOST_PERIODS:
        notes.append(
            say(
                "Shows at most {inputs} inputs and the latest {periods} periods.",
                inputs=MOST_INPUTS,
                periods=MOST_PERIODS,
            )
        )
    subtitle = (
        "PSI of each input by period, against {reference}" if periods else "PSI of each input, against {reference}"
    )
    subtitle = say(subtitle, reference=reference_in_words(stability))
    return Figure(
        "inputs-chart", _title(stability), subtitle, plots, _scale(stability), cited(stability.input_psi), notes
    )


def _title(stability: Stability) -> str:
    count = len(stability.input_shares)
    if drifted := [drift.input for drift in stability.drifted if drift.input]:
        message = "Of {count} inputs, {names} have drifted" if drifted[1:] else "Of {count} inputs, {names} has drifted"
        return say(message if count > 1 else "The input {names} has drifted", count=count, names=named(drifted))
    return say(
        "No input has clearly drifted by a PSI of {psi} or more", psi=spelling.stated(stability.material_psi or 0)
    )


def _steps(stability: Stability) -> list[float]:
    return [step * (stability.material_psi or 0) for step in STEPS]


def _scale(stability: Stability) -> list[Series]:
    ends = [spelling.significant(step) for step in _steps(stability)]
    names = [f"Under {ends[0]}", *(f"{low} to {high}" for low, high in pairwise(ends)), f"{ends[-1]} or more"]
    return [Series(name, INK, fill=fill, drawn="area") for name, fill in zip(names, FILLS, strict=True)]


def _panel(
    inputs: Sequence[str],
    columns: Sequence[str | None],
    cells: Cells,
    stability: Stability,
    layout: tuple[int, int, int],
    lines: int,
) -> Plot:
    width, line, longest = layout
    names = [shortened(name, longest) for name in inputs]
    left = 12 + round(5.2 * (longest if width < FULL else max(map(spelling.display_width, names))))
    across = min((width - left - 14) / len(columns), 64)  # the width of a cell
    every = math.ceil(48 / across)
    ticks = {i + 0.5: columns[i] or say("All rows") for i in range(0, len(columns), every)}
    x = Axis(None, (0, (width - left - 14) / across), ticks=ticks)
    plot = Plot(x, Axis(None, (lines, 0), ticks={}), _scale(stability), width, line * lines + 24, left=left)
    steps, drifted = _steps(stability), {(d.input, period) for d in stability.drifted for period in d.periods}
    placed = [(i, j, cells[name, period]) for j, name in enumerate(inputs) for i, period in enumerate(columns)]
    values = [(i, j, psi.value) for i, j, psi in placed if psi.value is not None]
    plot.rectangles(
        ((bisect_right(steps, value), i, j, i + 1, j + 1) for i, j, value in values), stroke="white", strokeWidth=0.6
    )
    plot.labels(((0, j + 0.5, name) for j, name in enumerate(names)), align="right", dx=-5, fontSize=min(line - 2, 10))
    with_figures = across >= 32
    for colour, is_dark in ((INK, False), ("white", True)) if with_figures else ():
        on_this = (cell for cell in values if (cell[2] >= steps[2]) == is_dark)
        plot.labels(((i + 0.5, j + 0.5, spelling.fixed(value, 2)) for i, j, value in on_this), color=colour, fontSize=9)
    marked = (
        (i + (0.12 if with_figures else 0.5), j + 0.5) for i, j, psi in placed if (psi.input, psi.period) in drifted
    )
    plot.dots(marked, fill="white", size=12, strokeWidth=0)
    return plot


def tables(stability: Stability, over_limit: bool) -> Iterator[Table]:
    records = {(psi.input, psi.period): psi for psi in stability.input_psi}
    drifted = {d.input: say("extremes drifted") if d.tail else say("drifted") for d in stability.drifted}
    latest = stability.periods[-1].period if stability.periods else None

    def where(shares: InputShares) -> str:
        return slices.label(shares.period or say("All rows"), records[shares.input, shares.period].small)

    def missing(shares: InputShares, side: str) -> float | None:
        return None if shares.bins is None else sum(getattr(each, side) for each in shares.bins if each.name == MISSING)

    def at_latest(shares: InputShares) -> float | Null:
        value = records[shares.input, latest].value
        return Null(WITHHELD) if value is None else value

    yield Table(
        "inputs",
        say("The inputs that moved most"),
        stability.input_shares,
        [
            Column(say("Input"), "input"),
            Column(say("Read as"), "kind"),
            Column(say("Moved most in"), where),
            Column(say("There"), "value", DECIMAL, over="PSI"),
            *([Column(latest, at_latest, DECIMAL, over="PSI")] if latest else []),
            Column(say("Reference"), lambda shares: missing(shares, "reference_share"), PERCENT, over=say("Missing")),
            Column(say("There"), lambda shares: missing(shares, "share"), PERCENT, over=say("Missing")),
            Column(say("Finding"), lambda shares: drifted.get(shares.input)),
        ],
        subtitle=say("Against {reference}", reference=reference_in_words(stability)),
        notes=psi_notes(stability, [records[shares.input, shares.period] for shares in stability.input_shares]),
        abridge=Abridge(10),
        on_page=over_limit or is_noticeable(stability.input_psi, stability),
    )
    yield Table(
        "input-psi",
        say("PSI of each input"),
        stability.input_psi,
        [
            Column(say("Input"), "input"),
            Column(say("Period"), lambda psi: psi.period or say("All rows")),
            Column("PSI", "value", DECIMAL),
            Column("p", "p_value", P_VALUE),
            Column(say("Small"), lambda psi: "yes" if psi.small else "no"),
        ],
    )
    yield Table(
        "input-shares",
        say("Each input's bins, where it moved most"),
        [joined(each, input=s.input, period=s.period) for s in stability.input_shares for each in s.bins or ()],
        [
            Column(say("Input"), "input"),
            Column(say("Period"), lambda each: each.period or say("All rows")),
            Column(say("Bin"), "name"),
            Column(say("Share"), "share", PERCENT),
            Column(say("Share in the reference"), "reference_share", PERCENT),
        ],
        cites=stability.input_shares,
    )
