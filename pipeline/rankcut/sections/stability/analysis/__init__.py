"""The stability section: what it asks of the rows, and the records that it makes of the answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.config.schema import ModelConfig
from rankcut.records.base import Notice
from rankcut.records.fitness import FALSE_CONCERN_RATE
from rankcut.sections.stability.analysis import drift, late_outcomes, typical
from rankcut.sections.stability.analysis.bins import ComparedSamples, CountedColumn, count_columns, find_binnings
from rankcut.sections.stability.analysis.input_shares import NamingRule, input_shares, named_by_column
from rankcut.sections.stability.analysis.psi import ClusterSizes, PsiRecords
from rankcut.sections.stability.analysis.volumes import flag_rates, period_volume
from rankcut.sections.stability.metrics import FLOOR, INPUT_METHOD, METHOD
from rankcut.sections.stability.records import Stability
from rankcut.stats.tolerance import at_most
from rankcut.tally.boundaries import Boundary
from rankcut.tally.columns import FollowedColumn
from rankcut.tally.extremes import score_range
from rankcut.tally.passes import Inquiry, Scope, all_three, answer, together
from rankcut.tally.volumes import Volume, count_volume
from rankcut.text.messages import say
from rankcut.text.spelling import exact, listed, quoted, stated, stated_percent

COUNTED_COLUMNS = "counted columns"  # their key among the section's bases
LEAST_REFERENCE = 0.1  # of the median period's cases. A smaller first period is most likely a few stray dates.


@dataclass(frozen=True)
class _Volumes:
    whole: Volume
    periods: Mapping[str, Volume]


def measure_stability(
    config: Config, scope: Scope, reference: Scope | None, cuts: Inquiry[Mapping[str, Boundary]], cites: Citations
) -> Inquiry[SectionResult[Stability]]:
    """`scope` is the whole sample, `reference` the reference sample, and `cuts` gives each rule's threshold."""
    data = config.data
    assert data
    column = data.period.column if data.period else None
    periods = scope.slices(column, unlabelled=True) if column else {}
    named = data.period.reference if data.period else None
    samples = ComparedSamples(
        scope, column, periods, reference, None if reference else named or next(iter(periods), None)
    )
    followed = [FollowedColumn(model.name) for model in config.scored_models]
    followed += [FollowedColumn(watched.column, is_input=True) for watched in data.inputs]
    volumes, binnings, misread = yield from all_three(
        _count_volumes(scope, periods, cuts),
        find_binnings(samples, followed),
        together(_percent_thresholds(model, config, scope) for model in config.scored_models),
    )
    if samples.reference_period and not named:  # the first was a guess, which saves a pass when it is right
        first = _first_sizeable(volumes.periods, scope.design.sampling_weights)
        if first != samples.reference_period:
            samples = replace(samples, reference_period=first)
            binnings = yield from find_binnings(samples, followed)
    counted = yield from count_columns(samples, dict(zip(followed, binnings, strict=False)))

    period_ids = cites.slices[column] if column else []
    flags = flag_rates(config, volumes.whole, volumes.periods, cites)
    checks = typical.check_unlabelled(volumes.whole, config, cites) if data.label else []
    fall = None if data.outcome_window else late_outcomes.event_rate_fall(volumes.periods, period_ids, cites)
    comparisons = sum(len(each.counts) - (reference is None) for each in counted)
    compared = PsiRecords(
        samples,
        cites,
        _cluster_sizes(volumes, samples) if data.cluster else None,
        config.analysis.material_psi,
        FALSE_CONCERN_RATE["stability"] / max(comparisons, 1),
    )
    for distribution in counted:
        compared.add(distribution)
    drifted = compared.drifted()
    naming = NamingRule(config.privacy.min_group, named_by_column(scope.sample.slices, data.segments), cites.pooling)
    stability = Stability(
        reference=samples.reference_period,
        reference_sample=data.reference.name if data.reference else None,
        floor=FLOOR if periods or reference else None,
        periods=[period_volume(name, volume, period_ids, cites) for name, volume in volumes.periods.items()],
        flags=flags,
        unlabelled_checks=checks,
        event_rate_fall=fall,
        bins=compared.score_bins,
        psi=compared.score_psi,
        input_psi=compared.input_psi,
        input_shares=input_shares(compared.comparisons, drifted, naming),
        material_psi=config.analysis.material_psi if compared.comparisons else None,
        drifted=drifted,
    )
    used: list[tuple[MethodDeclaration, object]] = [
        (METHOD, counted),
        (INPUT_METHOD, stability.input_psi),
        (drift.METHOD, compared.comparisons),
        (typical.METHOD, checks),
        (late_outcomes.METHOD, fall),
    ]
    return SectionResult(
        stability,
        methods=[method for method, applies in used if applies],
        notices=[*notices_with_figures(stability), *_empty_inputs(counted), *filter(None, misread)],
        tested=dict.fromkeys(cites.typical, typical.evidence(checks)),
        bases={**compared.readings, COUNTED_COLUMNS: counted},
    )


def notices_with_figures(stability: Stability) -> list[Notice]:
    """Those that are worded again once figures have been withheld."""
    checks, fall = stability.unlabelled_checks, stability.event_rate_fall
    return [*typical.notices(checks), *late_outcomes.notices(fall), *drift.notices(stability)]


def _empty_inputs(counted: Sequence[CountedColumn]) -> Iterator[Notice]:
    if names := [quoted(each.column.name) for each in counted if each.is_always_empty]:
        message = say(
            "No row has a value for {inputs}, so a PSI of 0 shows nothing. Check the extract, or data.inputs.",
            inputs=listed(names, 3),
        )
        yield Notice(code="input_always_empty", section="stability", message=message, warning=True)


def _percent_thresholds(model: ModelConfig, config: Config, scope: Scope) -> Inquiry[Notice | None]:
    """A threshold of 5% is 0.05, which is a hundred times too low for scores that write five per cent as 5."""
    values = [each.fixed for each in model.threshold if each.fixed and each.is_percentage]
    values += [t for policy in config.policies if policy.model == model.name for t in policy.percent_thresholds if t]
    low, high = (yield from score_range(scope, model.name)) if values else (0, 0)
    value = next((value for value in values if 0 <= low <= 100 * value <= high), None)
    if value is None or not 1 < high <= 100:
        return None
    message = say(
        "The threshold {percent} of {model} means {value}, but its scores run above 1. If they are percentages, "
        "write {plain}.",
        percent=stated_percent(value),
        model=quoted(model.name),
        value=stated(value),
        plain=exact(float(f"{100 * value:.12g}")),
    )
    return Notice(code="threshold_in_percent", section="stability", message=message, warning=True)


def _first_sizeable(periods: Mapping[str, Volume], sampling_weights: bool) -> str:
    pooled = {name: volume.pooled() for name, volume in periods.items()}
    cases = {name: rows.rows if sampling_weights else rows.weight for name, rows in pooled.items()}
    least = LEAST_REFERENCE * median(cases.values())
    return next(name for name in cases if at_most(least, cases[name]))


def _count_volumes(
    scope: Scope, periods: Mapping[str, Scope], rules: Inquiry[Mapping[str, Boundary]]
) -> Inquiry[_Volumes]:
    cuts = yield from rules
    whole, *by_period = yield from together(count_volume(part, cuts) for part in [scope, *periods.values()])
    return _Volumes(whole, dict(zip(periods, by_period, strict=True)))


def _cluster_sizes(volumes: _Volumes, samples: ComparedSamples) -> ClusterSizes:
    sizes: dict[str | None, float] = {name: v.pooled().sums.effective_size for name, v in volumes.periods.items()}
    sizes[None] = volumes.whole.pooled().sums.effective_size
    if not (reference := samples.reference):
        return ClusterSizes(sizes, sizes[samples.reference_period])
    return ClusterSizes(sizes, answer(count_volume(reference, {}), reference).pooled().sums.effective_size)
