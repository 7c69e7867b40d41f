"""What the ranking gives the first page and the brief."""

from collections.abc import Collection, Iterator

from rankcut.exhibits import slice_plots, slices
from rankcut.exhibits.figure import THIRD, Figure
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slice_plots import PlottedValue
from rankcut.exhibits.table import cited
from rankcut.records.fitness import FitFinding, FitStatus
from rankcut.sections.ranking.records import MATERIAL_FALL, AucFall, RankedModel, Ranking
from rankcut.sections.section import FitSubject
from rankcut.text.spelling import apart, fixed, listed, quoted

MOST_IN_TREND = 2


def fit_line(ranking: Ranking, focus: FitSubject, fell_since_last: Collection[str]) -> FitFinding:
    models = [model for model in ranking.models if model.name == focus.model]
    if not models:
        whose = quoted(focus.model) + " has no scores" if focus.model else "No model has scores"
        return FitFinding(assumptions=[], code="ranking", status="not_tested", text=f"{whose}, so there is no AUC.")
    names = [model.name for model in models]
    falls = [fall for fall in ranking.falls or () if fall.model in names]
    drops = {m.name: focus.last_time.get("auc", 1.0) - m.auc for m in models if m.name in fell_since_last}
    fallen = [name for name, drop in drops.items() if drop >= MATERIAL_FALL]
    lost = [model.name for model in models if model.auc_interval and model.auc_interval[1] < 0.5]
    unsure = [
        model.name for model in models if model.auc_interval and model.auc_interval[0] <= 0.5 <= model.auc_interval[1]
    ]
    sentences = [_figure(models, ranking, focus), *_falls(falls, named=len(models) > 1)]
    if drops:
        verb = "clearly fallen" if fallen else "fallen slightly"
        sentences.append(f"It has {verb} since the last report{_for(fallen or list(drops), models)}.")
    if lost or unsure:
        sentences.append(f"It {'is below' if lost else 'cannot be told from'} chance{_for(lost or unsure, models)}.")
    compared = {*ranking.followed_over_periods, *(test.model for test in ranking.baseline_tests)}
    compared |= {reference.model for reference in ranking.reference}
    compared |= {name for name in names if "auc" in focus.last_time}
    status: FitStatus = "concern"
    if not (fallen or lost or unsure or any(fall.material for fall in falls)):
        status = "not_tested"
        if falls or drops:
            status = "watch"
        elif not compared.intersection(names):
            sentences.append("There is nothing earlier to compare with.")
        elif any(s.is_period and s.withheld for s in ranking.slices):
            status, sentences = "cannot_tell", [*sentences, "No fall is found, but withheld periods are not tested."]
        elif ranking.falls is not None and not ranking.small:
            status, sentences = "no_finding", [*sentences, "No fall is more than noise."]
        elif ranking.small:
            status, sentences = "cannot_tell", [*sentences, "There are too few cases to test for a fall."]
    is_all_said = all(r.model in names for r in ranking.reference if r.verdict == "fell")
    covers = ["auc_below_reference"] if is_all_said else []
    return FitFinding(
        assumptions=cited([*models, *falls]),
        code="ranking",
        status=status,
        text=" ".join(sentences),
        covers=list(covers),
    )


def _for(names: list[str], models: list[RankedModel]) -> str:
    return f" for {listed([quoted(name) for name in names], 3)}" if len(models) > 1 else ""


def _figure(models: list[RankedModel], ranking: Ranking, focus: FitSubject) -> str:
    if len(models) > 1:
        low, high = (fixed(end(model.auc for model in models), 3) for end in (min, max))
        return f"The models' AUC is {low}." if low == high else f"The models' AUC runs from {low} to {high}."
    (model,) = models
    earlier = [(test.baseline_auc, "at validation") for test in ranking.baseline_tests if test.model == model.name]
    earlier += [(r.auc, f"in {quoted(r.sample)}") for r in ranking.reference if r.model == model.name]
    if (before := focus.last_time.get("auc")) is not None:
        earlier.append((before, "last time"))
    decimals = min(max((apart(model.auc, value) for value, _ in earlier), default=3), 5)
    against = listed([f"{fixed(value, decimals)} {when}" for value, when in earlier])
    return f"The AUC is {fixed(model.auc, decimals)}{f', against {against}' if against else ''}."


def _falls(falls: list[AucFall], named: bool) -> Iterator[str]:
    """The largest fall of each kind."""
    for over_periods in (False, True):
        of_kind = [fall for fall in falls if bool(fall.since) == over_periods]
        if not of_kind:
            continue
        fall = max(of_kind, key=lambda fall: fall.before - fall.now)
        before, now = (fixed(value, apart(fall.before, fall.now)) for value in (fall.before, fall.now))
        subject = f"That of {quoted(fall.model)}" if named else "It"
        if over_periods:
            yield f"{subject} has been {now} since {fall.since}, down from {before}."
        else:
            since = "validation" if fall.against == "validation" else "the reference sample"
            size = f", from {before} to {now}" if named else ""
            yield f"{subject} has {'clearly fallen' if fall.material else 'fallen slightly'} since {since}{size}."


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
