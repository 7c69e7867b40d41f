"""A report's verdicts, breached limits and notices in a few lines, for the terminal and the email."""

from rankcut.sections.results import Results
from rankcut.text.spelling import counted


def highlights(results: Results, most: int = 5) -> list[str]:
    """The verdicts, then at most `most` breached limits and as many notices."""
    summary = results.summary
    notices = _truncated([f"Notice: {notice.message}" for notice in results.notices], most, "more notice")
    verdicts = [f"Ranking:  {summary.ranking}", f"Decision: {summary.decision}", summary.agreement]
    return verdicts + breaches(results, most) + notices


def breaches(results: Results, most: int) -> list[str]:
    """A line for each breached limit, red before amber. Past `most`, the rest are counted."""
    lines = [
        f"{status.capitalize()} limit: {limit.statement}"
        for status in ("red", "amber")
        for limit in results.limits
        if limit.status == status
    ]
    return _truncated(lines, most, "more breached limit")


def _truncated(lines: list[str], most: int, noun: str) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"The report has {counted(len(lines) - most, noun)}."]
