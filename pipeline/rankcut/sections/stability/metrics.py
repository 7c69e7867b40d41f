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
    formula="The sum over bins of (share − reference share) × ln(share / reference share). Bins are closed on the "
    "right, and values that agree to 12 digits are one value. The interval inverts the two-sample chi-squared test.",
    limits="Chance alone gives about (bins − 1) × (1 / {cases} + 1 / reference {cases}). A shift in the scores need "
    "not mean that the model has got worse.",
    assumptions=(PSI_BINS,),
)
INPUT_METHOD = MethodDeclaration(
    name="PSI of an input",
    formula="Numbers and dates are binned as scores are. Each text of the reference has a bin, as have new texts "
    "together, and missing values.",
    limits="Each input is taken alone, whatever it matters to the model. Many rare texts give a large PSI by chance.",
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
