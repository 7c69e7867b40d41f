"""What Spark can read, and its rows as a Spark DataFrame of just the wanted columns."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from rankcut.config import Job
from rankcut.config.data import DataConfig
from rankcut.errors import InputError
from rankcut.intake.plan import ReadPlan
from rankcut.intake.readers import delta
from rankcut.intake.readers.columnar import stored_types
from rankcut.intake.request import ReadRequest, name_key
from rankcut.intake.sources import addresses
from rankcut.intake.sources.files import InputFile, changed_input_error, partition_of
from rankcut.intake.spark import table_folders
from rankcut.intake.spark.session import failures


@dataclass(frozen=True)
class SparkRows:
    frame: Any  # its columns are c0, c1, ... in the order of `names`
    names: list[str]
    origin: str
    zones: dict[str, str | None]  # the time zone that the files store with each column of times; Spark puts its own


def refuse_unsupported(job: Job, plan: ReadPlan, given_frame: bool) -> None:
    advice = {
        "query": "Use data.table or Parquet files",
        "cluster": "Remove it",
        "one_case_per": "Group the rows in a view",
        "choose_on": "Remove it to cross-validate",
    }
    found = [(job.at("data", key), fix) for key, fix in advice.items() if getattr(plan.data, key)]
    for index, model in enumerate(job.config.models):
        if model.path:
            found.append((job.at("models", index, "path"), "Join the scores to the labels first"))
        if model.where:
            found.append((job.at("models", index, "where"), "Pivot the scores into columns in a view"))
    path_setting = job.at(*plan.setting.split("."), "path")
    addresses.refuse_credentials(plan.data.path, path_setting)
    if len(set(map(addresses.is_address, plan.data.path))) > 1:
        found.append((f"{path_setting}, as a mix of addresses and local paths,", "Name only one kind"))
    if plan.data.format not in (None, "parquet"):
        found.append((f"{job.at('data', 'format')}, unless it is parquet,", "Convert the files"))
    if given_frame:
        found.append(("A frame from the Python API", "Name a Spark table or view in data.table"))
    if found:
        lines = (
            f"{setting} does not work with `engine: spark`. {fix}, or use `engine: local`." for setting, fix in found
        )
        raise InputError("\n".join(lines))


def parquet_schema(files: Sequence[InputFile], request: ReadRequest) -> dict[str, pl.DataType]:
    """The types of the wanted columns. Spark would read every file by the first one's, so they must agree."""
    first: dict[str, pl.DataType] = {}
    for file in files:
        if file.format != "parquet":
            raise InputError(
                f"{file.name} is not Parquet, as `engine: spark` needs. Convert it, or use `engine: local`."
            )
        _refuse_what_needs_the_log(file)
        stored = stored_types(file)
        stored_keys = {name_key(name) for name in stored}
        stored |= {key: pl.String() for key in file.partition if name_key(key) not in stored_keys}
        header = list(stored)
        schema = {header[place]: stored[header[place]] for place in request.locate(header, file.name).values()}
        first = first or schema
        if differing := sorted(name for name in first | schema if first.get(name) != schema.get(name)):
            raise InputError(
                f"{file.name}: column {differing[0]!r} differs in type or spelling from {files[0].name}. "
                "With `engine: spark`, every file must store it alike."
            )
    return first


def _refuse_what_needs_the_log(file: InputFile) -> None:
    """Spark is given a Delta table's live files as plain Parquet, which is right only if they speak for themselves."""
    if not (entry := file.delta):
        return
    needs = {
        "deletion vectors": entry.live_rows is not None,
        "column mapping": any(name != stored for name, stored in delta.stored_names(file).items()),
        "partition values that its folders do not give": file.partition != partition_of(file.name),
    }
    if found := [what for what, needed in needs.items() if needed]:
        raise InputError(
            f"The Delta table {entry.table} has {found[0]}, which `engine: spark` cannot read from data.path. "
            "Name it in data.table, in a session with Delta's connector, or use `engine: local`."
        )


def from_files(
    spark: Any, files: Sequence[InputFile], schema: dict[str, pl.DataType], request: ReadRequest, origin: str
) -> SparkRows:
    from pyspark.sql import functions

    paths = [re.sub(r"([*?\[\]{}\\])", r"\\\1", f"file://{Path(os.path.normpath(file.path))}") for file in files]
    with failures(f"Spark could not read {origin}"):
        frame = spark.read.option("recursiveFileLookup", "true").parquet(*paths)
    for key in schema.keys() - set(frame.columns):
        # Spark's own reading of partition folders would turn 007 into 7.
        folder = functions.regexp_extract(_decoded(functions.col("_metadata.file_path")), rf".*/\Q{key}\E=([^/]*)/", 1)
        value = functions.nullif(_decoded(folder), functions.lit("__HIVE_DEFAULT_PARTITION__"))
        frame = frame.withColumn(key, value)
    kinds = {name: list(schema.values())[place] for name, place in request.locate(list(schema), origin).items()}
    zones = {name: kind.time_zone for name, kind in kinds.items() if isinstance(kind, pl.Datetime)}
    return _select_columns(frame, request, origin, zones)


def _decoded(text: Any) -> Any:
    """Percent escapes undone. A plus sign stays one."""
    from pyspark.sql import functions

    return functions.coalesce(
        functions.try_url_decode(functions.replace(text, functions.lit("+"), functions.lit("%2B"))), text
    )


@contextmanager
def watched(spark: Any, data: DataConfig, request: ReadRequest, origin: str) -> Iterator[tuple[SparkRows, str]]:
    """The rows of a table or an address, and their digest. With no bytes to watch, it is taken again at the end."""

    def opened() -> SparkRows:
        with failures(f"Spark could not read {origin}"):
            frame = spark.read.table(data.table) if data.table else spark.read.parquet(*data.path)
            table_folders.refuse_plain_reads(frame, origin)
            return _select_columns(frame, request, origin, {})

    rows = opened()
    digest = _digest(rows)
    yield rows, digest
    if _digest(opened()) != digest:
        raise changed_input_error(origin)


def _select_columns(frame: Any, request: ReadRequest, origin: str, zones: dict[str, str | None]) -> SparkRows:
    places = request.locate(frame.columns, origin)
    numbered = frame.toDF(*(f"s{place}" for place in range(len(frame.columns))))
    select_columns = numbered.selectExpr(*(f"s{place} AS c{index}" for index, place in enumerate(places.values())))
    return SparkRows(select_columns, list(places), origin, zones)


def _digest(rows: SparkRows) -> str:
    """The rows' own SHA-256 hashes are added up, which no order or partitioning can change, and the sums are hashed."""
    fields = ", ".join(f"'c{rank}', c{rows.names.index(name)}" for rank, name in enumerate(sorted(rows.names)))
    hashed = rows.frame.selectExpr(f"sha2(to_json(named_struct({fields}), map('timeZone', 'UTC')), 256) AS hash")
    sums = (f"sum(cast(conv(substr(hash, {start}, 16), 16, 10) AS decimal(38, 0)))" for start in (1, 17, 33, 49))
    with failures(f"Spark could not read {rows.origin}"):
        totals = hashed.selectExpr("count(*)", *sums).first()
    return hashlib.sha256(" ".join([*sorted(rows.names), *map(str, totals)]).encode()).hexdigest()
