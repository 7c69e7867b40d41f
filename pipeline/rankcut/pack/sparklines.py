"""An entry's three small charts. They have no axes or text, so they are written as SVG without a chart library."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rankcut.pack.records import PackedRun, PackEntry, TrendPoint
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import counted, day, fixed, percent, quoted, shortened, significant
from rankcut.text.wording import worded

WIDTH, HEIGHT, MARGIN = 196, 26, 4
STATUS_MARKS = {  # the height tells them apart in grey print
    "red": ("#a31d1d", 22),
    "amber": ("#d08c10", 14),
    "green": ("#3f8f6b", 6),
    "damaged": ("#1c2026", 22),
    "not_assessed": ("#8a9098", 2),
    "partly_assessed": ("#8a9098", 2),
    "no_limits": ("#8a9098", 2),
}


@dataclass(frozen=True)
class Sparkline:
    heading: str
    caption: str  # its figures in words, which is also the image's alternative text
    svg: str | None = None


def sparklines(entry: PackEntry, colour: str) -> list[Sparkline]:
    """The status, the ranking and the decision over the report's runs."""
    if not (run := entry.latest):
        return [_statuses(entry.trend)] if entry.trend else []
    with worded(run.terms, run.locale):
        return [_statuses(entry.trend), *_figures(run, entry.trend, colour)]


def _figures(run: PackedRun, trend: Sequence[TrendPoint], colour: str) -> Iterator[Sparkline]:
    model, rule = (quoted(shortened(name or "", 30)) for name in (run.model, run.rule))
    if run.auc is not None:
        yield _line(say("AUC of {model}", model=model), trend, "auc", lambda auc: fixed(auc, 3), 0.05, colour)
    if (cost := trend[-1].cost_per_thousand) is not None:
        heading = say(
            "Cost of {rule}, in {unit} per {thousand} ({basis})",
            rule=rule,
            unit=run.unit,
            thousand=how_many(1000, "case"),
            basis=run.cost_basis,
        )
        yield _line(heading, trend, "cost_per_thousand", significant, abs(cost) / 5, colour)
    elif trend[-1].sensitivity is not None:
        yield _line(say("{Events} flagged by {rule}", rule=rule), trend, "sensitivity", percent, 0.1, colour)


def _statuses(trend: Sequence[TrendPoint]) -> Sparkline:
    runs, first = counted(len(trend), "run"), day(trend[0].as_of)
    heading = say("Status in {runs}, from {first}", runs=runs, first=first) if len(trend) > 1 else say("Status")
    counts = {status: sum(point.status == status for point in trend) for status in STATUS_MARKS}
    caption = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.items() if count)
    if len(trend) == 1:
        return Sparkline(heading, say("In its only run: {status}", status=trend[0].status.replace("_", " ")))
    marks = []
    for x, point in zip(_across(trend), trend, strict=True):
        colour, height = STATUS_MARKS[point.status]
        paint = f'fill="white" stroke="{colour}"' if point.status == "damaged" else f'fill="{colour}"'
        marks.append(f'<rect x="{x - 2.5:.1f}" y="{HEIGHT - 2 - height}" width="5" height="{height}" {paint}/>')
    return Sparkline(heading, caption, _svg(marks))


def _line(
    heading: str, trend: Sequence[TrendPoint], field: str, spell: Callable[[float], str], least_span: float, colour: str
) -> Sparkline:
    """The scale spans at least `least_span`, so that a trifling change does not fill it. A missing value is a gap."""
    values: list[float | None] = [getattr(point, field) for point in trend]
    known = [value for value in values if value is not None]
    if len(known) == 1:
        return Sparkline(heading, spell(known[0]))
    low, high = min(known), max(known)
    scale = (HEIGHT - 2 * MARGIN) / (max(high - low, least_span) or 1)
    points = [
        None if value is None else f"{x:.1f} {HEIGHT / 2 - (value - (low + high) / 2) * scale:.1f}"
        for x, value in zip(_across(trend), values, strict=True)
    ]
    stretches = ["L".join(map(str, stretch)) for present, stretch in groupby(points, bool) if present]
    dots = "".join(f"M{point}h0.01" for point in points if point)
    paint = f'fill="none" stroke="{colour}" stroke-linecap="round" stroke-linejoin="round"'
    marks = [f'<path d="M{"M".join(stretches)}" {paint}/>', f'<path d="{dots}" stroke-width="2.6" {paint}/>']
    caption = say("{now} now; range {low} to {high}", now=spell(known[-1]), low=spell(low), high=spell(high))
    return Sparkline(heading, caption, _svg(marks))


def _across(trend: Sequence[TrendPoint]) -> list[float]:
    """Each run's place by its date, so that a period without a run shows as a gap."""
    start, days = trend[0].as_of, (trend[-1].as_of - trend[0].as_of).days
    return [MARGIN + (WIDTH - 2 * MARGIN) * (point.as_of - start).days / days for point in trend]


def _svg(marks: list[str]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">{"".join(marks)}</svg>'
