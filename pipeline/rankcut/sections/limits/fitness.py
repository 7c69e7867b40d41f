"""What the limits say about one rule or model, for "Is it still fit?"."""

from collections.abc import Collection, Iterator, Sequence

from rankcut.exhibits.table import cited
from rankcut.records.fitness import FitFinding, FitStatus
from rankcut.sections.comparison.records import LimitChange
from rankcut.sections.limits.records import LimitResult, is_about
from rankcut.sections.section import FitSubject
from rankcut.text.messages import say
from rankcut.text.spelling import counted, listed

NOT_MET = {  # by status, the gravest first
    "red": "It breaches the red limit for {metrics}.",
    "amber": "It breaches the amber limit for {metrics}.",
    "not_assessed": "The limit for {metrics} could not be assessed.",
}


def findings(
    limits: Sequence[LimitResult], changes: Sequence[LimitChange], subject: FitSubject
) -> Iterator[FitFinding]:
    own = [limit for limit in limits if is_about(limit, subject.rule, subject.model)]
    if weakened := sum(change.weakens and is_about(change, subject.rule, subject.model) for change in changes):
        text = f"Since the last report, {counted(weakened, 'limit was', 'limits were')} removed or loosened."
        yield FitFinding(assumptions=[], code="limits_weakened", status="watch", text=text)
    if not own:
        text = "No limit is set on it." if limits else "No limit is set."
        yield FitFinding(assumptions=[], code="limits", status="not_tested", text=text)
        return
    text = " ".join(_not_met(own)) or "No limit is breached."
    yield FitFinding(assumptions=cited(own), code="limits", status=_status(own), text=text)


def _not_met(limits: Sequence[LimitResult]) -> Iterator[str]:
    """A metric that breaches its red limit is not named again for its amber one."""
    red = {limit.title for limit in limits if limit.status == "red"}
    for status, message in NOT_MET.items():
        titles = dict.fromkeys(limit.title for limit in limits if limit.status == status)
        if metrics := [title for title in titles if status != "amber" or title not in red]:
            yield say(message, metrics=listed(metrics, 3))


def _status(limits: Sequence[LimitResult]) -> FitStatus:
    statuses = {"red" if limit.fails_closed else limit.status for limit in limits}
    if "red" in statuses:
        return "concern"
    if "amber" in statuses:
        return "watch"
    return "cannot_tell" if "not_assessed" in statuses else "no_finding"


def breach_finding(limits: Sequence[LimitResult], subject: FitSubject, metrics: Collection[str]) -> FitFinding | None:
    """The gravest breach of a limit on these metrics. A gate says that another is better, not that this is unfit."""
    own = [
        limit
        for limit in limits
        if limit.metric in metrics and not limit.versus and is_about(limit, subject.rule, subject.model)
    ]
    if red := [limit for limit in own if limit.status == "red"]:
        return FitFinding(
            assumptions=cited(red), code="red_limit", status="concern", text="But a red limit is breached."
        )
    if amber := [limit for limit in own if limit.status == "amber"]:
        text = "But an amber limit is breached."
        return FitFinding(assumptions=cited(amber), code="amber_limit", status="watch", text=text)
    return None
