"""The Jeffreys test of a rating grade, as a metric that a limit can name."""

from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import P_VALUE
from rankcut.sections.metric import Estimate, Metric
from rankcut.stats.intervals import LEVEL

if TYPE_CHECKING:
    from rankcut.sections.calibration.records import Grade

GRADES = MethodDeclaration(
    name="Rating grades",
    formula="Grades are ordered by mean probability. Each, and their total, gets the Jeffreys test as a bin does. "
    "Concentration is Herfindahl's sum of the grades' squared shares of the cases. An inversion is a grade whose "
    "event rate is below that of the grade before it. Pooled grades count as one.",
    reference="Brown, Cai and DasGupta (2001), Statistical Science 16, 101–133.",
    limits="Outcomes are taken as independent, apart from clusters. A shock that all cases share, such as a recession, "
    "makes p too small. Inversions are counted, not tested: small grades have them by chance.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def _jeffreys_p(grade: "Grade") -> Estimate:
    """In place of an interval it has the range from p to Bonferroni's p, so that one grade in many could be noise."""
    p = grade.p_underestimated
    assert p is not None, "limits read the grades in full"
    if not grade.event_rows and p < 0.5:  # only the prior's half an event makes it so small
        return Estimate(None, reason="It has no event, and too few were expected to test it.")
    return Estimate(p, lambda alpha: (p, min(p * LEVEL / alpha, 1.0)))


JEFFREYS_P: Metric["Grade"] = Metric(
    key="jeffreys_p",
    title="Jeffreys p",
    estimate=_jeffreys_p,
    methods=(GRADES,),
    format=P_VALUE,
    bad="low",
    is_p_value=True,
)
