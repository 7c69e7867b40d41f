"""The table on the pack's first page, with a row for each report."""

from collections.abc import Sequence
from types import SimpleNamespace

from rankcut.exhibits.formats import COUNT, DECIMAL, SPELT
from rankcut.exhibits.table import Column, Table
from rankcut.pack.concerns import CONCERNS
from rankcut.pack.records import PackedRun, PackEntry
from rankcut.text.spelling import shortened

ACTIONS = {"keep": "keep", "depends": "it depends", "undecided": "cannot tell yet", None: "none"}
NOTES = [
    "Status is the gravest of a report's own limits. AUC is that of the model in use, and says nothing of cost; "
    "the advice comes from costs alone, and needs a champion.",
    "Findings and runs are overdue on the pack's date.",
]


def overview_table(entries: Sequence[PackEntry]) -> Table:
    return Table(
        "overview",
        "Every report, the worst first",
        [SimpleNamespace(number=number, entry=entry, run=entry.latest) for number, entry in enumerate(entries, 1)],
        [
            Column("No.", lambda row: row.number, COUNT),
            Column("Report", lambda row: shortened(row.entry.title, 70)),
            Column("Tier", lambda row: row.run and row.run.tier),
            Column("In use", lambda row: row.run and in_use(row.run)),
            Column("Date", lambda row: row.entry.as_of and row.entry.as_of.isoformat(), SPELT),
            Column("Status now", lambda row: status(row.entry)),
            Column("Last time", lambda row: (row.entry.status_before or "").replace("_", " ")),
            Column("Ranking: AUC", lambda row: row.run.auc if row.run and row.run.in_use else None, DECIMAL),
            Column("Decision: advice", lambda row: row.run and recommendation(row.run)),
            Column("Open findings", lambda row: row.run and _findings(row.run)),
            Column("Signed", lambda row: row.run and _signed(row.run)),
        ],
        notes=NOTES,
        tone=lambda row: _tone(row.entry),
    )


def status(entry: PackEntry) -> str:
    if not (run := entry.latest):
        return "damaged" if entry.damage else "no run yet"
    remarks = {"run overdue": run.run_is_overdue, "limits weakened": run.limits_weakened}
    return ", ".join([run.status.replace("_", " "), *(remark for remark, applies in remarks.items() if applies)])


def in_use(run: PackedRun) -> str:
    return " ".join(filter(None, [run.in_use, run.version])) or "not stated"


def recommendation(run: PackedRun) -> str:
    return f"switch to {run.switch_to}" if run.action == "switch" else ACTIONS[run.action]


def _findings(run: PackedRun) -> str:
    overdue = sum(finding.overdue for finding in run.open_findings)
    return f"{len(run.open_findings)}, {overdue} overdue" if overdue else str(len(run.open_findings) or "none")


def _signed(run: PackedRun) -> str:
    decisions = {sign_off.decision for sign_off in run.sign_offs}
    count = f"{len(run.sign_offs)} of {len(run.sign_offs) + len(run.not_signed)}"
    remarks: list[str] = [decision for decision in ("rejected", "conditional") if decision in decisions]
    remarks += ["damaged"] if run.damaged_sign_offs else []
    return ", ".join([count if run.sign_offs or run.not_signed else "none", *remarks])


def _tone(entry: PackEntry) -> str:
    if any(concern.is_grave and concern.applies(entry) for concern in CONCERNS):
        return "red"
    return "amber" if entry.latest and entry.latest.status == "amber" else ""
