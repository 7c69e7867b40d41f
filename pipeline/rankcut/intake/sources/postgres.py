"""The fast path for PostgreSQL: ADBC brings whole columns, where psycopg makes a Python object of each value.

Whenever it cannot give exactly what psycopg would, or fails, it gives nothing. The ordinary read then does the work,
and words any error.
"""

import math
from datetime import date, datetime, tzinfo
from typing import Any

import polars as pl

from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.deadline import Deadline

AS_TEXT = ("numeric", "uuid", "json", "jsonb")  # Polars' decimals hold neither NaN nor every scale that a numeric has
CASTS = {  # by type, what makes ADBC give the value that psycopg gives
    **dict.fromkeys(["bool", "int2", "int4", "int8", "float8", "text", "varchar", "bpchar"], ""),
    **dict.fromkeys(["date", "timestamp", "timestamptz"], ""),
    **dict.fromkeys(AS_TEXT, "::text"),
    "float4": "::text::float8",
}
FIRST_USER_TYPE = 16_384  # psycopg reads types from here on, such as enums, as text
LONGEST_TIMEOUT = 2**31 - 1  # milliseconds
# It ends the query on the server even if this process is killed. A stricter limit of the database's own stays.
SET_TIMEOUT = (
    "SELECT set_config('statement_timeout', least(nullif(setting::int, 0), {milliseconds})::text, true) "
    "FROM pg_settings WHERE name = 'statement_timeout'"
)


def load_as_text(driver: Any) -> None:
    from psycopg.types.string import TextLoader

    for kind in AS_TEXT:
        driver.adapters.register_loader(kind, TextLoader)


def bulk_read(
    connection: Any, query: str, request: ReadRequest, origin: str, deadline: Deadline
) -> pl.DataFrame | None:
    """The wanted columns of the query, or None. `connection` is SQLAlchemy's, in a read-only transaction."""
    driver = connection.connection.driver_connection
    if not (described := _described(driver, query)):
        return None
    places = request.locate([name for name, _ in described], origin)
    casts = {place: described[place][1] for place in places.values()}
    if None in casts.values():
        return None
    wanted = ", ".join(f"c{place}{casts[place]} AS w{index}" for index, place in enumerate(places.values()))
    numbered = ", ".join(f"c{place}" for place in range(len(described)))
    frame = _copied(connection, f"SELECT {wanted} FROM (\n{query}\n) AS result ({numbered})", deadline)
    if frame is None or not all(map(_is_finite, frame)):
        return None
    columns = (_typed_like_psycopg(values, driver.info.timezone) for values in frame)
    return pl.DataFrame(dict(zip(places, columns, strict=True)))


def _described(driver: Any, query: str) -> list[tuple[str, str | None]]:
    """Each column's name and cast. Declaring a cursor runs nothing, and proves that the query is one whole SELECT."""
    import psycopg

    casts = {psycopg.postgres.types[name].oid: cast for name, cast in CASTS.items()}
    try:
        with driver.transaction(), driver.cursor("rankcut_columns") as cursor:
            columns = cursor.execute(query).description or []
    except psycopg.Error:
        return []
    return [
        (each.name, "::text" if each.type_code >= FIRST_USER_TYPE else casts.get(each.type_code)) for each in columns
    ]


def _copied(connection: Any, statement: str, deadline: Deadline) -> pl.DataFrame | None:
    """Run the statement on a second connection, made from the same settings and likewise read-only."""
    from psycopg.conninfo import make_conninfo

    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        return None
    settings = connection.dialect.create_connect_args(connection.engine.url)[1]
    settings.pop("context", None)
    try:
        with dbapi.connect(make_conninfo(**settings)) as bulk, bulk.cursor() as cursor:
            deadline.cancel_with(bulk.adbc_cancel)
            deadline.check()
            cursor.execute("SET TRANSACTION READ ONLY")
            milliseconds = min(math.ceil(1000 * deadline.seconds_left) + 1, LONGEST_TIMEOUT)
            cursor.execute(SET_TIMEOUT.format(milliseconds=milliseconds))
            cursor.fetch_polars()
            cursor.execute(statement)
            return cursor.fetch_polars()
    except (dbapi.Error, OSError, pl.exceptions.PolarsError):
        return None


def _is_finite(values: pl.Series) -> bool:
    """ADBC turns PostgreSQL's `infinity` into an arbitrary far date."""
    if not values.dtype.is_temporal():
        return True
    return values.cast(pl.Date).is_between(date.min, date.max).all()


def _typed_like_psycopg(values: pl.Series, session_zone: tzinfo) -> pl.Series:
    """A time is in the session's zone, which decides its period. A column of nulls has no type."""
    if values.null_count() == len(values):
        return pl.repeat(None, len(values), eager=True)
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        return values.cast(pl.Series([datetime.now(session_zone)]).dtype)
    return values
