"""Characters that cannot be printed, or that would reorder the text around them, become visible escapes.

An escape keeps two different names different, which dropping the character would not.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pydantic import BaseModel

UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ue000-\uf8ff\ufdd0-\ufdef\ufeff\ufff9-\ufffb\ufffe\uffff]"
)
IN_JSON = re.compile(rf"\\[ubf]|{UNPRINTABLE.pattern}")  # JSON writes control characters as escapes
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
QUOTED = re.compile("(?<=“)[^“”]+(?=”)")
ISOLATE, END_ISOLATE = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
LONGEST_VALUE = 60
T = TypeVar("T")


def printable(value: T) -> T:
    """A record, or any part of one, with every text in it made printable."""
    return _with_texts(value, IN_JSON, lambda text: UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text))


def isolated(value: T) -> T:
    """The same with each Hebrew or Arabic name set apart, so that its words keep their order in an English line."""

    def isolate(name: str) -> str:
        return f"{ISOLATE}{name}{END_ISOLATE}" if RIGHT_TO_LEFT.search(name) else name

    def in_text(text: str) -> str:
        return QUOTED.sub(lambda found: isolate(found[0]), text) if "“" in text or "\n" in text else isolate(text)

    return _with_texts(value, RIGHT_TO_LEFT, in_text)


def shortened(value: T, names: Iterable[str]) -> T:
    """The same with each of these names cut to a line or so. Names that then read alike are numbered."""
    short: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for name in dict.fromkeys(name for name in names if len(name) > LONGEST_VALUE):
        seen[start := f"{name[: LONGEST_VALUE - 5].rstrip()}…"] += 1
        short[name] = start if seen[start] == 1 else f"{start} ({seen[start]})"
    if not short:
        return value
    longest_first = sorted(short, key=len, reverse=True)

    def in_text(text: str) -> str:
        for name in longest_first if len(text) > LONGEST_VALUE else ():
            text = text.replace(name, short[name])
        return text

    return _with_texts(value, re.compile(""), in_text)


def _with_texts(value: Any, sign: re.Pattern[str], change: Callable[[str], str]) -> Any:
    """`sign` finds, in a record's JSON, whether it needs any change. That is far quicker than visiting every value."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, BaseModel):
        if not sign.search(value.model_dump_json()):
            return value
        return value.model_copy(update={name: _with_texts(item, sign, change) for name, item in vars(value).items()})
    if isinstance(value, dict):
        return {key: _with_texts(item, sign, change) for key, item in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], float | tuple):
        return [_with_texts(item, sign, change) for item in value]
    return value
