"""Less of Python's garbage collection."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_is_own_process = False


def collect_rarely() -> None:
    """For a process of rankcut's own. Loading the libraries makes many objects, and none of them is garbage."""
    global _is_own_process
    _is_own_process = True
    gc.set_threshold(100_000)


@contextmanager
def gc_paused() -> Iterator[None]:
    """Page layout and database rows make a great many objects, and looking for cycles among them finds nothing.

    In a caller's process, what is left of them is collected straight afterwards. A process of rankcut's own is spared
    that, since it either ends soon or collects between reports.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if _is_own_process and not gc.get_freeze_count():
            gc.freeze()  # these two count them all as old, which no collection of young objects looks at
            gc.unfreeze()
        if was_enabled:
            gc.enable()
