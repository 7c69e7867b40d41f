"""Each model's ranking in the reference sample, and the test of the change since."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Notice
from rankcut.sections.metric import Estimate, Place
from rankcut.sections.ranking.analysis.falls import alpha_of
from rankcut.sections.ranking.analysis.variances import measure, standard_error
from rankcut.sections.ranking.metrics import MeasuredCurve
from rankcut.sections.ranking.metrics.auc import AUC, GINI
from rankcut.sections.ranking.metrics.auc_drop import AUC_DROP, METHOD, TwoAucs
from rankcut.sections.ranking.metrics.ks import KS
from rankcut.sections.ranking.records import Ranking, ReferenceRanking
from rankcut.stats.changes import CLEAR, SampledAuc, auc_fall
from rankcut.stats.intervals import upper_tail
from rankcut.tally.curves import trace_curves
from rankcut.tally.passes import Scope, answer
from rankcut.tally.selections import scores_with_outcomes
from rankcut.text.messages import say, sentences
from rankcut.text.spelling import apart, fixed, listed, quoted

NO_VARIANCE = "A sample shows no variance to estimate it from."


def with_reference(
    today: SectionResult[Ranking], scope: Scope, reference: Scope, name: str, signs: Mapping[str, int], cites: Citations
) -> SectionResult[Ranking]:
    """Today's result, with the reference sample's ranking beside it if that sample has outcomes.

    If today's outcomes stop at a cut-off, or else the reference's do, both samples are cut there. A sample that has
    lost its riskiest cases has a lower AUC, however good the model still is.
    """
    found = (answer(scores_with_outcomes(sample, list(signs)), sample) for sample in (scope, reference))
    known = next(filter(None, found), None)
    then = _measured(replace(reference, where=known), signs)
    now = _measured(replace(scope, where=known), signs) if known else {m: today.bases[Place(m)] for m in signs}
    if not (then and now):
        return today
    records = [
        _record(model, name, then[model], now[model], alpha_of(today.record, model, has_reference=True), cites)
        for model in signs
    ]
    records = [record.model_copy(update={"known_by": known and known.model}) for record in records]
    drops = {(AUC_DROP.key, model): TwoAucs(AUC.estimate(then[model]), AUC.estimate(now[model])) for model in signs}
    return replace(
        today,
        record=today.record.model_copy(update={"reference": records}),
        methods=[*today.methods, METHOD],
        notices=[*today.notices, *_notices(records)],
        bases={**today.bases, **drops},
    )


def _measured(scope: Scope, signs: Mapping[str, int]) -> dict[str, MeasuredCurve]:
    """Empty if the rows lack a class."""
    curves = answer(trace_curves(scope, signs), scope)
    return answer(measure(scope, curves, signs, every_interval=False), scope) if curves else {}


def _record(
    model: str, sample: str, then: MeasuredCurve, now: MeasuredCurve, alpha: float, cites: Citations
) -> ReferenceRanking:
    auc, today = AUC.estimate(then), AUC.estimate(now)
    change = AUC_DROP.estimate(TwoAucs(auc, today)).rescaled(-1)
    assert change.value is not None
    error = math.sqrt(then.auc_variance.total + now.auc_variance.total) if then.auc_variance and now.auc_variance else 0
    z = change.value / error if error else None
    undefined = {} if error else dict.fromkeys(["z", "p_value"], change.reason or NO_VARIANCE)
    undefined |= {
        key: str(of.reason)
        for key, of in (("auc_interval", auc), ("auc_now_interval", today), ("interval", change))
        if not of.interval_at
    }
    return ReferenceRanking.model_validate(
        {
            "assumptions": cite(cites.scores[model], cites.variance, cites.reference),
            "undefined": undefined,
            "model": model,
            "sample": sample,
            "auc": auc.value,
            "auc_se": standard_error(then.auc_variance),
            "auc_interval": auc.interval,
            "gini": GINI.estimate(then).value,
            "ks": KS.estimate(then).value,
            "auc_now": today.value,
            "auc_now_interval": today.interval,
            "change": change.value,
            "interval": change.interval,
            "z": z,
            "p_value": None if z is None else 2 * upper_tail(abs(z)),
            "verdict": _verdict(auc, today, alpha),
        }
    )


def _verdict(then: Estimate, today: Estimate, alpha: float) -> Literal["fell", "rose", "could_be_noise", "untested"]:
    if then.value is None or today.value is None or not (then.interval and today.interval):
        return "untested"
    before, now = SampledAuc.of(then.value, then.interval), SampledAuc.of(today.value, today.interval)
    if auc_fall(before, now, alpha) in CLEAR:
        return "fell"
    return "rose" if auc_fall(now, before, alpha) in CLEAR else "could_be_noise"


def _notices(records: list[ReferenceRanking]) -> Iterator[Notice]:
    if fallen := sorted((record for record in records if record.verdict == "fell"), key=lambda record: record.change):
        first, others = fallen[0], [quoted(record.model) for record in fallen[1:]]
        then, now = (fixed(auc, apart(first.auc, first.auc_now)) for auc in (first.auc, first.auc_now))
        fell = say(
            "The AUC of {model} fell from {then} in the sample {sample} to {now}, by more than noise.",
            model=quoted(first.model),
            then=then,
            sample=quoted(first.sample),
            now=now,
        )
        message = sentences(fell, bool(others) and say("It also fell for {others}.", others=listed(others, 3)))
        yield Notice(code="auc_below_reference", section="ranking", message=message, warning=True)
