"""What stability gives the first page and the brief. A model's line covers its own scores, and all the inputs."""

from collections.abc import Iterator, Sequence

from rankcut.exhibits.fitness import BEHIND_FINDING, Evidence
from rankcut.exhibits.table import cited, grouped
from rankcut.records.fitness import FitFinding, FitStatus, gravity
from rankcut.sections.stability.records import DriftVerdict, InputPsi, Psi, Stability
from rankcut.sections.stability.wording import drift_in_words, reference_in_words
from rankcut.text.messages import say
from rankcut.text.spelling import quoted, significant, stated

Compared = Psi | InputPsi
STATUSES: dict[DriftVerdict, FitStatus] = {"slight": "watch", "unsettled": "cannot_tell", "steady": "no_finding"}
MESSAGES = {  # by verdict, and whether it is of an input
    ("slight", False): "Scores have moved, compared with {reference}.",
    ("slight", True): "The input {name} has moved, compared with {reference}.",
    ("unsettled", False): "There are too few {cases} to tell whether scores have drifted from {reference}.",
    ("unsettled", True): "There are too few {cases} to tell whether the input {name} has drifted from {reference}.",
    ("steady", False): "Scores have not drifted from {reference}.",
    ("steady", True): "The input {name} has not drifted from {reference}.",
}


def findings(stability: Stability, model: str | None) -> list[FitFinding]:
    scores = [psi for psi in stability.psi if psi.model == model]
    columns: list[Sequence[Compared]] = [scores, *grouped(stability.input_psi, "input").values()]
    compared = [main for records in columns if (main := _main_comparison(records, stability))]
    if not compared or stability.material_psi is None:
        return [FitFinding(assumptions=[], code="drift", status="not_tested", text=_why_untested(stability, compared))]
    found = list(_drift(stability, model))
    # Scores speak first, and of the inputs the one that moved most.
    compared.sort(key=lambda record: (isinstance(record, InputPsi), -(record.value or 0)))
    drifted = {(drift.model, drift.input) for drift in stability.drifted}
    undrifted = [
        each for each in compared if (getattr(each, "model", None), getattr(each, "input", None)) not in drifted
    ]
    for verdict in STATUSES:
        if first := next((record for record in undrifted if _verdict(record) == verdict), None):
            found.append(_without_drift(first, verdict, stability))
    return found


def drift_verdict(stability: Stability) -> str:
    """Whether any model's scores, or any input, have drifted."""
    groups = [[drift for drift in stability.drifted if bool(drift.input) == of_inputs] for of_inputs in (False, True)]
    if stability.drifted:
        return " ".join(drift_in_words(group, stability) for group in groups if group)
    models: list[str | None] = [*grouped(stability.psi, "model")] or [None]
    found = [finding for model in models for finding in findings(stability, model)]
    return min(found, key=lambda finding: gravity(finding.status)).text


def _main_comparison(records: Sequence[Compared], stability: Stability) -> Compared | None:
    """The whole sample against a reference sample, or else the latest period that settles something."""
    compared = [record for record in records if record.period is None or record.period != stability.reference]
    return max(
        reversed(compared), key=lambda record: (record.period is None, _verdict(record) != "unsettled"), default=None
    )


def _verdict(record: Compared) -> DriftVerdict:
    """Formats 1 and 2 stored none."""
    return record.verdict or ("unsettled" if record.small else "steady")


def _drift(stability: Stability, model: str | None) -> Iterator[FitFinding]:
    of_scores = [drift for drift in stability.drifted if drift.model]
    for code, drifted in (
        ("scores_drifted", [drift for drift in of_scores if drift.model == model]),
        ("inputs_drifted", [drift for drift in stability.drifted if drift.input]),
    ):
        if drifted:
            is_whole_notice = drifted[0].input or drifted == of_scores
            yield FitFinding(
                assumptions=cited(drifted),
                code=code,
                status="concern" if any(drift.is_current for drift in drifted) else "watch",
                text=drift_in_words(drifted, stability, name_models=False),
                covers=[code] if is_whole_notice else [],
            )


def _without_drift(record: Compared, verdict: DriftVerdict, stability: Stability) -> FitFinding:
    is_input = isinstance(record, InputPsi)
    message = MESSAGES[verdict, is_input]
    if verdict == "steady" and is_input and not any(drift.input for drift in stability.drifted):
        message = "No input has drifted from {reference}."
    name = quoted(getattr(record, "input", ""))
    text = say(message, name=name, reference=reference_in_words(stability))
    if record.value is not None and verdict != "unsettled":
        if verdict == "steady" and is_input and len(stability.input_shares) > 1:
            size = "The drift index (PSI) is only {psi} for {name}."
        elif verdict == "steady":
            size = "The drift index (PSI) is only {psi}."
        elif record.period:
            size = "The drift index (PSI) is {psi} in {period}; {large} would be large."
        else:
            size = "The drift index (PSI) is {psi}; {large} would be large."
        values = {"psi": significant(record.value, 2), "large": stated(stability.material_psi or 0)}
        text += " " + say(size, period=record.period, name=name, **values)
    code = "input_psi" if is_input else "psi"
    return FitFinding(assumptions=record.assumptions, code=code, status=STATUSES[verdict], text=text)


def _why_untested(stability: Stability, compared: Sequence[Compared]) -> str:
    if compared:  # a run of format 1
        highest = max(record.value or 0 for record in stability.psi)
        return say("The highest PSI is {psi}. It was not tested.", psi=significant(highest, 2))
    if len(stability.periods) > 1 or stability.reference_sample:
        return say("It has no scores or inputs, so drift is not measured.")
    if stability.periods:
        return say("There is only one period, so drift is not measured.")
    return say("There are no periods and no reference sample, so drift is not measured.")


def evidence(stability: Stability) -> Iterator[Evidence]:
    behind_findings = {
        "unlabelled-checks": any(check.verdict == "differs" for check in stability.unlabelled_checks),
        "input-shares-chart": any(drift.input for drift in stability.drifted),
        "psi-chart": any(drift.model for drift in stability.drifted),
        "periods-chart": stability.event_rate_fall is not None,
    }
    return (Evidence(key, BEHIND_FINDING) for key, applies in behind_findings.items() if applies)
