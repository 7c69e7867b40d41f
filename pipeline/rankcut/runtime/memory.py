"""Keeps freed memory for the next block, in a process of rankcut's own."""

import ctypes
import platform

TRIM_THRESHOLD, MMAP_MAX, ARENA_MAX = -1, -4, -8  # the settings' numbers in glibc's malloc.h


def reuse_freed_memory() -> None:
    """By default glibc hands each large array back to the kernel, which must then wipe the pages of the next one."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in {TRIM_THRESHOLD: 256 << 20, MMAP_MAX: 0, ARENA_MAX: 1}.items():
            ctypes.CDLL(None).mallopt(setting, value)
