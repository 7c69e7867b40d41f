"""The calibration section: what it asks of the rows, and the records that it makes of the answers."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.config.schema import ModelConfig
from rankcut.records.base import Notice, as_count
from rankcut.sections.calibration.analysis.back_tests import RELIABILITY, GradeScale, back_test_grades, reliability_bins
from rankcut.sections.calibration.analysis.findings import MISCALIBRATION, Level, miscalibrations, slope_severity
from rankcut.sections.calibration.analysis.fit import LineFit, fit_line
from rankcut.sections.calibration.analysis.jeffreys import GroupSums, back_tests
from rankcut.sections.calibration.analysis.one_factor import ONE_FACTOR
from rankcut.sections.calibration.analysis.prevalence import prevalence_notices
from rankcut.sections.calibration.analysis.recalibration import (
    RECALIBRATION,
    RuleThreshold,
    choose_method,
    recalibrate,
)
from rankcut.sections.calibration.metrics import (
    GRADES,
    LOSS,
    OUTCOME,
    PROBABILITY,
    CalibrationSums,
    impossible_outcomes,
)
from rankcut.sections.calibration.records import (
    BackTest,
    CalibratedModel,
    CalibratedSlice,
    Calibration,
    CalibrationScores,
    Recalibration,
    ReferenceCalibration,
)
from rankcut.sections.metric import Estimate, Place, methods_of, metric_fields
from rankcut.sections.study import AnalysisInputs
from rankcut.stats.intervals import LEVEL
from rankcut.tally.bins import FINE_EDGES, Binned, count_bins, sum_cluster_squares
from rankcut.tally.boundaries import Cut
from rankcut.tally.likelihood import Losses, sum_losses
from rankcut.tally.moments import JointMoments
from rankcut.tally.passes import ByClass, Inquiry, Scope, all_three, answer, both, together
from rankcut.tally.slices import SliceScope
from rankcut.text.messages import say
from rankcut.text.spelling import quoted

Row = TypeVar("Row", bound=BackTest)


@dataclass(frozen=True)
class _Scored:
    fields: dict[str, Any]  # of CalibrationScores, with `undefined`
    sums: CalibrationSums
    fits: Mapping[str, LineFit | None]  # "intercept" with the slope at 1, and "slope" with both free


@dataclass(frozen=True)
class _WholeSample:
    record: CalibratedModel
    sums: CalibrationSums
    level: Level
    scale: GradeScale | None


def calibrate(
    study: AnalysisInputs, models: Sequence[ModelConfig], watched: Collection[tuple[str | None, str | None]]
) -> Inquiry[SectionResult[Calibration]]:
    """`watched` holds each column and model that a limit names. Their slices get an intercept and a slope."""
    assert study.data
    whole, sliced = yield from both(
        together(_model(study, model) for model in models),
        together(_slice(s, m.name, (s.column, m.name) in watched, study.cites) for s in study.slices for m in models),
    )
    bases = {Place(model.record.name): model.sums for model in whole}
    bases |= {Place(record.model, record.by, record.value): sums for record, sums in sliced}
    slices, findings = [record for record, _ in sliced], []
    for model in whole:
        name, grades = model.record.name, model.scale.tested if model.scale else []
        own = [record for record in slices if record.model == name]
        findings += miscalibrations(name, model.level, own, grades, model.record.grade_column, bases)
    records = [model.record for model in whole]
    calibration = Calibration(
        models=records,
        reference=_in_reference(study, records),
        slices=slices,
        grades=[grade for model in whole if model.scale for grade in model.scale.grades],
        unsettled=[model.record.name for model in whole if not model.level.rules_out_material_gap()],
        findings=findings,
    )
    used: list[tuple[MethodDeclaration, object]] = [
        *((method, models) for method in (*methods_of(CalibrationScores), RELIABILITY)),
        (GRADES, calibration.grades),
        (MISCALIBRATION, models),
        (ONE_FACTOR, any(m.one_factor for m in records) or any(f.chance_from_correlation for f in findings)),
        (RECALIBRATION, any(model.recalibration and model.recalibration.method != "none" for model in records)),
    ]
    notices = [_impossible_notice(model.record.name, model.sums) for model in whole if model.sums.impossible]
    notices += prevalence_notices(study.config, study.data.prevalence)
    return SectionResult(calibration, [method for method, applies in used if applies], notices, bases=bases)


def _model(study: AnalysisInputs, model: ModelConfig) -> Inquiry[_WholeSample]:
    scope, cites, name, correlation = study.scope, study.cites, model.name, model.asset_correlation
    assert scope
    ids = cite(cites.scores[name], cites.variance, *(method.ids for method in methods_of(CalibrationScores)))
    ids = cite(ids, cites.grades.get(name, []), cites.correlations.get(name, []), cites.pooling)
    ((scored, fine), clusters, scale), grids, thresholds = yield from all_three(
        all_three(
            _score_and_fit(scope, name), sum_cluster_squares(scope, name, []), back_test_grades(scope, model, ids)
        ),
        study.grids.result(),
        _thresholds(study, name),
    )
    ((total, count),) = back_tests([GroupSums.of(fine, slice(None), clusters[0] if clusters else None)], correlation)
    level = replace(Level.of(scored.sums, correlation), count=count)
    ruled = {threshold.rule for threshold in thresholds}
    ids = cite(ids, *(cites.of_rule(rule) for rule in study.config.rules if rule.name in ruled))
    bins, bands = yield from reliability_bins(scope, model, fine, grids[name], thresholds)
    recalibration: Recalibration | None = None
    if intercept := scored.fits["intercept"]:
        method, line = choose_method(scored.sums.total(LOSS), intercept, scored.fits["slope"])
        cited = cite(ids, cites.folds if method != "none" else [])
        chosen = Recalibration(
            assumptions=cited,
            method=method,
            intercept=line[0],
            slope=line[1],
            event_rate=count.rate,
            mean_probability=count.probability,
            rules_by_group=[policy.name for policy in study.config.policies if policy.by and policy.model == name],
        )
        groups = scale.groups if scale else [bands]
        remedy = yield from recalibrate(scope, model, chosen, groups, thresholds, study.config.analysis)
        recalibration = remedy.record
        if remedy.held_out and scale:
            grades = _with_held_out(scale.grades, remedy.held_out)
            scale = replace(
                scale, grades=[g.model_copy(update={"assumptions": cite(g.assumptions, cites.folds)}) for g in grades]
            )
        elif remedy.held_out:
            bins = _with_held_out(bins, remedy.held_out)
        total["recalibrated_probability"], ids = recalibration.held_out_probability, cited
    status = level.status(LEVEL / (len(study.slices) + 1))
    record = CalibratedModel(
        assumptions=ids,
        name=name,
        bins=bins,
        level_status=status,
        slope_severity=slope_severity(scored.sums.slope, correlation),
        one_factor=level.one_factor_test(),
        recalibration=recalibration,
        **scored.fields,
        **(
            {"grade_column": model.grade, "grade_total": BackTest(**total | {"severity": None}), **scale.model_fields}
            if scale
            else {}
        ),
    )
    return _WholeSample(record, scored.sums, level, scale)


def _with_held_out(rows: Sequence[Row], probabilities: Sequence[float]) -> list[Row]:
    return [row.model_copy(update={"recalibrated_probability": p}) for row, p in zip(rows, probabilities, strict=True)]


def _thresholds(study: AnalysisInputs, model: str) -> Inquiry[list[RuleThreshold]]:
    """Those that rules put on this model's probabilities."""
    assert study.scope
    found = []
    for name, cut in (yield from study.boundaries()).items():
        if isinstance(cut, Cut) and cut.model == model and cut.threshold is not None:
            rule, _, action = name.partition("\0")  # a stronger action's boundary has its place after the rule's name
            edge = cut.threshold if cut.comparison == ">=" else math.nextafter(cut.threshold, math.inf)
            typed = study.scope.as_typed(model, cut.threshold)
            found.append(RuleThreshold(rule, study.config.actions[int(action or 1)], typed, edge))
    return found


def _cannot_fit(losses: ByClass[Losses]) -> dict[str, str]:
    events, non_events = (of_class.extremes for of_class in losses)
    if not (events and non_events):
        return dict.fromkeys(["intercept", "slope"], say("It needs both outcomes among probabilities between 0 and 1."))
    if min(events + non_events) == max(events + non_events):
        return {"slope": say("The probabilities between 0 and 1 are all equal, so there is no slope.")}
    if min(events) >= max(non_events) or max(events) <= min(non_events):
        return {"slope": say("{Events} and {non_events} overlap in at most one probability, so no finite slope fits.")}
    return {}


def _scored(
    scope: Scope, losses: ByClass[Losses], fits: Mapping[str, LineFit | None], why_not: Callable[[str], str]
) -> _Scored:
    sums = CalibrationSums(
        JointMoments(losses.events.moments, losses.non_events.moments, scope.design.simple),
        impossible=sum(of_class.impossible for of_class in losses),
        **{name: fit.last_coefficient() if fit else Estimate(None, reason=why_not(name)) for name, fit in fits.items()},
    )
    fields = {"observed": as_count(sums.total(OUTCOME)), "expected": sums.total(PROBABILITY)}
    return _Scored(fields | metric_fields(CalibrationScores, sums), sums, fits)


def _score_and_fit(scope: Scope, model: str) -> Inquiry[tuple[_Scored, ByClass[Binned]]]:
    edges = [scope.as_stored(model, edge) for edge in FINE_EDGES]
    bins, losses = yield from both(count_bins(scope, model, edges, sum_scores=True), sum_losses(scope, model))
    undefined = _cannot_fit(losses)
    names = [name for name in ("intercept", "slope") if name not in undefined]
    found = yield from together(fit_line(scope, model, bins, free=1 + (name == "slope")) for name in names)
    fits = dict.fromkeys(undefined) | dict(zip(names, found, strict=True))
    unsettled = say("The fit does not settle on a value.")
    return _scored(scope, losses, fits, lambda name: undefined.get(name, unsettled)), bins


def _slice(
    sliced: SliceScope, model: str, fit: bool, cites: Citations
) -> Inquiry[tuple[CalibratedSlice, CalibrationSums]]:
    """Without the fits, a slice takes no sorting and no pass but the first."""
    if fit:
        header, (scored, _) = yield from both(sliced.header(), _score_and_fit(sliced.scope, model))
    else:
        header, losses = yield from both(sliced.header(), sum_losses(sliced.scope, model))
        reason = say("It is fitted only in the slices of a column that a calibration limit names.")
        scored = _scored(sliced.scope, losses, dict.fromkeys(["intercept", "slope"]), lambda _: reason)
    ids = cite(cites.scores[model], cites.variance, cites.slices[sliced.column])
    return CalibratedSlice(assumptions=ids, model=model, **header, **scored.fields), scored.sums


def _in_reference(study: AnalysisInputs, today: Sequence[CalibratedModel]) -> list[ReferenceCalibration]:
    """Each model's calibration in the reference sample, if that has outcomes."""
    if not (study.reference and True in study.reference.kinds):
        return []
    found = answer(together(_score_and_fit(study.reference, model.name) for model in today), study.reference)
    return [
        ReferenceCalibration(
            assumptions=cite(model.assumptions, study.cites.reference),
            model=model.name,
            sample=study.reference_name,
            **scored.fields,
        )
        for model, (scored, _) in zip(today, found, strict=True)
    ]


def _impossible_notice(model: str, sums: CalibrationSums) -> Notice:
    message = say(
        "{model} calls some outcomes impossible. {count} Its log loss is infinite, and its slope and intercept are "
        "fitted on the other rows. Check whether the scores were rounded.",
        model=quoted(model),
        count=impossible_outcomes(sums.impossible),
    )
    return Notice(code="impossible_outcomes", section="calibration", message=message, warning=True)
