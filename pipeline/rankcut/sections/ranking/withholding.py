"""How the ranking section withholds small counts: in its tenths, its histogram and its curves."""

from collections.abc import Iterator

from rankcut.privacy.stretches import BandTable, RocPoint, WithheldStretches
from rankcut.privacy.withheld import Withheld, blanked
from rankcut.sections.ranking.records import Distribution, RankedModel, Ranking


def bands(ranking: Ranking) -> Iterator[BandTable]:
    for model in ranking.models:
        yield _tenths(model, ranking.prevalence or 0)
        yield _histogram(model)


def _of_gains(cases: float, events: float, prevalence: float) -> RocPoint:
    return RocPoint(events, (cases - prevalence * events) / (1 - prevalence))


def _tenths(model: RankedModel, prevalence: float) -> BandTable:
    borders = (_of_gains(tenth.decile / 10, tenth.captured or 0, prevalence) for tenth in model.deciles)
    return BandTable(model.name, [RocPoint(0.0, 0.0), *borders], between_ties=[RocPoint(y, x) for x, y in model.roc])


def _histogram(model: RankedModel) -> BandTable:
    bins, step = model.distribution, -1 if model.direction == "higher" else 1
    rows = [(events or 0, others or 0) for events, others in zip(bins.events, bins.non_events, strict=True)]
    return BandTable.of_rows(model.name, rows[::step], dict(enumerate(bins.edges[::step])))


def withhold(ranking: Ranking, withheld: Withheld) -> Ranking:
    models = [_model(model, withheld.of_model(model.name), ranking.prevalence or 0) for model in ranking.models]
    return ranking.model_copy(update={"models": models})


def _model(model: RankedModel, stretches: WithheldStretches, prevalence: float) -> RankedModel:
    if not stretches.spans:
        return model
    tenths = zip(model.deciles, stretches.hides_rows(_tenths(model, prevalence)), strict=True)
    hidden = stretches.hides_rows(_histogram(model))[:: -1 if model.direction == "higher" else 1]
    events, non_events = (
        [None if hides else share for share, hides in zip(shares, hidden, strict=True)]
        for shares in (model.distribution.events, model.distribution.non_events)
    )
    precision_recall = [
        (recall, precision)
        for recall, precision in model.precision_recall
        if not stretches.hides(_of_gains(prevalence * recall / precision, recall, prevalence))
    ]
    reaches_the_end = precision_recall and precision_recall[-1][0] == 1
    update = {
        "has_withheld_points": True,
        "deciles": [blanked(tenth, keep=["decile"]) if hides else tenth for tenth, hides in tenths],
        "distribution": Distribution(edges=model.distribution.edges, events=events, non_events=non_events),
        "roc": [(x, y) for x, y in model.roc if not stretches.hides(RocPoint(y, x))],
        "gains": [(x, y) for x, y in model.gains if not stretches.hides(_of_gains(x, y, prevalence))],
        "precision_recall": precision_recall + ([] if reaches_the_end or not model.roc else [(1.0, prevalence)]),
    }
    return model.model_copy(update=update)
