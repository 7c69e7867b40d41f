"""Connect to the database that an environment variable names, without ever repeating its connection string."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from rankcut.errors import InputError, RankcutError
from rankcut.intake.sources import postgres
from rankcut.intake.sources.files import missing_extra_error

POSTGRESQL = ("postgres", "postgresql", "postgresql+psycopg")  # the schemes that ADBC serves; SQLAlchemy has the rest
# A driver's words on a failed connection may quote any part of the string, so only these fixed ones are passed on.
CAUSES = {
    r"invalid connection option|invalid \w+ value": "it has an option that the driver does not know",
    r"password|authenticat|access denied|login": "the log-in was refused",
    r"refused|no such file": "nothing is listening there",
    r"resolve|translate host|not known": "the host is unknown",
    r"timeout|timed out": "it did not answer in time",
    r"does not exist|unknown database|unable to open": "the database or user does not exist",
    r"ssl|tls|certificate": "TLS could not be set up",
}


@contextmanager
def connected(variable: str) -> Iterator[tuple[Any, list[str]]]:
    """A connection of ADBC or of SQLAlchemy, which is never committed, and the texts to keep out of messages."""
    if not (string := os.environ.get(variable, "").strip()):
        raise InputError(
            f"The environment variable {variable} is not set. It must hold the connection string.",
            cause="variable_not_set",
        )
    try:
        import sqlalchemy
    except ImportError:
        raise missing_extra_error("data.query", "database") from None
    try:
        url = sqlalchemy.make_url(string)
        if url.get_backend_name() == "sqlite" and url.database:
            address = url.database if "uri" in url.query else Path(url.database).absolute().as_uri()
            url = url.set(database=address, query={**url.query, "mode": "ro", "uri": "true"})
        if url.drivername in POSTGRESQL:
            connection = postgres.connect(url)
        else:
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
        try:
            yield connection, [string, *spellings]
        finally:
            connection.close()
        return
    raise RankcutError(f"The database that {variable} names cannot be reached: {failure}.", cause="database_down")
