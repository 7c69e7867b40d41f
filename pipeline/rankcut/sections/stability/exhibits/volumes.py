"""The tables and charts of volumes, event rates and flag rates."""

from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import Figure, spanning
from rankcut.exhibits.formats import COUNT, PERCENT, POINTS
from rankcut.exhibits.palette import DASHES, GREY, INK, SHAPES, Palette, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import Abridge, Column, Table, cited
from rankcut.sections.stability.exhibits.periods import (
    has_outcomes,
    latest_periods,
    shaded_trend,
    shading,
    withheld_note,
)
from rankcut.sections.stability.records import PeriodVolume, Stability
from rankcut.sections.stability.wording import UNLABELLED
from rankcut.text import spelling

RULE = attrgetter("rule")
VERDICTS = {"differs": "differ", "differs_slightly": "differ slightly", "could_be_noise": "could be noise"}


def tables(stability: Stability, breached: slices.Breached, with_flags: bool) -> Iterator[Table]:
    volumes, recent = stability.periods, latest_periods(stability.periods, breached)
    labelled = any(volume.event_rate is not None for volume in volumes) or all(map(has_outcomes, volumes))
    unlabelled = [
        Column(heading, key, COUNT)
        for heading, key in (("Immature", "immature"), ("No outcome", "no_outcome"))
        if any(getattr(volume, key) != 0 for volume in volumes)
    ]
    outcomes = [
        Column("Events", lambda volume: None if volume.event_rate is None else volume.events, COUNT),
        Column("Event rate", "event_rate", PERCENT),
        Column("95% interval", "interval", PERCENT.interval),
    ]
    among = ["The event rate is among the rows with an outcome."] if labelled and unlabelled else []
    yield Table(
        "periods",
        "Volume and event rate by period" if labelled else "Volume by period",
        volumes,
        [
            Column("Period", "period", on_page=False),
            Column("Period", lambda volume: slices.label(volume.period, volume.small), in_full=False),
            Column("Rows", "rows", COUNT),
            *([*unlabelled, *outcomes] if labelled else []),
        ],
        notes=[*among, *slices.small_note(volumes)],
        abridge=recent,
    )
    if with_flags:
        yield _flags(stability, recent)
    yield Table(
        "unlabelled-checks",
        "Are the rows with no outcome flagged as often as the labelled ones?",
        stability.unlabelled_checks,
        [
            Column("Rule", "rule"),
            Column("Rows compared", lambda check: UNLABELLED[check.reason].removeprefix("rows ")),
            Column("Number", "rows", COUNT),
            Column("These rows", "share", PERCENT, over="Share flagged"),
            Column("Labelled rows", "labelled_share", PERCENT, over="Share flagged"),
            Column("Gap, in points", "interval", POINTS.interval),
            Column("Finding", lambda check: VERDICTS[check.verdict]),
        ],
        notes=["The gap's 95% interval is widened for the number of comparisons."],
        abridge=Abridge(12, lambda check: list(VERDICTS).index(check.verdict), "first those that differ"),
    )


def _flags(stability: Stability, recent: Abridge) -> Table:
    weighted = any(rate.cases != rate.rows for rate in stability.flags)
    return Table(
        "flags",
        "What each rule flags, among all the rows",
        stability.flags,
        [
            Column("Period", lambda rate: rate.period or "All rows"),
            Column("Rows", "rows", COUNT, on_page=not weighted),
            Column("Sum of weights", "cases", COUNT, on_page=weighted),
            Column("Rule", RULE),
            Column("Flagged", "flagged", COUNT, spread=True),
            Column("Share", "share", PERCENT, spread=True),
            Column("95% interval", "interval", PERCENT.interval, spread=True),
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
        _range(f"The share that {spelling.quoted(widest)} flags", spelt, bool(withheld)),
        "Share flagged by period, among all the rows",
        [shaded_trend(stability.periods, values, series, slice_plots.extent("Share flagged", values, ".1~%"))],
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
        title = _range("The number of rows", sizes, len(rows) < len(volumes))
        plot = shaded_trend(volumes, rows, series, axis)
        return Figure("periods-chart", title, "Volume by period", [plot], [], cited(volumes))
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
        shaded_trend(volumes, rates, series, slice_plots.extent("Event rate", rates, ".1~%")),
        shaded_trend(volumes, rows, series, axis),
    ]
    title = _range(
        "The event rate", [spelling.percent(rate) for rate in sorted(rate.value for rate in rates)], bool(withheld)
    )
    if waiting := [volume.period for volume in volumes if not has_outcomes(volume)]:
        which = spelling.listed(waiting) if len(waiting) <= 2 else spelling.counted(len(waiting), "period")
        verb = "has" if len(waiting) == 1 else "have"
        title = f"{title.removesuffix(' in every period')}, and {which} {verb} no outcomes"
    notes = [slice_plots.INTERVALS] if len(rates) <= slice_plots.MOST_POINTS else []
    return Figure(
        "periods-chart", title, "Event rate and volume by period", plots, legend, cited(volumes), notes + withheld
    )


def _range(subject: str, ascending: list[str], some_withheld: bool) -> str:
    subject += ", withheld periods aside," if some_withheld else ""
    low, high = ascending[0], ascending[-1]
    return f"{subject} is {low} in every period" if low == high else f"{subject} ranges from {low} to {high}"
