"""The table of limits."""

from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.formats import DECIMAL, SPELT, STATED
from rankcut.exhibits.table import Abridge, Column, Null, Table
from rankcut.sections.limits.records import LimitResult
from rankcut.text import spelling

SEVERITY = {"red": -2, "amber": -1, "not_assessed": 0, "green": 1}


def limit_tables(limits: list[LimitResult]) -> Iterator[Table]:
    def where(limit: LimitResult) -> str:
        if limit.slice is None:
            return "overall"
        return (f"{limit.by}: " if limit.by else "") + slices.label(limit.slice, limit.small)

    def reading(limit: LimitResult) -> str | Null:
        """With enough decimals that it never reads the same as a limit from which it differs."""
        if limit.value is None:
            return Null(limit.undefined.get("value", "It is undefined"))
        distances = [bound for bound in (limit.amber, limit.red) if bound is not None]
        bounds = distances if limit.ideal is None else [limit.ideal + sign * d for d in distances for sign in (-1, 1)]
        return spelling.fixed(limit.value, min(10, max(spelling.apart(limit.value, bound) for bound in bounds)))

    def bad(limit: LimitResult) -> str:
        return {"low": "below", "high": "above"}.get(limit.bad) or f"this far from {spelling.stated(limit.ideal or 0)}"

    yield Table(
        "limits",
        "Each limit and its status",
        sorted(limits, key=lambda limit: SEVERITY[limit.status]),
        [
            Column("Status", lambda limit: limit.status.replace("_", " ")),
            Column("Measure", "title"),
            Column("Of", lambda limit: limit.rule or limit.model),
            Column("Where", where),
            Column("Value", "value", DECIMAL, on_page=False),
            Column("Value", reading, SPELT, in_full=False),
            Column("Breached when", bad),
            Column("Amber", "amber", STATED),
            Column("Red", "red", STATED),
            Column("Finding", "statement", on_page=False),
        ],
        notes=["A value at a limit is within it.", *slices.small_note(limits)],
        tone=attrgetter("status"),
        abridge=Abridge(
            12,
            lambda limit: SEVERITY[limit.status] + 0.5 * (limit.slice is not None),
            "every breach, then those not assessed, then those on the whole sample",
        ),
    )
