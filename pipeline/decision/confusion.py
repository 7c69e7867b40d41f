"""Confusion counts, and the rates that follow from them."""

from typing import Any

from pipeline.assumptions.declarations import SAMPLE_PREVALENCE, Declaration
from pipeline.decision.points import OperatingPoint
from pipeline.intervals import wilson
from pipeline.results.base import as_count
from pipeline.tally.flags import Flags
from pipeline.tally.sorting import Floats

RATES = Declaration(
    name="Rates and their intervals",
    formula="Sensitivity = caught / events. Specificity = correct passes / non-events. Precision = caught / flagged. "
    "Accuracy = (caught + correct passes) / cases. Intervals are Wilson's. With sampling weights or clusters, the "
    "sample size in them is the number of independent cases that would give the same variance.",
    reference="Wilson (1927), Journal of the American Statistical Association 22, 209–212.",
    limits="For a threshold chosen on these rows, the in-sample intervals do not allow for the choosing.",
    premises=(SAMPLE_PREVALENCE,),
)
EMPTY = {
    "sensitivity": "There are no events.",
    "specificity": "There are no non-events.",
    "precision": "No case is flagged.",
}


def outcomes(flags: Flags, rule: str) -> tuple[Floats, Floats, Floats, Floats]:
    """The coefficients that pick out tp, fp, fn and tn."""
    tp, fp = flags.flagged(rule, True), flags.flagged(rule, False)
    return tp, fp, flags.every(True) - tp, flags.every(False) - fp


def rates(flags: Flags, rule: str) -> dict[str, tuple[float, float] | None]:
    """Each rate, with the number of independent cases behind it."""
    tp, fp, fn, tn = outcomes(flags, rule)
    cases = (tp + fn, fp + tn)
    fractions = {
        "sensitivity": ((tp, 0 * fp), (tp + fn, 0 * fp)),
        "specificity": ((0 * tp, tn), (0 * tp, fp + tn)),
        "precision": ((tp, 0 * fp), (tp, fp)),
        "accuracy": ((tp, tn), cases),
        "flag_rate": ((tp, fp), cases),
    }
    return {name: flags.joint.proportion(*fraction) for name, fraction in fractions.items()}


def measured_confusion(flags: Flags, rule: str) -> dict[str, Any]:
    """The fields of a Confusion, with `undefined`."""
    fields: dict[str, Any] = {"undefined": {}}
    for name, coefficients in zip(("tp", "fp", "fn", "tn"), outcomes(flags, rule), strict=True):
        fields[name] = as_count(max(float(coefficients @ flags.side(name in ("tp", "fn")).sums), 0.0))
    for name, rate in rates(flags, rule).items():
        if rate:
            fields[name], fields[f"{name}_interval"] = rate[0], wilson(*rate)
        else:
            fields["undefined"] |= dict.fromkeys([name, f"{name}_interval"], EMPTY[name])
    return fields


def confusion_at(point: OperatingPoint, events: float, non_events: float) -> dict[str, Any]:
    """The counts and rates that an operating point gives among so many events and non-events."""
    tp, fn = events * point.sensitivity, events * point.events.passed[None]
    fp, tn = non_events * point.false_positive_rate, non_events * point.specificity
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "precision": tp / (tp + fp) if tp + fp else None,
        "accuracy": (tp + tn) / (events + non_events),
    }
