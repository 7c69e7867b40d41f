"""A report's verdicts, breached limits and notices in a few lines, for the terminal and the email."""

from rankcut.sections.limits.alerts import alerts, label, unassessed
from rankcut.sections.results import Results
from rankcut.text.spelling import counted


def highlights(results: Results, most: int = 5) -> list[str]:
    """The leading alerts, the verdicts, then at most `most` breached limits and as many notices."""
    unsaid = [notice.message for notice in results.notices if notice.message not in (results.summary.drift or "")]
    notices = _truncated([f"Notice: {message}" for message in unsaid], most, "more notice")
    verdicts = results.summary.lines
    limits = [*breaches(results, most), *map(str, results.alerts(leading=False))]
    body = [*limits, *verdicts] if results.red_limit_breached else [*verdicts, *limits]
    return [*map(str, results.alerts(leading=True)), *body, *notices]


def breaches(results: Results, most: int) -> list[str]:
    """A line for each breached limit, the gravest first, and a count of those that could not be assessed."""
    lines = [f"{label(limit)}: {limit.statement}" for limit in alerts(results.limits)]
    return [*_truncated(lines, most, "more breached limit"), *filter(None, [unassessed(results.limits)])]


def _truncated(lines: list[str], most: int, noun: str) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"The report has {counted(len(lines) - most, noun)}."]
