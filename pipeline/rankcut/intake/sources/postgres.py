"""PostgreSQL, read through ADBC, which brings whole columns and makes no Python object of any value."""

import math
import re
from datetime import date
from typing import Any

import polars as pl
from arro3.core import Schema

from rankcut.errors import InputError
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.deadline import Deadline
from rankcut.intake.values.stored_types import is_named_zone

ZONED = "timestamp with time zone"
# How a column of each type is selected. Any other is cast to text: a numeric, for one, keeps every digit that way.
SELECTED_AS = {
    **dict.fromkeys(["boolean", "smallint", "integer", "bigint", "double precision", "text"], "{}"),
    **dict.fromkeys(["date", "time without time zone", "timestamp without time zone", ZONED], "{}"),
    "real": "{}::text::float8",  # as it is printed, so that 0.7 stays 0.7
}
WITH_OFFSET = "coalesce(to_char({0}, 'YYYY-MM-DD HH24:MI:SS.USTZH:TZM'), {0}::text)"  # the second is for `infinity`
UNREADABLE_TYPE = re.compile(r"bytea|interval|record|.*\[\]")
LONGEST_TIMEOUT = 2**31 - 1  # milliseconds
# It ends the query on the server even if this process is killed. A stricter limit of the database's own stays.
SET_TIMEOUT = (
    "SELECT set_config('statement_timeout', least(nullif(setting::int, 0), {milliseconds})::text, true) "
    "FROM pg_settings WHERE name = 'statement_timeout'"
)


def connect(url: Any) -> Any:
    """An ADBC connection to the database of a SQLAlchemy URL, whose options are libpq's."""
    from adbc_driver_postgresql import dbapi
    from sqlalchemy.dialects.postgresql.psycopg2 import PGDialect_psycopg2

    dialect: Any = PGDialect_psycopg2  # only to turn the URL into libpq's keys, which loads no driver
    settings = {"connect_timeout": 30} | dict(dialect().create_connect_args(url)[1])
    escaped = {key: re.sub(r"['\\]", r"\\\g<0>", str(value)) for key, value in settings.items()}
    return dbapi.connect(" ".join(f"{key}='{value}'" for key, value in escaped.items()))


def read(connection: Any, query: str, request: ReadRequest, origin: str, deadline: Deadline) -> pl.DataFrame:
    """The wanted columns of the query, in a read-only transaction."""
    deadline.cancel_with(connection.adbc_cancel)
    with connection.cursor() as cursor:

        def result_of(statement: str) -> pl.DataFrame:
            deadline.check()
            cursor.execute(statement)
            return cursor.fetch_polars()

        cursor.execute("SET TRANSACTION READ ONLY")
        result_of(SET_TIMEOUT.format(milliseconds=min(math.ceil(1000 * deadline.seconds_left) + 1, LONGEST_TIMEOUT)))
        zone = result_of("SELECT current_setting('TimeZone')").item()
        names = _column_names(connection, query)
        places = request.locate(names, origin)
        result = f"(\n{query}\n) AS result ({', '.join(f'c{place}' for place in range(len(names)))})"
        columns = [f"c{place}" for place in places.values()]
        # A join that matches nothing gives one row of typed nulls, and coalesce turns a domain into its base type.
        asked = ", ".join(f"pg_typeof(coalesce({c}, NULL))::text AS w{index}" for index, c in enumerate(columns))
        types = result_of(f"SELECT {asked} FROM (SELECT) AS one LEFT JOIN {result} ON false").row(0)
        for name, kind in zip(places, types, strict=True):
            if UNREADABLE_TYPE.fullmatch(kind):
                raise InputError(
                    f"{origin}: column {name!r} has the type {kind}. Cast it to text or a number.",
                    cause="bad_value",
                    columns=[name],
                )
        forms = [_selected_as(kind, zone).format(column) for column, kind in zip(columns, types, strict=True)]
        frame = result_of(f"SELECT {', '.join(f'{form} AS w{i}' for i, form in enumerate(forms))} FROM {result}")
    named = zip(places, frame, strict=True)
    return pl.DataFrame({name: _checked(values, f"{origin}: column {name!r}", zone) for name, values in named})


def _column_names(connection: Any, query: str) -> list[str]:
    """Preparing the query runs nothing, and proves that it is one whole statement."""
    with connection.cursor() as cursor:
        cursor.adbc_statement.set_sql_query(query)
        return Schema.from_arrow(cursor.adbc_statement.execute_schema()).names


def _selected_as(kind: str, zone: str) -> str:
    """Only the server knows what a zone such as `localtime` or `UTC+3` means, so it writes those times out."""
    is_shared_zone = re.fullmatch(r"UTC|GMT|\w+/.+", zone) and is_named_zone(zone)
    return WITH_OFFSET if kind == ZONED and not is_shared_zone else SELECTED_AS.get(kind, "{}::text")


def _checked(values: pl.Series, column: str, zone: str) -> pl.Series:
    """A time is put in the session's zone, which decides its period. A column of nulls has no type."""
    if values.null_count() == len(values):
        return pl.repeat(None, len(values), eager=True)
    if values.dtype in (pl.Date, pl.Datetime) and not values.cast(pl.Date).is_between(date.min, date.max).all():
        raise InputError(
            f"{column} holds `infinity`, or a date that is too large. Use nullif() to leave it empty.",
            cause="bad_value",
        )
    is_zoned = isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone
    return values.dt.convert_time_zone(zone) if is_zoned else values
