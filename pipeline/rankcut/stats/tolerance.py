"""When two computed numbers count as equal. Scores are never compared this way."""

from typing import Any

RELATIVE = 1e-12


def at_most(value: Any, bound: Any) -> Any:
    """`value <= bound`, where a bound that is met exactly is met. It takes numbers or arrays."""
    return value <= bound + RELATIVE * abs(bound)


def difference(a: float, b: float) -> float:
    """`a - b`, but exactly 0 when they count as equal."""
    return 0.0 if abs(a - b) <= RELATIVE * max(abs(a), abs(b)) else a - b
