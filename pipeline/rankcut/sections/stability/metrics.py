"""The population stability index."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rankcut.assumptions.declarations import MethodAssumption, MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.records.base import Interval
from rankcut.sections.metric import UNBOUNDED, Estimate, Metric
from rankcut.stats.chi_squared import TwoSampleTest

FLOOR = 0.0001

PSI_BINS = MethodAssumption(
    id="psi-bins",
    title="PSI's bins and floor",
    statement="PSI uses the reference's deciles as bins, or its distinct values if there are at most ten. A "
    f"share below {FLOOR} is raised to {FLOOR}, which sets how much an empty bin counts.",
)
METHOD = MethodDeclaration(
    name="Population stability index (PSI)",
    formula="The sum over bins of (share − reference share) × ln(share / reference share). Edge k is the smallest "
    "reference score with at least k tenths of the cases at or below it, and bins are closed on the right. A score "
    "that is an edge more than once has a bin to itself. With ten or fewer distinct reference scores, each has a bin, "
    "and so has each gap. For a limit, the interval inverts the two-sample chi-squared test on the same bins, with "
    "effective sizes. It starts at 0 unless the test finds a difference.",
    limits="Chance alone gives about (bins − 1) × (1 / cases + 1 / reference cases), so small periods look unstable. "
    "A shift in the scores need not mean that the model has got worse.",
    assumptions=(PSI_BINS,),
)
INPUT_METHOD = MethodDeclaration(
    name="PSI of an input",
    formula="Numbers are binned as scores are. Text has a bin for each value in the reference, and one for all new "
    "values. Missing values have a bin of their own. A bin that is empty on both sides adds nothing.",
    limits="Each input is taken alone, so a change in how inputs go together is not seen. Nor does PSI say how much "
    "the input matters to the model. With many rare texts, chance alone gives a large PSI.",
)


class BinShares(NamedTuple):
    """The share of cases in each bin, now and in the reference, and the effective number of cases in each sample."""

    now: Sequence[float]
    reference: Sequence[float]
    size: float
    reference_size: float
    new_bins: int = 0  # so many of the last bins each hold a value that the reference lacks. PSI counts them as one.

    @property
    def test(self) -> TwoSampleTest:
        """New values are tested apart. As one bin, they would look like a change whenever most values are rare."""
        return TwoSampleTest.of(self.now, self.size, self.reference, self.reference_size)

    @property
    def pairs(self) -> list[tuple[float, float]]:
        """The share now and in the reference, for each bin of the index."""
        known = len(self.now) - self.new_bins
        new = [(math.fsum(self.now[known:]), 0.0)] if self.new_bins else []
        return [*zip(self.now[:known], self.reference[:known], strict=True), *new]


def _psi(shares: BinShares) -> Estimate:
    floored = [(max(now, FLOOR), max(then, FLOOR)) for now, then in shares.pairs]
    psi = math.fsum((now - then) * math.log(now / then) for now, then in floored)

    def interval_at(alpha: float) -> Interval:
        """For small shifts PSI is X² / size. An empty bin makes it larger, and the ends are scaled to match."""
        test = shares.test
        scale = psi / test.statistic if psi and test.statistic > 1e-9 else 1 / test.size
        low, high = test.noncentrality(alpha)
        return min(scale * low, psi), max(scale * high, high / test.size, psi)

    return Estimate(psi, interval_at)


PSI = Metric(
    key="psi",
    title="PSI",
    estimate=_psi,
    methods=(METHOD,),
    format=DECIMAL,
    bad="high",
    span=UNBOUNDED,
    needs_outcomes=False,
)
INPUT_PSI = replace(PSI, key="input_psi", title="Input PSI", methods=(METHOD, INPUT_METHOD))
