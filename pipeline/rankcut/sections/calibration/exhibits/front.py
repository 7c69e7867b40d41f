"""What calibration gives the first page and the brief."""

from collections.abc import Collection, Iterator

from rankcut.exhibits import slices
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.table import cited, grouped
from rankcut.records.fitness import FitFinding, FitStatus
from rankcut.sections.calibration.records import CalibratedModel, Calibration, Grade, Miscalibration
from rankcut.sections.section import FitSubject
from rankcut.text.spelling import counted, fixed, listed, quoted


def fit_line(calibration: Calibration, focus: FitSubject) -> FitFinding:
    models = [model for model in calibration.models if model.name == focus.model]
    if not models:
        whose = f"The score of {quoted(focus.model)} is not" if focus.model else "No score is"
        return FitFinding(
            assumptions=[], code="calibration", status="not_tested", text=f"{whose} given as a probability."
        )
    findings = [finding for finding in calibration.findings or () if finding.model == focus.model]
    marked = [grade for grade in calibration.grades if grade.finding and grade.model == focus.model]
    in_parts = [f for f in findings if f.by and f.by not in {model.grade_column for model in models}]
    several, overall = len(models) > 1, {(f.model, f.finding) for f in findings if f.by is None}
    sentences = [_overall(models, findings, focus), _in_parts(in_parts, overall, several), _grades(marked, several)]
    status: FitStatus = "concern"
    if not (findings or marked):
        status = "no_finding" if calibration.findings is not None else "not_tested"
        if any(model.name in calibration.unsettled for model in models):
            status = "cannot_tell"
            sentences.append("A material gap is not ruled out.")
        if bands := sum(bool(band.finding) for model in models for band in model.bins):
            status = "watch"
            sentences.append(f"Risk is off by more than noise in {counted(bands, 'band')} of probability.")
    return FitFinding(
        assumptions=cited([*models, *findings]),
        code="calibration",
        status=status,
        text=" ".join(filter(None, sentences)),
    )


def _against_prediction(ratio: float) -> str:
    gap = fixed(100 * abs(ratio - 1), 0)
    if gap == "0":
        return "as predicted"
    return (
        f"{fixed(ratio, 1)} times the prediction"
        if ratio >= 2
        else f"{gap}% {'above' if ratio > 1 else 'below'} the prediction"
    )


def _overall(models: list[CalibratedModel], findings: list[Miscalibration], focus: FitSubject) -> str:
    """Of several models, the one that is furthest off."""
    ratios = {m.name: m.observed_to_expected for m in models if m.observed_to_expected is not None}
    if not ratios:
        return "No event was predicted."
    clear = [finding.model for finding in findings if finding.by is None]
    name = max(ratios, key=lambda name: (name in clear, abs(ratios[name] - 1)))
    text = f"Events were {_against_prediction(ratios[name])}"
    if len(models) > 1:
        text += f" for {quoted(name)}, which is furthest off"
    low, high = next(model for model in models if model.name == name).observed_to_expected_interval or (0, 0)
    if low <= 1 <= high and not text.endswith("as predicted"):
        text += ", which could be noise" if len(models) == 1 else ", and that could be noise"
    if (before := focus.last_time.get("observed_to_expected")) is not None:
        text += f" (last time, {_against_prediction(before)})"
    return f"{text}."


def _in_parts(findings: list[Miscalibration], overall: Collection[tuple[str, str]], named: bool) -> str:
    """The group or period with the largest gap in events, but first any that the whole sample's finding hides."""
    if not findings:
        return ""
    worst = next((found for found in findings if (found.model, found.finding) not in overall), findings[0])
    where = f"In {worst.value}" if worst.is_period else f"For {worst.by} {quoted(worst.value or '')}"
    whose = f" of {quoted(worst.model)}" if named else ""
    more = sum(found.model == worst.model for found in findings) - 1
    others = f", and it is clearly off in {counted(more, 'more group or period', 'more groups or periods')}"
    if worst.observed_to_expected is None:
        size = f"the predicted risk{whose} is {worst.finding}, by an amount that is withheld"
    else:
        size = f"they were {_against_prediction(worst.observed_to_expected)}{whose}"
    return f"{where} {size}{others if more else ''}."


def _grades(marked: list[Grade], named: bool) -> str:
    if not marked:
        return ""
    (model, of_model), *_ = grouped(marked, "model").items()
    parts = [
        f"{finding} in grade{'s' if len(grades) > 1 else ''} {listed([grade.grade for grade in grades], 5)}"
        for finding, grades in grouped(of_model, "finding").items()
    ]
    return f"Predicted risk{f' of {quoted(model)}' if named else ''} is clearly {', and '.join(parts)}."


def evidence(calibration: Calibration) -> Iterator[Evidence]:
    findings = calibration.findings or []
    for number, grades in enumerate(grouped(calibration.grades, "model").values(), 1):
        if any(grade.finding for grade in grades):
            yield Evidence(f"grades-{number}", BEHIND_FINDING)
    is_off = any(finding.by is None for finding in findings)
    yield Evidence("reliability-chart", BEHIND_FINDING if is_off else BACKGROUND)
    in_slices = (slices.number_of(calibration.slices, None if f.is_period else f.by) for f in findings if f.by)
    if number_of_column := next(filter(None, in_slices), None):
        yield Evidence(f"calibration-by-{number_of_column}", BACKGROUND if is_off else BEHIND_FINDING)
