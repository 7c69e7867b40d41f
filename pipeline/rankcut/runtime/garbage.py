"""Less of Python's garbage collection."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """For a process of rankcut's own. Loading the libraries makes many objects, and none of them is garbage."""
    gc.set_threshold(100_000)


@contextmanager
def gc_paused() -> Iterator[None]:
    """Page layout and database rows make a great many objects, and looking for cycles among them finds nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # count them all as old, or the next allocation would collect them at once
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
