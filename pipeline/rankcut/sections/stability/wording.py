"""The section's findings in words, for its notices and titles and for the first page."""

from collections.abc import Sequence

from rankcut.sections.stability.records import Drift, Stability, UnlabelledCheck
from rankcut.text.spelling import apart, fixed, listed, percent, quoted, significant, stated

MISSING, NEW = "(missing)", "(new values)"  # bins of an input
UNLABELLED = {
    "no_outcome": "rows with no outcome",
    "immature": "immature rows",
    "excluded": "rows left out for a missing label",
}


def reference_in_words(stability: Stability) -> str:
    """Such as `2026-01`, or `the sample “development”`."""
    name = stability.reference_sample
    return f"the sample {quoted(name)}" if name else str(stability.reference)


def drift_in_words(drifted: Sequence[Drift], stability: Stability) -> str:
    """One sentence on some scores, or some inputs, that have drifted."""
    worst, names = drifted[0], listed([quoted(drift.input or drift.model or "") for drift in drifted], 3)
    many = len(drifted) > 1
    subject = f"The input{'s' if many else ''} {names}" if worst.input else f"The scores of {names}"
    where = f" in {worst.period}" if worst.period else ""
    whose = f" for {quoted(worst.input or worst.model or '')}" if many else ""
    past = "" if any(drift.is_current for drift in drifted) else " The latest period does not show it."
    if worst.value is None:
        return f"{subject} drifted from {reference_in_words(stability)}{where}. The PSI is withheld for privacy.{past}"
    size = f"PSI {'reaches' if many or len(worst.periods) > 1 else 'is'} {significant(worst.value, 2)}"
    return f"{subject} drifted from {reference_in_words(stability)}: {size}{whose}{where}.{past}"


def flag_rates_in_words(check: UnlabelledCheck) -> str:
    shares = percent(check.share), percent(check.labelled_share)
    if shares[0] == shares[1] and check.verdict != "could_be_noise":
        decimals = apart(100 * check.share, 100 * check.labelled_share, 1)
        shares = f"{fixed(100 * check.share, decimals)}%", f"{fixed(100 * check.labelled_share, decimals)}%"
    return (
        f"{quoted(check.rule)} flags {shares[0]} of the {UNLABELLED[check.reason]} and {shares[1]} of the labelled ones"
    )


def drift_verdict(stability: Stability) -> str:
    """Whether any score or input has drifted, in a sentence or two."""
    if stability.material_psi is None and len(stability.periods) > 1 and stability.psi:
        return f"The highest PSI is {significant(max(psi.value or 0 for psi in stability.psi), 2)}. It was not tested."
    if stability.material_psi is None and len(stability.periods) > 1:
        return "There are no scores or inputs, so drift is not measured."
    if stability.material_psi is None:
        why = "There is only one period" if stability.periods else "There are no periods and no reference sample"
        return f"{why}, so drift is not measured."
    groups = [[drift for drift in stability.drifted if bool(drift.input) == of_inputs] for of_inputs in (False, True)]
    if stability.drifted:
        return " ".join(drift_in_words(group, stability) for group in groups if group)
    records = [*stability.psi, *stability.input_psi]
    highest = max(records, key=lambda record: record.value or 0)
    few = ", where there are too few cases to tell" if highest.small else ""
    size = f"The highest is {significant(highest.value or 0, 2)}{few}."
    if any(record.withheld for record in records):
        size = "Some values are withheld for privacy."
    subject = "No score or input" if stability.input_psi else "No score"
    return (
        f"{subject} has clearly drifted from {reference_in_words(stability)} "
        f"by a PSI of {stated(stability.material_psi)} or more. {size}"
    )
