"""What an earlier report's limits lose before today's report quotes them."""

from collections.abc import Sequence

from rankcut.privacy.earlier import UNNAMED, GroupName, Unquotable
from rankcut.sections.limits.records import LimitResult

NO_FIGURES = {"value": None, "interval": None}


def quotable(earlier: Sequence[LimitResult], today: Sequence[LimitResult], unquotable: Unquotable) -> list[LimitResult]:
    withheld_today = {(limit.metric, limit.subject, limit.slice) for limit in today if limit.withheld}

    def quoted(limit: LimitResult) -> LimitResult:
        groups = {GroupName(limit.by or "", limit.slice or "", model) for model in (None, limit.model)}
        if groups & unquotable.names:
            return limit.model_copy(update={"slice": UNNAMED, **NO_FIGURES})
        if groups & unquotable.figures or (limit.metric, limit.subject, limit.slice) in withheld_today:
            return limit.model_copy(update=NO_FIGURES)
        return limit

    return [quoted(limit) for limit in earlier]
