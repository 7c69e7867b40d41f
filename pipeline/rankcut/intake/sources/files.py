"""An input file, and the table of formats that says how it is read."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from rankcut.errors import RankcutError

FORMATS = {
    **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
    **dict.fromkeys([".arrow", ".arrows", ".ipc", ".feather"], "arrow"),
    **dict.fromkeys([".ndjson", ".jsonl", ".json"], "ndjson"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel"),
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt"], "csv"),
    **dict.fromkeys([".sav", ".zsav"], "spss"),
    ".sas7bdat": "sas",
    ".xpt": "xpt",
    ".dta": "stata",
}
READERS = {  # the module in readers/ that opens each format
    **dict.fromkeys(["parquet", "arrow"], "columnar"),
    **dict.fromkeys(["sas", "xpt", "stata", "spss"], "statistical"),
    "ndjson": "ndjson",
    "excel": "excel",
    "csv": "delimited",
}
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class DeltaColumn:
    """A column of a Delta table, and how to find it in a data file."""

    stored_name: str
    field_id: int | None  # Parquet's, if the table maps columns by id; it then counts in place of the name
    type: str  # in Delta's words, such as double or timestamp


@dataclass(frozen=True)
class DeltaEntry:
    """What a Delta table's log says about one of its data files."""

    table: str  # as the config leads to it
    version: int
    committed: float  # when that version was written, in seconds since 1970
    columns: dict[str, DeltaColumn]  # by name, each column of the table that its files hold
    live_rows: pl.Series | None = field(compare=False)  # false for each row that a deletion vector removes


@dataclass(frozen=True)
class InputFile:
    name: str  # as the config leads to it, whatever the working directory
    path: Path  # for an address, the local copy
    partition: dict[str, str | None] = field(default_factory=dict)  # from folders named key=value
    stated_format: str | None = None  # data.format
    delta: DeltaEntry | None = None

    @property
    def compression(self) -> str | None:
        return COMPRESSIONS.get(self.path.suffix.lower())

    @property
    def format(self) -> str | None:
        """The format that the ending names, or else data.format. The ending .txt says only that the file is text."""
        ending = (self.path.with_suffix("") if self.compression else self.path).suffix.lower()
        if ending == ".txt" and self.stated_format == "ndjson":
            return self.stated_format
        return FORMATS.get(ending, self.stated_format)


def partition_of(name: str) -> dict[str, str | None]:
    """The columns that a file's folders give it, when they are named key=value."""
    pairs = (folder.split("=", 1) for folder in Path(name).parent.parts if "=" in folder)
    return {unquote(key): None if value == NULL_PARTITION else unquote(value) for key, value in pairs}


def changed_input_error(name: str) -> RankcutError:
    return RankcutError(f"{name} changed during the run. Run again once it is fully written.", cause="file_changed")


def missing_extra_error(what: str, extra: str) -> RankcutError:
    return RankcutError(
        f"{what} needs a library that is not installed. Install rankcut[{extra}].", cause="missing_library"
    )
