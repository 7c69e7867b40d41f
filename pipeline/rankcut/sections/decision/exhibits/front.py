"""What the decision section gives the brief."""

from collections.abc import Iterator

from rankcut.exhibits import slices
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_ADVICE, BEHIND_FINDING, Evidence
from rankcut.sections.decision.records import Decision


def evidence(decision: Decision) -> Iterator[Evidence]:
    action = decision.recommendation.action if decision.recommendation else None
    yield Evidence("rates", BACKGROUND if decision.cells else BEHIND_ADVICE)
    yield Evidence("savings" if decision.savings else "costs", BEHIND_ADVICE)
    yield Evidence(
        "savings-since-change",
        BEHIND_FINDING if decision.since_change and decision.since_change.differs else BACKGROUND,
    )
    yield Evidence("swaps", BEHIND_FINDING if action in ("switch", "depends") else BACKGROUND)
    yield Evidence("close-calls", BEHIND_ADVICE if action in (None, "undecided") else BACKGROUND)
    yield Evidence("ranges", BEHIND_ADVICE)
    yield Evidence("tipping-points", BACKGROUND)
    yield Evidence("preference-map", BEHIND_FINDING)
    yield Evidence("cutoffs-chart", BEHIND_FINDING if decision.threshold_moves else BACKGROUND)
    if any(test.status == "contradicted" for test in decision.carry_over):
        yield Evidence(f"rates-chart-by-{slices.number_of(decision.slices)}", BEHIND_FINDING)
