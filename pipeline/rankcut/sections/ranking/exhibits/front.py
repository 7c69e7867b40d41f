"""What the ranking gives the first page and the brief."""

from collections.abc import Iterator

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import THIRD, Figure
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import cited
from rankcut.sections.ranking.records import Ranking
from rankcut.text.spelling import fixed

MOST_IN_TREND = 2


def trend_figure(ranking: Ranking, in_use: str | None, palette: Palette) -> Figure | None:
    """A small chart of AUC by period, of the model in use and the best rankers."""
    names = [m.name for m in sorted(ranking.models, key=lambda m: (m.name != in_use, -m.auc))[:MOST_IN_TREND]]
    periods = [s for s in ranking.slices if s.is_period and s.model in names]
    values = [PlottedValue(names.index(s.model), s.value, s.auc) for s in periods if s.auc is not None]
    if len({value.at for value in values}) < 3:
        return None
    series = [entry.drawn_as("both") for entry in palette.of_models(names)]
    earlier = [(r.auc, "reference") for r in ranking.reference if r.model == names[0]]
    earlier += [(test.baseline_auc, "validation") for test in ranking.baseline_tests if test.model == names[0]]
    benchmark = earlier[:1] if in_use or len(names) == 1 else []
    axis = slice_plots.extent("AUC by period", [*values, *(PlottedValue(0, "", auc) for auc, _ in benchmark)], ".3~f")
    plot = slice_plots.trend(list(dict.fromkeys(s.value for s in periods)), values, series, axis, THIRD)
    plot.height = 112
    for auc, _ in benchmark:
        plot.guide([(x, auc) for x in plot.x.domain], strokeDash=[2, 2])
    notes = [f"Dotted: the {what} AUC{' of the model in use' if names[1:] else ''}." for _, what in benchmark]
    title = slices.lowest(periods, "auc", "model", "AUC", lambda value: fixed(value, 3))
    return Figure("trend", title, "AUC by period", [plot], series if len(names) > 1 else [], cited(periods), notes)


def evidence(ranking: Ranking, disagree: bool | None) -> Iterator[Evidence]:
    kinds = {fall.against for fall in ranking.falls or ()}
    yield Evidence("auc", BACKGROUND)
    if "reference" in kinds:
        yield Evidence("reference-ranking", BEHIND_FINDING)
    if "earlier_periods" in kinds:
        yield Evidence(f"auc-chart-by-{slices.number_of(ranking.slices)}", BEHIND_FINDING)
    yield Evidence("roc", BEHIND_FINDING if disagree else BACKGROUND)
    yield Evidence("gains", BACKGROUND)
