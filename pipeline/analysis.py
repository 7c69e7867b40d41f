"""Runs the four analyses side by side, so that they share each pass over the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pipeline.assumptions.declarations import Findings
from pipeline.assumptions.settings import Citations
from pipeline.calibration.section import calibrate
from pipeline.config import Config
from pipeline.config.metrics import METRICS
from pipeline.decision import section as decision
from pipeline.decision.cost import Conditions
from pipeline.decision.cuts import Choice, choose_thresholds
from pipeline.decision.net_benefit import net_benefit
from pipeline.ranking import section as ranking
from pipeline.results.data import Data
from pipeline.results.decision import Decision
from pipeline.results.monitoring import Calibration, Stability
from pipeline.results.ranking import Ranking
from pipeline.rows import Sample
from pipeline.stability.section import track
from pipeline.tally.curves import Curves, trace_curves
from pipeline.tally.passes import Inquiry, Scope, answer, both
from pipeline.tally.slices import SliceScope, slices_of


@dataclass(frozen=True)
class Analyses:
    ranking: Findings[Ranking]
    decision: Findings[Decision]
    calibration: Findings[Calibration]
    stability: Findings[Stability]


def analyse_stated_rates(config: Config, cites: Citations) -> Analyses:
    scenarios = [Conditions.of(scenario, None) for scenario in config.scenarios]
    decided = decision.decide(config, scenarios, decision.Counted(), cites)
    return Analyses(Findings(Ranking()), decided, Findings(Calibration()), Findings(Stability()))


def analyse(config: Config, sample: Sample, choosing: Sample | None, ledger: Data, cites: Citations) -> Analyses:
    data = config.data
    assert data
    sampling = bool(data.weight and data.weight.kind == "sampling")
    scope = Scope.of(sample, sampling)
    slices = slices_of(scope, data)
    scenarios = [Conditions.of(scenario, ledger) for scenario in config.scenarios_or_default]
    signs = {model.name: model.sign for model in config.scored_models}
    probabilities = [model.name for model in config.scored_models if model.probability]
    choices = _choose_elsewhere(config, Scope.of(choosing, sampling), scenarios) if choosing else None

    ((curves, flagged), (ranked, benefit)), (calibration, stability) = answer(
        both(
            both(
                _trace_and_flag(config, scope, slices, scenarios, choices),
                both(ranking.count(scope, signs, slices, cites), net_benefit(scope, probabilities, cites)),
            ),
            both(
                calibrate(scope, probabilities, _watched_for_calibration(config, slices), cites),
                track(slices, data.period.reference if data.period else None, list(signs), cites),
            ),
        ),
        scope,
    )
    thresholds = decision.thresholds_of(scope, curves.by_model) if curves else []
    decided = decision.decide(config, scenarios, replace(flagged, thresholds=thresholds, net_benefit=benefit), cites)
    if not curves:
        return Analyses(Findings(Ranking()), decided, calibration, stability)
    scorers = [ranking.Scorer(m.name, m.score, m.direction, m.baseline_auc) for m in config.models if m.score]
    up_to = config.analysis.partial_auc_up_to
    return Analyses(ranking.rank(scorers, curves, ranked, up_to, cites), decided, calibration, stability)


def _choose_elsewhere(config: Config, scope: Scope, scenarios: list[Conditions]) -> dict[str, Choice]:
    signs = {rule.model.name: rule.model.sign for rule in config.rules if rule.chosen}
    curves = answer(trace_curves(scope, signs), scope)
    assert curves
    return choose_thresholds(config, scope, curves.by_model, scenarios, judged_here=False)


def _trace_and_flag(
    config: Config,
    scope: Scope,
    slices: list[SliceScope],
    scenarios: list[Conditions],
    choices: Mapping[str, Choice] | None,
) -> Inquiry[tuple[Curves | None, decision.Counted]]:
    """One pass gives the curves and the rules' flags, unless a threshold must first be read off a curve."""
    tracing = trace_curves(scope, {model.name: model.sign for model in config.scored_models})
    if choices or not any(rule.chosen for rule in config.rules):
        return (yield from both(tracing, decision.count(config, scope, slices, choices or {})))
    curves = yield from tracing
    assert curves
    choices = choose_thresholds(config, scope, curves.by_model, scenarios, judged_here=True)
    return curves, (yield from decision.count(config, scope, slices, choices))


def _watched_for_calibration(config: Config, slices: list[SliceScope]) -> list[tuple[SliceScope, str]]:
    limits = [limit for limit in config.limits if METRICS[limit.metric].section == "calibration"]
    watched = {(limit.by, model) for limit in limits for model, _ in config.watched_by(limit)}
    return [(part, model.name) for part in slices for model in config.models if (part.column, model.name) in watched]
