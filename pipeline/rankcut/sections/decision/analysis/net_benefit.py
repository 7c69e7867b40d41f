"""Decision curves for probability models."""

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.assumptions.settings import Citations
from rankcut.config.schema import EVERYBODY
from rankcut.sections.decision.records.rules import NetBenefit
from rankcut.tally.bins import HUNDREDTHS
from rankcut.tally.grid import Grid, Grids

NET_BENEFIT = MethodDeclaration(
    name="Net benefit",
    formula="Flagging at probability ≥ t: net benefit = caught / {cases} − false alarms / {cases} × t / (1 − t).",
    reference="Vickers and Elkin (2006), Medical Decision Making 26, 565–574.",
    limits="It holds at the sample's {event} rate only, and takes the cost ratio from t, not from the cost schemes.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def net_benefit_curves(grids: Grids, cites: Citations) -> list[NetBenefit]:
    """For each probability model at each hundredth that is on its grid, then for flagging everybody."""
    shown = {model: grid for model, grid in grids.items() if grid.settings.is_probability and not grid.too_small}
    records = [
        _record(model, grid, threshold, point, cites.scores[model] + cites.pooling)
        for model, grid in shown.items()
        for threshold in HUNDREDTHS
        if (point := grid.point_at(threshold)) is not None
    ]
    if not records:
        return []
    grid = next(iter(shown.values()))
    return records + [_record(EVERYBODY, grid, threshold, -1, cites.sample) for threshold in HUNDREDTHS]


def _record(model: str, grid: Grid, threshold: float, point: int, ids: list[str]) -> NetBenefit:
    caught, false_alarms = (float(weight[point]) for weight in grid.weight)
    cases = sum(float(weight[-1]) for weight in grid.weight)
    value = (caught - false_alarms * threshold / (1 - threshold)) / cases
    return NetBenefit(assumptions=ids + NET_BENEFIT.ids, model=model, threshold=threshold, value=value)
