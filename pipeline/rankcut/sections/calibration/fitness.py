"""What calibration gives the first page and the brief. The analysis has decided how grave each gap is."""

from collections.abc import Iterator, Sequence

from rankcut.exhibits import slices
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.table import grouped
from rankcut.records.fitness import FitFinding, FitStatus, gravity
from rankcut.sections.calibration.records import CalibratedModel, Calibration, Miscalibration
from rankcut.sections.section import FitSubject
from rankcut.text.messages import say
from rankcut.text.spelling import counted, fixed, listed, percent, quoted, stated_percent, whole

YEARS = {
    "too low": "Either the model is too optimistic, or times were unusually bad.",
    "too high": "Either the model is too pessimistic, or times were unusually good.",
}
USUAL_CORRELATION = 0.24  # the highest that the Basel formulas give an ordinary corporate or retail loan


def not_tested(text: str) -> FitFinding:
    return FitFinding(assumptions=[], code="calibration_level", status="not_tested", text=text)


REMEDY = " The full report shows how to correct the predictions."
PARTIAL_REMEDY = " Rescaling the predictions would correct only part of this."


def findings(calibration: Calibration, subject: FitSubject) -> list[FitFinding]:
    model = next((model for model in calibration.models if model.name == subject.model), None)
    if model is None:
        return [not_tested(say("Its score is not given as a probability."))]
    gaps = [gap for gap in calibration.findings or () if gap.model == model.name]
    overall = next((gap for gap in gaps if gap.by is None), None)
    in_grades, in_bands = _grades(calibration, model, gaps), _bands(model)
    if in_grades and in_bands and gravity(in_grades[0]) <= gravity(in_bands[0]):  # the bands would only repeat it
        in_bands = None
    found = {
        "calibration_level": _level(calibration, model, overall, subject.last_time.get("observed_to_expected")),
        "calibration_slope": _slope(model),
        "calibration_grades": in_grades,
        "calibration_slices": _slices([gap for gap in gaps if gap.by not in (None, model.grade_column)], overall),
        "calibration_bands": in_bands,
    }
    records, remedy = [], calibration.remedy_for(model)
    for code, (status, text) in ((code, finding) for code, finding in found.items() if finding):
        if remedy and status == "concern" and code != "calibration_slices":  # only the first says so
            text += say(PARTIAL_REMEDY if remedy.still_off else REMEDY)
            remedy = None
        records.append(FitFinding(assumptions=model.assumptions, code=code, status=status, text=text))
    return records


def gap_in_words(ratio: float) -> str:
    """Such as "39% more events than predicted"."""
    gap = round(100 * abs(ratio - 1))
    if ratio >= 2:
        return say("{times} times as many {events} as predicted", times=fixed(ratio, 1))
    if gap == 0:
        return say("as many {events} as predicted")
    message = "{gap}% more {events} than predicted" if ratio > 1 else "{gap}% fewer {events} than predicted"
    return say(message, gap=whole(gap))


def _last_time(ratio: float | None) -> str:
    if ratio is None:
        return ""
    gap = round(100 * abs(ratio - 1))
    message = " (last time, {gap}% more)" if ratio > 1 else " (last time, {gap}% fewer)"
    return say(message if gap else " (last time, as predicted)", gap=whole(gap))


def _level(
    calibration: Calibration, model: CalibratedModel, gap: Miscalibration | None, before: float | None
) -> tuple[FitStatus, str]:
    status = model.level_status or _stored_status(calibration, model, gap)
    if model.observed_to_expected is None:
        return status, say("No {event} was predicted.")
    text = say("There were {gap}{before}.", gap=gap_in_words(model.observed_to_expected), before=_last_time(before))
    if status == "cannot_tell" and (test := model.one_factor) and test.asset_correlation:
        message = "With a correlation of {correlation}, one sample cannot settle the long-run risk."
        return status, f"{text} {say(message, correlation=stated_percent(test.asset_correlation))}"
    if status == "cannot_tell":
        return status, f"{text} {say('There are too few to rule out a material gap.')}"
    if gap and (gap.chance_from_correlation or 1) <= USUAL_CORRELATION and not before:
        return status, f"{text} {say(YEARS[gap.finding])}"
    return status, text


def _stored_status(calibration: Calibration, model: CalibratedModel, gap: Miscalibration | None) -> FitStatus:
    """For a run of format 1 or 2."""
    if calibration.findings is None:
        return "not_tested"
    return "concern" if gap else "cannot_tell" if model.name in calibration.unsettled else "no_finding"


def _slope(model: CalibratedModel) -> tuple[FitStatus, str] | None:
    if not model.slope_severity or model.slope is None:
        return None
    message = "Its probabilities are too extreme" if model.slope < 1 else "Its probabilities are too close together"
    if model.slope <= 0:
        message = "Risk does not rise with its probabilities"
    text = say("{finding}: the slope is {slope}, not 1.", finding=say(message), slope=fixed(model.slope, 2))
    return model.slope_severity, text


def _slices(gaps: Sequence[Miscalibration], overall: Miscalibration | None) -> tuple[FitStatus, str] | None:
    """The gravest group or period with the largest gap in events, but first any that goes against the whole sample."""
    if not gaps:
        return None
    worst = min(gaps, key=lambda gap: (gravity(gap.severity), bool(overall and gap.finding == overall.finding)))
    where = say(
        "In {value}" if worst.is_period else "For {by} {name}",
        value=worst.value,
        by=worst.by,
        name=quoted(worst.value or ""),
    )
    if worst.observed_to_expected is None:
        message = "{where} the predicted risk is {finding}, by an amount that is withheld."
        text = say(message, where=where, finding=say(worst.finding))
    else:
        text = say("{where} there were {gap}.", where=where, gap=gap_in_words(worst.observed_to_expected))
    if more := len(gaps) - 1:
        periods = sum(gap.is_period for gap in gaps if gap is not worst)
        counts = [counted(n, noun) for n, noun in ((periods, "other period"), (more - periods, "other group")) if n]
        text += say(" Predictions were also off in {others}.", others=listed(counts))
    return worst.severity, text


def _grades(
    calibration: Calibration, model: CalibratedModel, gaps: Sequence[Miscalibration]
) -> tuple[FitStatus, str] | None:
    material = {gap.value: gap.severity for gap in gaps if gap.by and gap.by == model.grade_column}
    grades = calibration.grades_of(model.name)
    marked = [(grade, found) for grade in grades if (found := grade.severity or material.get(grade.grade))]
    if not marked:
        return None
    status = min((found for _, found in marked), key=gravity)
    parts = [
        say(
            "{finding} in grades {names}" if same[1:] else "{finding} in grade {names}",
            finding=say(finding),
            names=listed([grade.grade for grade in same], 5),
        )
        for finding, same in grouped((grade for grade, found in marked if found == status), "finding").items()
    ]
    message = "Predicted risk is clearly {where}." if status == "concern" else "Predicted risk looks {where}."
    return status, say(message, where=", and ".join(parts))


def _bands(model: CalibratedModel) -> tuple[FitStatus, str] | None:
    """The gravest band, and of those the riskiest, since that is where the rules act."""
    marked = [(band, band.severity) for band in reversed(model.bins) if band.severity]
    if not marked:
        return None
    band, status = min(marked, key=lambda pair: gravity(pair[1]))
    message = "Where it predicts {lower} to {upper}, that risk is {finding}."
    if band.event_rate is not None and band.mean_probability is not None:
        message = (
            "Among {cases} scored {lower} to {upper}, the {event} rate was {observed}, not the predicted {predicted}."
        )
    return status, say(
        message,
        lower=percent(band.lower),
        upper=percent(band.upper),
        finding=say(band.finding or ""),
        predicted=percent(band.mean_probability or 0),
        observed=percent(band.event_rate or 0),
    )


def evidence(calibration: Calibration) -> Iterator[Evidence]:
    gaps = calibration.findings or []
    for number, grades in enumerate(grouped(calibration.grades, "model").values(), 1):
        if any(grade.finding for grade in grades):
            yield Evidence(f"grades-{number}", BEHIND_FINDING)
    is_off = any(gap.by is None for gap in gaps) or any(map(calibration.remedy_for, calibration.models))
    yield Evidence("reliability-chart", BEHIND_FINDING if is_off else BACKGROUND)
    in_slices = (slices.number_of(calibration.slices, None if gap.is_period else gap.by) for gap in gaps if gap.by)
    if number_of_column := next(filter(None, in_slices), None):
        yield Evidence(f"calibration-by-{number_of_column}", BACKGROUND if is_off else BEHIND_FINDING)
