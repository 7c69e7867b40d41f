"""Whether a model's AUC has fallen, whatever the limits say, and whether a change in the mix of cases explains it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult, cite
from rankcut.exhibits.table import grouped
from rankcut.records.fitness import FALSE_CONCERN_RATE
from rankcut.sections.ranking.analysis.variances import auc_variance
from rankcut.sections.ranking.metrics.auc import count_pairs
from rankcut.sections.ranking.records import AucFall, EarlierSample, GroupAuc, RankedSlice, Ranking
from rankcut.stats.auc_interval import auc_interval
from rankcut.stats.changes import CLEAR, MATERIAL_FALL, ChangeVerdict, SampledAuc, auc_fall, either_side, fall_z
from rankcut.stats.intervals import LEVEL
from rankcut.tally.curves import trace_curves
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.selections import GroupInPeriods

# The ranking line's chance of a false concern: two thirds for the tests here, and a sixth for each earlier report.
ALPHA_WITHIN_REPORT = FALSE_CONCERN_RATE["ranking"] * 2 / 3
ALPHA_PER_EARLIER_REPORT = FALSE_CONCERN_RATE["ranking"] / 6
MOVED_MIX = 0.05  # the share of cases that must have changed group

FALLS = MethodDeclaration(
    name="A fall in AUC",
    formula="Today's AUC is set against the baseline and the reference sample, and at each date the mean AUC of the "
    "periods since is set against that of those before, each weighted by the effective size of its rarer class. A "
    "standard error is DeLong's or, if larger, the one that the interval implies on the side of the other AUC. The "
    "tests are one-sided, and share 1% among these comparisons and the dates. A fall of "
    f"{MATERIAL_FALL} or more is material. It is put down to the mix of a segment when 5% or more of the "
    "{cases} have changed group, no material fall is clear within the groups (at 1%), and the mean fall there is "
    "smaller by a half or by a material amount.",
    reference="Zou and Donner (2008), Statistics in Medicine 27, 1693–1702.",
    limits="The baseline is taken to be as precise as today's AUC. Periods that are withheld or have no interval are "
    "left out, and periods are taken as independent. The reference sample is not compared within segments.",
)


class AucComparison(NamedTuple):
    against: EarlierSample
    before: SampledAuc
    now: SampledAuc
    verdict: ChangeVerdict
    assumptions: list[str]
    since: str | None = None  # the first of the later periods


def with_falls(result: SectionResult[Ranking]) -> SectionResult[Ranking]:
    """It reads only the records, so that it can be done again once withheld periods have lost their figures."""
    ranking, names = result.record, [model.name for model in result.record.models]
    mixes = {(fall.model, fall.against): fall.mix_of for fall in ranking.falls or ()}
    falls = [
        AucFall(
            assumptions=found.assumptions,
            model=name,
            against=found.against,
            before=found.before.value,
            now=found.now.value,
            since=found.since,
            material=found.verdict == "material",
            mix_of=mixes.get((name, found.against)),
        )
        for name in names
        for found in (*_over_periods(ranking, name), *against_earlier_samples(ranking, name))
        if found.verdict in CLEAR
    ]
    followed = [name for name in names if _periods(ranking, name)[1:]]
    methods = [method for method in result.methods if method is not FALLS]
    methods += [FALLS] if followed or ranking.baseline_tests or ranking.reference else []
    record = ranking.model_copy(update={"falls": falls, "followed_over_periods": followed})
    return replace(result, record=record, methods=methods)


def _periods(ranking: Ranking, model: str) -> list[RankedSlice]:
    return [each for each in ranking.slices if each.model == model and each.is_period and each.auc_interval]


def alpha_of(ranking: Ranking, model: str, *, has_reference: bool) -> float:
    """The level of each of this model's comparisons."""
    has_baseline = any(test.model == model for test in ranking.baseline_tests)
    return ALPHA_WITHIN_REPORT / max(has_baseline + has_reference + (len(_periods(ranking, model)) > 1), 1)


def _alpha(ranking: Ranking, model: str) -> float:
    return alpha_of(ranking, model, has_reference=bool(ranking.reference))


def against_earlier_samples(ranking: Ranking, name: str) -> Iterator[AucComparison]:
    """The model's AUC against its baseline and its reference sample, where each has an interval."""
    (model,), alpha = (model for model in ranking.models if model.name == name), _alpha(ranking, name)
    for reference in ranking.reference:
        if (
            reference.model == name
            and reference.auc_interval
            and (within := reference.auc_now_interval or model.auc_interval)
        ):
            before, now = SampledAuc.of(reference.auc, reference.auc_interval), SampledAuc.of(reference.auc_now, within)
            yield AucComparison("reference", before, now, auc_fall(before, now, alpha), reference.assumptions)
    for test in ranking.baseline_tests:
        if test.model == name and model.auc_interval:
            now = SampledAuc.of(model.auc, model.auc_interval, model.auc_se)
            before = now._replace(value=test.baseline_auc)  # its own error is not known
            yield AucComparison("validation", before, now, auc_fall(before, now, alpha), test.assumptions)


def between_halves(ranking: Ranking, model: str) -> AucComparison | None:
    """The later half of the periods against the earlier. None unless two periods have a published AUC."""
    dates = _at_each_date(ranking, model)
    return dates[(len(dates) - 1) // 2] if dates else None


def _over_periods(ranking: Ranking, model: str) -> Iterator[AucComparison]:
    """The date with the surest fall: of the material ones, if there are any."""
    if dates := _at_each_date(ranking, model):
        yield max(dates, key=lambda found: (found.verdict == "material", fall_z(found.before, found.now)))


def _at_each_date(ranking: Ranking, model: str) -> list[AucComparison]:
    """For each period but the first: it and those after it, against those before. The dates share the level."""
    periods = _periods(ranking, model)
    if len(periods) < 2:
        return []
    aucs = [SampledAuc.of(p.auc, p.auc_interval, p.auc_se) for p in periods if p.auc is not None and p.auc_interval]
    sizes = [period.effective_cases or 0.0 for period in periods]
    ids, alpha = cite(*(period.assumptions for period in periods)), _alpha(ranking, model) / (len(periods) - 1)
    return [
        AucComparison("earlier_periods", before, now, auc_fall(before, now, alpha), ids, first_after.value)
        for first_after, (before, now) in zip(
            periods[1:], either_side(SampledAuc.running_means, aucs, sizes), strict=True
        )
    ]


def groups_of(ranking: Ranking, model: str) -> list[GroupAuc]:
    """The model's published AUC in each group of each segment."""
    return [
        GroupAuc(by=each.by, value=each.value, cases=each.cases or each.rows, auc=each.auc, interval=each.auc_interval)
        for each in ranking.slices
        if each.model == model and not each.is_period and each.rows and each.auc is not None and each.auc_interval
    ]


def mix_behind(auc_before: float, auc_now: float, before: Sequence[GroupAuc], now: Sequence[GroupAuc]) -> str | None:
    """The first segment whose change of mix explains a fall in AUC."""
    later = grouped(now, "by")
    for segment, earlier in grouped(before, "by").items():
        if _mix_explains(auc_before, auc_now, earlier, later.get(segment, [])):
            return segment
    return None


def _mix_explains(auc_before: float, auc_now: float, before: list[GroupAuc], now: list[GroupAuc]) -> bool:
    later = {group.value: group for group in now}
    pairs = [(group, later[group.value]) for group in before if group.value in later]
    if not pairs:
        return False
    cases_before, cases_now = (sum(group.cases for group in groups) for groups in (before, now))
    unmoved = sum(min(was.cases / cases_before, latest.cases / cases_now) for was, latest in pairs)
    weights = [1 / (1 / was.cases + 1 / latest.cases) for was, latest in pairs]
    within_before, within_now = (
        SampledAuc.running_means([SampledAuc.of(group.auc, group.interval) for group in groups], weights)[-1]
        for groups in zip(*pairs, strict=True)
    )
    # Bands of the score itself leave little to rank within them, so they would excuse any decay.
    ranks_within_groups = within_before.value - 0.5 >= (auc_before - 0.5) / 2
    fall, fall_within = auc_before - auc_now, within_before.value - within_now.value
    is_smaller_within = fall - fall_within >= min(fall / 2, MATERIAL_FALL)
    is_clear_within = auc_fall(within_before, within_now, ALPHA_WITHIN_REPORT) == "material"
    return 1 - unmoved >= MOVED_MIX and ranks_within_groups and is_smaller_within and not is_clear_within


def with_mix(
    result: SectionResult[Ranking], scope: Scope, segments: Sequence[str], signs: Mapping[str, int]
) -> Inquiry[SectionResult[Ranking]]:
    """Test each fall over the periods again within each segment. That takes a pass only if there is such a fall."""
    ranking = result.record

    def examined(fall: AucFall) -> Inquiry[AucFall]:
        if not fall.since:
            return fall
        column = _periods(ranking, fall.model)[0].by
        periods = scope.sample.slices[column]
        start, sign = periods.index(fall.since), {fall.model: signs[fall.model]}
        sides = (range(start), range(start, len(periods)))
        before, now = yield from together(_groups_in(scope, segments, column, side, sign) for side in sides)
        return fall.model_copy(update={"mix_of": mix_behind(fall.before, fall.now, before, now)})

    falls = yield from together(examined(fall) for fall in ranking.falls or ())
    return replace(result, record=ranking.model_copy(update={"falls": falls}))


def _groups_in(
    scope: Scope, segments: Sequence[str], period_column: str, periods: range, sign: Mapping[str, int]
) -> Inquiry[list[GroupAuc]]:
    """One model's AUC in each group, within a run of periods. These figures are never published."""
    (model,) = sign

    def measure(segment: str, code: int, value: str) -> Inquiry[GroupAuc | None]:
        part = replace(scope, where=GroupInPeriods(segment, code, period_column, tuple(periods)))
        curves = yield from trace_curves(part, sign)
        if not (curves and (variance := auc_variance(curves, {model: 1}))):
            return None
        curve = curves.by_model[model]
        auc, cases = count_pairs(curve).auc, curve.events.total + curve.non_events.total
        return GroupAuc(by=segment, value=value, cases=cases, auc=auc, interval=auc_interval(auc, variance, LEVEL))

    groups = ((segment, *group) for segment in segments for group in enumerate(scope.sample.slices[segment]))
    return [group for group in (yield from together(measure(*group) for group in groups)) if group]
