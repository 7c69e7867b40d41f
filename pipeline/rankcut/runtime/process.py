"""Settings of the process: the libraries' threads and memory, garbage collection, and a guard against forks."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from rankcut.errors import RankcutError

TRIM_THRESHOLD, MMAP_MAX, ARENA_MAX = -1, -4, -8  # the settings' numbers in glibc's malloc.h


def tune_process() -> None:
    """Set up a process of rankcut's own, before the libraries load. A caller's process is left as it is."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # rankcut uses one, and the others spin while they wait
    gc.set_threshold(100_000)  # loading the libraries makes many objects, and none of them is garbage
    if platform.libc_ver()[0] == "glibc":
        # By default it hands each large array back to the kernel, which must then wipe the pages of the next one.
        # Keeping them saves about 8% of the processor time at ten million rows.
        for setting, value in {TRIM_THRESHOLD: 256 << 20, MMAP_MAX: 0, ARENA_MAX: 1}.items():
            ctypes.CDLL(None).mallopt(setting, value)


@contextmanager
def gc_paused() -> Iterator[None]:
    """Page layout and database rows make a great many objects, and looking for cycles among them finds nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def _first_user() -> int:
    return os.getpid()


def refuse_forked_process() -> None:
    """Call it before any use of Polars. A fork has none of its parent's threads, and would wait for them for ever."""
    if _first_user() != os.getpid():
        raise RankcutError(
            "This process was forked from one that had used rankcut, so Polars would hang in it. "
            'Start workers with multiprocessing.get_context("spawn"), which ProcessPoolExecutor takes as mp_context, '
            "or use threads."
        )
