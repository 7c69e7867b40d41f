"""The values that a part of a condition has in each row, and the kind as which several of them are compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from rankcut.config.data import Period
from rankcut.errors import InputError
from rankcut.intake.batch import SourceColumn
from rankcut.intake.values.codes import as_codes
from rankcut.intake.where import conversions
from rankcut.intake.where.conversions import OFFSET, TRUTHS, ValueKind, spelled_kind, stored_kind

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d?:\d\d.*)?")
NUMERAL = re.compile(r"-?\d*\.\d+|-?[1-9]\d*|0")


@dataclass(frozen=True)
class Operand:
    """The values of one part of a condition. A constant has a single value, which stands for every row."""

    column: SourceColumn
    kind: ValueKind | None = None  # None for a column of the source, which takes the kind that its use asks for
    quoted: str | None = None  # its text, if it is a quoted constant
    _conversions: dict[ValueKind, pl.Series] = field(default_factory=dict, init=False, compare=False)

    @property
    def values(self) -> pl.Series:
        return self.column.values

    @property
    def asks_for(self) -> ValueKind | None:
        """The kind as which anything that is compared with this operand must be read."""
        return ValueKind.TIME if self.quoted and ISO_DATE.fullmatch(self.quoted) else self.kind

    def converted(self, kind: ValueKind, period: Period | None) -> pl.Series:
        """The values as this kind. A column is parsed once, however often the condition names it."""
        if kind != self.kind and kind not in self._conversions:
            self._conversions[kind] = self._convert(kind, period)
        return self._conversions.get(kind, self.values)

    def _convert(self, kind: ValueKind, period: Period | None) -> pl.Series:
        if kind == ValueKind.TIME:
            return conversions.to_times(self.column, period)
        if kind == ValueKind.NUMBER:
            return conversions.to_numbers(self.column)
        return conversions.to_text(self.column) if kind == ValueKind.TEXT else conversions.to_truths(self.column)


def common_kind(operands: Sequence[Operand], setting: str) -> ValueKind | None:
    """The kind that the condition itself gives to these operands. None if they are all columns of the source."""
    asked = {operand.asks_for for operand in operands}
    if {ValueKind.NUMBER, ValueKind.TIME} <= asked:
        raise InputError(f"{setting} compares a number with a date. Write a date in quotes, as '2026-03-31'.")
    return next(
        (kind for kind in (ValueKind.TIME, ValueKind.NUMBER, ValueKind.TRUTH, ValueKind.TEXT) if kind in asked), None
    )


def comparable(operands: Sequence[Operand], period: Period | None, setting: str, *, ordered: bool) -> list[pl.Series]:
    """The operands as one kind, for a comparison by order or else by equality."""
    kind = common_kind(operands, setting)
    quoted = [operand.quoted for operand in operands if operand.quoted is not None]
    varying = [operand for operand in operands if operand.quoted is None]
    stored = {stored_kind(operand.values) for operand in varying}
    if kind == ValueKind.TIME and pl.Series(quoted, dtype=pl.String).str.contains(OFFSET).any():
        return [conversions.to_instants(operand.column, period) for operand in operands]
    if kind == ValueKind.TEXT and quoted:
        if ordered:
            for operand in varying:
                for bound in quoted:
                    conversions.refuse_misleading_order(operand.column, bound)
        elif "" in quoted:  # a text file has no other way to write a missing value
            return [
                each.converted(kind, period) if each.kind else each.converted(kind, period).fill_null("")
                for each in operands
            ]
        elif ValueKind.TIME in stored:
            raise InputError(f"{setting} compares a date with {quoted[0]!r}. Write a date as '2026-03-31'.")
        elif ValueKind.TRUTH in stored or _are_truths(varying, quoted):
            kind = ValueKind.TRUTH
        elif ValueKind.NUMBER in stored and all(map(NUMERAL.fullmatch, quoted)):
            kind = ValueKind.NUMBER  # a stored 9.5 has no spelling to compare with '9.50'
        elif any(map(NUMERAL.fullmatch, quoted)) and not any(each.kind for each in varying):
            mark = (varying or operands)[0].column.mark  # '1' also selects the 1.0 that pandas writes
            return [as_codes(replace(each.column, mark=mark)).replace("", None) for each in operands]
    elif kind in (None, ValueKind.TEXT):
        kind = _kind_of_values(varying, ordered=ordered)
        if kind is None:
            return [_spelled_alike(operand.converted(ValueKind.TEXT, period)) for operand in operands]
    assert kind
    return [operand.converted(kind, period) for operand in operands]


def _are_truths(varying: Sequence[Operand], quoted: Sequence[str]) -> bool:
    """Whether text columns of true and false are compared with a spelling of either, such as 't'."""
    return all(text.lower() in TRUTHS for text in quoted) and all(
        not each.kind and conversions.to_text(each.column).str.contains("(?i)^(true|false)$").all() for each in varying
    )


def _kind_of_values(operands: Sequence[Operand], *, ordered: bool) -> ValueKind | None:
    """With no constant to go by, columns are compared as what they hold. None for text that need only be equal."""
    stored = {stored_kind(operand.values) for operand in operands}
    spelled = {spelled_kind(operand.values) for operand in operands if not stored_kind(operand.values)}
    if ValueKind.TIME in stored or (ValueKind.TIME in spelled and (ordered or len(spelled) == 1)):
        return ValueKind.TIME
    if stored - {None} or (ordered and ValueKind.NUMBER in spelled):
        return ValueKind.NUMBER
    return ValueKind.TEXT if ordered else None


def _spelled_alike(text: pl.Series) -> pl.Series:
    """1.0 as 1, and TRUE as true. Leading zeros stay, since 007 is a code."""
    plain = text.str.replace(r"^(-?\d+)[.,]0*$|^(-?\d+[.,]\d*[1-9])0+$", "${1}${2}")
    return plain.str.replace(r"(?i)^true$", "true").str.replace(r"(?i)^false$", "false")
