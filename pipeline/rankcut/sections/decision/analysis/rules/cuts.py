"""From the config's rules to definite thresholds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from rankcut.config.costs import CostSchemeConfig
from rankcut.config.schema import Config, ModelConfig, RuleSpec
from rankcut.config.thresholds import Threshold
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario
from rankcut.sections.decision.analysis.rules.folds import (
    Fold,
    HeldOut,
    cross_validate,
    folds_of_clusters,
    folds_of_rows,
)
from rankcut.sections.decision.analysis.rules.search import ThresholdCandidates, choose, last_within_capacity
from rankcut.tally.cluster_folds import count_cluster_folds
from rankcut.tally.curves import Curve
from rankcut.tally.flags import Comparison, Cut
from rankcut.tally.passes import ByClass, Inquiry, Scope, together


@dataclass(frozen=True)
class ChosenThreshold:
    """A threshold that was chosen by a method, not stated."""

    threshold: float | None  # as a user would type it; None flags nobody
    attainable: bool
    held_out: HeldOut | None = None


def threshold_at(scope: Scope, model: str, curve: Curve, position: int) -> float | None:
    return scope.as_typed(model, curve.knots[position - 1]) if position else None


def choose_thresholds(
    config: Config, scope: Scope, curves: Mapping[str, Curve], scenarios: list[ResolvedScenario], judged_here: bool
) -> Inquiry[dict[str, ChosenThreshold]]:
    """Each chosen rule's threshold. Where the same rows will judge it, it is also cross-validated."""
    by_model = yield from together(
        _choose_for_model(config, scope, model, curves[model.name], scenarios, judged_here)
        for model in config.scored_models
        if any(threshold.fixed is None for threshold in model.threshold)
    )
    return {name: chosen for of_model in by_model for name, chosen in of_model.items()}


def _choose_for_model(
    config: Config, scope: Scope, model: ModelConfig, curve: Curve, scenarios: list[ResolvedScenario], judged_here: bool
) -> Inquiry[dict[str, ChosenThreshold]]:
    def cell(threshold: Threshold) -> tuple[CostSchemeConfig, ResolvedScenario] | None:
        if not (names := threshold.min_cost):
            return None
        scheme = next(scheme for scheme in config.cost_schemes if scheme.name == names.cost_scheme)
        return scheme, next(scenario for scenario in scenarios if scenario.name == names.scenario)

    thresholds = {r.name: r.threshold for r in config.rules if r.model is model and r.chosen and r.threshold}
    candidates = ThresholdCandidates.of(curve)
    positions = {name: choose(candidates, threshold, cell(threshold)) for name, threshold in thresholds.items()}
    attained = {name: position for name, position in positions.items() if position is not None}
    held_out: dict[str, HeldOut] = {}
    if judged_here and attained:
        choosers = [
            _in_a_fold(candidates, position, thresholds[name], cell(thresholds[name]))
            for name, position in attained.items()
        ]
        folds = yield from _folds(config, scope, model, curve)
        found = cross_validate(folds, choosers, [*attained.values()])
        held_out = dict(zip(attained, found, strict=True)) if found else {}
    return {
        name: ChosenThreshold(
            threshold_at(scope, model.name, curve, position or 0), position is not None, held_out.get(name)
        )
        for name, position in positions.items()
    }


def _folds(config: Config, scope: Scope, model: ModelConfig, curve: Curve) -> Inquiry[Iterator[Fold]]:
    """Independent rows are dealt from the curve's counts. Clusters take a further pass over the rows."""
    folds, seed = config.analysis.folds, config.analysis.seed
    if not (config.data and config.data.cluster):
        return folds_of_rows(curve, folds, seed)
    columns = ByClass(list(curve.events.amounts), list(curve.non_events.amounts))
    counted = yield from count_cluster_folds(scope, model.name, curve.knots, model.sign, columns, folds, seed)
    return folds_of_clusters(counted)


def _in_a_fold(
    whole: ThresholdCandidates, final: int, threshold: Threshold, cell: tuple[CostSchemeConfig, ResolvedScenario] | None
) -> Callable[[ThresholdCandidates], int]:
    """The function that picks a candidate on a fold's training rows. `final` is the one picked on the whole sample."""
    point = whole.point(final)
    if point.sensitivity == point.false_positive_rate and point.sensitivity in (0, 1):
        return lambda _: final  # flagging nobody or everybody has the same rates on any rows
    # A bound on volume holds in every fold, or chance alone would put a rule over the capacity that it was fitted to.
    top = last_within_capacity(whole, cell[1]) if cell else final if threshold.kind == "max_flagged" else whole.top
    return lambda training: min(choose(training, threshold, cell) or 0, top)


def comparison_of(model: ModelConfig, inclusive: bool) -> Comparison:
    if model.direction == "higher":
        return ">=" if inclusive else ">"
    return "<=" if inclusive else "<"


def cut_of(rule: RuleSpec, choices: Mapping[str, ChosenThreshold]) -> Cut | None:
    """How a rule flags rows, with its threshold as a user would type it. None for a rule with stated rates."""
    model = rule.model
    if not rule.threshold:
        return Cut(model.name) if model.flag else None
    if rule.chosen:
        return Cut(model.name, comparison_of(model, True), choices[rule.name].threshold)
    return Cut(model.name, comparison_of(model, model.inclusive), rule.threshold.fixed)


def stored_cuts(config: Config, choices: Mapping[str, ChosenThreshold], scope: Scope) -> dict[str, Cut]:
    """Every rule that reads rows, with its threshold at the precision of its scores."""
    return {
        rule.name: cut if cut.threshold is None else replace(cut, threshold=scope.as_stored(cut.model, cut.threshold))
        for rule in config.rules
        if (cut := cut_of(rule, choices))
    }
