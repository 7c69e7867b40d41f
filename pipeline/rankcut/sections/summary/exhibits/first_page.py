"""What the first page holds beside its two panels. It gives up detail, step by step, until it fits on one page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.fitness import FitLine
from rankcut.exhibits.table import cited
from rankcut.records.report import Assumption
from rankcut.sections.limits.alerts import breach_alerts
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits import answers
from rankcut.sections.summary.exhibits.panels import panels
from rankcut.sections.summary.records import Flip
from rankcut.text.spelling import display_width, quoted

HEIGHTS = {"a4": 1001, "letter": 948}  # of the first page's text, in CSS pixels
FULL_FROM = 0.8  # of the height. A shorter first page lets the brief follow on.
#        breaches, reversals, map, other alerts, trend
STEPS = (
    (4, 4, True, 8, True),
    (3, 3, True, 8, True),
    (3, 3, False, 8, True),
    (2, 2, False, 8, True),
    (1, 1, False, 8, True),
    (1, 1, False, 8, False),
    (1, 1, False, 5, False),
    (1, 1, False, 3, False),
)


@dataclass(frozen=True)
class FirstPage:
    in_use: str
    data: str
    advice: list[str]
    alerts: list[Alert]
    further_alerts: list[Alert]  # those without room, which open the brief
    fit: list[FitLine]
    reversals: list[Flip]
    with_map: bool
    with_trend: bool
    assumptions: list[str]
    is_full: bool = False  # it keeps the page to itself


def first_page(results: Results) -> FirstPage:
    fit, decision = answers.fit_lines(results), results.decision
    breaches = breach_alerts(results.limits)
    leading, others = results.alerts(leading=True), other_alerts(results, fit)
    chart = decision.preference_map
    has_map = bool(decision.cells and chart and not (chart.cells_left_out or decision.further_preference_maps))
    has_trend = len({s.value for s in results.ranking.slices if s.is_period and s.auc is not None}) >= 3
    rules = [rule for rule in decision.rules if rule.model]
    relied_on = cited([*results.ranking.models, *(decision.cells or rules), *fit])
    fixed = (answers.in_use(results), answers.data_in_words(results), answers.what_to_do(results))
    room, around = HEIGHTS[results.report.look.page_size], _height_of_the_rest(results)
    for most_breaches, most_reversals, with_map, most_others, with_trend in STEPS:
        page = FirstPage(
            *fixed,
            alerts=[*leading, *breaches[:most_breaches], *others[:most_others]],
            further_alerts=others[most_others:],
            fit=fit,
            reversals=results.summary.flips[:most_reversals],
            with_map=with_map and has_map,
            with_trend=with_trend and has_trend,
            assumptions=relied_on,
        )
        if (height := around + _height(page)) <= room:
            break
    return replace(page, is_full=FULL_FROM * room <= height <= room)


def other_alerts(results: Results, fit: list[FitLine]) -> list[Alert]:
    """Contradicted assumptions, the sections' own alerts and the warnings, but none that a line on fitness gives."""
    covered = {name for line in fit for name in line.covers}
    warnings = [notice.message for notice in results.notices if notice.warning and notice.code not in covered]
    contradicted = [
        Alert("Contradicted", "red", _contradiction(entry, number))
        for number, entry in enumerate(results.assumptions, 1)
        if entry.status == "contradicted" and entry.id not in covered
    ]
    unsaid = [text for text in warnings if not any(text in alert.text for alert in contradicted)]
    return [*contradicted, *results.alerts(leading=False), *(Alert("Check", "amber", text) for text in unsaid)]


def _contradiction(entry: Assumption, number: int) -> str:
    return f"The data go against assumption {number}, {quoted(entry.title)}. {entry.evidence or entry.statement}"


def _text(texts: Iterable[str | None], per_line: int, height: float, gap: float = 3) -> float:
    lines = (line for text in texts if text for line in text.splitlines())
    return sum(height * math.ceil(display_width(line) / per_line) + gap for line in lines)


def _height(page: FirstPage) -> float:
    """An estimate in CSS pixels, from the sizes in base.css. It errs on the high side, by some 20 to 60."""
    alerts = _text(map(str, page.alerts), 128, 13.9) + (19 if page.alerts else 0)
    advice = 39 + _text(page.advice[:1], 106, 17.2) + _text(page.advice[1:], 128, 14.3)
    fit = 24 + max(
        _text((line.text for line in page.fit), 62 if page.with_trend else 106, 14.3, 4.4), 152 * page.with_trend
    )
    reversals = _text(
        (f"{flip.statement} Assumption 10" for flip in page.reversals), 59 if page.with_map else 124, 14.3
    )
    closing = 24 + max(reversals + 28 * page.with_map, 184 * page.with_map) if page.reversals or page.with_map else 0
    return _text([page.in_use, page.data], 120, 14.3, 1) + alerts + advice + fit + closing + 16


def _height_of_the_rest(results: Results) -> float:
    report, summary, shown = results.report, results.summary, panels(results)
    left = (
        _text([summary.flags or summary.ranking], 46, 14.3) + _text((m.name for m in shown["models"]), 26, 13.3, 4) + 60
    )
    right = _text([summary.drift or summary.decision], 74, 14.3) + 62
    right += 14.2 * shown["grid"].lines if shown["grid"] else 17 * (len(shown["rules"]) + 8 * results.lacks_outcomes)
    return (
        90
        + _text([report.title], 60, 27)
        + _text([report.purpose], 105, 17)
        + _text([summary.agreement if shown["is_compared"] else None], 118, 15.5, 18)
        + _text([report.commentary.get("summary")], 112, 17)
        + (35 if "summary" in report.commentary else 0)
        + max(left, right)
    )
