"""What the decision section's tables and charts call a cell, a flag and a pass."""

from typing import Any

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.wording import InCell, basis
from rankcut.text.messages import say
from rankcut.text.spelling import quoted


def cell_name(cell: InCell, decision: Decision) -> str:
    """Such as "calm, standard". A scenario or a cost scheme is named only if there are several, so it may be empty."""
    parts = [(cell.scenario, len(decision.scenarios)), (cell.cost_scheme, len(decision.cost_schemes))]
    return ", ".join(name for name, count in parts if count > 1)


def cell_heading(cell: Any, decision: Decision) -> str:
    """Such as "calm: EUR per 1,000 claims"."""
    return ": ".join(filter(None, [cell_name(cell, decision), basis(cell)]))


def flag_meaning(decision: Decision) -> list[str]:
    """A note that ties the words "flagged" and "passed" to the author's own actions, if there are any."""
    if not decision.has_named_actions:
        return []
    passed, flagged, *stronger = map(quoted, decision.actions)
    if stronger:
        return [say("Flagged means any action but {passed}.", passed=passed)]
    return [say("Flagged means {flagged}, and passed means {passed}.", flagged=flagged, passed=passed)]
