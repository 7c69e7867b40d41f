"""Where a stored results.json differs from one computed again. Only what was stored is compared."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose
from typing import Any

# Another processor or library may round the last digits differently. Whole counts must be equal.
RELATIVE, ABSOLUTE = 1e-9, 1e-12
NAMING_KEYS = (  # the text under these keys tells a list's records apart
    *("name", "id", "code", "metric", "a", "b", "model", "rule", "rate", "scenario", "cost_scheme"),
    *("by", "value", "slice", "period", "subject", "measure"),
)


@dataclass(frozen=True)
class Difference:
    field: str  # such as `ranking.models.auc`
    place: str  # the same with the names of the records, such as `ranking.models[champion].auc`
    stored: Any
    fresh: Any

    def __str__(self) -> str:
        return f"{self.place} is {_shown(self.stored)} in the run, but {_shown(self.fresh)} when computed again."


def differences(stored: Any, fresh: Any, field: str = "", place: str = "") -> Iterator[Difference]:
    """A key that only `fresh` has is no difference, since a later release may have added it."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key, value in stored.items():
            yield from differences(value, fresh.get(key), f"{field}.{key}".lstrip("."), f"{place}.{key}".lstrip("."))
    elif _is_records(stored) and _is_records(fresh):
        keys = [key for key in NAMING_KEYS if not stored or key in stored[0]]
        then, now = _by_name(stored, keys), _by_name(fresh, keys)
        for name in then | now:
            yield from differences(then.get(name), now.get(name), field, f"{place}[{name}]")
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for index, (old, new) in enumerate(zip(stored, fresh, strict=True)):
            yield from differences(old, new, field, f"{place}[{index}]")
    elif not _is_equal(stored, fresh):
        yield Difference(field, place, stored, fresh)


def _is_equal(stored: Any, fresh: Any) -> bool:
    if isinstance(stored, float) and isinstance(fresh, float):
        return isclose(stored, fresh, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return stored == fresh


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _by_name(records: list[dict[str, Any]], keys: list[str]) -> dict[str, dict[str, Any]]:
    """Records are matched by name, so that one more or fewer does not shift the rest. Namesakes are numbered."""
    seen: Counter[str] = Counter()
    named = {}
    for record in records:
        name = ", ".join(record[key] for key in keys if isinstance(record.get(key), str))
        seen[name] += 1
        named[name if name and seen[name] == 1 else f"{name} #{seen[name]}".lstrip()] = record
    return named


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "absent or null" if value is None else "a record" if isinstance(value, dict) else repr(value)
