"""The stability section: what it asks of the rows, and the records that it makes of the answers."""

from collections.abc import Mapping
from dataclasses import dataclass

from rankcut.assumptions.declarations import MethodDeclaration, SectionResult
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.records.base import Notice
from rankcut.sections.stability.analysis import drift, late_outcomes, typical
from rankcut.sections.stability.analysis.distributions import ComparedSamples, count_columns
from rankcut.sections.stability.analysis.input_shares import NamingRule, input_shares, named_by_column
from rankcut.sections.stability.analysis.psi import ClusterSizes, PsiRecords
from rankcut.sections.stability.analysis.volumes import flag_rates, period_volume
from rankcut.sections.stability.metrics import FLOOR, INPUT_METHOD, METHOD
from rankcut.sections.stability.records import Stability
from rankcut.tally.columns import FollowedColumn
from rankcut.tally.flags import Cut
from rankcut.tally.passes import Inquiry, Scope, answer, both, together
from rankcut.tally.volumes import Volume, count_volume

COUNTED_COLUMNS = "counted columns"  # their key among the section's bases


@dataclass(frozen=True)
class _Volumes:
    whole: Volume
    periods: Mapping[str, Volume]


def measure_stability(
    config: Config, scope: Scope, reference: Scope | None, cuts: Inquiry[Mapping[str, Cut]], cites: Citations
) -> Inquiry[SectionResult[Stability]]:
    """`scope` is the whole sample, `reference` the reference sample, and `cuts` gives each rule's threshold."""
    data = config.data
    assert data
    column = data.period.column if data.period else None
    periods = scope.slices(column, unlabelled=True) if column else {}
    base = None if reference else (data.period and data.period.reference) or next(iter(periods), None)
    samples = ComparedSamples(scope, column, periods, reference, base)
    followed = [FollowedColumn(model.name) for model in config.scored_models]
    followed += [FollowedColumn(watched.column, is_input=True) for watched in data.inputs]
    volumes, counted = yield from both(_count_volumes(scope, periods, cuts), count_columns(samples, followed))

    period_ids = cites.slices[column] if column else []
    flags, flag_readings = flag_rates(config, volumes.whole, volumes.periods, cites)
    checks = typical.check_unlabelled(volumes.whole, config, cites) if data.label else []
    fall = None if data.outcome_window else late_outcomes.event_rate_fall(volumes.periods, period_ids, cites)
    compared = PsiRecords(samples, cites, _cluster_sizes(volumes, samples) if data.cluster else None)
    for distribution in counted:
        compared.add(distribution)
    drifted = drift.find_drift(compared.comparisons, list(periods), config.analysis.material_psi, cites)
    naming = NamingRule(config.privacy.min_group, named_by_column(scope.sample.slices, data.segments), cites.pooling)
    stability = Stability(
        reference=base,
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
        notices=section_notices(stability),
        tested=dict.fromkeys(cites.typical, typical.evidence(checks)),
        bases={**compared.readings, **flag_readings, COUNTED_COLUMNS: counted},
    )


def section_notices(stability: Stability) -> list[Notice]:
    checks, fall = stability.unlabelled_checks, stability.event_rate_fall
    return [*typical.notices(checks), *late_outcomes.notices(fall), *drift.notices(stability)]


def _count_volumes(scope: Scope, periods: Mapping[str, Scope], rules: Inquiry[Mapping[str, Cut]]) -> Inquiry[_Volumes]:
    cuts = yield from rules
    whole, *by_period = yield from together(count_volume(part, cuts) for part in [scope, *periods.values()])
    return _Volumes(whole, dict(zip(periods, by_period, strict=True)))


def _cluster_sizes(volumes: _Volumes, samples: ComparedSamples) -> ClusterSizes:
    sizes: dict[str | None, float] = {name: v.pooled().sums.effective_size for name, v in volumes.periods.items()}
    sizes[None] = volumes.whole.pooled().sums.effective_size
    if not (reference := samples.reference):
        return ClusterSizes(sizes, sizes[samples.reference_period])
    return ClusterSizes(sizes, answer(count_volume(reference, {}), reference).pooled().sums.effective_size)
