"""The wording in force: the reader's own nouns, and the locale in which numbers and dates are written.

Every sentence of a report depends on it, so it is held in a context variable and not passed down. A run sets it from
the config, and whatever words stored results sets it from `results.report`. A thread must be given a copy of the
context, as `runtime.threads` does.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

STARTS_WITH_VOWEL_SOUND = re.compile(
    r"(?i:hour|honest|heir|(?!uni[^dnm]|us[aeu]|uti|eu|one\b)[aeiou])|[FHLMNRSX][A-Z]?[A-Z]\b"
)


@dataclass(frozen=True)
class Wording:
    nouns: Mapping[str, str]  # by their names in a message, such as "events", "Events" and "an_event"
    locale: str | None  # None writes 1,234.5 and 31 December 2026, without loading Babel


def _wording(terms: Mapping[str, Sequence[str]], locale: str | None) -> Wording:
    case, event = terms.get("case", ("case", "cases")), terms.get("event", ("event", "events"))
    defaults = {
        "case": case,
        "event": event,
        "non_event": [f"non-{form}" for form in event],
        "unknown_case": [f"{form} with a missing outcome" for form in case],
    }
    nouns: dict[str, str] = {}
    for name, (one, several) in (defaults | dict(terms)).items():
        nouns |= {name: one, f"{name}s": several, _with_article(name).replace(" ", "_"): _with_article(one)}
    return Wording(nouns | {_capital(name): _capital(noun) for name, noun in nouns.items()}, locale)


def _with_article(noun: str) -> str:
    return f"an {noun}" if STARTS_WITH_VOWEL_SOUND.match(noun) else f"a {noun}"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


_IN_FORCE = ContextVar("wording", default=_wording({}, None))  # noqa: B039 (it is never changed)


def in_force() -> Wording:
    return _IN_FORCE.get()


@contextmanager
def worded(terms: Mapping[str, Sequence[str]], locale: str | None) -> Iterator[None]:
    """Inside the block, sentences use these nouns, each as its singular and plural, and numbers follow this locale."""
    token = _IN_FORCE.set(_wording(terms, locale))
    try:
        yield
    finally:
        _IN_FORCE.reset(token)
