"""The rows of a query. The query cannot write, and has a time limit."""

import re
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from rankcut.config import Job
from rankcut.config.data import DataConfig
from rankcut.errors import InputError, RankcutError
from rankcut.intake.batch import RowLocator, as_text
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources import postgres
from rankcut.intake.sources.connection import connected
from rankcut.intake.sources.deadline import Deadline
from rankcut.intake.sources.query_guard import single_select
from rankcut.runtime import threads
from rankcut.runtime.process import gc_paused
from rankcut.tally import sorting

QUERY = "the query's result"
FETCHED_ROWS = 100_000
DEFAULT_TIMEOUT = timedelta(hours=1)
PASSING_FAULT = r"locked|timeout|canceling|terminating connection|closed the connection|connection to|SSL|receive data"


def fetch(job: Job, data: DataConfig, request: ReadRequest) -> tuple[pl.DataFrame, RowLocator, str]:
    """The wanted columns, where each row stood in the result, and the kind of database.

    The rows are sorted, since a database may give them in another order each time.
    """
    setting, query = job.at("data", "query"), str(data.query).rstrip("; \t\n")
    deadline = Deadline(DEFAULT_TIMEOUT if data.query_timeout is None else data.query_timeout)
    try:
        with gc_paused():
            frame, kind = deadline.run(lambda: _read(query, setting, str(data.connection_env), request, deadline))
    except TimeoutError:
        raise RankcutError(
            f"{setting} was given up after {deadline.seconds:,.0f} s. Make it quicker, or raise data.query_timeout.",
            cause="query_failed",
        ) from None
    if frame.is_empty():
        raise InputError(f"{setting} gave no rows.", cause="no_rows")
    order = _sorted_rows(frame)
    columns = threads.in_order(lambda values: values.alias("").rechunk().gather(order), frame.get_columns())
    ordered = pl.DataFrame(dict(zip(frame.columns, columns, strict=True)))
    return ordered, lambda row: f"{QUERY}, row {order[row] + 1}", kind


def _sorted_rows(frame: pl.DataFrame) -> pl.Series:
    """The rows' numbers, sorted by each column in order of name. Equal rows keep their order."""
    keys = pl.DataFrame({f"c{index}": frame.get_column(name) for index, name in enumerate(sorted(frame.columns))})
    by_every_column, first = pl.arg_sort_by(keys.columns, maintain_order=True), keys.to_series()
    if first.dtype not in (pl.Float64, pl.Int64, pl.Int32) or first.null_count() or not first.is_finite().all():
        return keys.select(by_every_column).to_series()
    # NumPy sorts one column of numbers several times as fast, which leaves only its ties to the others.
    by_first = sorting.order(first.cast(pl.Float64).to_numpy())
    order, ascending = by_first.rows, by_first.values
    equals_next = ascending[:-1] == ascending[1:]
    ties = np.append(equals_next, False) | np.insert(equals_next, 0, False)
    tied = np.sort(order[ties])
    order[ties] = tied[keys[tied].select(by_every_column).to_series().to_numpy()]
    return pl.Series(order, dtype=pl.UInt32)


def _read(
    query: str, setting: str, variable: str, request: ReadRequest, deadline: Deadline
) -> tuple[pl.DataFrame, str]:
    with connected(variable) as (connection, secrets):
        from sqlalchemy import Connection

        through_sqlalchemy = isinstance(connection, Connection)
        kind = connection.dialect.name if through_sqlalchemy else "postgresql"
        statement = single_select(query, kind, setting)
        try:
            if through_sqlalchemy:
                return _read_in_batches(connection, statement, request, deadline), kind
            return postgres.read(connection, statement, request, QUERY, deadline), kind
        except (RankcutError, TimeoutError, MemoryError):
            raise
        except (Exception, pl.exceptions.PanicException) as error:  # each driver has its own, and Polars wraps some
            said = str(getattr(error, "orig", error))
            reason = re.split(r"\b(?:ERROR|FATAL):  ", said, maxsplit=1)[-1].partition("\n")[0]
            for secret in secrets:
                reason = reason.replace(secret, "***")
            passing = getattr(error, "connection_invalidated", False) or re.search(PASSING_FAULT, reason)
            raise (RankcutError if passing else InputError)(
                f"{setting} failed: {reason}", cause="query_failed"
            ) from None


def _read_in_batches(connection: Any, query: str, request: ReadRequest, deadline: Deadline) -> pl.DataFrame:
    from sqlalchemy import text

    kind, driver = connection.dialect.name, connection.connection.driver_connection
    deadline.cancel_with(getattr(driver, "interrupt" if kind == "sqlite" else "cancel", None))
    if kind in ("postgresql", "mysql", "mariadb", "oracle"):
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    deadline.check()
    # A server-side cursor takes a single statement, so a COMMIT cannot end the read-only transaction.
    streaming, parts = connection.execution_options(stream_results=True), []
    options: dict[str, Any] = {"iter_batches": True, "batch_size": FETCHED_ROWS, "infer_schema_length": None}
    for part in pl.read_database(text(query.replace(":", r"\:")), streaming, **options):
        places = request.locate(part.columns, QUERY)
        parts.append(pl.DataFrame({name: _plain(part.to_series(place)) for name, place in places.items()}))
        deadline.check()
    return pl.concat(parts, how="vertical_relaxed") if parts else pl.DataFrame()


def _plain(values: pl.Series) -> pl.Series:
    """Decimals as text, since their scale may differ from one fetch to the next; likewise objects such as UUIDs."""
    if values.dtype == pl.Object:
        return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
    if values.dtype.is_nested() or values.dtype == pl.Binary:
        raise InputError(
            f"{QUERY}: column {values.name!r} has the type {values.dtype}. Cast it to text or a number.",
            cause="bad_value",
            columns=[values.name],
        )
    return as_text(values) if values.dtype.is_decimal() else values
