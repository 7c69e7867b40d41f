"""A small pool of worker processes, each of which loads the libraries once and then takes one task after another.

Workers are spawned and never forked, since a fork of a process that has used Polars can deadlock. The standard pools do
not suit: when a worker is killed, `ProcessPoolExecutor` fails every task, and `multiprocessing.Pool` waits for ever.
"""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any, Generic, Self, TypeVar

from rankcut.cli.failures import stop_signal
from rankcut.errors import Terminated
from rankcut.runtime.process import tune_process

Task = TypeVar("Task")
Result = TypeVar("Result")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class WorkerPool(Generic[Task, Result]):
    """Runs `work` on each task. Leaving its `with` block stops the workers, and keeps what they still answer."""

    def __init__(self, work: Callable[[Task], Result], tasks: Sequence[Task], workers: int) -> None:
        self._work, self._workers, self._waiting = work, workers, deque(enumerate(tasks))
        self._processes: dict[Any, BaseProcess] = {}  # by the connection to each
        self._busy: dict[Any, int] = {}  # the number of the task that each connection has
        self._idle: list[Any] = []
        self.results: dict[int, Result | None] = {}  # by the task's number; None if its process ended first

    def __enter__(self) -> Self:
        return self

    def result(self, number: int) -> Result | None:
        """Wait for one task, and keep the workers busy meanwhile."""
        self._hand_out()
        while number not in self.results:
            for connection in wait(list(self._busy)):
                self._collect(connection)
            self._hand_out()
        return self.results[number]

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        stop_with = stop_signal(error) if isinstance(error, KeyboardInterrupt) else signal.SIGINT
        for connection in self._busy:
            if (process := self._processes[connection]).pid and process.is_alive():
                os.kill(process.pid, stop_with)
        for connection in list(self._busy):
            self._collect(connection)
        for connection in self._processes:
            connection.close()
        for process in self._processes.values():
            process.join()

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < self._workers:
            connection = self._idle.pop() if self._idle else _start_worker(self._work, self._processes)
            self._busy[connection], task = self._waiting.popleft()
            with suppress(OSError):  # a worker that has died is noticed when its answer is read
                connection.send(task)

    def _collect(self, connection: Any) -> None:
        try:
            self.results[self._busy[connection]] = connection.recv()
            self._idle.append(connection)
        except (EOFError, OSError):
            self.results.setdefault(self._busy[connection], None)
        del self._busy[connection]


def _start_worker(work: Callable[[Any], Any], processes: dict[Any, BaseProcess]) -> Any:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        process = context.Process(target=_serve, args=(work, theirs))
        process.start()
    processes[ours] = process
    return ours


def _serve(work: Callable[[Any], Any], connection: Connection) -> None:
    """A worker's life. It ends when the connection closes, as it also does if the command itself is killed."""
    tune_process()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        _await_stop()
        while True:
            task = connection.recv()
            _await_stop()
            connection.send(work(task))
    gc.freeze()  # spares the time that Python would spend on objects about to vanish


def _await_stop() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, _stop_once)


def _stop_once(number: int, frame: FrameType | None) -> None:
    """A terminal or systemd signals every process, and the command passes that on. The second must not cut clean-up."""
    for other in STOP_SIGNALS:
        signal.signal(other, lambda *_: None)
    raise Terminated if number == signal.SIGTERM else KeyboardInterrupt
