"""What the first page holds: its essentials, and then whatever else there is room for, in order of importance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.fitness import FitLine
from rankcut.exhibits.table import cited
from rankcut.sections.limits.alerts import breach_alerts
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits import answers
from rankcut.sections.summary.exhibits.panels import panels
from rankcut.sections.summary.records import Flip, Impact
from rankcut.text.messages import say


@dataclass(frozen=True)
class Allowance:
    """How many of each thing the page may show. The defaults are the least that it ever shows."""

    breaches: int = 1
    alerts: int = 1  # other than breaches
    qualifiers: int = 1  # of the advice
    reversals: int = 1
    rows: int = 1  # of the decision panel's table
    models: int = 2
    trend: int = 0
    map: int = 0


ADDITIONS = (  # each is taken if it still fits; a trend in which nothing was found comes last
    *[("qualifiers", 2), ("rows", 2)],
    *[("alerts", 2), ("alerts", 3), ("rows", 3), ("trend", 1), ("qualifiers", 3), ("map", 1)],
    *[("alerts", 5), ("reversals", 2), ("models", 4), ("alerts", 8), ("qualifiers", 4), ("breaches", 2)],
    *[("rows", 4), ("qualifiers", 6), ("reversals", 3), ("models", 6), ("rows", 6), ("breaches", 4), ("reversals", 4)],
)


@dataclass(frozen=True)
class FirstPage:
    in_use: str
    has_champion: bool
    data: str
    alerts: list[Alert]
    advice: list[str]
    impact: Impact | None  # it stands in for one entry of the advice
    fit: list[FitLine]
    panels: dict[str, Any]  # what summary.html sees
    reversals: list[Flip]
    charts: list[str]  # the keys of its small charts
    assumptions: list[str]
    further_advice: list[str]  # what has no room, and opens the brief
    further_alerts: list[Alert]


def first_pages(results: Results, fits: Callable[[FirstPage], bool]) -> list[FirstPage]:
    """The fullest first page that `fits`, then ever shorter ones down to the essentials."""
    fit, advice, decision = answers.fit_in_short(results), answers.what_to_do(results), results.decision
    leading, breaches = results.alerts(leading=True), breach_alerts(results.limits)
    others = sorted(other_alerts(results, fit), key=lambda alert: alert.tone != "red")
    in_use, data = answers.in_use(results), answers.data_in_words(results)
    without_outcomes = [*results.stability.flags, *results.stability.psi] if results.lacks_outcomes else []
    relied_on = cited([*results.ranking.models, *(decision.cells or decision.rules), *without_outcomes, *fit])

    def page_with(allowed: Allowance) -> FirstPage:
        return FirstPage(
            in_use=in_use,
            has_champion=any(line.role == "in_use" for line in results.summary.fitness),
            data=data,
            alerts=[*leading, *breaches[: allowed.breaches], *others[: allowed.alerts]],
            advice=advice[: 1 + allowed.qualifiers],
            impact=results.summary.impact,
            fit=fit,
            panels=panels(results, allowed.models, allowed.rows) | {"said": advice[0]},
            reversals=results.summary.flips[: allowed.reversals],
            charts=[key for key, count in [("trend", allowed.trend), ("first-page-map", allowed.map)] if count],
            assumptions=relied_on,
            further_advice=advice[1 + allowed.qualifiers :],
            further_alerts=others[allowed.alerts :],
        )

    available = {
        "breaches": len(breaches),
        "alerts": len(others),
        "qualifiers": len(advice) - 1,
        "reversals": len(results.summary.flips),
        "rows": len({cell.scenario for cell in decision.cells}) or len(decision.rules) or len(results.stability.flags),
        "models": len(results.ranking.models) or len(results.stability.psi) + len(results.stability.input_shares),
        "trend": int(has_trend(results)),
        "map": int(has_map(results)),
    }
    allowed = Allowance()
    pages = [page_with(allowed)]
    is_trend_idle = not results.has_finding("ranking")
    for name, count in sorted(ADDITIONS, key=lambda addition: addition[0] == "trend" and is_trend_idle):
        more = replace(allowed, **{name: count})
        if available[name] > getattr(allowed, name) and fits(page := page_with(more)):
            allowed = more
            pages.append(page)
    return pages[::-1]


def has_trend(results: Results) -> bool:
    return len({s.value for s in results.ranking.slices if s.is_period and s.auc is not None}) >= 3


def has_map(results: Results) -> bool:
    """Whether one small preference map holds for every cell, and shows the choice that the advice is about."""
    decision, chart = results.decision, results.decision.preference_map
    is_other_advice = answers.is_retune(decision) or (decision.recommendation and decision.recommendation.cause)
    is_whole = chart and not (chart.cells_left_out or decision.further_preference_maps)
    return bool(answers.priced_cells(decision) and is_whole and not is_other_advice)


def other_alerts(results: Results, fit: list[FitLine]) -> list[Alert]:
    """Contradicted assumptions, the sections' own alerts and the warnings, but none that a line on fitness gives."""
    covered = {name for line in fit for name in line.covers}
    warnings = [notice.message for notice in results.notices if notice.warning and notice.code not in covered]
    failed = (entry for entry in results.assumptions if entry.status == "contradicted" and entry.id not in covered)
    evidence = [entry.evidence or entry.statement for entry in failed]
    # A warning that is part of an assumption's evidence stands for it. The figures are left to the register.
    grave = [next((warning for warning in warnings if warning in text), text) for text in evidence]
    contradicted = [Alert(say("Warning"), "red", text) for text in grave]
    unsaid = [warning for warning in warnings if warning not in grave]
    alerts = [*contradicted, *results.alerts(leading=False), *(Alert("Check", "amber", text) for text in unsaid)]
    return sorted(alerts, key=lambda alert: alert.tone == "plain")  # so that none takes a warning's room
