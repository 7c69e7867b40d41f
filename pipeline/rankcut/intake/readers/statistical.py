"""SAS data sets and transport files, and Stata and SPSS files.

The library reads each package's special missing values, such as SAS's .A or a code that SPSS declares missing, as null.
"""

import re
import struct
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, BatchLoader, TableReader, as_text, row_locator
from rankcut.intake.readers import frames
from rankcut.intake.readers.columnar import readable, select_columns
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.files import InputFile, missing_extra_error

KINDS = {  # each format's name, and the ending by which the library knows it
    "sas": ("SAS data set", ".sas7bdat"),
    "xpt": ("SAS transport", ".xpt"),
    "stata": ("Stata", ".dta"),
    "spss": ("SPSS", ".sav"),
}
SAS_EPOCH, SPSS_EPOCH = date(1960, 1, 1), date(1582, 10, 14)  # Stata's is SAS's
SECONDS_IN_A_DAY = 86_400
SAS_TIMES = r"(IS|[BE])8601(D[NTXZ]|LX)|NLDATM|EURDFDT|MDYAMPM"
SAS_DATES = r"(IS|[BE])8601DA|NLDATE|EURDF|YYWEEK|WEEK[UVW]"
SPSS_DATES = (28, 29, 30)  # the format codes of MOYR, QYR and WKYR
MONTHS_IN_STATA_UNIT = {"m": 1, "q": 3, "h": 6}
XPT_RECORD = 80  # bytes
LONG_TEXT_ENTRY = struct.Struct("<3sIQBI")  # in a Stata file: GSO, the variable, the observation, a type, a length
PAGE_HAS_DELETED_ROWS = 0x80  # a bit of the type of a SAS page


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    kind, ending = KINDS[str(file.format)]
    try:
        from polars_readstat import ScanReadstat
    except ImportError:
        raise missing_extra_error(f"Reading {file.name}", "sas") from None
    if file.compression:
        raise InputError(f"{file.name} is compressed, but only text files may be. Unpack it first.")
    with readable(file, kind):
        is_named = file.path.suffix.lower() in (ending, ".zsav")
        path, content = (str(file.path), None) if is_named else (f"file{ending}", file.path.read_bytes())
        reader = ScanReadstat(path, data=content, preserve_order=True)
        places = request.locate(list(reader.schema), file.name)
        if file.format == "stata" and (mended := _mended_stata(file, reader.metadata, places.values())):
            reader = ScanReadstat(path, data=mended, preserve_order=True)
        if file.format == "sas":
            _refuse_unread_pages(file, reader.metadata)
        stored = select_columns(reader.df, places)
        described = {variable["name"]: variable for variable in reader.metadata_df.iter_rows(named=True)}
        variables = {name: described[list(reader.schema)[place]] for name, place in places.items()}
        if file.format == "xpt":
            _refuse_damaged_transport(file, stored.height, reader.metadata["row_length"])
        rows = pl.DataFrame({name: _with_dates(stored[name], variables[name], file) for name in places})
    table = frames.table_of(rows, row_locator(1, file.name), request.decimal, kind)
    labels = {name: _value_labels(variable, rows[name].dtype) for name, variable in variables.items()}

    def labelled(load_batch: BatchLoader) -> Batch:
        return {name: replace(column, value_labels=labels[name]) for name, column in load_batch().items()}

    return replace(table, loaders=lambda: (partial(labelled, load_batch) for load_batch in table.loaders()))


def _mended_stata(file: InputFile, header: dict[str, Any], places: Iterable[int]) -> bytes | None:
    """A copy of the file that the library reads rightly, if it would misread one of these columns as empty.

    It takes a time with a display format such as %tcCCYY-NN-DD_HH:MM for a time of day, so the copy has plain %tc.
    """
    variables = [header["variables"][place] for place in places]
    formats = {each["format"] for each in variables if re.match(r"%-?t[cC].", each["format"] or "")}
    has_long_text = header["version"] == 119 and any(each["type"] == "StrL" for each in variables)
    if not formats and not has_long_text:
        return None
    content = bytearray(file.path.read_bytes())
    descriptors = slice(header["data_offset"])
    for shown_as in map(str.encode, formats):
        plain = shown_as[: shown_as.index(b"t") + 2].ljust(len(shown_as), b"\0")
        content[descriptors] = content[descriptors].replace(shown_as + b"\0", plain + b"\0")
    if has_long_text:
        if header["byte_order"] != "Little":
            raise InputError(f"{file.name} is big-endian, with long text in format 119. Save it in format 118.")
        _rekey_long_texts(content, header["strls_offset"])
    return bytes(content)


def _rekey_long_texts(content: bytearray, start: int) -> None:
    """Give each long text the key under which the library will look for it.

    A row refers to one by its variable and observation: in 3 and 5 bytes in format 119, and in 2 and 6 before it.
    The library splits them the older way.
    """
    start += len(b"<strls>")
    while content.startswith(b"GSO", start):
        _, variable, row, kind, length = LONG_TEXT_ENTRY.unpack_from(content, start)
        key = variable | row << 24
        LONG_TEXT_ENTRY.pack_into(content, start, b"GSO", key & 0xFFFF, key >> 16, kind, length)
        start += LONG_TEXT_ENTRY.size + length


def _refuse_unread_pages(file: InputFile, header: dict[str, Any]) -> None:
    """The library says nothing of pages that are missing, or of rows that SAS has only marked as deleted."""
    pages = range(0, header["page_count"] * header["page_size"], header["page_size"])
    if (size := file.path.stat().st_size) < (expected := header["header_length"] + pages.stop):
        raise InputError(
            f"{file.name} is cut off: it has {size:,} of its {expected:,} bytes. Copy it again.",
            cause="unreadable_file",
        )
    with file.path.open("rb", buffering=0) as stream:
        start = stream.read(40)
        is_64_bit, is_little_endian = start[32] == 0x33, start[37] == 1
        flags_at = header["header_length"] + (32 if is_64_bit else 16) + (0 if is_little_endian else 1)
        for page in pages:
            stream.seek(page + flags_at)
            if stream.read(1)[0] & PAGE_HAS_DELETED_ROWS:
                raise InputError(
                    f"{file.name} holds rows that are marked as deleted, which cannot be told from the others. "
                    "Copy it in a DATA step, which leaves them out."
                )


def _refuse_damaged_transport(file: InputFile, rows: int, row_bytes: int) -> None:
    """A transport file need not say how many rows it has, so the library reads whatever follows the header as rows."""
    content = file.path.read_bytes()
    if content.count(b"HEADER RECORD*******MEMB") > 1:
        raise InputError(f"{file.name} holds several data sets. Export the one with the scores to a file of its own.")
    header = content.index(b"HEADER RECORD*******OBS")
    stated = content[header + 48 : header + XPT_RECORD].split()  # version 8 gives the number of rows here
    padding = content[header + XPT_RECORD + rows * row_bytes :]
    if len(content) % XPT_RECORD or padding.strip(b" \0") or (stated and int(stated[0]) > rows):
        raise InputError(
            f"{file.name} is cut off after {rows:,} rows. Export or copy it again.", cause="unreadable_file"
        )


def _value_labels(variable: dict[str, Any], kind: pl.DataType) -> dict[str, str] | None:
    """Each code, spelled as `as_text` spells it, with its label."""
    if not variable["value_label_codes"]:
        return None
    codes = pl.Series(variable["value_label_codes"])
    codes = as_text(codes.cast(pl.Float64, strict=False) if kind.is_numeric() else codes)
    names = as_text(pl.Series(variable["value_label_labels"]))
    return {code: name for code, name in zip(codes, names, strict=True) if code is not None and name}


def _with_dates(values: pl.Series, variable: dict[str, Any], file: InputFile) -> pl.Series:
    """These packages store a date as a count with a display format. The library converts only the commoner formats."""
    shown_as, count = variable["format"] or "", pl.lit(values)
    if file.format == "stata" and (unit := re.match(r"%-?(?:t([cCdwmqhyb])|d)", shown_as)):
        if unit[1] == "b":
            raise InputError(
                f"{file.name}: column {values.name!r} counts business days. Convert it with dofb().",
                cause="bad_value",
                columns=[values.name],
            )
        if values.dtype == pl.Date:  # the library takes a count of weeks, months or years for one of days
            count = (count - SAS_EPOCH).dt.total_days()
        dates = count if values.dtype == pl.Datetime else _stata_dates(_whole(count), unit[1] or "d")
    elif not values.dtype.is_numeric():
        return values
    elif file.format == "spss" and variable["format_type"] in SPSS_DATES:
        dates = _days_after(SPSS_EPOCH, count / SECONDS_IN_A_DAY)
    elif re.match(SAS_TIMES, shown_as, re.IGNORECASE):
        dates = _times_after(SAS_EPOCH, count * 1000)
    elif re.match(SAS_DATES, shown_as, re.IGNORECASE):
        dates = _days_after(SAS_EPOCH, count)
    else:
        return values
    return pl.select(dates).to_series()


def _stata_dates(count: pl.Expr, unit: str) -> pl.Expr:
    """The time or day that is counted, or the first day of the week, month, quarter, half-year or year."""
    if unit in "cC":
        return _times_after(SAS_EPOCH, count)
    if unit == "d":
        return _days_after(SAS_EPOCH, count)
    if unit == "w":  # Stata's year has 52 weeks, and the first starts on 1 January
        return pl.date(SAS_EPOCH.year + count // 52, 1, 1) + pl.duration(weeks=count % 52)
    if unit == "y":
        return pl.date(count, 1, 1)
    months = count * MONTHS_IN_STATA_UNIT[unit]
    return pl.date(SAS_EPOCH.year + months // 12, months % 12 + 1, 1)


def _days_after(epoch: date, days: pl.Expr) -> pl.Expr:
    return pl.lit(epoch) + pl.duration(days=_whole(days))


def _times_after(epoch: date, milliseconds: pl.Expr) -> pl.Expr:
    return pl.lit(epoch).cast(pl.Datetime("ms")) + pl.duration(milliseconds=_whole(milliseconds), time_unit="ms")


def _whole(count: pl.Expr) -> pl.Expr:
    return count.floor().cast(pl.Int64)
