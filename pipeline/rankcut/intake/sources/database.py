"""The rows of a query. The query cannot write, and the connection string is never repeated."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

import polars as pl

from rankcut.config import Job
from rankcut.config.data import DataConfig
from rankcut.errors import InputError, RankcutError
from rankcut.intake.batch import RowLocator, as_text
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.query_guard import refuse_unless_select
from rankcut.runtime import garbage

QUERY = "the query's result"
FETCHED_ROWS = 100_000
UNCONVERTED = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OverflowError, TypeError)
# A driver's words on a failed connection may quote any part of the string, so only these fixed ones are passed on.
CAUSES = {
    r"password|authenticat|access denied|login": "the log-in was refused",
    r"refused|no such file": "nothing is listening there",
    r"resolve|translate host|not known": "the host is unknown",
    r"timeout|timed out": "it did not answer in time",
    r"does not exist|unknown database|unable to open": "the database or user does not exist",
    r"ssl|tls|certificate": "TLS could not be set up",
}


def fetch(job: Job, data: DataConfig, request: ReadRequest) -> tuple[pl.DataFrame, RowLocator, str]:
    """The wanted columns, where each row stood in the result, and the kind of database.

    The rows are sorted, since a database may give them in another order each time.
    """
    try:
        import sqlalchemy
    except ImportError:
        raise RankcutError("data.query needs SQLAlchemy. Install rankcut[database].") from None
    setting, query = job.at("data", "query"), str(data.query).rstrip("; \t\n")
    parts = []
    with _connected(sqlalchemy, str(data.connection_env)) as (connection, secrets), garbage.gc_paused():
        kind = connection.dialect.name
        refuse_unless_select(query, kind, setting)
        try:
            if kind in ("postgresql", "mysql", "mariadb", "oracle"):
                connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            if connection.dialect.driver == "psycopg":
                _load_as_text(connection.connection.driver_connection)
            # A server-side cursor takes a single statement, so a COMMIT cannot end the read-only transaction.
            streaming = connection.execution_options(stream_results=True)
            statement = sqlalchemy.text(query.replace(":", r"\:"))
            options: dict[str, Any] = {"iter_batches": True, "batch_size": FETCHED_ROWS, "infer_schema_length": None}
            for part in pl.read_database(statement, streaming, **options):
                places = request.locate(part.columns, QUERY)
                parts.append(pl.DataFrame({name: _plain(part.to_series(place)) for name, place in places.items()}))
        except (sqlalchemy.exc.SQLAlchemyError, *UNCONVERTED) as error:
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            for secret in secrets:
                reason = reason.replace(secret, "***")
            lost = getattr(error, "connection_invalidated", False) or re.search("locked|timeout|canceling", reason)
            raise (RankcutError if lost else InputError)(f"{setting} failed: {reason}") from None
    if not any(part.height for part in parts):
        raise InputError(f"{setting} gave no rows.")
    frame = pl.concat(parts, how="vertical_relaxed")
    keys = pl.DataFrame({f"c{index}": frame.get_column(name) for index, name in enumerate(sorted(frame.columns))})
    order = keys.select(pl.arg_sort_by(keys.columns, maintain_order=True)).to_series()
    return frame[order], lambda row: f"{QUERY}, row {order[row] + 1}", kind


def _load_as_text(connection: Any) -> None:
    """Polars' decimals hold neither NaN nor every scale that a PostgreSQL numeric can have."""
    from psycopg.types.string import TextLoader

    for kind in ("numeric", "uuid", "json", "jsonb"):
        connection.adapters.register_loader(kind, TextLoader)


def _plain(values: pl.Series) -> pl.Series:
    """Decimals as text, since their scale may differ from one fetch to the next; likewise objects such as UUIDs."""
    if values.dtype == pl.Object:
        return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
    if values.dtype.is_nested() or values.dtype == pl.Binary:
        raise InputError(f"{QUERY}: column {values.name!r} has the type {values.dtype}. Cast it to text or a number.")
    return as_text(values) if values.dtype.is_decimal() else values


@contextmanager
def _connected(sqlalchemy: Any, variable: str) -> Iterator[tuple[Any, list[str]]]:
    """A connection that is never committed, and the texts to keep out of messages."""
    if not (string := os.environ.get(variable, "").strip()):
        raise RankcutError(f"The environment variable {variable} is not set. It must hold the connection string.")
    try:
        url = sqlalchemy.make_url(string)
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        if url.drivername == "postgresql+psycopg":
            url = url.set(query={"connect_timeout": "30", **url.query})
        if url.get_backend_name() == "sqlite" and url.database:
            address = url.database if "uri" in url.query else Path(url.database).absolute().as_uri()
            url = url.set(database=address, query={**url.query, "mode": "ro", "uri": "true"})
        connection = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect()
    except ImportError as error:
        failure = f"its driver, {error.name}, is not installed"
    except (sqlalchemy.exc.ArgumentError, ValueError, TypeError):
        failure = "it does not hold a URL such as postgresql://user:password@host/database"
    except Exception as error:
        said = str(getattr(error, "orig", error)).lower()
        failure = next((cause for sign, cause in CAUSES.items() if re.search(sign, said)), "the connection failed")
    else:
        hidden = [
            url.password,
            *(value for key, value in url.query.items() if re.search("(?i)p(ass)?w|token|secret", key)),
        ]
        spellings = [spell(str(text)) for text in filter(None, hidden) for spell in (str, quote, quote_plus)]
        with connection:
            yield connection, [string, *spellings]
        return
    raise RankcutError(f"The database that {variable} names cannot be reached: {failure}.")
