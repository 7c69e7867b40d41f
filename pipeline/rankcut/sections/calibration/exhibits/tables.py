"""The tables of the calibration section: the measures, and the back-tests by band, grade and slice."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from rankcut.exhibits import slices
from rankcut.exhibits.formats import AMOUNT, COUNT, P_VALUE, PERCENT, RATIO
from rankcut.exhibits.table import Abridge, Column, Table, grouped, joined
from rankcut.sections.calibration.exhibits.remedies import remedy_tables
from rankcut.sections.calibration.records import CalibratedModel, CalibratedSlice, Calibration, CalibrationScores, Grade
from rankcut.sections.metric_columns import interval_columns, metric_columns
from rankcut.text.messages import say
from rankcut.text.spelling import counted, fixed, listed, quoted

MODEL = attrgetter("model")
FITS = ("intercept", "slope")
MOST_GRADES = 40


def tables(calibration: Calibration, breached: slices.Breached) -> Iterator[Table]:
    models, measures = calibration.models, _measures()
    yield Table(
        "calibration",
        say("Predicted against observed risk"),
        models,
        [Column(say("Model"), "name"), *measures[:3], _ratio_interval(), *measures[3:]],
        notes=[
            say(
                "Perfect calibration has a ratio of 1, an intercept of 0 and a slope of 1. Intercept and slope are "
                "fitted separately, so do not recalibrate with them. A lower Brier score or log loss is better."
            )
        ],
    )
    if intervals := list(interval_columns(CalibrationScores, models)):
        title = say("How far each calibration measure could be off")
        yield Table("calibration-intervals", title, models, [Column(say("Model"), "name"), *intervals])
    yield _bands(calibration)
    for number, _, in_column in slices.by_column(calibration.slices):
        yield _slices(f"calibration-by-{number}", in_column, calibration, breached)
    if calibration.reference:
        yield _reference(calibration)
    by_name = {model.name: model for model in models}
    for number, (name, grades) in enumerate(grouped(calibration.grades, "model").items(), 1):
        yield _grades(f"grades-{number}", by_name[name], grades)
    yield from remedy_tables(calibration)


def _measures() -> list[Column]:
    return [
        Column(say("Observed"), "observed", COUNT, over=say("{Events}")),
        Column(say("Expected"), "expected", AMOUNT, over=say("{Events}")),
        *metric_columns(CalibrationScores),
    ]


def _ratio_interval() -> Column:
    return Column(say("95% interval"), "observed_to_expected_interval", RATIO.interval, say("{Events}"), in_full=False)


def _back_test(models: Sequence[CalibratedModel]) -> list[Column]:
    """With an asset correlation, the page sets the one-factor test beside Jeffreys'."""
    correlated = any(model.one_factor for model in models)
    rate, jeffreys, one_factor = say("{Event} rate"), say("Jeffreys p"), say("One-factor p")
    with_correlation = [
        Column(say("Too low"), "p_with_correlation", P_VALUE, over=one_factor),
        Column(say("Too high"), "p_overestimated_with_correlation", P_VALUE, over=one_factor),
    ]
    return [
        Column(say("{Cases}"), "cases", COUNT),
        Column(say("{Events}"), "events", COUNT),
        Column(say("Expected"), "expected", AMOUNT, on_page=not correlated),
        Column(say("Predicted"), "mean_probability", PERCENT, over=rate),
        Column(say("Observed"), "event_rate", PERCENT, over=rate),
        Column(say("95% interval"), "interval", PERCENT.interval, over=rate, on_page=not correlated),
        Column(say("Too low"), "p_underestimated", P_VALUE, over=jeffreys),
        Column(say("Too high"), "p_overestimated", P_VALUE, over=jeffreys),
        *(with_correlation if correlated else []),
        *_finding("finding"),
    ]


def _finding(source: str | Callable[[Any], str | None]) -> list[Column]:
    """The page says what is too low, since "too low" beside a high ratio reads as a contradiction."""
    return [Column(say("Finding"), source, on_page=False), Column(say("Prediction"), source, in_full=False)]


def _how_tested(models: Sequence[CalibratedModel]) -> list[str]:
    notes = [
        say(
            "A small p means that the predicted risk is too low, or too high. A finding allows for the number of tests."
        )
    ]
    if any(model.one_factor for model in models):
        notes.append(say("Where there is a one-factor p, the finding rests on it."))
    return notes


def _bands(calibration: Calibration) -> Table:
    """The page has it for a finding that the table of grades, or of a recalibration, does not already show."""
    models = calibration.models
    bands = [joined(band, model=model.name) for model in models for band in model.bins]
    unexplained = [model for model in models if not (model.grade_column or calibration.remedy_for(model))]
    return Table(
        "reliability",
        say("Calibration by band of predicted risk"),
        bands,
        [
            Column(say("Model"), "model", on_page=False),
            Column(say("Band"), lambda band: (band.lower, band.upper), PERCENT.interval),
            *_back_test(models),
        ],
        notes=_how_tested(models),
        cites=models,
        group=MODEL,
        abridge=Abridge(
            20,
            lambda band: 0 if band.finding else math.inf,
            say("those with a finding") if any(band.finding for band in bands) else say("the first"),
        ),
        on_page=any(band.finding for model in unexplained for band in model.bins),
    )


def _slices(key: str, records: list[CalibratedSlice], calibration: Calibration, breached: slices.Breached) -> Table:
    by, order = records[0].by, [model.name for model in calibration.models]
    found = {(gap.model, gap.value): gap.finding for gap in calibration.findings or () if gap.by == by}
    fitted = any(record.intercept is not None for record in records)  # as they are when a limit names the column
    observed, expected, ratio, *losses = (column for column in _measures() if fitted or column.source not in FITS)
    notes = slices.small_note(records)
    abridge = slices.abridged(records, breached, 12)
    if found:
        notes.append(
            say(
                "A prediction is too low above a ratio of {high}, and too high below {low}, if the gap is clear.",
                high=fixed(1.25, 2),
                low=fixed(0.8, 1),
            )
        )
        rank, kept = abridge.rank, say("every finding, {others}", others=abridge.kept)
        abridge = replace(abridge, rank=lambda s: -1 if (s.model, s.value) in found else rank(s), kept=kept)
    return Table(
        key,
        say("Calibration by {column}", column=slices.broken_down_by(records[0])),
        sorted(records, key=lambda s: order.index(s.model)),
        [
            Column(say("Model"), "model", on_page=False),
            *slices.leading_columns(records, sizes=False),
            *(observed, expected, ratio, _ratio_interval(), *losses),
            *interval_columns(CalibrationScores, records, on_page=False),
            *_finding(lambda s: found.get((s.model, s.value))),
        ],
        notes=notes,
        group=MODEL,
        abridge=abridge,
        on_page=bool(found) or fitted,
    )


def _reference(calibration: Calibration) -> Table:
    today = {model.name: model for model in calibration.models}
    return Table(
        "reference-calibration",
        say("Calibration against the sample {name}", name=quoted(calibration.reference[0].sample)),
        [
            row
            for then in calibration.reference
            for row in (
                joined(then, when=say("Reference")),
                joined(today[then.model], model=then.model, when=say("Now")),
            )
        ],
        [Column(say("Model"), "model", on_page=False), Column(say("Sample"), "when"), *_measures()],
        notes=[say("The Brier score and log loss move with the {event} rate, so they compare poorly across samples.")],
        group=MODEL,
    )


def _grades(key: str, model: CalibratedModel, grades: list[Grade]) -> Table:
    rows = [grade.rows for grade in grades if grade.rows is not None]
    all_rows = sum(rows) if len(rows) == len(grades) else None
    total = joined(model.grade_total, grade=say("All grades"), share=1.0, inverted=None, rows=all_rows)
    inversion = say("‡ An inversion: its {event} rate is below the previous grade's.")
    return Table(
        key,
        say("Rating grades of {model}", model=quoted(model.name)),
        [*grades, total],
        [
            Column(say("Grade"), lambda g: g.grade + ("\N{NO-BREAK SPACE}‡" if g.inverted else ""), in_full=False),
            Column(say("Grade"), "grade", on_page=False),
            Column(say("Rows"), "rows", COUNT, on_page=False),
            Column(say("Share"), "share", PERCENT),
            *_back_test([model]),
            Column(say("Inverted"), lambda g: {True: "yes", False: "no"}.get(g.inverted), on_page=False),
        ],
        subtitle=_about_grades(model, grades),
        notes=[*_how_tested([model]), *([inversion] if model.grade_inversions else [])],
        cites=grades,
        tone=lambda g: "strong" if g.inverted is None else "",
        abridge=Abridge(
            MOST_GRADES, lambda g: -(g.inverted is None or bool(g.finding)), say("first those with a finding")
        ),
    )


def _about_grades(model: CalibratedModel, grades: list[Grade]) -> str:
    inverted = [quoted(grade.grade) for grade in grades if grade.inverted]
    order = say(
        "{grades} in order of predicted risk, with {inversions}, at {names}."
        if inverted
        else "{grades} in order of predicted risk, with no inversion.",
        grades=counted(len(grades), "grade"),
        inversions=counted(len(inverted), "inversion"),
        names=listed(inverted),
    )
    if model.grade_concentration is None:
        return f"{order} {say('Concentration is withheld.')}"
    message = "Concentration is {index}, where equal shares would give {equal}."
    return f"{order} {say(message, index=fixed(model.grade_concentration, 3), equal=fixed(1 / len(grades), 3))}"
