"""The tables of the calibration section."""

import math
from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.formats import AMOUNT, COUNT, P_VALUE, PERCENT, RATIO
from rankcut.exhibits.table import Abridge, Column, Table, joined
from rankcut.sections.calibration.records import CalibratedSlice, Calibration, CalibrationScores
from rankcut.sections.metric_columns import interval_columns, metric_columns

MODEL = attrgetter("model")
FITS = ("intercept", "slope")
SCORES = [
    Column("Observed", "observed", COUNT, over="Events"),
    Column("Expected", "expected", AMOUNT, over="Events"),
    *metric_columns(CalibrationScores),
]
BACK_TEST = [
    Column("Cases", "cases", COUNT),
    Column("Events", "events", COUNT),
    Column("Expected", "expected", AMOUNT),
    Column("Predicted", "mean_probability", PERCENT, over="Event rate"),
    Column("Observed", "event_rate", PERCENT, over="Event rate"),
    Column("95% interval", "interval", PERCENT.interval, over="Event rate"),
    Column("Too low", "p_underestimated", P_VALUE, over="Jeffreys p"),
    Column("Too high", "p_overestimated", P_VALUE, over="Jeffreys p"),
    Column("Finding", "finding"),
]


def calibration_tables(calibration: Calibration, breached: slices.Breached) -> Iterator[Table]:
    models = calibration.models
    ratio_interval = Column("95% interval", "observed_to_expected_interval", RATIO.interval, "Events", in_full=False)
    yield Table(
        "calibration",
        "Predicted against observed risk",
        models,
        [Column("Model", "name"), *SCORES[:3], ratio_interval, *SCORES[3:]],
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
            *BACK_TEST,
        ],
        notes=[
            "A small p means that the predicted risk is too low, or too high.",
            "A finding needs a p below 5% shared among both tails of all the model's bands.",
        ],
        cites=models,
        group=MODEL,
        abridge=Abridge(
            20,
            lambda b: 0 if b.finding else math.inf,
            "those with a finding" if any(b.finding for b in bins) else "the first",
        ),
    )
    for number, _, in_column in slices.by_column(calibration.slices):
        yield _slice_table(f"calibration-by-{number}", in_column, calibration, breached)


def _slice_table(
    key: str, records: list[CalibratedSlice], calibration: Calibration, breached: slices.Breached
) -> Table:
    by, order = records[0].by, [model.name for model in calibration.models]
    found = {(f.model, f.value): f.finding for f in calibration.findings or () if f.by == by}
    fitted = any(record.intercept is not None for record in records)
    interval = Column("95% interval", "observed_to_expected_interval", RATIO.interval, "Events", in_full=False)
    observed, expected, ratio, *losses = (column for column in SCORES if fitted or column.source not in FITS)
    notes = slices.small_note(records)
    abridge = slices.abridged(records, breached, 12)
    if found:
        notes.append("A finding: the ratio is above 1.25 or below 0.8, and predicted risk is off by more than noise.")
        rank = abridge.rank
        abridge = Abridge(
            12, lambda s: -1 if (s.model, s.value) in found else rank(s), f"every finding, {abridge.kept}"
        )
    return Table(
        key,
        f"Calibration by {slices.broken_down_by(records[0])}",
        sorted(records, key=lambda s: order.index(s.model)),
        [
            Column("Model", "model", on_page=False),
            *slices.leading_columns(records, sizes=False),
            *(observed, expected, ratio, interval, *losses),
            *interval_columns(CalibrationScores, records, on_page=False),
            Column("Finding", lambda s: found.get((s.model, s.value))),
        ],
        notes=notes,
        group=MODEL,
        abridge=abridge,
    )
