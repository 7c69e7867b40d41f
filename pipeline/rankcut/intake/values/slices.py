"""Segment and period columns as a few names and a small code for each row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.config import bounds
from rankcut.config.data import Period
from rankcut.config.segments import CROSSED, SegmentColumn, SegmentConfig
from rankcut.errors import InputError
from rankcut.intake.batch import Batch, SourceColumn
from rankcut.intake.values import numbers
from rankcut.intake.values.codes import as_codes, named_values
from rankcut.intake.values.periods import NumberedPeriods, day_values, period_name
from rankcut.records.base import EMPTY

FEW_TEXTS = 12
GLANCE = 4096  # the first rows of a batch, which usually hold every value that it has


@dataclass(frozen=True)
class SliceCodes:
    """A segment or period column as a list of slice names and, for each row, an index into that list."""

    names: list[str]
    codes: pl.Series  # places in `names`; null for a missing date
    numbered: NumberedPeriods = field(default_factory=NumberedPeriods)  # only a period column has any

    def among(self, rows: pl.Series) -> tuple[list[str], NDArray[np.uint8]]:
        """The names that the given rows have, and each row's index among them.

        With over 256 names the indexes overflow, but the ledger refuses such a column before they are used.
        """
        codes = self.codes.filter(rows).to_numpy()
        for seen in (codes[:GLANCE], codes):
            present = np.flatnonzero(np.bincount(seen))
            if len(present) == len(self.names):
                return self.names, codes.astype(np.uint8, copy=False)
        places = np.zeros(len(self.names), np.uint8)
        places[present] = np.arange(len(present)).astype(np.uint8)
        return [self.names[code] for code in present], places.take(codes)


def of_segments(batch: Batch, configured: tuple[SegmentConfig, ...]) -> dict[str, SliceCodes]:
    """The codes of each segment, by its name. A column is read once, however many segments use it."""
    parts = {segment.name: segment.parts(configured) for segment in configured}
    coded = {
        part: bands(batch[part.column], part) if part.edges else segments(batch[part.column])
        for part in dict.fromkeys(part for own in parts.values() for part in own)
    }
    return {name: crossed([coded[p] for p in own]) if len(own) > 1 else coded[own[0]] for name, own in parts.items()}


def of_parts(batch: Batch, parts: Sequence[SegmentColumn]) -> SliceCodes:
    """The codes of the groups that these columns make, as in a segment."""
    coded = [bands(batch[part.column], part) if part.edges else segments(batch[part.column]) for part in parts]
    return crossed(coded) if len(coded) > 1 else coded[0]


def bands(column: SourceColumn, part: SegmentColumn) -> SliceCodes:
    """Each number's band. Edges are rounded as the column is, so that a Float32 0.7 is in the band from 0.7."""
    values = numbers.parse(column).to_numpy()
    with np.errstate(over="ignore"):
        edges = np.array(part.edges).astype(f"float{numbers.float_bits(column.values)}").astype(np.float64)
    codes = np.where(np.isnan(values), len(edges) + 1, edges.searchsorted(values, "right"))
    return SliceCodes([*part.bands, EMPTY], pl.Series(codes.astype(np.uint8)))


def crossed(columns: Sequence[SliceCodes]) -> SliceCodes:
    """A slice for each combination that occurs. A value's own × is escaped, so that no two share a name."""

    def pair(first: SliceCodes, second: SliceCodes) -> SliceCodes:
        width = len(second.names)
        both = first.codes.cast(pl.Int64) * width + second.codes
        distinct = both.unique()
        names = [first.names[code // width] + CROSSED + second.names[code % width] for code in distinct]
        return _coded(both, distinct, pl.Series(names, dtype=pl.String))

    return reduce(pair, (SliceCodes([name.replace("×", r"\×") for name in c.names], c.codes) for c in columns))


def segments(column: SourceColumn) -> SliceCodes:
    """A slice for each value of the column, and one for its empty values."""
    values = _plain(named_values(column))
    if few := _few_texts(values):
        distinct, places = few
        coded = segments(replace(column, values=distinct, value_labels=None))
        return SliceCodes(coded.names, coded.codes.gather(places))
    distinct = values.unique()
    # A real "(empty)" gains quotes, and so does one that has them, so no two values ever share a name.
    names = (
        as_codes(replace(column, values=distinct))
        .str.replace(r'^("*\(empty\)"*)$', '"${1}"')
        .fill_null("")
        .replace("", EMPTY)
    )
    return _coded(values, distinct, names)


def _few_texts(values: pl.Series) -> tuple[pl.Series, pl.Series] | None:
    """A long column's distinct texts and each row's place among them, if its first rows show them all and they are few.

    Comparing every row with each of a few texts is several times quicker than hashing it.
    """
    if values.dtype != pl.String or len(values) <= GLANCE or values.null_count():
        return None
    distinct = values.head(GLANCE).unique()
    if len(distinct) > FEW_TEXTS:
        return None
    from_one = pl.zeros(len(values), pl.UInt8, eager=True)
    for place, text in enumerate(distinct, 1):
        from_one += (values == text).cast(pl.UInt8) * place
    return (distinct, from_one - 1) if from_one.min() else None


def periods(column: SourceColumn, period: Period) -> SliceCodes:
    """A slice for each week, month, quarter or year in which a date of the column lies."""
    days = day_values(SourceColumn(column.name, _plain(column.values), column.place), period)
    distinct = days.unique(maintain_order=days.dtype == pl.String)  # so that the first bad row is the one named
    if days.dtype == pl.Date:
        years = distinct.dt.year()
        if not years.is_between(1, 9999).all():
            column.refuse(~days.dt.year().is_between(1, 9999), "which is out of range. Correct it.")
    names = []
    for day in distinct:
        try:
            names.append(period_name(day, period.every))
        except ValueError as error:
            column.refuse(days == day, str(error))
    return replace(_coded(days, distinct, pl.Series(names, dtype=pl.String)), numbered=NumberedPeriods.among(distinct))


def _plain(values: pl.Series) -> pl.Series:
    return values.cast(pl.String) if values.dtype in (pl.Categorical, pl.Enum, pl.Null, pl.Boolean) else values


def _coded(values: pl.Series, distinct: pl.Series, names: pl.Series) -> SliceCodes:
    """Each row gets the code of its value's name. Looking up by position is several times quicker than a join."""
    known = names.drop_nulls().unique().sort().to_list()
    codes = (names.rank("dense") - 1).cast(pl.UInt8 if len(known) <= 256 else pl.UInt32)
    if values.dtype == pl.String:
        places = values.cast(pl.Enum(distinct.drop_nulls())).to_physical()
        found = codes.filter(distinct.is_not_null()).gather(places)
        if_null = codes.filter(distinct.is_null()).first()
        return SliceCodes(known, found if if_null is None else found.fill_null(if_null))
    if values.dtype == pl.Date and len(values) and not values.null_count():
        days = distinct.to_physical().to_numpy()
        by_day = pl.zeros(int(np.ptp(days)) + 1, codes.dtype, eager=True).scatter(days - days.min(), codes)
        return SliceCodes(known, by_day.gather(values.to_physical() - int(days.min())))
    return SliceCodes(known, values.replace_strict(distinct, codes).cast(codes.dtype))


def column_name(key: str) -> str:
    """The column that some slices come from. The key of a model's grades has the model's name before it."""
    return key.rpartition("\0")[2]


def refuse_too_many(name: str, count: int, setting: str, is_period: bool) -> None:
    if count > bounds.SLICES_PER_COLUMN:
        what, advice = ("periods", "Use longer periods") if is_period else ("values", "Group them into fewer")
        raise InputError(
            f"{setting}: column {name!r} has at least {count:,} different {what}, but the limit is "
            f"{bounds.SLICES_PER_COLUMN} slices for a column. {advice}, or select rows with data.where.",
            cause="bad_value",
            columns=[name],
        )


def in_segment_order(names: Iterable[str], parts: Sequence[SegmentColumn]) -> list[str]:
    """A segment's values: bands from the lowest up, and a cross by its first column and then by its next."""
    values = {name: name.split(CROSSED) if len(parts) > 1 else [name] for name in names}
    orders = [
        [*part.bands, EMPTY] if part.edges else in_order({own[index] for own in values.values()})
        for index, part in enumerate(parts)
    ]
    return sorted(values, key=lambda name: [order.index(v) for order, v in zip(orders, values[name], strict=True)])


def in_order(names: Iterable[str]) -> list[str]:
    """Sorted with runs of digits as numbers, so band 2 comes before band 10. The empty slice is last."""

    def key(name: str) -> tuple[bool, str, str]:
        return name == EMPTY, re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(20), name), name

    return sorted(names, key=key)
