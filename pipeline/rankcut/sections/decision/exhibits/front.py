"""What the decision section gives the brief."""

from collections.abc import Iterator

from rankcut.exhibits import slices
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_ADVICE, BEHIND_FINDING, Evidence
from rankcut.sections.decision.records import Decision


def evidence(decision: Decision) -> Iterator[Evidence]:
    action = decision.recommendation.action if decision.recommendation else None
    is_change = action in ("switch", "retune", "depends")
    yield Evidence("unknown-outcomes", BEHIND_ADVICE)
    yield Evidence("savings" if decision.savings else "costs", BEHIND_ADVICE)
    yield Evidence("savings-since-change", BEHIND_ADVICE)
    yield Evidence("rates", BACKGROUND if decision.cells else BEHIND_ADVICE)
    yield Evidence("actions", BEHIND_ADVICE)
    yield Evidence("swaps", BEHIND_FINDING if is_change or decision.outcomes_unknown else BACKGROUND)
    yield Evidence("moves", BEHIND_FINDING if is_change else BACKGROUND)
    yield Evidence("close-calls", BEHIND_ADVICE)
    yield Evidence("ranges", BEHIND_ADVICE)
    yield Evidence("tipping-inputs", BACKGROUND)
    yield Evidence("preference-map", BEHIND_FINDING)
    yield Evidence("capacity-chart", BEHIND_FINDING)
    yield Evidence("cutoffs-chart", BEHIND_FINDING if decision.retune else BACKGROUND)
    if any(test.status == "contradicted" for test in decision.carry_over):
        yield Evidence(f"rates-chart-by-{slices.number_of(decision.slices)}", BEHIND_FINDING)
