"""The ranking section: from curves to records."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

from pipeline.assumptions.declarations import Findings, cite
from pipeline.assumptions.settings import Citations
from pipeline.intervals import upper_tail
from pipeline.ranking import precision, roc
from pipeline.ranking.auc import AUC, count_pairs
from pipeline.ranking.delong import BASELINE_TEST, DELONG, holm, standard_error, wald, why_no_error
from pipeline.ranking.distribution import describe_scores
from pipeline.results.base import Notice
from pipeline.results.data import SMALL_BELOW
from pipeline.results.ranking import BaselineTest, Distribution, Pair, RankedModel, RankedSlice, Ranking
from pipeline.spelling import apart, counted, fixed, percent, quoted
from pipeline.tally.curves import Curves, trace_curves
from pipeline.tally.passes import Inquiry, Scope, both, together
from pipeline.tally.slices import SliceScope

MOST_CROSSINGS = 3


@dataclass(frozen=True)
class Scorer:
    """All that ranking may know of a model."""

    name: str
    column: str
    direction: Literal["higher", "lower"]
    baseline_auc: float | None


@dataclass(frozen=True)
class Counted:
    """What the section needs from the rows, beside the whole sample's curves."""

    scores: list[tuple[Distribution, bool]]
    slices: list[RankedSlice]


def count(scope: Scope, signs: Mapping[str, int], slices: list[SliceScope], cites: Citations) -> Inquiry[Counted]:
    scores, sliced = yield from both(
        together(describe_scores(scope, model) for model in signs),
        together(_rank_slice(part, signs, cites) for part in slices if signs),
    )
    return Counted(scores, [record for records in sliced for record in records])


def rank(scorers: list[Scorer], curves: Curves, tallied: Counted, up_to: float, cites: Citations) -> Findings[Ranking]:
    models = [
        _model(scorer, curves, distribution, up_to, cites)
        for scorer, (distribution, _) in zip(scorers, tallied.scores, strict=True)
    ]
    tests = [
        _baseline_test(model, scorer.baseline_auc, cites)
        for model, scorer in zip(models, scorers, strict=True)
        if scorer.baseline_auc is not None
    ]
    first = curves.by_model[scorers[0].name]
    ranking = Ranking(
        prevalence=first.events.total / (first.events.total + first.non_events.total),
        small=curves.placements.fewest_units < SMALL_BELOW,
        models=models,
        pairs=_pairs(models, curves, cites),
        baseline_tests=tests,
        slices=tallied.slices,
    )
    methods = [AUC, DELONG, roc.KS, roc.PARTIAL_AUC, precision.AVERAGE_PRECISION] + [BASELINE_TEST] * bool(tests)
    two_valued = [model.name for model, (_, two) in zip(models, tallied.scores, strict=True) if two]
    notices = [
        Notice(code=code, section="ranking", message=text, warning=code == "auc_below_half")
        for code, text in _notices(models, two_valued, curves)
    ]
    return Findings(ranking, methods, notices)


def _statistics(curves: Curves, model: str) -> dict[str, Any]:
    """The fields that a whole sample and a slice share."""
    curve = curves.by_model[model]
    auc, error = count_pairs(curve).auc, standard_error(curves, {model: 1})
    return {
        "auc": auc,
        "auc_se": error,
        "auc_interval": wald(auc, error),
        "gini": 2 * auc - 1,
        "ks": roc.ks(curve),
        "average_precision": precision.average_precision(curve),
        "undefined": {} if error else dict.fromkeys(["auc_se", "auc_interval"], why_no_error(curves)),
    }


def _model(scorer: Scorer, curves: Curves, distribution: Distribution, up_to: float, cites: Citations) -> RankedModel:
    curve = curves.by_model[scorer.name]
    return RankedModel(
        assumptions=cite(cites.scores[scorer.name], cites.variance, cites.partial_auc, precision.AVERAGE_PRECISION.ids),
        name=scorer.name,
        column=scorer.column,
        direction=scorer.direction,
        **_statistics(curves, scorer.name),
        **vars(count_pairs(curve)),
        partial_auc=roc.partial_auc(curve, up_to),
        roc=roc.roc_points(curve),
        precision_recall=precision.precision_recall_points(curve),
        gains=precision.gains_points(curve),
        deciles=precision.deciles(curve),
        distribution=distribution,
    )


def _rank_slice(part: SliceScope, signs: Mapping[str, int], cites: Citations) -> Inquiry[list[RankedSlice]]:
    header, curves = yield from both(part.header(), trace_curves(part.scope, signs))
    reason = f"This slice has no {'non-events' if header['events'] else 'events'}, so there are no pairs to order."
    fields = ["auc", "auc_se", "auc_interval", "gini", "ks", "average_precision"]
    one_class: dict[str, Any] = {"undefined": dict.fromkeys(fields, reason)}
    return [
        RankedSlice(
            assumptions=cite(cites.scores[model], cites.variance, cites.slices[part.column]),
            model=model,
            **header,
            **(_statistics(curves, model) if curves else one_class),
        )
        for model in signs
    ]


def _pairs(models: list[RankedModel], curves: Curves, cites: Citations) -> list[Pair]:
    pairs = []
    for a, b in combinations(models, 2):
        difference, error = a.auc - b.auc, standard_error(curves, {a.name: 1, b.name: -1})
        z = difference / error if error else None
        pairs.append(
            Pair(
                assumptions=cite(*cites.scores.values(), cites.variance),  # Holm's adjustment involves every model
                undefined={} if error else dict.fromkeys(["interval", "z", "p_value", "p_holm"], why_no_error(curves)),
                a=a.name,
                b=b.name,
                difference=difference,
                interval=wald(difference, error, floor=-1.0),
                z=z,
                p_value=None if z is None else 2 * upper_tail(abs(z)),
                p_holm=None,
            )
        )
    adjusted = holm([pair.p_value for pair in pairs])
    return [pair.model_copy(update={"p_holm": p}) for pair, p in zip(pairs, adjusted, strict=True)]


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
    if (units := curves.placements.fewest_units) < SMALL_BELOW:
        size = counted(units, "cluster" if curves.placements.clusters else "case")
        yield "small_sample", f"One class has only {size}, so AUC intervals are too narrow and p-values too small."
    for model in models:
        if model.auc < 0.5 - 1e-12:
            auc = fixed(model.auc, apart(model.auc, 0.5))
            advice = f"Check the event, and that {model.direction} scores do mean more risk."
            yield "auc_below_half", f"{quoted(model.name)} has an AUC of {auc}, below chance. {advice}"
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
        yield (
            "roc_curves_cross",
            f"The ROC curves of {quoted(a)} and {quoted(b)} cross in this sample: the first leads at a false-positive "
            f"rate of {percent(rates[0])} and the second at {percent(rates[1])}, each by at least "
            f"{100 * roc.MATERIAL_GAP:g} points of sensitivity.{f' Other pairs that cross: {more}.' * bool(more)}",
        )
