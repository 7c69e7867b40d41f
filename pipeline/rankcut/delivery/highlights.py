"""The first page as plain text, for the terminal and the email."""

from typing import NamedTuple

from rankcut.sections.limits.alerts import breach_alerts
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits import answers
from rankcut.sections.summary.exhibits.first_page import other_alerts
from rankcut.text.messages import say
from rankcut.text.spelling import counted


class TextPart(NamedTuple):
    heading: str
    lines: list[str]
    needs_heading: bool = True  # false if each line says what it is, so that the terminal can leave the heading out


def first_page_parts(results: Results, most: int) -> list[TextPart]:
    """The first page's parts, in its order and words, with at most `most` lines in each list that can grow."""
    with results.report.worded():
        summary, decision, fit = results.summary, results.decision, answers.fit_in_short(results)
        worth = [answers.worth_in_words(cell, decision) for cell in answers.priced_cells(decision)]
        breaches = list(map(str, breach_alerts(results.limits)))
        parts = [
            TextPart(say("Since the last report"), list(map(str, results.alerts(leading=True))), False),
            TextPart(say("Limits"), _truncated(breaches, most, "more breached limit"), False),
            TextPart(say("In use"), [answers.in_use(results)]),
            TextPart(say("Data"), [answers.data_in_words(results)]),
            TextPart(say("Check before relying on this"), list(map(str, other_alerts(results, fit))), False),
            TextPart(say("What to do"), answers.what_to_do(results)),
            TextPart(say("Is it still fit?"), list(map(str, fit))),
            *(TextPart(heading, [text]) for heading, text in summary.panels),
            TextPart(say("Do they agree?"), [summary.agreement] if answers.is_compared(results) else [], False),
            TextPart(say("What that is worth"), _truncated(worth, most, "more cell")),
            TextPart(say("What would change the answer"), [flip.statement for flip in summary.flips]),
        ]
    return [part for part in parts if part.lines]


def highlights(results: Results, most: int = 6) -> list[str]:
    """The terminal's lines: the first page's parts, then the notices that are no warnings."""
    lines = []
    for heading, part, needs_heading in first_page_parts(results, most):
        label = heading if heading.endswith("?") else f"{heading}:"
        if not needs_heading:
            lines += part
        elif len(part) == 1:
            lines.append(f"{label:<9} {part[0]}")
        else:
            lines += [label, *(f"  {line}" for line in part)]
    with results.report.worded():
        notices = [say("Notice: {text}", text=notice.message) for notice in results.notices if not notice.warning]
        return [*lines, *_truncated(notices, most, "more notice")]


def _truncated(lines: list[str], most: int, noun: str) -> list[str]:
    if len(lines) <= most:
        return lines
    return [*lines[:most], say("The report has {others}.", others=counted(len(lines) - most, noun))]
