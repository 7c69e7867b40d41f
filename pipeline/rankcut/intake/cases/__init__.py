"""Sources in which several rows make one case: long files, and `data.one_case_per`."""

from dataclasses import replace

from rankcut.config import Job
from rankcut.errors import InputError
from rankcut.intake.cases.long_files import one_row_per_id
from rankcut.intake.cases.riskiest import one_row_per_case
from rankcut.intake.plan import ReadPlan, shared_columns
from rankcut.intake.sources.loaded import LoadedRows
from rankcut.intake.sources.source import Source


def as_cases(job: Job, source: Source, plan: ReadPlan) -> tuple[Source, ReadPlan]:
    """A source with one row for each case, and the plan by which to check it."""
    is_long = any(model.where and not model.path for model in plan.models)
    if not (is_long or plan.data.one_case_per):
        return source, plan
    rows = LoadedRows.of(source)
    if condition := plan.condition:
        rows = rows.filter(rows.meeting(condition, plan.dates), f"not selected by {plan.setting}.where")
        if not rows.size:
            raise InputError(f"{condition.setting} selects no row of {rows.origin}.")
        plan = replace(plan, condition=None)
    if is_long:
        rows = one_row_per_id(rows, plan, shared_columns(job, plan))
    if case := plan.data.one_case_per:
        rows = one_row_per_case(rows, plan, case)
        plan = replace(plan, data=plan.data.model_copy(update={"id": case}))
    return rows.source(), plan
