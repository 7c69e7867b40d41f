"""The section's findings in words, for its notices and titles and for the first page."""

from collections.abc import Sequence

from rankcut.sections.stability.records import Drift, Stability, UnlabelledCheck
from rankcut.text.spelling import apart, fixed, listed, percent, quoted, significant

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
