"""How the stability section withholds small counts: of periods, and of the bins behind each PSI."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.privacy.suppression import Counts, has_small, with_complements
from rankcut.privacy.withheld import Withheld, blanked, without
from rankcut.sections.stability.analysis import COUNTED_COLUMNS, notices_with_figures
from rankcut.sections.stability.analysis.bins import CountedColumn
from rankcut.sections.stability.records import Drift, FlagRate, PeriodVolume, Stability

ColumnKey = tuple[bool, str]  # whether it is an input, and its name


def withhold(result: SectionResult[Stability], withheld: Withheld) -> SectionResult[Stability]:
    stability = result.record
    update: dict[str, Any] = {
        "periods": [_period(volume, withheld) for volume in stability.periods],
        "flags": [_flags(rate, withheld) for rate in stability.flags],
    }
    if (fall := stability.event_rate_fall) and withheld.hides_periods(fall.since):
        update["event_rate_fall"] = without(fall, ["event_rate", "earlier_event_rate"])
    if withheld.min_cell:
        update |= _psi(stability, result.bases[COUNTED_COLUMNS], withheld)
    stability = stability.model_copy(update=update)
    reworded = {notice.code: notice for notice in notices_with_figures(stability)}
    return replace(result, record=stability, notices=[reworded.get(each.code, each) for each in result.notices])


def _period(volume: PeriodVolume, withheld: Withheld) -> PeriodVolume:
    if not withheld.hides_period(volume.period):
        return volume
    has_size = volume.period not in withheld.period_sizes
    # A number of rows with no outcome stays where it splits nothing, or where only outcomes are withheld.
    whole = [
        name
        for name in ("immature", "no_outcome")
        if not withheld.min_cell or getattr(volume, name) in (0, volume.rows if has_size else 0)
    ]
    return blanked(volume, keep=["rows", *whole] if has_size else whole)


def _flags(rate: FlagRate, withheld: Withheld) -> FlagRate:
    if not (withheld.min_cell and withheld.hides_period(rate.period)):
        return rate
    return blanked(rate, keep=() if rate.period in withheld.period_sizes else ("rows", "cases"))


def _psi(stability: Stability, counted: Sequence[CountedColumn], withheld: Withheld) -> dict[str, Any]:
    """PSI goes with its shares: with few bins, or all its digits, it can be solved for them."""
    hidden = {(each.column.is_input, each.column.name): _hidden_rows(each, stability, withheld) for each in counted}
    references = {(c.column.is_input, c.column.name) for c in counted if _hides_reference(c, stability, withheld)}

    def published(records: Sequence[Any]) -> list[Any]:
        return [blanked(record) if record.period in hidden[_key(record)] else record for record in records]

    return {
        "bins": [without(b, ["reference_shares"]) if _key(b) in references else b for b in stability.bins],
        "psi": published(stability.psi),
        "input_psi": published(stability.input_psi),
        "input_shares": published(stability.input_shares),
        "drifted": [_drift(drift, drift.period in hidden[_key(drift)]) for drift in stability.drifted],
    }


def _drift(drift: Drift, is_hidden: bool) -> Drift:
    """A tail is narrower than any bin, so its counts may be small where theirs are not."""
    tail = drift.tail and without(drift.tail, ["share", "reference_share"])
    return without(drift, ["value"] if is_hidden else [], tail=tail)


def _key(record: Any) -> ColumnKey:
    name = getattr(record, "input", None)
    return (True, name) if name else (False, record.model)


def _hides_reference(counted: CountedColumn, stability: Stability, withheld: Withheld) -> bool:
    """Every PSI of a column is an equation in its reference's shares, so they all go with those."""
    if has_small(dict(enumerate(counted.reference.bins.cases.tolist())), withheld.min_cell):
        return True
    return stability.reference is not None and stability.reference in _small_rows(counted, stability, withheld)


def _hidden_rows(counted: CountedColumn, stability: Stability, withheld: Withheld) -> set[str | None]:
    if _hides_reference(counted, stability, withheld):
        return set(counted.counts)
    return _small_rows(counted, stability, withheld)


def _small_rows(counted: CountedColumn, stability: Stability, withheld: Withheld) -> set[str | None]:
    rows: dict[str | None, Counts] = {
        name: dict(enumerate(n.bins.cases.tolist())) for name, n in counted.counts.items()
    }
    # A share's denominator is the period's size.
    small = {name for name, n in rows.items() if has_small(n, withheld.min_cell) or name in withheld.period_sizes}
    if counted.column.is_input and None not in rows:  # nothing published gives its bins' totals
        return small
    periods = {name: counts for name, counts in rows.items() if name is not None}
    return small | with_complements(
        periods, [p for p in small if p], withheld.min_cell, [stability.reference or ""], zeros=False
    )
