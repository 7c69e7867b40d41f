"""Whole sentences with named values, in the reader's own nouns.

A message may name `{case}`, `{cases}`, `{a_case}`, `{event}`, `{events}`, `{an_event}`, `{non_event}`, `{non_events}`,
`{a_non_event}` and `{unknown_cases}`, and each of these with a capital, such as `{Events}`. They become the nouns in
`report.terms`.
"""

import re
from typing import Literal

from rankcut.text.spelling import counted, quoted
from rankcut.text.wording import in_force

Term = Literal["case", "event", "non_event", "unknown_case"]
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def say(message: str, /, **values: object) -> str:
    """The message with its values and nouns filled in.

    The message is our own text. Anything that a user wrote goes in as a value, where braces mean nothing.

    >>> say("{rule} catches {caught} of the {total} {events}.", rule="{A}", caught=7, total=9)
    '{A} catches 7 of the 9 events.'
    """
    return message.format_map({**in_force().nouns, **values})


def sentences(*each: str | Literal[False] | None) -> str:
    """Whole sentences as one paragraph, without those that do not apply.

    >>> sentences("It holds.", 1 > 2 and "It is odd.", "Sign it.")
    'It holds. Sign it.'
    """
    return " ".join(sentence for sentence in each if sentence)


def with_remarks(title: str, *remarks: str | Literal[False]) -> str:
    """A title, followed in brackets by the remarks that apply.

    >>> with_remarks("The lowest AUC is 0.7", False, "small groups aside")
    'The lowest AUC is 0.7 (small groups aside)'
    """
    found = "; ".join(remark for remark in remarks if remark)
    return f"{title} ({found})" if found else title


def places_for(action: str, capacity: float) -> str:
    """Such as "500 places for “review”". A capacity is counted in places throughout the report."""
    return say("{places} for {action}", places=counted(capacity, "place"), action=quoted(action))


def how_many(number: float, term: Term) -> str:
    """Such as "1 fraud" or "1,200 frauds"."""
    nouns = in_force().nouns
    return counted(number, nouns[term], nouns[f"{term}s"])


def with_nouns(declared: str) -> str:
    """For text that is declared before any config is read. Other braces, as in a formula, are left as they are."""
    nouns = in_force().nouns
    return PLACEHOLDER.sub(lambda found: nouns.get(found[1], found[0]), declared)


class DeclaredText:
    """A required dataclass field that holds a message, and is read with the nouns in force."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._stored = f"_{name}"

    def __set__(self, instance: object, message: str) -> None:
        vars(instance)[self._stored] = message

    def __get__(self, instance: object, owner: type) -> str:
        if instance is None:
            raise AttributeError  # which tells `dataclass` that the field has no default
        return with_nouns(vars(instance)[self._stored])
