"""The readings of a limit with `versus`: one model's or rule's metric less another's."""

from dataclasses import replace
from typing import Any

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.sections.metric import Estimate, Metric, Place
from rankcut.sections.section import MeasuredSection, Reading, Review, Subject

VERSUS = MethodDeclaration(
    name="Limits against another model or rule",
    formula="The value is one's metric less the other's, on the same rows. For AUC and Gini the variance is DeLong's, "
    "and for a rate that of the cases on which the two disagree. Two imaginary cases, one in favour of each, keep a "
    "few disagreements from looking certain. For cost it is the paired interval of that cell. Unless the config says "
    "otherwise, the limit is breached when any of the interval is past it.",
    reference="Bonett and Price (2012), Journal of Educational and Behavioral Statistics 37, 479–488.",
    limits="Stated rates are taken as exact. A small sample can fail a challenger that is truly no worse.",
)


def differences(
    review: Review, section: MeasuredSection, metric: Metric[Any], subject: Subject, versus: str, by: str | None
) -> list[Reading]:
    (other,) = (other for other in section.subjects(review.config) if other.name == versus)
    if metric.only_versus:
        return section.differences(review, subject, other)
    bases = review.bases[section.name]

    def less(ours: Reading, theirs: Reading) -> Estimate:
        a, b = ours.estimate, theirs.estimate
        if a.value is None or b.value is None:
            return a if a.value is None else b
        if b.is_exact:
            return a.rescaled(1, -b.value)
        if a.is_exact:
            return b.rescaled(-1, a.value)
        assert metric.paired
        return metric.paired(*(bases[Place(each.name, by, ours.slice)] for each in (subject, other)))

    return [
        replace(
            ours,
            estimate=less(ours, theirs),
            assumptions=cite(ours.assumptions, theirs.assumptions),
            cross_validated=ours.cross_validated or theirs.cross_validated,
        )
        for ours, theirs in zip(*(section.readings(review, metric, each, by) for each in (subject, other)), strict=True)
    ]
