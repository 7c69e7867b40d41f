"""The tables of the calibration section."""

from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.formats import AMOUNT, COUNT, P_VALUE, PERCENT
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.sections.calibration.records import Calibration, CalibrationScores
from rankcut.sections.metric_columns import interval_columns, metric_columns

MODEL = attrgetter("model")
SCORES = [
    Column("Observed", "observed", COUNT, over="Events"),
    Column("Expected", "expected", AMOUNT, over="Events"),
    *metric_columns(CalibrationScores),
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
    if intervals := list(interval_columns(CalibrationScores, models)):
        title = "How far each calibration measure could be off"
        yield Table("calibration-intervals", title, models, [Column("Model", "name"), *intervals])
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
    for number, by, in_column in slices.by_column(calibration.slices):
        order = [model.name for model in models]
        yield Table(
            f"calibration-by-{number}",
            f"Calibration by {by}",
            sorted(in_column, key=lambda s: order.index(s.model)),
            [
                Column("Model", "model", on_page=False),
                *slices.leading_columns(in_column, sizes=False),
                *SCORES,
                *interval_columns(CalibrationScores, in_column, on_page=False),
            ],
            notes=slices.small_note(in_column),
            group=MODEL,
            abridge=slices.abridged(in_column, breached, 24),
        )
