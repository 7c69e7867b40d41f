"""Any column to doubles, with null for what is missing. Text is read as people write it, or refused."""

import math
from collections.abc import Iterable
from decimal import Decimal

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import EXACT_BELOW, DecimalMark, SourceColumn, as_text, is_absent

SYMBOL = "[€$£¥₹]"
AMBIGUOUS_MARK = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"  # 1,234: a little over one, or over a thousand
SIGNS: dict[DecimalMark, tuple[str, str]] = {
    "point": (".", ","),
    "comma": (",", "."),
}  # the mark, and what groups thousands
FLOAT_TYPES = {16: pl.Float16, 32: pl.Float32, 64: pl.Float64}


def float_bits(values: pl.Series) -> int:
    """The precision at which numbers are stored. Anything but a narrow float is read as a double."""
    return next((bits for bits, kind in FLOAT_TYPES.items() if values.dtype == kind), 64)


def to_floats(column: SourceColumn) -> pl.Series:
    """The column as finite doubles, with null for a missing value. An infinity is refused."""
    floats = parse(column)
    if not math.isfinite(floats.sum()):  # one quick pass clears nearly every column
        column.refuse(floats.is_infinite(), "but must be finite, not infinite. Correct it, or leave it empty.")
        floats = floats.fill_nan(None)
    return floats


def to_scores(column: SourceColumn) -> pl.Series:
    """As `to_floats`, but two different whole numbers must not become a tie."""
    floats = to_floats(column)
    if not column.values.dtype.is_float() and is_huge(floats):
        text = as_text(column.values)
        whole = text.filter((floats.abs() >= EXACT_BELOW) & text.str.contains(r"^[-+]?[0-9]+$")).unique()
        rounded = [value for value in whole if Decimal(float(value)) != Decimal(value)]
        column.refuse(
            text.is_in(rounded), "which a 64-bit float cannot hold exactly. Scale the scores down or rank them."
        )
    return floats


def is_huge(floats: pl.Series) -> bool:
    """Whether any value is so large that a double cannot hold every whole number near it."""
    return bool((floats.abs() >= EXACT_BELOW).any())


def decimal_marks_in(columns: Iterable[pl.Series]) -> set[DecimalMark]:
    """The decimal marks that these texts prove. 0,25 and 1.234,5 prove a comma; 1,234 proves nothing."""
    found: set[DecimalMark] = set()
    for text in columns:
        unambiguous = text.filter(~text.str.contains(AMBIGUOUS_MARK))
        for mark, (sign, group) in SIGNS.items():
            proof = rf"^[^{sign}\pL]*[{sign}]\d+([eE][-+]?\d+)?[^.,\pL\d]*$|^\D*\d{{1,3}}([{group}]\d{{3}}){{2,}}\D*$"
            if unambiguous.str.contains(proof).any():
                found.add(mark)
    return found


def parse(column: SourceColumn) -> pl.Series:
    """The column as doubles, which may be infinite or NaN. Text that is no number is refused, with its row."""
    values = column.values
    if values.dtype.is_temporal():
        raise InputError(
            f"{column.place(0)}: column {column.name!r} holds dates or times, but must hold numbers.",
            cause="bad_value",
            columns=[column.name],
        )
    if values.dtype.is_decimal():  # by way of text, which rounds as a typed threshold does
        return values.cast(pl.String).cast(pl.Float64)
    if values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null):
        return values.cast(pl.Float64)
    text = values.cast(pl.String).str.strip_chars()
    mark = decimal_mark_of(column)
    plain = text if mark == "point" else text.str.replace_many([".", ","], [",", "."])
    floats = plain.cast(pl.Float64, strict=False)
    if floats.null_count() == text.null_count():
        return floats
    rows = (floats.is_null() & ~is_absent(text, "none", "-")).arg_true().to_numpy().astype(int)
    if len(rows):
        formatted = parse_formatted_number(column.take(rows), plain.gather(rows), mark)
        if text.str.ends_with("%").any():
            column.refuse(floats.abs() > 1, "but other values in it have a percent sign. Write all of them one way.")
        floats = floats.scatter(rows, formatted)
    return floats


def decimal_mark_of(column: SourceColumn) -> DecimalMark:
    """The source's decimal mark or, if that is not settled, the one that the column's own text proves."""
    if column.mark:
        return column.mark
    text = column.values.cast(pl.String).str.strip_chars()
    if not text.str.contains("[.,]").any():
        return "point"
    if marks := decimal_marks_in([text.head(1000)]) or decimal_marks_in([text]):
        return max(marks)  # with both, the commas are then refused
    advice = "Set data.decimal to `point` or `comma`."
    column.refuse(text.str.contains(AMBIGUOUS_MARK), f"where the mark may be decimal or may group thousands. {advice}")
    return "point"


def parse_formatted_number(column: SourceColumn, text: pl.Series, mark: DecimalMark) -> pl.Series:
    """Numbers as a spreadsheet shows them: 57%, €1,234.50, (12), TRUE. `text` has a point as its decimal mark."""
    symbols = text.str.extract(f"({SYMBOL})")
    if (first := symbols.drop_nulls().first()) is not None:
        column.refuse(symbols != first, f"but other values in it are in {first!s}. Convert them to one currency.")
    text = text.str.replace(rf"^([-−(]?)\s*{SYMBOL}\s*|\s*{SYMBOL}$", "${1}").str.replace_all("−", "-", literal=True)
    text = text.str.replace(r"^\((.*)\)$", "-${1}").str.replace(r"(?i)^true$", "1").str.replace(r"(?i)^false$", "0")
    grouped = text.str.contains(r"^[-+]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?\s*%?$")
    text = text.str.replace_all(r"[,'’\s]", "").zip_with(grouped, text)
    # An exponent keeps 57% equal to 0.57; dividing by 100 does not.
    floats = text.str.replace(r"\s*%$", "e-2").cast(pl.Float64, strict=False)
    bad = floats.is_null()
    other_mark = bad & text.str.contains(r"^[-+]?[\d.]*,[\d,.]*%?$")
    advice = f"but the numbers are read with a decimal {mark}. Write all of them one way, or set data.decimal."
    column.refuse(other_mark, advice)
    column.refuse(bad, "which is not a number. Correct it, or leave it empty if it is missing.")
    return floats
