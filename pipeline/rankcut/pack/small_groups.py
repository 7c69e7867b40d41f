"""Keeps a new pack from repeating what an earlier release said of a very small group.

Release 0.1.0 pooled nothing, and 0.2.0 did not pool grades. Their runs stay as they were sealed, but the pack is a new
document, so it follows today's `privacy.min_group`.
"""

from rankcut.privacy.earlier import UNNAMED, GroupName
from rankcut.records.base import POOL
from rankcut.sections.limits.records import LimitResult
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.summary.fitness import with_fitness
from rankcut.text.messages import say
from rankcut.text.spelling import quoted, whole


def without_small_groups(results: Results, min_group: int) -> Results:
    """A small group's limits keep their status, and lose its name and figures. A period keeps its name."""
    small = {
        group.name: group.name.value if group.is_period else UNNAMED
        for section in SECTIONS
        for group in section.groups(results)
        if group.rows and group.rows < min_group and group.name.value != POOL
    }
    if not small:
        return results

    def shown(limit: LimitResult) -> LimitResult:
        groups = (GroupName(limit.by or "", limit.slice or "", model) for model in (None, limit.model))
        name = next((small[group] for group in groups if group in small), None)
        if name is None:
            return limit
        statement = say(
            "The limit on {metric} of {subject} by {by} applies to fewer than {least} {cases}, "
            "so the pack gives no figure or group.",
            metric=limit.metric,
            subject=quoted(limit.subject),
            by=limit.by,
            least=whole(min_group),
        )
        return limit.model_copy(update={"slice": name, "value": None, "interval": None, "statement": statement})

    grades = [each for each in results.calibration.grades if GroupName("grade", each.grade, each.model) not in small]
    changes = {
        "limits": list(map(shown, results.limits)),
        "calibration": results.calibration.model_copy(update={"grades": grades}),
        "summary": results.summary.model_copy(update={"fitness": []}),  # its lines quote both, so they are made again
    }
    return with_fitness(results.model_copy(update=changes))
