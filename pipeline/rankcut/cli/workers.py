"""A small pool of worker processes, each of which loads the libraries once and then takes one task after another.

Workers are spawned and never forked, since a fork of a process that has used Polars can deadlock. The standard pools do
not suit: when a worker is killed, `ProcessPoolExecutor` fails every task, and `multiprocessing.Pool` waits for ever.
"""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any, TypeVar

from rankcut.cli.failures import stop_signal
from rankcut.errors import Terminated
from rankcut.runtime.garbage import collect_rarely
from rankcut.runtime.tuning import tune_process

Task = TypeVar("Task")
Result = TypeVar("Result")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def in_worker_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Generator[Result | None, None, None]:
    """The result of each task in order, or None for a task whose process was killed. Close it to end the workers."""
    processes: dict[Any, BaseProcess] = {}  # by the connection to each
    busy: dict[Any, int] = {}  # the number of the task that each connection has
    idle: list[Any] = []
    results: dict[int, Result | None] = {}
    started, stop_with = 0, signal.SIGINT
    try:
        for number in range(len(tasks)):
            while True:
                while started < len(tasks) and len(busy) < workers:
                    connection = idle.pop() if idle else _start_worker(work, processes)
                    busy[connection] = started
                    with suppress(OSError):  # a worker that has died is noticed when its answer is read
                        connection.send(tasks[started])
                    started += 1
                if number in results:
                    break
                ready = wait(list(busy))
                for connection in [connection for connection in busy if connection in ready]:
                    finished = busy.pop(connection)
                    try:
                        results[finished] = connection.recv()
                        idle.append(connection)
                    except (EOFError, OSError):
                        results[finished] = None
            yield results.pop(number)
    except KeyboardInterrupt as stop:
        stop_with = stop_signal(stop)
        raise
    finally:
        for connection, process in processes.items():
            if connection in busy and process.pid and process.is_alive():
                os.kill(process.pid, stop_with)
            connection.close()
        for process in processes.values():
            process.join()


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
    collect_rarely()
    tune_process()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        for number in STOP_SIGNALS:
            signal.signal(number, _stop_once)
        while True:
            connection.send(work(connection.recv()))
    gc.freeze()  # spares the time that Python would spend on objects about to vanish


def _stop_once(number: int, frame: FrameType | None) -> None:
    """A terminal or systemd signals every process, and the command passes that on. The second must not cut clean-up."""
    for other in STOP_SIGNALS:
        signal.signal(other, lambda *_: None)
    raise Terminated if number == signal.SIGTERM else KeyboardInterrupt
