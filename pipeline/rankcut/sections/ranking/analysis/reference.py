"""Each model's ranking in the reference sample, and the test of the change since."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Notice
from rankcut.sections.metric import Estimate, Place
from rankcut.sections.ranking.analysis.delong import standard_error
from rankcut.sections.ranking.analysis.variances import measure
from rankcut.sections.ranking.metrics import MeasuredCurve
from rankcut.sections.ranking.metrics.auc import AUC, GINI
from rankcut.sections.ranking.metrics.auc_drop import AUC_DROP, METHOD, TwoAucs
from rankcut.sections.ranking.metrics.ks import KS
from rankcut.sections.ranking.records import Ranking, ReferenceRanking
from rankcut.stats.intervals import LEVEL, upper_tail
from rankcut.tally.curves import trace_curves
from rankcut.tally.passes import Scope, answer
from rankcut.text.spelling import apart, fixed, listed, quoted

NO_VARIANCE = "A sample shows no variance to estimate it from."


def with_reference(
    today: SectionResult[Ranking], reference: Scope, name: str, signs: Mapping[str, int], cites: Citations
) -> SectionResult[Ranking]:
    """Today's result, with the reference sample's ranking beside it if that sample has outcomes."""
    curves = answer(trace_curves(reference, signs), reference)
    if curves is None:
        return today
    measured = answer(measure(reference, curves, signs, every_interval=False), reference)
    records = [
        _record(model, name, then, today.bases[Place(model)], LEVEL / len(signs), cites)
        for model, then in measured.items()
    ]
    return replace(
        today,
        record=today.record.model_copy(update={"reference": records}),
        methods=[*today.methods, METHOD],
        notices=[*today.notices, *_notices(records)],
        bases={**today.bases, **{(AUC_DROP.key, model): AUC.estimate(then) for model, then in measured.items()}},
    )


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
        key: str(of.reason) for key, of in (("auc_interval", auc), ("interval", change)) if not of.interval_at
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
            "change": change.value,
            "interval": change.interval,
            "z": z,
            "p_value": None if z is None else 2 * upper_tail(abs(z)),
            "verdict": _verdict(change, alpha),
        }
    )


def _verdict(change: Estimate, alpha: float) -> Literal["fell", "rose", "could_be_noise", "untested"]:
    if not change.interval_at:
        return "untested"
    low, high = change.interval_at(alpha)
    return "fell" if high < 0 else "rose" if low > 0 else "could_be_noise"


def _notices(records: list[ReferenceRanking]) -> Iterator[Notice]:
    if fallen := sorted((record for record in records if record.verdict == "fell"), key=lambda record: record.change):
        first, others = fallen[0], [quoted(record.model) for record in fallen[1:]]
        then, now = (fixed(auc, apart(first.auc, first.auc_now)) for auc in (first.auc, first.auc_now))
        message = f"The AUC of {quoted(first.model)} fell from {then} in the sample {quoted(first.sample)} to {now}"
        message += ", by more than noise." + (f" It also fell for {listed(others, 3)}." if others else "")
        yield Notice(code="auc_below_reference", section="ranking", message=message, warning=True)
