"""The findings of miscalibration, for the first page, the terminal and the email."""

from collections.abc import Iterator, Sequence

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.table import grouped
from rankcut.sections.calibration.records import Miscalibration
from rankcut.text.spelling import counted, fixed, listed, quoted

MOST_MODELS = 2


def calibration_alerts(findings: Sequence[Miscalibration]) -> Iterator[Alert]:
    by_model = list(grouped(findings, "model").items())
    for model, found in by_model[:MOST_MODELS]:
        yield Alert("Miscalibrated", "amber", f"{quoted(model)} {' It '.join(_clauses(found))}")
    if rest := by_model[MOST_MODELS:]:
        yield Alert("Also miscalibrated", "amber", f"{listed([quoted(model) for model, _ in rest])}.")


def _clauses(findings: list[Miscalibration]) -> Iterator[str]:
    """The whole sample's finding, then the largest that does not merely go the same way."""
    whole = next((found for found in findings if found.by is None), None)
    if whole:
        yield f"{_clause(whole)}."
    if others := [found for found in findings if not whole or found.finding != whole.finding]:
        more = f", and is off in {counted(len(others) - 1, 'other place')}" if len(others) > 1 else ""
        yield f"{_clause(others[0])}{more}."


def _clause(found: Miscalibration) -> str:
    where = "overall"
    if found.value is not None:
        where = f"in {found.value}" if found.is_period else f"for {found.by} {quoted(found.value)}"
    if found.observed_to_expected is None:
        return f"puts the risk {found.finding} {where}, by an amount that is withheld"
    return f"puts the risk {found.finding} {where}: {fixed(found.observed_to_expected, 2)} times the expected events"
