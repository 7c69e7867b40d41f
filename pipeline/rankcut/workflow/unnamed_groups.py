"""Keeps an earlier report from naming, in "Since the last report", a group that this report would not name."""

from rankcut.config import Config
from rankcut.records.base import POOL
from rankcut.sections.results import Results

UNNAMED = "(a small group)"


def without_small_groups(earlier: Results, today: Results, config: Config) -> Results:
    """The earlier results, whose limits lose the name and value of each group that was small or may now be pooled."""
    rows_then, rows_now = _groups(earlier), _groups(today)
    # Rows understate frequency weights, but a group that today's report names is large enough.
    hidden = {
        (by, value)
        for (by, value), rows in rows_then.items()
        if (by, value) not in rows_now and value != POOL and ((by, POOL) in rows_now or rows < config.privacy.min_group)
    }
    blank = {"slice": UNNAMED, "value": None, "interval": None}
    limits = [
        limit.model_copy(update=blank) if (limit.by, limit.slice) in hidden else limit for limit in earlier.limits
    ]
    return earlier.model_copy(update={"limits": limits})


def _groups(results: Results) -> dict[tuple[str, str], int]:
    slices = (*results.ranking.slices, *results.decision.slices)
    return {(each.by, each.value): each.rows for each in slices if not each.is_period}
