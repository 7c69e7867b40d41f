"""Join scores that are kept in separate files to the labelled rows, by id."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from rankcut.config.schema import ModelConfig
from rankcut.errors import InputError
from rankcut.intake.batch import SourceColumn
from rankcut.intake.checks.rows import EXCLUDE, MATCHED
from rankcut.intake.plan import ReadPlan, key_of
from rankcut.intake.sources.id_index import IdIndex
from rankcut.intake.sources.loaded import LoadedRows, gathered
from rankcut.intake.sources.source import Source
from rankcut.records.data import ONLY_SCORED
from rankcut.text.spelling import listed


def matched(labelled: Source, model_sources: Sequence[tuple[Source, Sequence[ModelConfig]]], plan: ReadPlan) -> Source:
    """The labelled rows with the models' columns beside them. The row checks then deal with ids that a file lacks.

    The models of one source share their `where`, if they have one.
    """
    rows = LoadedRows.of(labelled)
    case_ids, unlabelled_ids = IdIndex(rows.ids(str(plan.data.id))), []
    for source, models in model_sources:
        columns, unmatched = columns_by_id(case_ids, selected_for(models, LoadedRows.of(source), plan), models, plan)
        if plan.data.missing == "refuse":
            every = pl.repeat(True, len(unmatched.values), eager=True)
            unmatched.refuse(every, f"an id that has no label in {labelled.origin}. Remove the row, {EXCLUDE}")
        unlabelled_ids.append(unmatched.values.cast(pl.String))
        rows = rows.with_columns(columns)
    unlabelled = pl.concat(unlabelled_ids)  # a case that several files score is still one case
    count = unlabelled.drop_nulls().n_unique() + unlabelled.null_count()
    return rows.counting({f"{ONLY_SCORED} {labelled.origin}": count}).source()


def selected_for(models: Sequence[ModelConfig], rows: LoadedRows, plan: ReadPlan) -> LoadedRows:
    """The rows that meet the `where` that these models share."""
    if not (condition := plan.model_conditions.get(models[0].name)):
        return rows
    if not (kept := rows.meeting(condition, plan.dates)).any():
        raise InputError(
            f"{condition.setting} selects no row of {rows.origin}. Check its spelling and letter case.", cause="no_rows"
        )
    names = listed([model.name for model in models], len(models))
    return replace(rows.filter(kept), origin=f"the part of {rows.origin} for {names}")


def columns_by_id(
    cases: IdIndex, scored: LoadedRows, models: Sequence[ModelConfig], plan: ReadPlan
) -> tuple[dict[str, SourceColumn], SourceColumn]:
    """The models' columns in the order of `cases`, with one that says which were found; and the ids left over."""
    scores = IdIndex(scored.ids(str(plan.data.id)))
    scores.refuse_repeats()
    rows, left_over = cases.rows_in(scores)
    columns = {key_of(model): gathered(scored.model_column(model, plan), rows, cases.column.place) for model in models}
    for model in (model for model in plan.graded_models if model in models):
        columns[model.grade_key] = gathered(scored.grade_column(model), rows, cases.column.place)
    columns[MATCHED + scored.origin] = replace(cases.column, values=rows.is_not_null())
    return columns, scores.column.take(left_over)
