"""Work that may block inside a library, such as a query or a download, and a time limit on it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

T = TypeVar("T")
CANCEL_WAIT = 5  # seconds; asking a dead server to cancel can block too


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start the work on a thread that the process does not wait for, so that a signal still ends the run at once."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, name="rankcut-background", daemon=True).start()
    return outcome


class Deadline:
    """A time limit, whose clock starts when it is made."""

    def __init__(self, limit: timedelta) -> None:
        self.seconds = limit.total_seconds()
        self._end = time.monotonic() + self.seconds
        self._cancels: list[Callable[[], object]] = []

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def check(self) -> None:
        if not self.seconds_left:
            raise TimeoutError

    def cancel_with(self, cancel: Callable[[], object] | None) -> None:
        """Name a way to stop the work from another thread, if the driver has one."""
        if cancel:
            self._cancels.append(cancel)

    def run(self, work: Callable[[], T]) -> T:
        """The work's result, or TimeoutError. Work that cannot be cancelled is left behind."""
        outcome = in_background(work)
        try:
            return outcome.result(self.seconds_left)
        except Exception:
            self.check()  # the server's own limit may have ended it first
            raise
        finally:
            if not outcome.done():  # the time is up, or the run was interrupted
                self._end = time.monotonic()
                wait([in_background(lambda: self._cancel(outcome))], CANCEL_WAIT)

    def _cancel(self, outcome: Future[T]) -> None:
        for cancel in self._cancels:
            with suppress(Exception):  # the connection may have closed meanwhile
                cancel()
        wait([outcome])
