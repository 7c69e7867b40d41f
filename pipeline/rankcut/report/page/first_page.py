"""What the page frame adds to the first page: its alerts, and an estimate of how full it is."""

import math
from collections.abc import Iterable
from typing import Any

from rankcut.exhibits.table import cited, grouped
from rankcut.sections.limits import alerts as limit_alerts
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits import panels
from rankcut.text.spelling import display_width

MOST_BREACHES, MOST_CONTRADICTED, MOST_WARNINGS = 4, 2, 3
FIXED_HEIGHT = 345  # the height of what every first page has: rules, headings, notes and the contents


def alerts(results: Results) -> dict[str, Any]:
    breaches = limit_alerts.alerts(results.limits)
    contradicted = [assumption for assumption in results.assumptions if assumption.status == "contradicted"]
    said = " ".join(
        filter(None, [*(entry.evidence for entry in contradicted[:MOST_CONTRADICTED]), results.summary.drift])
    )
    return {
        "leading": results.alerts(leading=True),
        "following": results.alerts(leading=False),
        "breaches": breaches[:MOST_BREACHES],
        "other_breaches": breaches[MOST_BREACHES:],
        "contradicted": contradicted[:MOST_CONTRADICTED],
        "other_contradicted": contradicted[MOST_CONTRADICTED:],
        "warnings": [notice for notice in results.notices if notice.warning and notice.message not in said][
            :MOST_WARNINGS
        ],
        "limit_label": limit_alerts.label,
        "red_limit": results.red_limit_breached,
        "status_counts": limit_alerts.status_counts(results.limits),
        "unassessed": limit_alerts.unassessed(results.limits),
        "statuses": {status: len(limits) for status, limits in grouped(results.limits, "status").items()},
    }


def room(results: Results) -> str:
    """How the first page is set, from an estimate of its height in CSS pixels. With "", the next section follows on."""

    def text(texts: Iterable[str | None], per_line: int, height: int) -> int:
        return sum(
            height * math.ceil(display_width(line) / per_line) + 4
            for text in texts
            if text
            for line in text.splitlines()
        )

    report, summary, found, shown = results.report, results.summary, alerts(results), panels(results)
    warnings = [f"Amber limit {limit.statement}" for limit in found["breaches"]]
    warnings += [f"Contradicted {entry.title} (assumption) {entry.evidence}" for entry in found["contradicted"]]
    warnings += [f"Check {notice.message}" for notice in found["warnings"]]
    warnings += map(str, [*found["leading"], *found["following"]])
    ranking = text([summary.verdicts[0][1]], 38, 17) + text((model.name for model in shown["models"]), 24, 14)
    decision = text([summary.verdicts[1][1]], 60, 17) + 17 * (shown["grid"].lines if shown["grid"] else 0)
    decision += text([" ".join(f"{rule.name} {rule.description}" for rule in shown["in_use"])], 80, 13)
    height = (
        FIXED_HEIGHT
        + text([report.title], 58, 28)
        + text([report.purpose, summary.agreement], 92, 18)
        + (text([" ".join(summary.advice)], 92, 18) + 30 if summary.advice else 0)
        + text([*warnings, *(f"{flip.statement} Assumption" for flip in summary.flips)], 112, 16)
        + text([report.commentary.get("summary")], 112, 18)
        + 45 * (bool(warnings) + ("summary" in report.commentary))
        + max(ranking, decision)
    )
    return "" if not 640 < height < 890 else "roomy" if height < 780 else "whole"


def relied_on(results: Results) -> list[str]:
    if results.lacks_outcomes:
        return cited([*results.stability.flags, *results.stability.psi, *results.stability.input_shares])
    rules = [rule for rule in results.decision.rules if rule.model]
    return cited([*results.ranking.models, *(results.decision.cells or rules)])
