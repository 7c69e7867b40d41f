"""The tables and charts of volumes, event rates and flag rates."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import Figure, spanning
from rankcut.exhibits.formats import COUNT, PERCENT, POINTS
from rankcut.exhibits.palette import DASHES, GREY, INK, SHAPES, Palette, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import Abridge, Column, Table, cited
from rankcut.sections.stability.exhibits.common import (
    has_outcomes,
    latest_periods,
    shaded_trend,
    shading,
    withheld_note,
)
from rankcut.sections.stability.records import PeriodVolume, Stability
from rankcut.text import spelling
from rankcut.text.messages import say, with_remarks

RULE = attrgetter("rule")
ROWS_COMPARED = {
    "no_outcome": "with no outcome",
    "immature": "outcome not yet due",
    "excluded": "left out for a missing label",
}
VERDICTS = {"differs": "differ", "differs_slightly": "differ slightly", "could_be_noise": "could be noise"}


def tables(stability: Stability, breached: slices.Breached, with_flags: bool) -> Iterator[Table]:
    volumes, recent = stability.periods, latest_periods(stability.periods, breached)
    labelled = any(volume.event_rate is not None for volume in volumes) or all(map(has_outcomes, volumes))
    unlabelled = [
        Column(say(heading), key, COUNT)
        for heading, key in (("Immature", "immature"), ("No outcome", "no_outcome"))
        if any(getattr(volume, key) != 0 for volume in volumes)
    ]
    outcomes = [
        Column(say("{Events}"), lambda volume: None if volume.event_rate is None else volume.events, COUNT),
        Column(say("{Event} rate"), "event_rate", PERCENT),
        Column(say("95% interval"), "interval", PERCENT.interval),
    ]
    among = [say("The {event} rate is among the rows with an outcome.")] if labelled and unlabelled else []
    yield Table(
        "periods",
        say("Volume and {event} rate by period") if labelled else say("Volume by period"),
        volumes,
        [
            Column(say("Period"), "period", on_page=False),
            Column(say("Period"), lambda volume: slices.label(volume.period, volume.small), in_full=False),
            Column(say("Rows"), "rows", COUNT),
            *([*unlabelled, *outcomes] if labelled else []),
        ],
        notes=[*among, *slices.small_note(volumes)],
        abridge=recent,
    )
    if with_flags:
        yield _flags(stability, recent)
    yield Table(
        "unlabelled-checks",
        say("Are the rows with no outcome flagged as often as the labelled ones?"),
        stability.unlabelled_checks,
        [
            Column(say("Rule"), "rule"),
            Column(say("Rows compared"), lambda check: say(ROWS_COMPARED[check.reason])),
            Column(say("Number"), "rows", COUNT),
            Column(say("These rows"), "share", PERCENT, over=say("Share flagged")),
            Column(say("Labelled rows"), "labelled_share", PERCENT, over=say("Share flagged")),
            Column(say("Gap, in points"), "interval", POINTS.interval),
            Column(say("Finding"), lambda check: say(VERDICTS[check.verdict])),
        ],
        notes=[say("The gap's 95% interval is widened for the number of comparisons.")],
        abridge=Abridge(12, lambda check: list(VERDICTS).index(check.verdict), say("first those that differ")),
        on_page=any(check.verdict != "could_be_noise" for check in stability.unlabelled_checks),
    )


def _flags(stability: Stability, recent: Abridge) -> Table:
    weighted = any(rate.cases != rate.rows for rate in stability.flags)
    return Table(
        "flags",
        say("What each rule flags, among all the rows"),
        stability.flags,
        [
            Column(say("Period"), lambda rate: rate.period or say("All rows")),
            Column(say("Rows"), "rows", COUNT, on_page=not weighted),
            Column(say("Sum of weights"), "cases", COUNT, on_page=weighted),
            Column(say("Rule"), RULE),
            Column(say("Flagged"), "flagged", COUNT, spread=True),
            Column(say("Share"), "share", PERCENT, spread=True),
            Column(say("95% interval"), "interval", PERCENT.interval, spread=True),
        ],
        tone=lambda rate: "strong" if stability.periods and rate.period is None else "",
        across=RULE,
        abridge=recent,
    )


def figures(stability: Stability, palette: Palette, with_flags: bool) -> Iterator[Figure]:
    if len(stability.periods) < 2:
        return
    if any(volume.rows for volume in stability.periods):
        yield _volume_chart(stability.periods)
    by_period = [rate for rate in stability.flags if rate.period and not rate.withheld]
    if not (with_flags and by_period):
        return
    place = {rule: i for i, rule in enumerate(dict.fromkeys(map(RULE, by_period)))}
    series = [palette.rules[rule].drawn_as("both") for rule in place]
    values = [PlottedValue(place[rate.rule], str(rate.period), rate.share or 0, rate.interval) for rate in by_period]
    shares = {rule: [rate.share or 0 for rate in by_period if rate.rule == rule] for rule in place}
    widest = max(shares, key=lambda rule: max(shares[rule]) - min(shares[rule]))
    spelt = [spelling.percent(share) for share in sorted(shares[widest])]
    withheld = withheld_note(rate.period for rate in stability.flags if rate.withheld)
    yield Figure(
        "flags-chart",
        _range(say("The share that {rule} flags", rule=spelling.quoted(widest)), spelt, bool(withheld)),
        say("Share flagged by period, among all the rows"),
        [shaded_trend(stability.periods, values, series, slice_plots.extent(say("Share flagged"), values, ".1~%"))],
        [*series, *shading(stability.periods)],
        cited(by_period),
        ([slice_plots.INTERVALS] if len(values) <= slice_plots.MOST_POINTS else []) + withheld,
    )


def _volume_chart(volumes: list[PeriodVolume]) -> Figure:
    rates = [PlottedValue(0, v.period, v.event_rate, v.interval) for v in volumes if v.event_rate is not None]
    rows = [PlottedValue(0, volume.period, volume.rows) for volume in volumes if volume.rows]
    withheld = withheld_note(volume.period for volume in volumes if volume.withheld)
    axis, series, legend = spanning("Rows", [0, *(row.value for row in rows)], "~s"), [Series("The sample", INK)], []
    if not rates:
        sizes = [spelling.significant(n) for n in sorted(row.value for row in rows)]
        title = _range(say("The number of rows"), sizes, len(rows) < len(volumes))
        plot = shaded_trend(volumes, rows, series, axis)
        return Figure("periods-chart", title, say("Volume by period"), [plot], [], cited(volumes))
    if any(volume.immature or volume.no_outcome for volume in volumes):
        series = [
            Series("Rows with an outcome", INK, drawn="both"),
            Series("All rows", GREY, DASHES[1], SHAPES[1], drawn="both"),
        ]
        legend = [*series, *shading(volumes)]
        rows = [PlottedValue(1, row.at, row.value) for row in rows]
        rows += [
            PlottedValue(0, v.period, v.rows - v.immature - v.no_outcome)
            for v in volumes
            if v.rows and v.immature is not None and v.no_outcome is not None
        ]
    plots = [
        shaded_trend(volumes, rates, series, slice_plots.extent(say("{Event} rate"), rates, ".1~%")),
        shaded_trend(volumes, rows, series, axis),
    ]
    ascending = [spelling.percent(rate) for rate in sorted(rate.value for rate in rates)]
    waiting = [volume.period for volume in volumes if not has_outcomes(volume)]
    which = spelling.listed(waiting) if len(waiting) <= 2 else spelling.counted(len(waiting), "period")
    lacking = say("{periods} have no outcomes" if waiting[1:] else "{periods} has no outcomes", periods=which)
    title = _range(say("The {event} rate"), ascending, bool(withheld), bool(waiting) and lacking)
    notes = [slice_plots.INTERVALS] if len(rates) <= slice_plots.MOST_POINTS else []
    return Figure(
        "periods-chart",
        title,
        say("{Event} rate and volume by period"),
        plots,
        legend,
        cited(volumes),
        notes + withheld,
    )


def _range(subject: str, ascending: list[str], some_withheld: bool, lacking: str | Literal[False] = False) -> str:
    """`lacking` says which periods have no value."""
    message = "{subject} ranges from {low} to {high}"
    if ascending[0] == ascending[-1]:
        message = "{subject} is {low}" if lacking else "{subject} is {low} in every period"
    title = say(message, subject=subject, low=ascending[0], high=ascending[-1])
    return with_remarks(title, some_withheld and say("withheld periods aside"), lacking)
