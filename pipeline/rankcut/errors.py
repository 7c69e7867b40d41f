"""Failures that a user can act on. Each carries the exit code of the command."""


class RankcutError(Exception):
    """The environment failed: a full disk, a missing library, a database that is down."""

    exit_code = 1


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


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised like Ctrl-C so that the same clean-up runs."""
