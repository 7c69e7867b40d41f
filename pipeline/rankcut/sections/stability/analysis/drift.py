"""Which scores and inputs have clearly and materially moved, whether or not a limit watches them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Notice
from rankcut.sections.stability.analysis.psi import PsiComparison
from rankcut.sections.stability.records import Drift, Stability
from rankcut.sections.stability.wording import drift_in_words
from rankcut.stats.intervals import LEVEL
from rankcut.stats.tolerance import at_most

METHOD = MethodDeclaration(
    name="Drift",
    formula="A score or an input has drifted in a period, or in the whole sample, when two things hold. The two-sample "
    "chi-squared test finds a difference at 5% shared among all the comparisons (Bonferroni). And its PSI, less the "
    "(bins − 1) × (1 / cases + 1 / reference cases) that chance adds, is at least the material PSI. Where either side "
    "has under 30 cases a bin, the whole of PSI's widened interval must reach the material PSI.",
    limits="The material PSI is a convention, and says nothing of what the drift costs. With clusters, the test takes "
    "all of a cluster's rows to move as one, so it may miss a real change.",
)


def find_drift(
    comparisons: Sequence[PsiComparison], periods: list[str], material: float, cites: Citations
) -> list[Drift]:
    """One finding for each score or input that has drifted anywhere, the largest PSI first."""
    alpha = LEVEL / max(len(comparisons), 1)
    drifted, findings = (each for each in comparisons if _has_drifted(each, material, alpha)), []
    for column, group in groupby(drifted, lambda each: each.counted.column):
        records = [each.record for each in group]
        worst, where = max(records, key=lambda record: record.value or 0), [r.period for r in records if r.period]
        findings.append(
            Drift(
                assumptions=cite(worst.assumptions, cites.material_psi),
                model=None if column.is_input else column.name,
                input=column.name if column.is_input else None,
                period=worst.period,
                value=worst.value,
                periods=where,
                is_current=not where or periods[-1] in where,
            )
        )
    return sorted(findings, key=lambda drift: -(drift.value or 0))


def _has_drifted(comparison: PsiComparison, material: float, alpha: float) -> bool:
    record, interval_at = comparison.record, comparison.estimate.interval_at
    assert record.p_value is not None and interval_at
    if record.p_value >= alpha:
        return False
    if record.small:
        return bool(at_most(material, interval_at(alpha)[0]))
    test = comparison.shares.test
    return bool(at_most(material, comparison.value - test.degrees_of_freedom / test.size))


def notices(stability: Stability) -> Iterator[Notice]:
    for code, of_inputs in (("scores_drifted", False), ("inputs_drifted", True)):
        if drifted := [drift for drift in stability.drifted if bool(drift.input) == of_inputs]:
            yield Notice(code=code, section="stability", message=drift_in_words(drifted, stability), warning=True)
