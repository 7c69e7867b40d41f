"""The tables of the inputs' drift."""

from collections.abc import Iterator

from rankcut.exhibits import slices
from rankcut.exhibits.formats import DECIMAL, P_VALUE, PERCENT
from rankcut.exhibits.table import Abridge, Column, Null, Table, joined
from rankcut.records.base import WITHHELD
from rankcut.sections.stability.exhibits.scores import psi_notes
from rankcut.sections.stability.records import InputShares, Stability
from rankcut.sections.stability.wording import MISSING, reference_in_words


def tables(stability: Stability) -> Iterator[Table]:
    records = {(psi.input, psi.period): psi for psi in stability.input_psi}
    drifted = {drift.input for drift in stability.drifted}
    latest = stability.periods[-1].period if stability.periods else None

    def where(shares: InputShares) -> str:
        return slices.label(shares.period or "All rows", records[shares.input, shares.period].small)

    def missing(shares: InputShares, side: str) -> float | None:
        return None if shares.bins is None else sum(getattr(each, side) for each in shares.bins if each.name == MISSING)

    def at_latest(shares: InputShares) -> float | Null:
        value = records[shares.input, latest].value
        return Null(WITHHELD) if value is None else value

    yield Table(
        "inputs",
        "The inputs that moved most",
        stability.input_shares,
        [
            Column("Input", "input"),
            Column("Read as", "kind"),
            Column("Moved most in", where),
            Column("There", "value", DECIMAL, over="PSI"),
            *([Column(latest, at_latest, DECIMAL, over="PSI")] if latest else []),
            Column("Reference", lambda shares: missing(shares, "reference_share"), PERCENT, over="Missing"),
            Column("There", lambda shares: missing(shares, "share"), PERCENT, over="Missing"),
            Column("Finding", lambda shares: "drifted" if shares.input in drifted else None),
        ],
        subtitle=f"Against {reference_in_words(stability)}",
        notes=psi_notes(stability, [records[shares.input, shares.period] for shares in stability.input_shares]),
        abridge=Abridge(10),
    )
    yield Table(
        "input-psi",
        "PSI of each input",
        stability.input_psi,
        [
            Column("Input", "input"),
            Column("Period", lambda psi: psi.period or "All rows"),
            Column("PSI", "value", DECIMAL),
            Column("p", "p_value", P_VALUE),
            Column("Small", lambda psi: "yes" if psi.small else "no"),
        ],
    )
    yield Table(
        "input-shares",
        "Each input's bins, where it moved most",
        [joined(each, input=s.input, period=s.period) for s in stability.input_shares for each in s.bins or ()],
        [
            Column("Input", "input"),
            Column("Period", lambda each: each.period or "All rows"),
            Column("Bin", "name"),
            Column("Share", "share", PERCENT),
            Column("Share in the reference", "reference_share", PERCENT),
        ],
        cites=stability.input_shares,
    )
