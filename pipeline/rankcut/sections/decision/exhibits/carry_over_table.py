"""The table of whether each rule's rates held from period to period."""

from rankcut.exhibits.formats import PERCENT, POINTS, RATIO, each
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.decision.records.rules import CarryOver
from rankcut.sections.decision.wording import level
from rankcut.text.messages import say
from rankcut.text.spelling import significant

FINDINGS = {"checked": "held", "contradicted": "changed", "declared": "not settled"}


def carry_over_table(tests: list[CarryOver]) -> Table:
    return Table(
        "carry-over",
        "Did the rates hold from period to period?",
        tests,
        [
            Column("Rule", "rule"),
            Column("Rate", "rate"),
            Column("Finding", lambda test: FINDINGS[test.status]),
            Column("Periods", "earlier", over="Earlier"),
            Column("Rate", "earlier_rate", PERCENT, over="Earlier"),
            Column("Periods", "later", over="Later"),
            Column("Rate", "later_rate", PERCENT, over="Later"),
            Column("Points", "change", POINTS, over="Change"),
            Column("Interval", "interval", POINTS.interval, over="Change"),
            Column("Ratio", "error_ratio", RATIO, over="Errors", on_page=False),
            Column("Interval", "error_ratio_interval", RATIO.interval, over="Errors"),
            Column("Level of the intervals", "level", each(level, "0.000%"), on_page=False),
        ],
        notes=[_meaning(tests[0]), _levels(tests)] if tests else [],
        tone=lambda test: "red" if test.status == "contradicted" else "",
        abridge=Abridge(16, lambda test: -(test.status == "contradicted"), "every change, then the first"),
        on_page=any(test.status == "contradicted" for test in tests),
    )


def _meaning(test: CarryOver) -> str:
    """A run is described by the test that it made, and those of format 1 did not test the ratio."""
    points = significant(100 * test.material_change)
    if test.material_ratio is None:
        return say(
            "A change of {points} percentage points is material. A rate has changed when the change is both "
            "significant and material, and has held only when the intervals exclude a material change. Each row gives "
            "the comparison that says most.",
            points=points,
        )
    return say(
        "“Errors” is the later miss rate or false-alarm rate over the earlier. A factor of {factor} there is material, "
        "as is a change of {points} percentage points. A rate has changed if a material change is clear, and has "
        "held if one is ruled out. Each row gives the comparison that says most.",
        points=points,
        factor=significant(test.material_ratio),
    )


def _levels(tests: list[CarryOver]) -> str:
    widened = sorted({test.level for test in tests if test.level and test.status != "checked"})
    return say(
        "Intervals are 95% where a rate held. The others are widened for the number of comparisons, to {levels}."
        if widened
        else "Intervals are 95%.",
        levels=" or ".join(dict.fromkeys(map(level, widened))),
    )
