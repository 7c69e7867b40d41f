"""The tables of calibration, stability and limits."""

from collections.abc import Iterator
from operator import attrgetter

from pipeline import spelling
from pipeline.render import slices
from pipeline.render.formats import AMOUNT, COUNT, DECIMAL, P_VALUE, PERCENT, RATIO, SPELT, STATED, each
from pipeline.render.table import Abridge, Column, Null, Table, joined
from pipeline.results.monitoring import Calibration, LimitResult, Stability

MODEL = attrgetter("model")
SEVERITY = {"red": -2, "amber": -1, "not_assessed": 0, "green": 1}
SCORES = [
    Column("Observed", "observed", COUNT, over="Events"),
    Column("Expected", "expected", AMOUNT, over="Events"),
    Column("Ratio", "observed_to_expected", RATIO, over="Events"),
    Column("Brier score", "brier", each(lambda value: spelling.fixed(value, 4), "0.0000")),
    Column("Log loss", "log_loss", DECIMAL),
    Column("Intercept", "intercept", DECIMAL),
    Column("Slope", "slope", DECIMAL),
]


def calibration_tables(calibration: Calibration, breached: slices.Breached) -> Iterator[Table]:
    models = calibration.models
    yield Table(
        "calibration",
        "Predicted against observed risk",
        models,
        [Column("Model", "name"), *SCORES],
        notes=[
            "Perfect calibration has a ratio of 1, an intercept of 0 and a slope of 1. A slope below 1 means that the "
            "probabilities are too extreme. A lower Brier score or log loss is better."
        ],
    )
    bins = [joined(b, model=m.name) for m in models for b in m.bins]
    yield Table(
        "reliability",
        "Calibration by band of predicted risk",
        bins,
        [
            Column("Model", "model", on_page=False),
            Column("Band", lambda b: (b.lower, b.upper), PERCENT.interval),
            Column("Cases", "cases", COUNT),
            Column("Events", "events", COUNT),
            Column("Expected", "expected", AMOUNT),
            Column("Predicted", "mean_probability", PERCENT, over="Event rate"),
            Column("Observed", "event_rate", PERCENT, over="Event rate"),
            Column("95% interval", "interval", PERCENT.interval, over="Event rate"),
            Column("Too low", "p_underestimated", P_VALUE, over="Jeffreys p"),
            Column("Too high", "p_overestimated", P_VALUE, over="Jeffreys p"),
            Column("Finding", "finding"),
        ],
        notes=[
            "A small p means that the predicted risk is too low, or too high.",
            "A finding needs a p below 5% shared among both tails of all the model's bands.",
        ],
        cites=models,
        group=MODEL,
        abridge=Abridge(30, lambda b: b.finding is None, "first the bands with a finding"),
    )
    for number, by, own in slices.by_column(calibration.slices):
        order = [model.name for model in models]
        yield Table(
            f"calibration-by-{number}",
            f"Calibration by {by}",
            sorted(own, key=lambda s: order.index(s.model)),
            [Column("Model", "model", on_page=False), *slices.leading_columns(own, sizes=False), *SCORES],
            notes=slices.small_note(own),
            group=MODEL,
            abridge=slices.abridged(own, breached, 24),
        )


def stability_tables(stability: Stability, breached: slices.Breached) -> Iterator[Table]:
    latest = {volume.period: i for i, volume in enumerate(reversed(stability.periods))}
    periods = {value for _, value in breached}
    recent = Abridge(
        24,
        lambda r: -1 if r.period in periods else latest[r.period],
        "the latest periods" + ", and any that breach a limit" * bool(periods),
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
        [Column("Model", "model"), Column("Bins, from the reference period alone", lambda own: "; ".join(own.bins))],
        notes=["A square bracket includes its end, and a round one does not. results.json has the edges unrounded."],
        abridge=Abridge(6),
    )
    bins = {own.model: own.bins for own in stability.bins}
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


def limit_tables(limits: list[LimitResult]) -> Iterator[Table]:
    def where(limit: LimitResult) -> str:
        if limit.slice is None:
            return "overall"
        return f"{limit.by}: " * bool(limit.by) + slices.label(limit.slice, limit.small)

    def reading(limit: LimitResult) -> str | Null:
        """With enough decimals that it never reads the same as a limit from which it differs."""
        if limit.value is None:
            return Null(limit.undefined.get("value", "It is undefined"))
        distances = [bound for bound in (limit.amber, limit.red) if bound is not None]
        bounds = distances if limit.ideal is None else [limit.ideal + sign * d for d in distances for sign in (-1, 1)]
        return spelling.fixed(limit.value, min(10, max(spelling.apart(limit.value, bound) for bound in bounds)))

    def bad(limit: LimitResult) -> str:
        return {"low": "below", "high": "above"}.get(limit.bad) or f"this far from {spelling.stated(limit.ideal or 0)}"

    yield Table(
        "limits",
        "Each limit and its status",
        sorted(limits, key=lambda limit: SEVERITY[limit.status]),
        [
            Column("Status", lambda limit: limit.status.replace("_", " ")),
            Column("Measure", "title"),
            Column("Of", lambda limit: limit.rule or limit.model),
            Column("Where", where),
            Column("Value", "value", DECIMAL, on_page=False),
            Column("Value", reading, SPELT, in_full=False),
            Column("Breached when", bad),
            Column("Amber", "amber", STATED),
            Column("Red", "red", STATED),
            Column("Finding", "statement", on_page=False),
        ],
        notes=["A value at a limit is within it.", *slices.small_note(limits)],
        tone=attrgetter("status"),
        abridge=Abridge(
            12,
            lambda limit: SEVERITY[limit.status] + 0.5 * (limit.slice is not None),
            "every breach, then those not assessed, then those on the whole sample",
        ),
    )
