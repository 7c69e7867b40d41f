"""Failures that a user can act on. Each carries the exit code of the command."""

from collections.abc import Iterable
from typing import Literal, Self

Cause = Literal[
    "missing_file",
    "stale_file",
    "file_changed",
    "unreadable_file",
    "missing_column",
    "missing_value",
    "bad_value",
    "no_rows",
    "no_outcomes",
    "repeated_id",
    "one_class",
    "database_down",
    "query_failed",
    "variable_not_set",
    "disk_full",
    "output_not_writable",
    "pdf_left_out",
    "earlier_run",
    "design_file",
    "missing_library",
    "charts_failed",
    "killed",
]


class RankcutError(Exception):
    """The environment failed: a full disk, a missing library, a database that is down.

    The message may quote a row. `cause` and `columns` say what went wrong without doing so, for code to act on.
    """

    exit_code = 1

    def __init__(self, message: str, *, cause: Cause | None = None, columns: Iterable[str | None] = ()) -> None:
        super().__init__(message)
        self.cause: Cause | None = cause
        self.columns = tuple(filter(None, columns))

    def reworded(self, message: str) -> Self:
        """The same failure, with another message."""
        self.args = (message,)
        return self


class InputError(RankcutError):
    """The config or the data is wrong. The message says where, what was found and what to do."""

    exit_code = 2


class SettingError(InputError):
    """An analysis cannot follow a setting. The workflow puts its file and line before the message."""

    def __init__(self, message: str, location: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.location = location


class DeliveryError(RankcutError):
    """The report is whole, but its email did not reach everyone."""

    exit_code = 4


class VerificationError(RankcutError):
    """A run folder differs from its manifest, or from its inputs."""

    exit_code = 5


class SeriesWarning(UserWarning):
    """A run was sealed, but it may belong to another series than the one it was filed in. See `report.series`."""


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised like Ctrl-C so that the same clean-up runs."""
