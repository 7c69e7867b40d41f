"""The charts of the ranking section."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_low

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import SKIPPED, THIRD, Axis, Figure, Plot, leaders, named, panel_width, shares, spanning
from rankcut.exhibits.palette import GREY, INK, Palette, Series
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import cited
from rankcut.sections.ranking.records import RankedModel, RankedSlice, Ranking
from rankcut.text import spelling
from rankcut.text.messages import say
from rankcut.text.spelling import fixed

MOST_PANELS = 6
DIAGONAL = [(0, 0), (1, 1)]
MOST_IN_TREND = 2


def figures(ranking: Ranking, palette: Palette, has_finding: bool, has_advice: bool) -> Iterator[Figure]:
    """The AUC by period is printed only behind a finding, and the scores' distributions give way to advice."""
    if not ranking.models:
        return
    series = palette.of_models(model.name for model in ranking.models)
    if 1 < len(series) <= MOST_PANELS:
        yield _aucs(ranking, series)
    if ranking.models[0].roc:  # otherwise the sample is too small for them
        yield from _curves(ranking, series)
        yield replace(_distributions(ranking.models, palette), on_page=not has_advice)
    for number, by, in_column in slices.by_column(ranking.slices):
        if any(s.auc is not None for s in in_column):
            figure = _by_slice(f"auc-chart-by-{number}", by, in_column, series)
            yield replace(figure, on_page=has_finding or bool(ranking.falls) or not in_column[0].is_period)


def _highest(values: dict[str, float], measure: str, value: str) -> str:
    best = leaders(values)
    if len(values) == 1:
        message = "The {measure} of {models} is {value}"
    elif len(best) == 1:
        message = "{models} has the highest {measure}, {value}"
    else:
        message = "{models} share the highest {measure}, {value}"
    return say(message, models=named(best), measure=measure, value=value)


def _aucs(ranking: Ranking, series: list[Series]) -> Figure:
    estimates = [PlottedValue(i, model.name, model.auc, model.auc_interval) for i, model in enumerate(ranking.models)]
    x = slice_plots.extent("AUC", estimates, ".3~f")
    plot = slice_plots.intervals([model.name for model in ranking.models], estimates, series, x, least_height=177)
    real = sum(pair.verdict == "clear" for pair in ranking.pairs)
    if all(pair.verdict == "untested" for pair in ranking.pairs):
        title = "No difference in AUC can be tested"
    elif ranking.small:
        title = "The sample is too small to settle a difference in AUC"
    elif len(ranking.pairs) == 1:
        title = "The difference in AUC is more than noise" if real else "The difference in AUC could be noise"
    else:
        message = {
            0: "Of {pairs} differences in AUC, none is more than noise",
            1: "Of {pairs} differences in AUC, one is more than noise",
        }.get(real, "Of {pairs} differences in AUC, {real} are more than noise")
        title = say(message, pairs=len(ranking.pairs), real=real)
    notes = ["The paired test decides, and not whether intervals overlap."]
    return Figure(
        "auc-intervals", title, "AUC, with 95% intervals", [plot], [], cited([*ranking.models, *ranking.pairs]), notes
    )


def _curves(ranking: Ranking, series: list[Series]) -> Iterator[Figure]:
    models, assumptions = ranking.models, cited(ranking.models)
    notes = [SKIPPED] if any(model.has_withheld_points for model in models) else []
    aucs = {model.name: model.auc for model in models}
    roc = Plot(shares("False-positive rate"), shares("Sensitivity"), series, height=215)
    roc.guide(DIAGONAL)
    roc.lines(enumerate(model.roc for model in models))
    title = _highest(aucs, "AUC", spelling.fixed(max(aucs.values()), 3))
    yield Figure("roc", title, "ROC curves; the diagonal is a random order", [roc], series, assumptions, notes)

    caught = {model.name: share for model in models for top in model.deciles[:1] if (share := top.captured) is not None}
    gains = Plot(shares(say("Share of {cases}, riskiest first")), shares(say("Share of {events}")), series, height=215)
    gains.guide(DIAGONAL)
    gains.lines(enumerate(model.gains for model in models))
    most = spelling.percent(max(caught.values(), default=0))
    title = say("The riskiest tenth holds {share} of {events}", share=most)
    if len(caught) < len(models):
        title = say("The share of {events} among the riskiest {cases}")
    elif len(models) > 1:
        title = say(
            "Ranked by {models}, the riskiest tenth holds {share} of {events}",
            share=most,
            models=named(leaders(caught)),
        )
    yield Figure(
        "gains", title, "Cumulative gains; the diagonal is a random order", [gains], series, assumptions, notes
    )

    averages = {model.name: model.average_precision for model in models}
    precision = Plot(shares("Recall (sensitivity)"), shares("Precision"), series, height=215)
    if ranking.prevalence is not None:
        precision.guide([(0, ranking.prevalence), (1, ranking.prevalence)])
    curves = ([(0, model.precision_recall[0][1]), *model.precision_recall] for model in models)
    precision.lines(enumerate(curves), interpolate="step-before")
    title = _highest(averages, "average precision", spelling.fixed(max(averages.values()), 3))
    subtitle = "Precision and recall; the level line is a random order"
    yield Figure("precision-recall", title, subtitle, [precision], series, assumptions, notes)


def _distributions(models: Sequence[RankedModel], palette: Palette) -> Figure:
    top = sorted(models, key=lambda model: -model.auc)[:MOST_PANELS]
    shown = [model for model in models if model in top]
    non_events = Series(say("{Non_events}"), GREY, fill="#d3d6da", drawn="area")
    histograms = [model.distribution for model in shown]
    heights = [y for bins in histograms for side in (bins.events, bins.non_events) for _, y in _steps(bins.edges, side)]
    y = spanning("Share of the class", [0, *heights], ".0%", unit=True)
    every_edge = [edge for model in shown for edge in model.distribution.edges]
    on_one_scale = min(every_edge) >= 0 and max(every_edge) <= 1.05  # as probabilities are, in whole bins
    plots = []
    for model in shown:
        bins, events = model.distribution, Series(say("{Events}"), palette.models[model.name].colour)
        edges = bins.edges
        score = f"Score ({model.direction} is riskier)"
        low, high = (min(every_edge), max(every_edge)) if on_one_scale else (edges[0], edges[-1])
        x = spanning(score, edges) if low == high else Axis(score, (low, high))
        heading = model.name if len(models) > 1 else ""
        plot = Plot(x, y, [events, non_events], panel_width(len(shown)), 215 if len(models) == 1 else 140, heading)
        plot.areas((1, edge, share, 0) for edge, share in _steps(edges, bins.non_events))
        plot.lines([(0, [(edges[0], 0), *_steps(edges, bins.events), (edges[-1], 0)])])
        plots.append(plot)
    gaps = {model.name: model.ks for model in models}
    title = _highest(gaps, "separation of the classes (KS)", spelling.fixed(max(gaps.values()), 3))
    notes = [f"Shows the {MOST_PANELS} models with the highest AUC."] if len(models) > MOST_PANELS else []
    if any(None in model.distribution.events for model in shown):
        notes.append("Bins that are withheld for privacy are drawn as empty.")
    if any(abs(width - 1) > 0.2 for bins in histograms for width in _relative_widths(bins.edges)):
        notes.append(say("Bins with few {cases} are joined for privacy. A wider bin is drawn lower."))
    legend = [Series(say("{Events}"), plots[0].series[0].colour if len(plots) == 1 else INK), non_events]
    return Figure(
        "distributions", title, say("Scores of {events} and of {non_events}"), plots, legend, cited(models), notes
    )


def _relative_widths(edges: Sequence[float]) -> list[float]:
    widths = [high / 2 - low / 2 for low, high in pairwise(edges)]
    usual = median_low(widths)
    return [width / usual if width and usual else 1.0 for width in widths]


def _steps(edges: Sequence[float], shares: Sequence[float | None]) -> list[tuple[float, float]]:
    """The outline of a histogram, in which a bin's area stands for its share."""
    heights = ((share or 0) / width for share, width in zip(shares, _relative_widths(edges), strict=True))
    return [(edge, height) for ends, height in zip(pairwise(edges), heights, strict=True) for edge in ends]


def _by_slice(key: str, by: str, in_column: list[RankedSlice], series: list[Series]) -> Figure:
    place = {entry.name: i for i, entry in enumerate(series)}
    estimates = [
        PlottedValue(place[s.model], slices.label(s.value), s.auc, s.auc_interval, s.small)
        for s in in_column
        if s.auc is not None
    ]
    plot, legend, notes = slice_plots.by_slice(
        in_column, estimates, series, "auc", "AUC", ".3~f", slices.weakest(in_column, "auc")[0]
    )
    title = slices.lowest(in_column, "auc", "model", "AUC", lambda value: spelling.fixed(value, 3))
    return Figure(key, title, f"AUC by {by}", [plot], legend, cited(in_column), notes)


def trend_figure(ranking: Ranking, in_use: str | None, palette: Palette) -> Figure | None:
    """A small chart of AUC by period, of the model in use and the best rankers."""
    names = [m.name for m in sorted(ranking.models, key=lambda m: (m.name != in_use, -m.auc))[:MOST_IN_TREND]]
    periods = [s for s in ranking.slices if s.is_period and s.model in names]
    values = [PlottedValue(names.index(s.model), s.value, s.auc) for s in periods if s.auc is not None]
    if len({value.at for value in values}) < 3:
        return None
    series = [entry.drawn_as("both") for entry in palette.of_models(names)]
    earlier = [(r.auc, spelling.quoted(r.sample)) for r in ranking.reference if r.model == names[0]]
    earlier += [(test.baseline_auc, "validation") for test in ranking.baseline_tests if test.model == names[0]]
    benchmark = earlier[:1] if in_use or len(names) == 1 else []
    axis = slice_plots.extent("AUC by period", [*values, *(PlottedValue(0, "", auc) for auc, _ in benchmark)], ".3~f")
    plot = slice_plots.trend(list(dict.fromkeys(s.value for s in periods)), values, series, axis, THIRD)
    plot.height = 135
    for auc, _ in benchmark:
        plot.guide([(x, auc) for x in plot.x.domain], strokeDash=[2, 2])
    message = "Flat line: the {what} AUC of {model}." if names[1:] else "Flat line: the {what} AUC."
    notes = [say(message, what=what, model=spelling.quoted(names[0])) for _, what in benchmark]
    title = slices.lowest(periods, "auc", "model", "AUC", lambda value: fixed(value, 3))
    return Figure("trend", title, "AUC by period", [plot], series if len(names) > 1 else [], cited(periods), notes)
