"""The section's findings in words, for its notices and titles and for the first page."""

from collections.abc import Sequence

from rankcut.sections.stability.records import Drift, Stability, UnlabelledCheck
from rankcut.text.messages import say
from rankcut.text.spelling import apart, fixed, listed, percent, quoted, significant, stated

MISSING, NEW = "(missing)", "(new values)"  # bins of an input
UNLABELLED = {
    "no_outcome": "{unknown_cases}",
    "immature": "{cases} too recent for an outcome",
    "excluded": "{cases} left out for a missing outcome",
}
TAILS = {
    "low": "Very low values went from {before} to {now} of {cases}{where}.",
    "high": "Very high values went from {before} to {now} of {cases}{where}.",
}


def reference_in_words(stability: Stability) -> str:
    """Such as `2026-01`, or `the “development” sample`."""
    name = stability.reference_sample
    return say("the {name} sample", name=quoted(name)) if name else str(stability.reference)


def drift_in_words(drifted: Sequence[Drift], stability: Stability, *, name_models: bool = True) -> str:
    """Which scores, or which inputs, have drifted, and how far the first of them has."""
    worst, names = drifted[0], listed([quoted(drift.input or drift.model or "") for drift in drifted], 3)
    if worst.input:
        message = (
            "The inputs {names} drifted from {reference}."
            if drifted[1:]
            else "The input {names} drifted from {reference}."
        )
    else:
        message = (
            "The scores of {names} drifted from {reference}." if name_models else "Scores drifted from {reference}."
        )
    size = _size(worst, len(drifted) > 1, stability.material_psi or 0)
    sentences = [say(message, names=names, reference=reference_in_words(stability)), size]
    if not any(drift.is_current for drift in drifted):
        sentences.append(say("The latest period does not show it."))
    return " ".join(sentences)


def _size(drift: Drift, named: bool, material: float) -> str:
    where = say(" for {name}", name=quoted(drift.input or drift.model or "")) if named else ""
    where += say(" in {period}", period=drift.period) if drift.period else ""
    if tail := drift.tail:
        if tail.share is None or tail.reference_share is None:
            return say("The share of extreme values changed{where}, by an amount that is withheld.", where=where)
        return say(TAILS[tail.side], before=percent(tail.reference_share), now=percent(tail.share), where=where)
    if drift.value is None:
        return say("The PSI{where} is withheld for privacy.", where=where)
    message = (
        "The drift index (PSI) reaches {psi}{where}. Anything over {large} is large."
        if named or len(drift.periods) > 1
        else "The drift index (PSI) is {psi}{where}. Anything over {large} is large."
    )
    return say(message, psi=significant(drift.value, 2), large=stated(material), where=where)


def difference_in_words(check: UnlabelledCheck) -> str:
    """What it means that a rule flags the rows with no outcome more often, or less often, than the others."""
    if check.share > check.labelled_share:
        message = "They look riskier than the rest, so it may not work as well on them."
    else:
        message = "They look safer than the rest, so it may not work as well on them."
    return say(f"The model could not be tested on the {{others}}. {message}", others=say(UNLABELLED[check.reason]))


def flag_rates_in_words(check: UnlabelledCheck) -> str:
    shares = percent(check.share), percent(check.labelled_share)
    if shares[0] == shares[1] and check.verdict != "could_be_noise":
        decimals = apart(100 * check.share, 100 * check.labelled_share, 1)
        shares = f"{fixed(100 * check.share, decimals)}%", f"{fixed(100 * check.labelled_share, decimals)}%"
    return say(
        "{rule} flags {share} of the {others}, against {labelled} of those with a known outcome.",
        others=say(UNLABELLED[check.reason]),
        rule=quoted(check.rule),
        share=shares[0],
        labelled=shares[1],
    )
