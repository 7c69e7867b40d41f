"""Keeps an earlier report from naming, in "Since the last report", a group that this report would not name."""

from rankcut.config import Config
from rankcut.records.base import POOL
from rankcut.sections.limits.records import LimitResult
from rankcut.sections.results import Results

UNNAMED = "(a small group)"
NO_FIGURES = {"value": None, "interval": None}


def without_small_groups(earlier: Results, today: Results, config: Config) -> Results:
    """The earlier results, whose limits lose the name and value of each group that was small or may now be pooled.

    They also lose any value that is withheld today, since both reports may rest on the same rows.
    """
    rows_then, rows_now = _groups(earlier), _groups(today)
    # Rows understate frequency weights, but a group that today's report names is large enough.
    hidden = {
        (by, value)
        for (by, value), rows in rows_then.items()
        if (by, value) not in rows_now and value != POOL and ((by, POOL) in rows_now or rows < config.privacy.min_group)
    }
    withheld = {(each.by, each.value) for each in (*today.ranking.slices, *today.decision.slices) if each.withheld}
    withheld_limits = {_place(limit) for limit in getattr(today, "limits", ()) if limit.withheld}

    def quotable(limit: LimitResult) -> LimitResult:
        if (limit.by, limit.slice) in hidden:
            return limit.model_copy(update={"slice": UNNAMED, **NO_FIGURES})
        is_withheld = (limit.by, limit.slice) in withheld or _place(limit) in withheld_limits
        return limit.model_copy(update=NO_FIGURES) if is_withheld else limit

    return earlier.model_copy(update={"limits": [quotable(limit) for limit in earlier.limits]})


def _place(limit: LimitResult) -> tuple[str | None, ...]:
    return limit.metric, limit.subject, limit.slice


def _groups(results: Results) -> dict[tuple[str, str], int]:
    slices = (*results.ranking.slices, *results.decision.slices)
    return {(each.by, each.value): each.rows or 0 for each in slices if not each.is_period}
