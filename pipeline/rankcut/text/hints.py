"""Wording shared by error messages."""

from collections.abc import Iterable
from difflib import get_close_matches

SHOWN = 12


def did_you_mean(found: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name or, when none is near, lists them."""
    names = {name.casefold(): name for name in known}
    if nearest := get_close_matches(found.casefold(), names, n=1, cutoff=0.7):
        return f"Did you mean {names[nearest[0]]!r}?"
    if not names:
        return "There are none."
    listed = ", ".join(map(repr, list(names.values())[:SHOWN]))
    return f"Choose from {listed}{f' and {len(names) - SHOWN} more' if len(names) > SHOWN else ''}."
