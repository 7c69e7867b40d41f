"""Each rule as one SQL expression."""

from collections.abc import Mapping

from rankcut.sections.decision import sql
from rankcut.sections.decision.analysis.rules.chosen import Thresholds
from rankcut.sections.decision.analysis.rules.settled import SettledRule
from rankcut.sections.study import Study


def baseline_sql(action: str) -> str:
    return sql.literal(action)


def rule_sql(study: Study, rule: SettledRule, printed: Mapping[str | None, Thresholds]) -> str | None:
    return None
