"""Why a run failed, in words that may be emailed.

A message about the data quotes the values, ids and lines at fault, so none of its text is passed on. It only selects
one of the sentences here, and the settings and columns to name, whose spelling comes from the config. An address
in the config may carry a key or a signature, so none is repeated.
"""

import os
import re
from collections.abc import Iterator

from rankcut.config.job import ConfigError, Job
from rankcut.errors import DeliveryError, InputError, RankcutError, Terminated

QUOTED = re.compile(r"""(?<!\w)('.*?'|".*?")(?!\w)""")
VALUE = re.compile(rf"{QUOTED.pattern}|\S+")
# An address with more than its scheme, a query string, a connection string, or a name and password before an @.
MAY_HOLD_KEY = re.compile(r"://[^\s,.]|[?&;#]\S*=|\S:\S*@|(key|secret|token|password|pwd|sig\w*)=", re.IGNORECASE)
CAUSES = {  # the first pattern that is found in the message, outside quotes, gives the cause
    r"no such file|empty folder": "An input file is missing.",
    r"was last changed": "An input file is older than data.max_age allows.",
    r"changed during the run": "An input file was being written during the run.",
    r"names the column": "A column that the config names is missing from the input.",
    r"column .* is empty": "A row lacks a required value.",
    r"(?m)is empty(\.$|: it has no)|gave no rows|no row is left": "The input has no rows to use.",
    r"must be unique": "An id occurs more than once.",
    r"events and non-events are needed": "The rows hold only events, or only non-events.",
    r"column \S+ (is|has|holds)": "A column holds a value that is not allowed there.",
    r"database .* cannot be reached": "The database cannot be reached.",
    r"data\.query failed": "The database refused the query, or broke off.",
    r"is not set": "An environment variable that the config names is not set.",
    r"No space left|quota": "The disk is full.",
    r"cannot be written": "The output folder cannot be written.",
    r"needs pdf in --format": "The email attaches the PDF, but --format leaves it out.",
    r"report\.compare_with": "The earlier run to compare with cannot be opened.",
    r"report\.(logo|templates|word_template)": "The logo or a template cannot be used.",
    r"Pango|No installed font|Install rankcut": "A library or a font is missing.",
    r"charts could not be drawn": "The charts could not be drawn.",
    r"process was killed": "Its process was killed, perhaps for lack of memory.",
    r"cannot be read|cut off|, line \d|is not \S+ text": "An input file is unreadable, damaged or cut off.",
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
    unquoted = QUOTED.sub("''", message)
    general = "The config or the data was refused." if isinstance(error, InputError) else "The environment failed."
    lines = [next((cause for pattern, cause in CAUSES.items() if re.search(pattern, unquoted)), general)]
    places = (job.at(*location) for location in job.document.lines if _line_is_named(job, location, message))
    if settings := [place for place in dict.fromkeys(places) if re.search(rf"{re.escape(place)}(?![\w.\[])", message)]:
        lines.append(f"Setting: {'; '.join(settings)}")
    if columns := [text for text in dict.fromkeys(_texts(job.document.values)) if f"column {text!r}" in message]:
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
