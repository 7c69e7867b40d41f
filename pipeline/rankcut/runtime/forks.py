"""An error in place of a hang. A fork has none of its parent's threads, and Polars would wait for them for ever."""

import os
import re
from contextlib import suppress
from pathlib import Path

from rankcut.errors import RankcutError

POLARS_THREAD = re.compile(r"polars-\d+")
_forked_with_threads: set[int] = set()  # the ids of such processes: this one, or those that it descends from


def watch_for_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_note_threads)


def _note_threads() -> None:
    """Linux names each thread. The caller's own use of Polars starts them, as rankcut's does."""
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            if POLARS_THREAD.match(name.read_text(errors="replace")):
                _forked_with_threads.add(os.getpid())


def refuse_dead_threads() -> None:
    """Call it before any use of Polars."""
    if _forked_with_threads - {os.getpid()}:
        raise RankcutError(
            "This process was forked from one that had used Polars, directly or through rankcut, so it would hang. "
            'Start workers with multiprocessing.get_context("spawn"), which ProcessPoolExecutor takes as mp_context, '
            "or use threads."
        )
