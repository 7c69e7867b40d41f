"""The first page as plain text, for the terminal and the email."""

from rankcut.sections.limits.alerts import breach_alerts
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits import answers
from rankcut.sections.summary.exhibits.first_page import other_alerts
from rankcut.text.spelling import counted

SPEAK_FOR_THEMSELVES = ("Since the last report", "Limits", "Check before relying on this", "Do they agree?")


def answered(results: Results, most: int) -> list[tuple[str, list[str]]]:
    """The first page's parts, in its order and words, with at most `most` lines in each list that can grow."""
    with results.report.worded():
        return _parts(results, most)


def _parts(results: Results, most: int) -> list[tuple[str, list[str]]]:
    summary, decision, fit = results.summary, results.decision, answers.fit_in_short(results)
    worth = [answers.worth_in_words(cell, decision) for cell in decision.cells]
    parts = [
        ("Since the last report", [str(alert) for alert in results.alerts(leading=True)]),
        ("Limits", breaches(results, most)),
        ("In use", [answers.in_use(results)]),
        ("Data", [answers.data_in_words(results)]),
        ("Check before relying on this", [str(alert) for alert in other_alerts(results, fit)]),
        ("What to do", answers.what_to_do(results)),
        ("Is it still fit?", [str(line) for line in fit]),
        *((heading, [text]) for heading, text in summary.panels),
        ("Do they agree?", [summary.agreement] if answers.is_compared(results) else []),
        ("What that is worth", _truncated(worth, most, "more cell")),
        ("What would change the answer", [flip.statement for flip in summary.flips]),
    ]
    return [(heading, lines) for heading, lines in parts if lines]


def highlights(results: Results, most: int = 6) -> list[str]:
    """The same for the terminal, then the notices that are no warnings. A part of one line takes one line."""
    lines = []
    for heading, part in answered(results, most):
        if heading in SPEAK_FOR_THEMSELVES:
            lines += part
        elif len(part) == 1:
            lines.append(f"{_labelled(heading):<9} {part[0]}")
        else:
            lines += [_labelled(heading), *(f"  {line}" for line in part)]
    notices = [f"Notice: {notice.message}" for notice in results.notices if not notice.warning]
    return [*lines, *_truncated(notices, most, "more notice")]


def _labelled(heading: str) -> str:
    return heading if heading.endswith("?") else f"{heading}:"


def breaches(results: Results, most: int) -> list[str]:
    """A line for each breached limit, the gravest first."""
    with results.report.worded():
        lines = [str(alert) for alert in breach_alerts(results.limits)]
        return _truncated(lines, most, "more breached limit")


def _truncated(lines: list[str], most: int, noun: str) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"The report has {counted(len(lines) - most, noun)}."]
