"""The delivery log: who has had which results. It lies beside a report's runs, outside their seals."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from rankcut.archive.earlier import PREVIOUS
from rankcut.archive.folders import replace
from rankcut.archive.manifest import RESULTS, sha256
from rankcut.archive.stored import SealedRun
from rankcut.delivery.addresses import address_key
from rankcut.delivery.outcomes import Outcome, Status
from rankcut.errors import DeliveryError
from rankcut.records.base import ResultModel
from rankcut.records.data import PREVIOUS_REPORT

LOG, LOCK = "deliveries.jsonl", ".deliveries.lock"
RETRY_DAYS = 6  # the longest gap that is a retry; next week's report goes out even if nothing has changed


class LogEntry(ResultModel):
    """One try for one recipient."""

    time: datetime
    run_id: str
    as_of: date
    results: str
    """The fingerprint of the results."""
    message_id: str
    recipient: str
    outcome: Status
    detail: str


def fingerprint(run: SealedRun) -> str:
    """Equal for a run and its retry, though that has a later date or a mended `email` section.

    `compare_with: previous` does not count either, since a retry after midnight finds the first try. Logs outlive
    releases, so this rests on the results as they were stored, and never changes for a released format.
    """
    results = from_json(run.read(RESULTS))
    del results["report"]["as_of"]
    identity = _as_formats_1_and_2(results) if results["format_version"] < 3 else _what_was_asked_and_found(results)
    inputs = [item for item in run.manifest.inputs if (item.role, item.name.casefold()) != (PREVIOUS_REPORT, PREVIOUS)]
    return sha256(to_json(identity) + "".join(item.sha256 for item in inputs).encode())


def _what_was_asked_and_found(results: dict[str, Any]) -> list[object]:
    """The config and the inputs decide the rest, but for the last report and what a later date can change."""
    statuses = [limit["status"] for limit in results["limits"]]
    return [results["report"], results["provenance"]["config"], results["data"], results["findings"], statuses]


def _as_formats_1_and_2(results: dict[str, Any]) -> dict[str, Any]:
    notices = [notice for notice in results["notices"] if notice.get("section") != "comparison"]
    return {key: part for key, part in results.items() if key not in ("provenance", "comparison")} | {
        "notices": notices
    }


@dataclass
class DeliveryLog:
    path: Path
    run: SealedRun
    results: str
    entries: list[LogEntry]

    def having(self, status: Status) -> set[str]:
        """The `address_key` of each recipient for whom these results have had that outcome."""
        return {
            address_key(entry.recipient) for entry in self.entries if entry.outcome == status and self._is_ours(entry)
        }

    def _is_ours(self, entry: LogEntry) -> bool:
        """The run's id counts too, since release 0.2.0 gave an older run a fingerprint of its own."""
        is_retry = entry.results == self.results and abs((entry.as_of - self.run.manifest.as_of).days) <= RETRY_DAYS
        return is_retry or entry.run_id == self.run.manifest.run_id

    def expect(self, recipients: list[str], message_id: str) -> None:
        """Write "unknown" ahead of sending. It stands if the process dies before `record` replaces it."""
        unknown = Outcome("unknown", "rankcut stopped before the server's answer was recorded")
        self._write(self.entries + self._entries(dict.fromkeys(recipients, unknown), message_id))

    def record(self, outcomes: Mapping[str, Outcome], message_id: str) -> None:
        self.entries += self._entries(outcomes, message_id)
        self._write(self.entries)

    def _entries(self, outcomes: Mapping[str, Outcome], message_id: str) -> list[LogEntry]:
        return [
            LogEntry(
                time=datetime.now(UTC),
                run_id=self.run.manifest.run_id,
                as_of=self.run.manifest.as_of,
                results=self.results,
                message_id=message_id,
                recipient=recipient,
                outcome=outcome.status,
                detail=outcome.detail,
            )
            for recipient, outcome in outcomes.items()
        ]

    def _write(self, entries: list[LogEntry]) -> None:
        replace(self.path, "".join(f"{entry.model_dump_json()}\n" for entry in entries).encode())


@contextmanager
def locked_log(run: SealedRun) -> Iterator[DeliveryLog]:
    """Only one process at a time decides whom to mail. The lock goes with its process, even a killed one."""
    series = run.folder.resolve().parent
    with FileLock(series / LOCK):
        yield DeliveryLog(series / LOG, run, fingerprint(run), _read(series / LOG))


def _read(path: Path) -> list[LogEntry]:
    entries = []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], start=1):
        try:
            entries += [LogEntry.model_validate_json(line)] if line.strip() else []
        except ValidationError:
            raise DeliveryError(
                f"{path}:{number}: the delivery log is damaged, so nothing was sent. Mend or remove that line."
            ) from None
    return entries
