"""The assumptions that come with rows that have no outcome, and with a reference sample."""

from typing import TYPE_CHECKING

from rankcut.config.data import DataConfig
from rankcut.records.data import MISSING_LABEL, ONLY_SCORED, Data
from rankcut.text.spelling import listed, quoted, stated

if TYPE_CHECKING:
    from rankcut.assumptions.settings import Citations


def state_outcomes(cites: "Citations", data: DataConfig, ledger: Data) -> None:
    """What the report takes for granted about the rows whose outcome it does not know."""
    if window := data.outcome_window:
        start = window.start or (data.period and data.period.column)
        text = (
            f"An outcome is final {window.length} after {start}. A row whose window has not ended by the as-of date "
            "has no outcome yet, whatever its label says."
        )
        cites.sample += cites.state("outcome window", "Outcome window", text)
    if data.label and (
        ledger.unlabelled or any(each.reason.startswith((MISSING_LABEL, ONLY_SCORED)) for each in ledger.excluded)
    ):
        text = (
            "The rows with an outcome are typical of all the rows. Ranking, calibration, error rates and costs are "
            "measured on them alone."
        )
        cites.typical = cites.state("labelled rows typical", "The labelled rows are typical", text)
        cites.sample += cites.typical


def state_comparisons(cites: "Citations", data: DataConfig, material_psi: float, is_given: bool) -> None:
    """What today's rows are compared with, and what counts as drift."""
    if other := data.reference:
        where = f", where {other.where}" if other.where else ""
        text = (
            f"The reference, {quoted(other.name)}, is {listed(other.path)}{where}. Its columns mean what today's do, "
        )
        text += "and it is independent of today's rows."
        cites.reference = cites.state("reference sample", "Reference sample", text)
    text = (
        f"A clear change in a score or an input matters from a PSI of {stated(material_psi)}, beyond what chance adds."
    )
    cites.material_psi = cites.state("material psi", "Material drift", text, is_given)
    if codes := [watched.column for watched in data.inputs if watched.kind]:
        text = f"The values of {listed(codes)} are codes: each has a bin, even if it reads as a number."
        cites.text_inputs = cites.state("text inputs", "Inputs read as text", text)
