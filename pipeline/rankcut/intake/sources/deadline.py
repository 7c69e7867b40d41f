"""A time limit on work that may block inside a database driver."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

T = TypeVar("T")
CANCEL_WAIT = 5  # seconds; asking a dead server to cancel can block too


class Deadline:
    """The clock starts when it is made."""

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
        """The work's result, or TimeoutError. It runs on a thread that is left behind if it cannot be stopped."""
        outcome: Future[T] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error if self.seconds_left else TimeoutError())

        worker = threading.Thread(target=attempt, name="rankcut-query", daemon=True)
        worker.start()
        try:
            return outcome.result(self.seconds_left)
        finally:
            if not outcome.done():  # the time is up, or the run was interrupted
                self._end = time.monotonic()
                canceller = threading.Thread(target=self._cancel, args=[worker], daemon=True)
                canceller.start()
                canceller.join(CANCEL_WAIT)

    def _cancel(self, worker: threading.Thread) -> None:
        for cancel in self._cancels:
            with suppress(Exception):  # the connection may have closed meanwhile
                cancel()
        worker.join()
