"""Why a run failed, in words that may be emailed.

A message about the data quotes the values, ids and lines at fault, so none of its text is passed on. The error's
cause selects one of the sentences here. Settings and columns are named only as the config spells them. An address
in the config may carry a key or a signature, so none is repeated.
"""

import os
import re
from collections.abc import Iterator

from rankcut.config.job import ConfigError, Job
from rankcut.errors import Cause, DeliveryError, InputError, RankcutError, Terminated

VALUE = re.compile(r"""(?<!\w)('.*?'|".*?")(?!\w)|\S+""")
# An address with more than its scheme, a query string, a connection string, or a name and password before an @.
MAY_HOLD_KEY = re.compile(r"://[^\s,.]|[?&;#]\S*=|\S:\S*@|(key|secret|token|password|pwd|sig\w*)=", re.IGNORECASE)
CAUSES: dict[Cause, str] = {
    "missing_file": "An input file is missing.",
    "stale_file": "An input file is older than data.max_age allows.",
    "file_changed": "An input file was being written during the run.",
    "unreadable_file": "An input file is unreadable, damaged or cut off.",
    "missing_column": "A column that the config names is missing from the input.",
    "missing_value": "A row lacks a required value.",
    "bad_value": "A column holds a value that is not allowed there.",
    "no_rows": "The input has no rows to use.",
    "no_outcomes": "No row has an outcome.",
    "repeated_id": "An id occurs more than once.",
    "one_class": "The rows all have the same outcome.",
    "database_down": "The database cannot be reached.",
    "query_failed": "The database refused the query, or broke off.",
    "variable_not_set": "An environment variable that the config names is not set.",
    "disk_full": "The disk is full.",
    "output_not_writable": "The output folder cannot be written.",
    "pdf_left_out": "The email attaches the PDF, but --format leaves it out.",
    "earlier_run": "The earlier run to compare with cannot be opened.",
    "design_file": "The logo or a template cannot be used.",
    "missing_library": "A library or a font is missing.",
    "charts_failed": "The charts could not be drawn.",
    "killed": "Its process was killed, perhaps for lack of memory.",
}


def cause_without_data(error: BaseException, job: Job) -> list[str]:
    """Paragraphs that say what went wrong, and hold nothing that was read from a row."""
    if isinstance(error, DeliveryError):  # it comes from a sealed run and the mail server
        return str(error).split("\n")
    if isinstance(error, ConfigError):  # it arises before any row is read, but quotes the config's values
        return [VALUE.sub(_unless_secret, line) for line in str(error).split("\n")]
    if not isinstance(error, RankcutError):
        return [_unplanned(error)]
    message = str(error)
    general = "The config or the data was refused." if isinstance(error, InputError) else "The environment failed."
    lines = [CAUSES[error.cause] if error.cause else general]
    places = (job.at(*location) for location in job.document.lines if _line_is_named(job, location, message))
    if settings := [place for place in dict.fromkeys(places) if re.search(rf"{re.escape(place)}(?![\w.\[])", message)]:
        lines.append(f"Setting: {'; '.join(settings)}")
    if columns := [text for text in dict.fromkeys(_texts(job.document.values)) if text in error.columns]:
        lines.append(f"Column: {', '.join(columns)}")
    if paths := [path for path in (job.config.data.path if job.config.data else ()) if not MAY_HOLD_KEY.search(path)]:
        lines.append(f"Input: {', '.join(paths)}")
    return lines


def _unless_secret(value: re.Match[str]) -> str:
    return "(not repeated here)" if MAY_HOLD_KEY.search(value[0]) else value[0]


def _unplanned(error: BaseException) -> str:
    if isinstance(error, Terminated):
        return "It was stopped by SIGTERM, as a scheduler's time limit or a shutdown does."
    if isinstance(error, MemoryError):
        return "It ran out of memory."
    if isinstance(error, ImportError):
        return "A library is missing or broken."
    if isinstance(error, OSError) and error.errno:
        return f"The operating system reported: {os.strerror(error.errno)}."
    return f"It stopped on an unexpected {type(error).__name__}."


def _line_is_named(job: Job, location: tuple[str | int, ...], message: str) -> bool:
    return f"{job.document.name}:{job.document.line(location)}:" in message


def _texts(values: object) -> Iterator[str]:
    """Every value written in the config."""
    if isinstance(values, str):
        yield values
    elif isinstance(values, list | dict):
        for item in values.values() if isinstance(values, dict) else values:
            yield from _texts(item)
