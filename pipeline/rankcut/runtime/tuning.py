"""Settings for the libraries, in a process of rankcut's own. They must be made before those are loaded."""

import ctypes
import os
import platform

TRIM_THRESHOLD, MMAP_MAX, ARENA_MAX = -1, -4, -8  # the settings' numbers in glibc's malloc.h


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # rankcut uses one, and the others spin while they wait
    os.environ.setdefault("POLARS_THP", "1")  # huge pages, so half as many page faults
    _reuse_freed_memory()


def _reuse_freed_memory() -> None:
    """By default glibc hands each large array back to the kernel, which must then wipe the pages of the next one."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in {TRIM_THRESHOLD: 256 << 20, MMAP_MAX: 0, ARENA_MAX: 1}.items():
            ctypes.CDLL(None).mallopt(setting, value)
