"""The ranking section: from curves to records."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Notice
from rankcut.sections.metric import Place, methods_of, metric_fields, undefined_fields
from rankcut.sections.ranking.analysis import roc
from rankcut.sections.ranking.analysis.points import curve_fields, takes_two_values, too_small_notices
from rankcut.sections.ranking.analysis.variances import (
    BASELINE_TEST,
    auc_variance,
    holm,
    measure,
    standard_error,
    why_no_error,
)
from rankcut.sections.ranking.metrics import MeasuredCurve
from rankcut.sections.ranking.metrics.auc import count_pairs
from rankcut.sections.ranking.records import (
    BaselineTest,
    Pair,
    PairVerdict,
    RankedModel,
    RankedSlice,
    Ranking,
    RankingMetrics,
)
from rankcut.stats.intervals import LEVEL, upper_tail, wald
from rankcut.tally.curves import Curves, trace_curves
from rankcut.tally.grid import Grid, Grids
from rankcut.tally.passes import Inquiry, Scope, all_three, both, together
from rankcut.tally.slices import SliceScope, is_small
from rankcut.text.messages import how_many, say, sentences
from rankcut.text.spelling import apart, fixed, percent, quoted, significant

MOST_CROSSINGS = 3


@dataclass(frozen=True)
class ScoredModel:
    """All that ranking may know of a model."""

    name: str
    column: str
    direction: Literal["higher", "lower"]
    sign: int  # 1 if higher scores are riskier, and -1 if lower ones are
    baseline_auc: float | None


def rank(
    scored: list[ScoredModel],
    tracing: Inquiry[Curves | None],
    laying: Inquiry[Grids],
    scope: Scope,
    slices: Sequence[SliceScope],
    limited: Collection[str],
    up_to: float,
    cites: Citations,
) -> Inquiry[SectionResult[Ranking]]:
    """Rank the cases of the whole sample and of each slice.

    `tracing` gives the whole sample's curves and `laying` their grids. `limited` names the columns that limits are
    broken down by, and `up_to` is the false-positive rate at which partial AUC stops.
    """
    signs = {model.name: model.sign for model in scored}
    (curves, measured), (grids, has_two_values), sliced = yield from all_three(
        _measure_whole(tracing, scope, signs),
        both(laying, together(takes_two_values(scope, model) for model in signs)),
        together(_rank_slice(slice_scope, signs, slice_scope.column in limited, cites) for slice_scope in slices),
    )
    models = [_model(model, curves, measured[model.name], grids[model.name], up_to, cites) for model in scored]
    tests = [
        _baseline_test(ranked, model.baseline_auc, cites)
        for ranked, model in zip(models, scored, strict=True)
        if model.baseline_auc is not None
    ]
    first, small = curves.by_model[scored[0].name], is_small(curves.placements.fewest_effective)
    ranking = Ranking(
        prevalence=first.events.total / (first.events.total + first.non_events.total),
        small=small,
        models=models,
        pairs=_pairs(models, curves, small, cites),
        baseline_tests=tests,
        slices=[record for records, _ in sliced for record in records],
    )
    # The appendix lists first the methods that hold at any prevalence.
    methods = sorted([*methods_of(RankingMetrics), roc.PARTIAL_AUC], key=lambda method: bool(method.assumptions))
    two_valued = [model.name for model, two in zip(models, has_two_values, strict=True) if two]
    notices = [
        Notice(code=code, section="ranking", message=text, warning=code == "auc_below_half")
        for code, text in _notices(models, two_valued, curves)
    ]
    notices += too_small_notices(grids[scored[0].name])
    bases = {Place(model): basis for model, basis in measured.items()}
    bases |= {place: basis for _, of_slice in sliced for place, basis in of_slice.items()}
    return SectionResult(ranking, [*methods, BASELINE_TEST] if tests else methods, notices, bases=bases)


def _measure_whole(
    tracing: Inquiry[Curves | None], scope: Scope, signs: Mapping[str, int]
) -> Inquiry[tuple[Curves, dict[str, MeasuredCurve]]]:
    curves = yield from tracing
    assert curves, "the whole sample has both classes"
    return curves, (yield from measure(scope, curves, signs, every_interval=True))


def _statistics(record: type[RankingMetrics], curves: Curves, measured: MeasuredCurve) -> dict[str, Any]:
    """The record's metrics, with `undefined`."""
    fields = metric_fields(record, measured)
    fields["auc_se"] = standard_error(measured.auc_variance)
    if fields["auc_se"] is None:
        fields["undefined"]["auc_se"] = why_no_error(curves)
    return fields


def _model(
    scored: ScoredModel,
    curves: Curves,
    measured: MeasuredCurve,
    grid: Grid,
    up_to: float,
    cites: Citations,
) -> RankedModel:
    curve, fields = measured.curve, _statistics(RankedModel, curves, measured)
    if fields["auc_se"] is None:
        fields["undefined"]["delong_interval"] = why_no_error(curves)
    return RankedModel(
        assumptions=cite(
            cites.scores[scored.name],
            cites.variance,
            cites.partial_auc,
            cites.pooling,
            *(m.ids for m in methods_of(RankingMetrics)),
        ),
        name=scored.name,
        column=scored.column,
        direction=scored.direction,
        **fields,
        delong_interval=wald(fields["auc"], fields["auc_se"]),
        **vars(count_pairs(curve)),
        partial_auc=roc.partial_auc(curve, up_to),
        **curve_fields(grid),
    )


def _rank_slice(
    slice_scope: SliceScope, signs: Mapping[str, int], limited: bool, cites: Citations
) -> Inquiry[tuple[list[RankedSlice], dict[Place, MeasuredCurve]]]:
    """The slice's records and, if a limit will read them, their bases."""
    header, curves = yield from both(slice_scope.header(), trace_curves(slice_scope.scope, signs, paired=limited))
    lacking = say("{non_events}" if header["events"] else "{events}")
    reason = say("This slice has no {lacking}, so there are no pairs to order.", lacking=lacking)
    one_class = undefined_fields(RankingMetrics, reason)
    one_class["undefined"]["auc_se"] = reason
    measured = (yield from measure(slice_scope.scope, curves, signs, every_interval=limited)) if curves else {}
    records = [
        RankedSlice(
            assumptions=cite(cites.scores[model], cites.variance, cites.slices[slice_scope.column]),
            model=model,
            cases=measured[model].curve.events.total + measured[model].curve.non_events.total if curves else None,
            effective_cases=curves.placements.fewest_effective if curves else None,
            **header,
            **(_statistics(RankedSlice, curves, measured[model]) if curves else one_class),
        )
        for model in signs
    ]
    bases = {Place(model, slice_scope.column, slice_scope.value): basis for model, basis in measured.items()}
    return records, bases if limited else {}


def _pairs(models: list[RankedModel], curves: Curves, small: bool, cites: Citations) -> list[Pair]:
    pairs = list(combinations(models, 2))
    errors = [standard_error(auc_variance(curves, {a.name: 1, b.name: -1})) for a, b in pairs]
    z_scores = [(a.auc - b.auc) / error if error else None for (a, b), error in zip(pairs, errors, strict=True)]
    p_values = [None if z is None else 2 * upper_tail(abs(z)) for z in z_scores]
    return [
        Pair(
            assumptions=cite(*cites.scores.values(), cites.variance),  # Holm's adjustment involves every model
            undefined={} if error else dict.fromkeys(["interval", "z", "p_value", "p_holm"], why_no_error(curves)),
            a=a.name,
            b=b.name,
            difference=a.auc - b.auc,
            interval=wald(a.auc - b.auc, error, floor=-1.0),
            z=z,
            p_value=p,
            p_holm=p_holm,
            verdict=_verdict(p_holm, small),
        )
        for (a, b), error, z, p, p_holm in zip(pairs, errors, z_scores, p_values, holm(p_values), strict=True)
    ]


def _verdict(p_holm: float | None, small: bool) -> PairVerdict:
    if p_holm is None:
        return "untested"
    if p_holm >= LEVEL:
        return "too_close"
    return "small_sample" if small else "clear"


def _baseline_test(model: RankedModel, baseline: float, cites: Citations) -> BaselineTest:
    z = (baseline - model.auc) / model.auc_se if model.auc_se else None
    return BaselineTest(
        assumptions=cite(cites.scores[model.name], cites.variance, cites.baseline_aucs[model.name]),
        undefined=dict.fromkeys(["z", "p_value"], model.undefined["auc_se"]) if z is None else {},
        model=model.name,
        baseline_auc=baseline,
        auc=model.auc,
        z=z,
        p_value=None if z is None else upper_tail(z),
    )


def _notices(models: list[RankedModel], two_valued: list[str], curves: Curves) -> Iterator[tuple[str, str]]:
    if is_small(cases := curves.placements.fewest_effective):
        message = (
            "One class has only {count}, so tests of a difference in AUC overstate the evidence."
            if curves.placements.simple
            else "One class is worth only {number} independent {noun}, so tests of a difference in AUC overstate the "
            "evidence."
        )
        noun = say("{case}" if cases == 1 else "{cases}")
        yield "small_sample", say(message, count=how_many(cases, "case"), number=significant(cases), noun=noun)
    for model in models:
        if model.auc < 0.5 - 1e-12:
            message = (
                "{model} has an AUC of {auc}, below chance. Check which label marks {an_event}, and that {direction} "
                "scores do mean more risk."
            )
            auc = fixed(model.auc, apart(model.auc, 0.5))
            yield "auc_below_half", say(message, model=quoted(model.name), auc=auc, direction=model.direction)
    for name in two_valued:
        advice = "If they are predicted classes, its AUC understates the model behind them."
        yield "two_valued_score", f"The score of {quoted(name)} takes only two values. {advice}"
    best_first = sorted(models, key=lambda model: -model.auc)
    crossings = [
        (a.name, b.name, rates)
        for a, b in combinations(best_first, 2)
        if (rates := roc.crossing(curves.by_model[a.name], curves.by_model[b.name]))
    ]
    for index, (a, b, rates) in enumerate(crossings[:MOST_CROSSINGS], 1):
        more = len(crossings) - index if index == MOST_CROSSINGS else 0
        text = say(
            "The ROC curves of {a} and {b} cross in this sample. {a} leads at a false-positive rate of {at_a}, and {b} "
            "at {at_b}, each by at least {gap} points of sensitivity.",
            a=quoted(a),
            b=quoted(b),
            at_a=percent(rates[0]),
            at_b=percent(rates[1]),
            gap=significant(100 * roc.MATERIAL_GAP),
        )
        yield "roc_curves_cross", sentences(text, more > 0 and say("Other pairs that cross: {more}.", more=more))
