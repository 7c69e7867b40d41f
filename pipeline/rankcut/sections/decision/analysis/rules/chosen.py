"""Thresholds that a method reads off a model's curve, each cross-validated where the same rows will judge it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rankcut.config import Config
from rankcut.config.schema import ModelConfig, RuleSpec
from rankcut.config.thresholds import Threshold
from rankcut.sections.decision.analysis.rules.folds import (
    Chooser,
    ClassBins,
    Groups,
    HeldOut,
    cross_validate,
    train_on_clusters,
    train_on_rows,
)
from rankcut.sections.decision.analysis.rules.search import (
    ThresholdCandidates,
    TuningCell,
    choose,
    last_within_capacity,
)
from rankcut.sections.decision.analysis.scenarios import measures_of
from rankcut.tally.cluster_folds import ClusterFolds, count_cluster_folds
from rankcut.tally.curves import Curve, running
from rankcut.tally.passes import ByClass, Inquiry, Scope

Thresholds = tuple[float | None, ...]  # for each action but the mildest, as a user would type it; None leaves it out


@dataclass(frozen=True)
class Choice:
    """Thresholds that were found from the rows, and not stated."""

    thresholds: Mapping[str | None, Thresholds]  # by group, with None for all the others
    held_out: HeldOut | None = None
    attainable: bool = True
    tuned_together: Sequence[str] = ()  # the groups that were too small to be tuned alone


def threshold_at(scope: Scope, model: str, curve: Curve, position: int) -> float | None:
    return scope.as_typed(model, curve.knots[position - 1]) if position else None


def choose_for_model(
    config: Config,
    scope: Scope,
    model: ModelConfig,
    curve: Curve,
    rules: Sequence[RuleSpec],
    cells: Mapping[str, TuningCell],
    judged_here: bool,
) -> Inquiry[dict[str, Choice]]:
    """The threshold of each of these rules that is the model's own. `cells` holds those of `min_cost`, by rule."""
    methods = {rule.name: rule.threshold for rule in rules if rule.model is model and rule.threshold}
    candidates = ThresholdCandidates.of(curve, measures_of(config))
    positions = {name: choose(candidates, method, cells.get(name)) for name, method in methods.items()}
    attained = {name: position for name, position in positions.items() if position is not None}
    held_out: dict[str, HeldOut] = {}
    if judged_here and attained:
        choosers = [_in_a_fold(candidates, at, methods[name], cells.get(name)) for name, at in attained.items()]
        trainings = yield from _trainings(config, scope, model, curve)
        found = cross_validate([candidates], trainings, choosers, [[(at,)] for at in attained.values()])
        held_out = dict(zip(attained, found, strict=True)) if found else {}
    return {
        name: Choice({None: (threshold_at(scope, model.name, curve, at or 0),)}, held_out.get(name), at is not None)
        for name, at in positions.items()
    }


def _trainings(config: Config, scope: Scope, model: ModelConfig, curve: Curve) -> Inquiry[Iterator[Groups]]:
    """Independent rows are dealt from the curve's counts. Clusters take a further pass over the rows."""
    folds, seed, measures = config.analysis.folds, config.analysis.seed, measures_of(config)

    def bins(event: bool) -> ClassBins:
        side = curve.events if event else curve.non_events
        sums = [side.weight, *(side.amounts[name] for name in measures.amounts(event))]
        return ClassBins(side.cases, sums, tied=slice(None) if event else slice(1, None, 2))

    if config.data and config.data.cluster:
        dealt = ClusterFolds.dealt(scope, folds, seed)
        by_fold = yield from count_cluster_folds(scope, model.name, curve.knots, model.sign, measures, dealt)
        trainings = train_on_clusters(by_fold)
    else:
        trainings = train_on_rows(ByClass(bins(True), bins(False)), folds, seed)
    return (
        [ThresholdCandidates.from_curve_sums(ByClass(*(list(map(running, side)) for side in sums)), measures)]
        for sums in trainings
    )


def _in_a_fold(whole: ThresholdCandidates, final: int, method: Threshold, cell: TuningCell | None) -> Chooser:
    """`final` is the position that was picked on the whole sample."""
    # A bound on volume holds in every fold, or chance alone would put a rule over the capacity that it was fitted to.
    top = last_within_capacity(whole, cell[1]) if cell else final if method.kind == "max_flagged" else whole.top
    return lambda training: [(min(choose(training[0], method, cell) or 0, top),)]
