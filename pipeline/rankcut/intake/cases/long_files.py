"""A long file has a row for each case and model. Each model's `where` picks its rows, and the id lines them up."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from rankcut.config.schema import ModelConfig
from rankcut.intake.cases.agreement import first_rows, refuse_differences
from rankcut.intake.plan import ReadPlan
from rankcut.intake.sources.id_index import IdIndex
from rankcut.intake.sources.loaded import LoadedRows
from rankcut.intake.sources.matching import columns_by_id, selected_for
from rankcut.records.data import JOINED


def one_row_per_id(rows: LoadedRows, plan: ReadPlan, shared: Sequence[str]) -> LoadedRows:
    """Each id's first row, with every model's column beside it. An id's rows must agree on the `shared` columns."""
    sharing: dict[str, list[ModelConfig]] = {}
    for model in plan.models:
        if model.where and not model.path:
            sharing.setdefault(model.where, []).append(model)
    parts = [(selected_for(models, rows, plan), models) for models in sharing.values()]
    selections = [rows.meeting(plan.model_conditions[models[0].name], plan.dates) for models in sharing.values()]
    rows = rows.filter(pl.select(pl.any_horizontal(selections)).to_series(), "not selected by any model's where")

    id_name = str(plan.data.id)
    first = first_rows(rows.ids(id_name).values)
    for key in shared:
        if key != id_name and rows.has(key):
            advice = "The rows of one id must agree. Correct them, or select fewer with data.where."
            refuse_differences(rows, key, first, plan, id_name, advice)
    cases = rows.filter(first.is_first_distinct(), f"{JOINED} {id_name}")
    # The first row's other columns belong to one model alone. Keys that start with a zero are already per model.
    kept = [{key: batch[key] for key in batch if key in shared or key.startswith("\0")} for batch in cases.batches]
    cases = replace(cases, batches=kept)
    case_ids = IdIndex(cases.ids(id_name))
    for part, models in parts:
        cases = cases.with_columns(columns_by_id(case_ids, part, models, plan)[0])
    return cases
