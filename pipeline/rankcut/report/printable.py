"""Characters that cannot be printed, or that would reorder the text around them, become visible escapes.

An escape keeps two different names different, which dropping the character would not.
"""

import re
from typing import TypeVar

from pydantic import BaseModel

UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ue000-\uf8ff\ufdd0-\ufdef\ufeff\ufff9-\ufffb\ufffe\uffff]"
)
IN_JSON = re.compile(rf"\\[ubf]|{UNPRINTABLE.pattern}")  # JSON writes control characters as escapes
T = TypeVar("T")


def printable(value: T) -> T:
    """A record, or any part of one, with every text in it made printable."""
    if isinstance(value, str):
        return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], value)  # type: ignore[return-value]
    if isinstance(value, BaseModel):
        if not IN_JSON.search(value.model_dump_json()):  # far quicker than visiting every value
            return value
        return value.model_copy(update={name: printable(item) for name, item in vars(value).items()})
    if isinstance(value, dict):
        return {key: printable(item) for key, item in value.items()}  # type: ignore[return-value]
    if isinstance(value, list) and value and not isinstance(value[0], float | tuple):
        return [printable(item) for item in value]  # type: ignore[return-value]
    return value
