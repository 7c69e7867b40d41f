"""Whether a model's AUC has fallen, whatever the limits say."""

import math
from collections.abc import Iterator
from dataclasses import replace

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult, cite
from rankcut.sections.ranking.records import MATERIAL_FALL, AucFall, RankedSlice, Ranking
from rankcut.stats.intervals import LEVEL, Z, upper_tail

FALL_OVER_PERIODS = MethodDeclaration(
    name="A fall in AUC over the periods",
    formula="At each date, the mean AUC of the periods since is set against that of those before, each period "
    "weighted by the effective size of its rarer class. A period's standard error is DeLong's or, if larger, the one "
    "that its interval implies on the side of the other periods. The largest z is tested one-sided at 2.5%, shared "
    f"among the dates and the models. A fall of {MATERIAL_FALL} or more is material.",
    limits="Periods that are withheld or have no interval are left out, and periods are taken as independent.",
)


def with_falls(result: SectionResult[Ranking]) -> SectionResult[Ranking]:
    """It reads only the records, so that withheld periods, which have no figures, take no part."""
    ranking = result.record
    steady = {
        model.name: [s for s in ranking.slices if s.model == model.name and s.is_period and s.auc_interval]
        for model in ranking.models
    }
    followed = {name: periods for name, periods in steady.items() if len(periods) > 1}
    over_periods = (_over_periods(periods, len(followed)) for periods in followed.values())
    falls = [*filter(None, over_periods), *_against_earlier_samples(ranking)]
    record = ranking.model_copy(update={"falls": falls, "followed_over_periods": list(followed)})
    methods = [method for method in result.methods if method is not FALL_OVER_PERIODS]
    return replace(result, record=record, methods=[*methods, *([FALL_OVER_PERIODS] if followed else [])])


def _against_earlier_samples(ranking: Ranking) -> Iterator[AucFall]:
    for test in ranking.baseline_tests:
        if test.p_value is not None and test.p_value < LEVEL and not ranking.small:
            yield _fall(test.model, "validation", test.baseline_auc, test.auc, test.assumptions)
    for reference in ranking.reference:
        if reference.verdict == "fell":
            yield _fall(reference.model, "reference", reference.auc, reference.auc_now, reference.assumptions)


def _over_periods(periods: list[RankedSlice], models: int) -> AucFall | None:
    starts = range(1, len(periods))
    splits = [(_mean(periods[:start], earlier=True), _mean(periods[start:], earlier=False), start) for start in starts]
    z, before, now, start = max(((a - b) / math.sqrt(va + vb), a, b, start) for (a, va), (b, vb), start in splits)
    if upper_tail(z) >= LEVEL / 2 / (len(splits) * models):
        return None
    ids = cite(*(period.assumptions for period in periods))
    return _fall(periods[0].model, "earlier_periods", before, now, ids, since=periods[start].value)


def _mean(periods: list[RankedSlice], *, earlier: bool) -> tuple[float, float]:
    """Σ w × AUC and its variance Σ (w × standard error)², with weights that add up to 1."""
    sizes = [period.effective_cases or 0.0 for period in periods]
    terms = [(size / sum(sizes), period) for size, period in zip(sizes, periods, strict=True)]
    return sum(w * (p.auc or 0.0) for w, p in terms), sum((w * _error(p, earlier)) ** 2 for w, p in terms)


def _error(period: RankedSlice, earlier: bool) -> float:
    """DeLong's is too small where a few events rank well, and 0 where a broken feed gives every case one score.

    A fall is noise if the earlier AUC was truly lower or the later one higher, so that end of the interval counts.
    """
    assert period.auc is not None and period.auc_interval
    return max(period.auc_se or 0.0, abs(period.auc_interval[0 if earlier else 1] - period.auc) / Z)


def _fall(model: str, against: str, before: float, now: float, ids: list[str], since: str | None = None) -> AucFall:
    fields = {"model": model, "against": against, "before": before, "now": now, "since": since}
    return AucFall.model_validate(fields | {"assumptions": ids, "material": before - now >= MATERIAL_FALL})
