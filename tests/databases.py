"""A frame as a table in SQLite or in PostgreSQL, to try a rule's SQL on."""

import sqlite3
from contextlib import closing, contextmanager

import polars as pl
import pytest

DATABASES = ["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)]
TYPES = {pl.Int64: "integer", pl.Float64: "double precision", pl.Float32: "real", pl.Boolean: "boolean"}
TYPES |= {pl.String: "text", pl.Date: "date", pl.Datetime: "timestamp", pl.Decimal: "numeric"}


@contextmanager
def table_of(frame, database, request):
    """A function from an expression to its value in each row, in order."""
    if database == "sqlite":
        connection, mark = sqlite3.connect(":memory:"), "?"
    else:
        import psycopg

        connection, mark = psycopg.connect(request.getfixturevalue("postgres_url"), autocommit=True), "%s"
    columns = ['"' + name.replace('"', '""') + f'" {TYPES[kind.base_type()]}' for name, kind in frame.schema.items()]
    rows = [
        [place, *(value if isinstance(value, int | float | None) else str(value) for value in row)]
        for place, row in enumerate(frame.rows())
    ]
    with closing(connection):
        connection.execute(f"create temp table cases (place integer, {', '.join(columns)})")
        connection.cursor().executemany(f"insert into cases values ({', '.join([mark] * (frame.width + 1))})", rows)
        yield lambda sql: [value for (value,) in connection.execute(f"select {sql} from cases order by place")]
