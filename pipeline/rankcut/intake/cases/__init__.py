"""Sources in which several rows make one case: long files, and `data.one_case_per`."""

from dataclasses import replace

from rankcut.config import Job
from rankcut.errors import InputError
from rankcut.intake.cases.filtered import lost_events
from rankcut.intake.cases.long_files import one_row_per_id
from rankcut.intake.cases.riskiest import one_row_per_case
from rankcut.intake.plan import ReadPlan, shared_columns
from rankcut.intake.sources.loaded import LoadedRows
from rankcut.intake.sources.source import Source
from rankcut.records.base import Notice
from rankcut.text.messages import say


def as_cases(job: Job, source: Source, plan: ReadPlan) -> tuple[Source, ReadPlan]:
    """A source with one row for each case, and the plan by which to check it."""
    is_long = any(model.where and not model.path for model in plan.models)
    if not (is_long or plan.data.one_case_per):
        return source, plan
    rows = LoadedRows.of(source)
    notices, timelines = [], None
    if condition := plan.condition:
        selected = rows.meeting(condition, plan.dates)
        notices = lost_events(rows, selected, plan, job.config.privacy.min_cell)
        rows = rows.filter(selected, f"not selected by {plan.setting}.where")
        if not rows.size:
            raise InputError(f"{condition.setting} selects no row of {rows.origin}.", cause="no_rows")
        plan = replace(plan, condition=None)
    if is_long:
        rows = one_row_per_id(rows, plan, shared_columns(job, plan))
    if case := plan.data.one_case_per:
        rows, timelines = one_row_per_case(rows, plan, case, job.config)
        scores = tuple(model.model_copy(update={"probability": False}) for model in plan.models)
        plan = replace(plan, data=plan.data.model_copy(update={"id": case}), models=scores)
        if plan.is_judged and any(model.probability for model in job.config.models):
            message = say(
                "The highest of {a_case}'s probabilities is not that {case}'s probability, so there is no calibration "
                "or net benefit. To judge each row's probability, use data.cluster in place of data.one_case_per."
            )
            notices.append(Notice(code="combined_probabilities", section="data", message=message))
    return replace(rows.source(), timelines=timelines, notices=notices), plan
