"""Decision curves for probability models."""

import numpy as np

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.assumptions.settings import Citations
from rankcut.config.schema import EVERYBODY
from rankcut.sections.decision.records.rules import NetBenefit
from rankcut.tally.bins import count_bins
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.sorting import Floats

THRESHOLDS = np.arange(1, 100) / 100  # dividing gives the nearest double to each decimal; adding 0.01 does not

NET_BENEFIT = MethodDeclaration(
    name="Net benefit",
    formula="Flagging at probability ≥ t: net benefit = caught / cases − false alarms / cases × t / (1 − t).",
    reference="Vickers and Elkin (2006), Medical Decision Making 26, 565–574.",
    limits="It holds at the sample's prevalence only, and takes the cost ratio from t, not from the cost schemes.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def _records(model: str, tp: Floats | float, fp: Floats | float, cases: float, ids: list[str]) -> list[NetBenefit]:
    values = (tp - fp * THRESHOLDS / (1 - THRESHOLDS)) / cases
    return [
        NetBenefit(assumptions=ids + NET_BENEFIT.ids, model=model, threshold=threshold, value=value)
        for threshold, value in zip(THRESHOLDS.tolist(), values.tolist(), strict=True)
    ]


def net_benefit_curves(scope: Scope, models: list[str], cites: Citations) -> Inquiry[list[NetBenefit]]:
    counts = yield from together(count_bins(scope, m, [scope.as_stored(m, t) for t in THRESHOLDS]) for m in models)
    if not counts:
        return []
    events, non_events = (float(side.weight.sum()) for side in counts[0])
    records = []
    for model, by_class in zip(models, counts, strict=True):
        tp, fp = (side.weight[:0:-1].cumsum()[::-1] for side in by_class)
        records += _records(model, tp, fp, events + non_events, cites.scores[model])
    return records + _records(EVERYBODY, events, non_events, events + non_events, cites.sample)
