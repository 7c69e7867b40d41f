"""Whether a score or an input has clearly and materially moved, whether or not a limit watches it."""

import math
from collections.abc import Iterator

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.records.base import Notice
from rankcut.sections.metric import Estimate
from rankcut.sections.stability.analysis.bins import CountedColumn
from rankcut.sections.stability.metrics import BinShares
from rankcut.sections.stability.records import DriftVerdict, Stability, TailShift
from rankcut.sections.stability.wording import drift_in_words
from rankcut.stats.intervals import LEVEL, critical_value
from rankcut.stats.tolerance import at_most
from rankcut.stats.two_rates import difference_ends

TAIL_FACTOR = 5  # by which a tail's share must grow or shrink to matter
TAIL_CASES = 0.01  # the share of all cases that must have moved,
TAIL_OF_BIN = 0.25  # or of those in the outer bin, if that is less

METHOD = MethodDeclaration(
    name="Drift",
    formula="A clear chi-squared test, and a PSI that is material beyond what chance adds. Or a clear, fivefold change "
    "in the share beyond the reference's outer 0.1%, 1% or 5%. All comparisons share a level of 0.5%.",
    limits="The material sizes are conventions, and say nothing of what drift costs. A cluster's rows are taken to "
    "move as one.",
)


def judge_drift(
    counted: CountedColumn,
    period: str | None,
    shares: BinShares,
    psi: Estimate,
    small: bool,
    material: float,
    alpha: float,
) -> tuple[DriftVerdict, TailShift | None]:
    """The verdict on one comparison, with the tail that has moved if PSI does not show the drift.

    PSI's test has half of `alpha`, and the tails share the rest. In a `small` comparison chance gives a large PSI, so
    its whole interval must be material.
    """
    if psi.value is None or psi.interval_at is None:
        return "unsettled", None
    test = shares.test
    is_clear = test.p_value < alpha / 2
    beyond_chance = psi.value - test.degrees_of_freedom / test.size
    if is_clear and at_most(material, psi.interval_at(alpha / 2)[0] if small else beyond_chance):
        return "drifted", None
    if tail := _shifted_tail(counted, period, shares, alpha / 2):
        return "drifted", tail
    if is_clear and psi.value < material:
        return "slight", None
    return ("steady" if psi.interval_at(LEVEL)[1] < material else "unsettled"), None


def _shifted_tail(counted: CountedColumn, period: str | None, shares: BinShares, alpha: float) -> TailShift | None:
    """The tail whose share has changed most, of those where the change is clear and material.

    A new code such as -999, or a rise behind a mass of zeros, stays inside one of PSI's outer bins.
    """
    now, then, binning = counted.counts[period], counted.reference, counted.binning
    totals, shifts = [math.fsum(side.bins.weight) for side in (now, then)], []
    for (side, _), *weights in zip(binning.tails, now.tails, then.tails, strict=True):
        share, reference = (min(weight / total, 1.0) for weight, total in zip(weights, totals, strict=True))
        outer_bin = shares.reference[0 if side == "low" else len(binning.borders)]
        least = min(TAIL_CASES, TAIL_OF_BIN * outer_bin) if outer_bin else TAIL_CASES
        if at_most(least, abs(share - reference)) and at_most(
            TAIL_FACTOR * min(share, reference), max(share, reference)
        ):
            z = critical_value(alpha / len(binning.tails))
            low, high = difference_ends((share, shares.size), (reference, shares.reference_size), z)
            if not low <= 0 <= high:
                shifts.append((abs(share - reference), TailShift(side=side, share=share, reference_share=reference)))
    return max(shifts, key=lambda shift: shift[0])[1] if shifts else None


def notices(stability: Stability) -> Iterator[Notice]:
    for code, of_inputs in (("scores_drifted", False), ("inputs_drifted", True)):
        if drifted := [drift for drift in stability.drifted if bool(drift.input) == of_inputs]:
            yield Notice(code=code, section="stability", message=drift_in_words(drifted, stability), warning=True)
