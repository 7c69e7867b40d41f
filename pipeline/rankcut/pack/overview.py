"""The table on the pack's first page, with a row for each report. Only what needs attention is coloured."""

from typing import Literal, NamedTuple

from rankcut.pack.records import PackedRun, PackEntry
from rankcut.text.spelling import counted, fixed, shortened

ACTIONS = {"keep": "keep", "retune": "retune", "depends": "it depends", "undecided": "cannot tell yet", None: "none"}
CAUSES = {
    "unknown_outcomes": "outcomes unknown",
    "outcomes_on_one_side": "outcomes on one side",
    "saving_changed": "saving has changed",
}
WIDTHS = {  # by heading, as a percentage. They are fixed, so that one long name does not squeeze every row.
    "Report": 18,
    "Tier": 7.4,
    "In use": 12,
    "Date": 8.6,
    "Status now": 10,
    "Last time": 7.6,
    "Ranking: AUC": 7.6,
    "Decision: advice": 11.4,
    "Open findings": 8.4,
    "Signed": 9,
}


class CellLine(NamedTuple):
    """One line of a cell."""

    text: str
    tone: Literal["red", "amber", ""] = ""


def cells(entry: PackEntry) -> list[list[CellLine]]:
    """The lines of each cell that follows the report's name."""
    day = [CellLine(entry.as_of.isoformat())] if entry.as_of else []
    dated = [day, status(entry), [_status(entry.status_before)] if entry.status_before else []]
    if not (run := entry.latest):
        return [[], [], *dated, [], [], [], []]
    described = [[CellLine(shortened(run.tier or "", 20))], [CellLine(in_use(run, 32))]]
    return [*described, *dated, [CellLine(_auc(run))], _advice(run), _findings(run), _signed(run)]


def status(entry: PackEntry) -> list[CellLine]:
    if not (run := entry.latest):
        return [_status("damaged") if entry.damage else CellLine("no run yet")]
    lines = {
        CellLine("run overdue", "red"): run.run_is_overdue,
        CellLine("limits weakened", "red"): run.limits_weakened,
        CellLine(counted(len(run.fitness_concerns), "concern"), "amber"): run.fitness_concerns,
        CellLine(f"challenger {run.challengers_status}"): run.challengers_status in ("red", "amber"),
    }
    return [_status(run.status), *(line for line, applies in lines.items() if applies)]


def in_use(run: PackedRun, most: int = 120) -> str:
    parts = [shortened(run.in_use or "not stated", most), shortened(run.version or "", most // 2)]
    return " ".join(filter(None, parts))


def _status(name: str) -> CellLine:
    return CellLine(name.replace("_", " "), "red" if name in ("red", "damaged") else "amber" if name == "amber" else "")


def _auc(run: PackedRun) -> str:
    if not run.has_outcomes:
        return "no outcomes"
    return fixed(run.auc, 3) if run.in_use and run.auc is not None else "–"


def _advice(run: PackedRun) -> list[CellLine]:
    if run.switch_to:
        return [CellLine(f"switch to {shortened(run.switch_to, 24)}", "amber")]
    advice = CellLine(ACTIONS[run.action], "amber" if run.action == "retune" else "")
    return [advice, CellLine(CAUSES[run.cause], "amber")] if run.cause else [advice]


def _findings(run: PackedRun) -> list[CellLine]:
    overdue = sum(finding.overdue for finding in run.open_findings)
    count = CellLine(f"{len(run.open_findings)} open" if run.open_findings else "none")
    return [count, CellLine(f"{overdue} overdue", "red")] if overdue else [count]


def _signed(run: PackedRun) -> list[CellLine]:
    decisions, roles = {sign_off.decision for sign_off in run.sign_offs}, len(run.sign_offs) + len(run.not_signed)
    lines = {
        CellLine("rejected", "red"): "rejected" in decisions,
        CellLine("conditional", "amber"): "conditional" in decisions,
        CellLine("damaged", "red"): run.damaged_sign_offs,
    }
    count = CellLine(f"{len(run.sign_offs)} of {roles}" if roles else "none")
    return [count, *(line for line, applies in lines.items() if applies)]
