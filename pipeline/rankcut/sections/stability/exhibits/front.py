"""What stability gives the first page and the brief."""

from collections.abc import Iterator

from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.table import cited
from rankcut.records.fitness import FitFinding, FitStatus
from rankcut.sections.stability.records import Stability
from rankcut.sections.stability.wording import drift_verdict

DRIFT_NOTICES = ("scores_drifted", "inputs_drifted")


def fit_line(stability: Stability) -> FitFinding:
    """It speaks of every model and input, since a change in the cases bears on them all."""
    compared = [
        psi for psi in (*stability.psi, *stability.input_psi) if not psi.period or psi.period != stability.reference
    ]
    status: FitStatus = "no_finding"
    if stability.drifted:
        status = "concern" if any(drift.is_current for drift in stability.drifted) else "watch"
    elif stability.material_psi is None or all(psi.small for psi in compared):
        status = "not_tested"
    return FitFinding(
        assumptions=cited(compared),
        code="stability",
        status=status,
        text=drift_verdict(stability),
        covers=list(DRIFT_NOTICES),
    )


def evidence(stability: Stability) -> Iterator[Evidence]:
    if any(check.verdict == "differs" for check in stability.unlabelled_checks):
        yield Evidence("unlabelled-checks", BEHIND_FINDING)
    if any(drift.input for drift in stability.drifted):
        yield Evidence("input-shares-chart", BEHIND_FINDING)
    yield Evidence("psi-chart", BEHIND_FINDING if any(drift.model for drift in stability.drifted) else BACKGROUND)
    if stability.event_rate_fall:
        yield Evidence("periods-chart", BEHIND_FINDING)
