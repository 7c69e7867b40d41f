"""What a sample of a score file's rows shows about each of its columns."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import islice
from pathlib import Path

import polars as pl

from rankcut.config.job import SectionChecks, checked_job
from rankcut.errors import InputError
from rankcut.intake.batch import ABSENT, Batch, SourceColumn, TableReader, as_text, is_absent, row_count
from rankcut.intake.readers import delta
from rankcut.intake.readers.columnar import stored_types
from rankcut.intake.request import REPEATED, ReadRequest, name_key
from rankcut.intake.sources.files import InputFile
from rankcut.intake.sources.monitor import FileMonitor
from rankcut.intake.sources.source import open_file
from rankcut.intake.values import labels, numbers

SAMPLED_FILES, SAMPLED_BATCHES = 20, 40
SAMPLED_ROWS = 200_000  # shared among the batches


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    name: str
    text: pl.Series  # the sampled rows, with null for a missing value
    floats: pl.Series | None  # the same as numbers, if it holds numbers
    values: list[str]  # its distinct values, if they are few
    is_repeated: bool = False  # another column has the same name, so a config cannot name either

    def named(self, pattern: str) -> bool:
        """Whether the name matches, once it is written as words in lower case: `ClaimID_2` as `claim id 2`."""
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)
        return bool(re.search(pattern, re.sub(r"[\W_]+", " ", name_key(words)).strip()))

    @cached_property
    def is_dated(self) -> bool:
        return bool(self.values) and all(re.match(r"\d{4}-\d\d(-\d\d|$)", value) for value in self.values)

    @cached_property
    def is_share(self) -> bool:
        return self.floats is not None and self.floats.is_between(0, 1).all()

    @cached_property
    def is_whole(self) -> bool:
        return self.floats is not None and (self.floats == self.floats.floor()).all()

    @cached_property
    def repeats(self) -> bool:
        return self.text.drop_nulls().is_duplicated().any()

    def among(self, rows: pl.Series) -> "ColumnProfile":
        """The profile of just these rows."""
        text = self.text.filter(rows)
        floats = None if self.floats is None else self.floats.filter(rows)
        return replace(self, text=text, floats=floats, values=_distinct_values(text))

    def rows_with(self, value: str) -> pl.Series:
        """True where the column has this value in any spelling, and null where it has none."""
        wanted = labels.label_key(value)
        return self.text.is_in([each for each in self.text.unique().drop_nulls() if labels.label_key(each) == wanted])


def profile_columns(path: str, folder: Path, encoding: str = "utf-8") -> tuple[list[ColumnProfile], str | None]:
    """Each column's profile; and the sheet, if the file is a workbook."""
    text = "{report: {title: init}, models: {name: m, sensitivity: 1, specificity: 1}}"
    monitor = FileMonitor(checked_job(text, "init", folder, date.today(), SectionChecks()), None)
    try:
        files = monitor.files([path], "The score file")
        spread = files[:: -(-len(files) // SAMPLED_FILES)]
        tables = [open_file(file, replace(_readable_columns(file), encoding=encoding)) for file in spread]
        batches = _sampled(tables)
    except InputError as error:
        raise error.reworded(str(error).replace("data.encoding", "--encoding")) from None
    finally:
        monitor.stop()
    if not batches:
        raise InputError(f"{path} is empty: it has no rows.")
    names = {name_key(name): name for name in reversed(batches[0]) if all(name in batch for batch in batches)}
    profiles = [
        replace(_profile([batch[name] for batch in batches]), is_repeated=name + REPEATED in batches[0])
        for name in batches[0]
        if name in names.values() and not name.endswith(REPEATED)
    ]
    if files[0].format in ("csv", "excel", None) and _is_a_row_of_data(profiles):
        raise InputError(f"{path} has no header: its first row holds values. Add a row that names the columns.")
    return profiles, tables[0].sheet if len(files) == 1 else None


def _readable_columns(file: InputFile) -> ReadRequest:
    """A request for every column, but for those of a Parquet file that no check could read, such as a Spark vector."""
    if file.format != "parquet":
        return ReadRequest()
    unreadable = (pl.Object, pl.Duration, pl.Binary)
    stored = [name for name, kind in stored_types(file).items() if not kind.is_nested() and kind not in unreadable]
    names = [name for name, key in delta.stored_names(file).items() if key in stored] if file.delta else stored
    return ReadRequest(dict.fromkeys([*names, *file.partition], "The score file"))


def _sampled(tables: list[TableReader]) -> list[Batch]:
    """Rows from the start and the end of each batch, since a file may be sorted by label or by model."""

    def ends(batch: Batch, most: int) -> Batch:
        size = row_count(batch)
        rows = pl.int_range(size, eager=True)
        kept = rows.filter((rows < most // 2) | (rows >= size - most // 2)).to_numpy()
        return {name: column.take(kept) for name, column in batch.items()}

    share = max(1, SAMPLED_BATCHES // len(tables))
    loaders = [load_batch for table in tables for load_batch in islice(table.loaders(), share)]
    batches = (load_batch() for load_batch in loaders)
    return [ends(batch, SAMPLED_ROWS // len(loaders)) for batch in batches if batch and row_count(batch)]


def _profile(parts: list[SourceColumn]) -> ColumnProfile:
    text = pl.concat([as_text(part.values) for part in parts])
    text = text.set(is_absent(text), None)
    values = _distinct_values(text)
    try:  # either mark will do to tell numbers from text
        marks = numbers.decimal_marks_in([pl.Series(values, dtype=pl.String)]) or {"point"}
        floats = pl.concat(
            [numbers.to_floats(replace(part, mark=part.mark or max(marks), place=str)) for part in parts]
        )
    except InputError:
        floats = None
    return ColumnProfile(parts[0].name, text, floats if values else None, values)


def _distinct_values(text: pl.Series) -> list[str]:
    """The first few, each in one of its spellings."""
    few = text.drop_nulls().unique().sort().head(labels.MOST_SPELLINGS)
    return list({labels.label_key(value): value for value in few}.values())


def _is_a_row_of_data(columns: list[ColumnProfile]) -> bool:
    """Whether the names are themselves values. Whole numbers may be names, as pandas gives to class probabilities."""
    is_number = [bool(re.fullmatch(r"[-+\d.,;|\t %eE]*\d%?", column.name)) for column in columns]
    recurs = any(len(column.values) == 2 and column.name in column.values for column in columns)
    is_gap = any(column.floats is not None and column.name.casefold() in ABSENT for column in columns)
    return all(is_number) or (recurs and (any(is_number) or is_gap))
