"""The least change to a model's probabilities that the data support, and what it does on held-out cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.config.schema import AnalysisConfig, ModelConfig
from rankcut.sections.calibration.analysis.findings import is_material
from rankcut.sections.calibration.analysis.fit import IDEAL, LineFit, fit_to_bins, stand_ins
from rankcut.sections.calibration.analysis.one_factor import Binomial
from rankcut.sections.calibration.records import RecalibratedThreshold, Recalibration, RecalibrationMethod
from rankcut.stats.intervals import LEVEL
from rankcut.tally.bins import Binned, count_cluster_folds_in_bins
from rankcut.tally.extremes import scores_around
from rankcut.tally.passes import ByClass, Inquiry, Scope, both, together
from rankcut.tally.sorting import Floats
from rankcut.text.messages import say
from rankcut.text.spelling import exact

DECIMALS = 4  # of the coefficients in the formula
FEWEST_DIGITS = 3  # of a threshold
NEAR = 0.01  # how far rounding may move it, as a share of its distance from 0 or 1
FREE_COEFFICIENTS: dict[RecalibrationMethod, int] = {"none": 0, "intercept": 1, "logistic": 2}

RECALIBRATION = MethodDeclaration(
    name="Recalibration",
    formula="logit(p′) = intercept + slope × logit(p). Likelihood-ratio tests at 5% set the full fit against the model "
    "as it is, then against a new intercept alone. Each fold of the {cases} is predicted from a fit to the others.",
    reference="Vergouwe et al. (2017), Statistics in Medicine 36, 4529–4539.",
    limits="It fits this sample's level of risk, be that a good year or a bad one. Confirm it on later {cases}.",
    assumptions=(SAMPLE_PREVALENCE,),
)


class RuleThreshold(NamedTuple):
    rule: str
    action: str
    typed: float
    edge: float  # the least score, as stored, that it flags


@dataclass(frozen=True)
class Group:
    """Rows that share a line of the held-out table, or several: `starts` holds the first narrow bin of each line."""

    scope: Scope
    edges: Sequence[float]
    bins: ByClass[Binned]
    starts: Sequence[int]
    counts: Sequence[Binomial]  # one for each line


@dataclass(frozen=True)
class Remedy:
    record: Recalibration
    held_out: list[float] | None = None  # the mean recalibrated probability in each line of the groups


def choose_method(loss: float, intercept: LineFit, full: LineFit | None) -> tuple[RecalibrationMethod, Floats]:
    """The closed test, given the log loss of the model as it is. Where no slope fits, the intercept is tested alone."""
    if (full or intercept).p_against(loss, IDEAL, tested=2 if full else 1) >= LEVEL:
        return "none", IDEAL
    if full and full.p_against(intercept.loss, IDEAL, tested=1) < LEVEL:
        return "logistic", full.line
    return "intercept", intercept.line


def recalibrate(
    scope: Scope,
    model: ModelConfig,
    record: Recalibration,
    groups: Sequence[Group],
    thresholds: Sequence[RuleThreshold],
    settings: AnalysisConfig,
) -> Inquiry[Remedy]:
    """Add the formula, the thresholds and the held-out predictions to the record of a chosen method.

    It takes a pass only if there is a change to propose, and a threshold to move or clusters to keep whole.
    """
    method, line, folds = record.method, (record.intercept, record.slope), settings.folds
    if method == "none":
        return Remedy(record)
    intercept, slope = (round(float(coefficient), DECIMALS) for coefficient in line)
    if slope <= 0:
        reason = say("The fitted slope is not above 0, so no formula keeps the model's order.")
        return Remedy(record.model_copy(update={"undefined": {"sql": reason}}))
    around, dealt = yield from both(
        together(scores_around(scope, model.name, threshold.edge) for threshold in thresholds),
        _deal(model.name, groups, folds, settings.seed),
    )
    moved = [
        RecalibratedThreshold(
            rule=threshold.rule,
            action=threshold.action,
            before=threshold.typed,
            after=_moved(threshold.typed, *nearest, intercept, slope, scope.sample.score_bits[model.name]),
        )
        for threshold, nearest in zip(thresholds, around, strict=True)
    ]
    record = record.model_copy(update={"sql": formula(model, intercept, slope), "thresholds": moved, "folds": folds})
    predicted = _held_out(groups, dealt, FREE_COEFFICIENTS[method], scope)
    if predicted is None:
        reason = say("There are too few {events} to fit it with a fold held out.")
        return Remedy(record.model_copy(update={"undefined": {"held_out_probability": reason}}))
    weights, sums = predicted
    held_out = (sums / weights).tolist()
    counts = [count for group in groups for count in group.counts]
    still_off = sum(
        p > 0 and is_material(count.rate / p) and replace(count, probability=p).is_clear(0.0, LEVEL / len(counts))
        for count, p in zip(counts, held_out, strict=True)
    )
    update = {"held_out_probability": math.fsum(sums) / math.fsum(weights), "still_off": still_off}
    return Remedy(record.model_copy(update=update), held_out)


def formula(model: ModelConfig, intercept: float, slope: float) -> str:
    """It has no comma and starts with a word, so that YAML takes it even without quotes. 0 and 1 stay as they are."""
    p = f"({model.score})" if model.score_sql else '"{}"'.format(str(model.score).replace('"', '""'))
    times = "" if slope == 1 else f"{exact(slope)} * "
    recalibrated = f"1 / (1 + exp({exact(-intercept + 0.0)} - {times}ln({p} / (1 - {p}))))"
    return f"case when {p} > 0 and {p} < 1 then {recalibrated} else {p} end"


def _recalibrated(p: float, intercept: float, slope: float) -> float:
    from scipy.special import expit, logit

    return float(expit(intercept + slope * logit(p))) if 0 < p < 1 else p


def _moved(threshold: float, passed: float, flagged: float, intercept: float, slope: float, bits: int) -> float:
    """The recalibrated threshold, with the fewest digits that keep it clear of the nearest score on either side.

    So it flags the same cases however the formula is rounded, even where many scores equal the old threshold.
    """
    low, wanted, high = (_recalibrated(p, intercept, slope) for p in (passed, threshold, flagged))
    margin = min((1e-12 if bits == 64 else 1e-6) * abs(wanted), (high - low) / 4)
    for digits in range(FEWEST_DIGITS, 17) if 0 < wanted < 1 else ():
        rounded, step = float(f"{wanted:.{digits}g}"), 10.0 ** (math.floor(math.log10(abs(wanted))) + 1 - digits)
        for candidate in (float(f"{rounded + steps * step:.{digits}g}") for steps in (0, -1, 1)):
            if low + margin < candidate < high - margin and abs(candidate - wanted) <= NEAR * min(wanted, 1 - wanted):
                return candidate
    return wanted


def _deal(model: str, groups: Sequence[Group], folds: int, seed: int) -> Inquiry[list[ByClass[Floats]]]:
    """For each group and class, the weight in each fold and narrow bin. A cluster stays in one fold."""
    if groups[0].scope.design.event_clusters is not None:
        return (yield from together(count_cluster_folds_in_bins(g.scope, model, g.edges, folds, seed) for g in groups))
    rng = np.random.default_rng(seed)

    def dealt(bins: Binned) -> Floats:
        typical_weight = np.divide(bins.variance_weight, bins.weight, np.ones(len(bins.weight)), where=bins.weight > 0)
        cases = np.floor(bins.weight / typical_weight + 0.25).astype(np.int64).clip(1)
        shares: Floats = rng.multinomial(cases, np.full(folds, 1 / folds)).T / cases
        return shares * bins.weight

    return [ByClass(*map(dealt, group.bins)) for group in groups]


def _held_out(
    groups: Sequence[Group], dealt: Sequence[ByClass[Floats]], free: int, scope: Scope
) -> tuple[Floats, Floats] | None:
    """Each line's weight and its sum of held-out probabilities. None if some fold leaves nothing to fit."""
    from scipy.special import expit

    # The groups' narrow bins lie end to end: two stand-in logits for each, and its weight in each fold.
    logits = ByClass(*(np.hstack([stand_ins(g.bins.of(event)) for g in groups]) for event in (True, False)))
    weights = ByClass(*(np.hstack([of_group.of(event) for of_group in dealt]) for event in (True, False)))
    sums = np.zeros(weights.events.shape[1])
    for fold in range(len(weights.events)):
        training = ByClass(*(np.delete(of_class, fold, axis=0).sum(axis=0) for of_class in weights))
        if (line := fit_to_bins(logits, training, free, scope)) is None:
            return None
        for x, weight in zip(logits, weights, strict=True):
            sums += weight[fold] * expit(np.where(np.isinf(x), x, line[0] + line[1] * x.clip(-999, 999))).mean(axis=0)
    offsets = np.cumsum([0, *(len(group.edges) + 1 for group in groups)])
    starts = [offset + start for offset, group in zip(offsets, groups, strict=False) for start in group.starts]
    return np.add.reduceat((weights.events + weights.non_events).sum(axis=0), starts), np.add.reduceat(sums, starts)
