"""Wording shared by error messages."""

from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_LIST = 200  # more names than anyone would read, as in a folder of thousands of files
NEAREST_SHOWN = 10


def did_you_mean(found: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name or, when none is near, lists them all."""
    names = list(dict.fromkeys(known))
    if nearest := nearest_names(found, names):
        return f"Did you mean {nearest[0]!r}?"
    if not names:
        return "There are none."
    if len(names) > LONGEST_LIST:
        nearest = nearest_names(found, names, most=NEAREST_SHOWN, similarity=0)
        return f"Of the {len(names):,} choices, the nearest are {', '.join(map(repr, nearest))}."
    return f"Choose from {', '.join(map(repr, names))}."


def nearest_names(found: str, known: Iterable[str], most: int = 1, similarity: float = 0.7) -> list[str]:
    """The known names that are spelled most like `found`, whatever their letter case."""
    names = {name.casefold(): name for name in known}
    return [names[key] for key in get_close_matches(found.casefold(), names, n=most, cutoff=similarity)]
