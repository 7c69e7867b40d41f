"""Join scores that are kept in separate files to the labelled rows, by id."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from rankcut.config.schema import ModelConfig
from rankcut.errors import InputError
from rankcut.intake.batch import Batch, SourceColumn, as_text, row_count
from rankcut.intake.checks.ledger import MIXED_PRECISION, Ledger
from rankcut.intake.checks.rows import EXCLUDE, MATCHED
from rankcut.intake.plan import ReadPlan, column_of, key_of
from rankcut.intake.sources.source import Source
from rankcut.intake.values import ids, numbers
from rankcut.runtime import threads


def matched(labelled: Source, model_sources: Sequence[tuple[Source, Sequence[ModelConfig]]], plan: ReadPlan) -> Source:
    """The labelled rows with the models' columns beside them. The row checks then deal with ids that a file lacks."""
    batches = _loaded(labelled)
    labelled_ids = _ids(batches, plan)
    ledger, unlabelled_ids = Ledger(), []
    for source, models in model_sources:
        score_batches = _loaded(source)
        score_ids = _ids(score_batches, plan)
        ids.refuse_repeats(ids.sorted_keys([ids.keys(score_ids.values.drop_nulls())]), partial(list, [score_ids]))
        left, right = (values.to_frame("id") for values in ids.alike([labelled_ids.values, score_ids.values]))
        rows = left.join(right.with_row_index("row"), on="id", how="left", maintain_order="left").get_column("row")
        lacks_label = pl.repeat(True, right.height, eager=True).scatter(rows.drop_nulls(), False)
        if plan.data.missing == "refuse":
            score_ids.refuse(lacks_label, f"an id that has no label in {labelled.origin}. Remove the row, {EXCLUDE}")
        unlabelled_ids.append(score_ids.values.filter(lacks_label).cast(pl.String))

        columns, start = {key_of(model): _column(score_batches, model, source.origin) for model in models}, 0
        for batch in batches:
            batch_rows = rows.slice(start, row_count(batch))
            start += len(batch_rows)
            batch.update({key: _aligned(column, batch_rows) for key, column in columns.items()})
            batch[MATCHED + source.origin] = replace(batch[str(plan.data.id)], values=batch_rows.is_not_null())
    unlabelled = pl.concat(unlabelled_ids)  # a case that several files score is still one case
    ledger.read = unlabelled.drop_nulls().n_unique() + unlabelled.null_count()
    ledger.excluded[f"scored, but id not in {labelled.origin}"] = ledger.read
    return Source(labelled.origin, lambda: (batch.copy for batch in batches), ledger=ledger)


def _loaded(source: Source) -> list[Batch]:
    batches = list(threads.in_order(lambda load_batch: load_batch(), source.loaders()))
    if any(map(row_count, batches)):
        return batches
    raise InputError(f"{source.origin} is empty: it has no rows.")


def _ids(batches: list[Batch], plan: ReadPlan) -> SourceColumn:
    columns = [ids.cleaned(batch[str(plan.data.id)]) for batch in batches]
    return ids.joined(columns, ids.alike([column.values for column in columns]))


def _column(batches: list[Batch], model: ModelConfig, origin: str) -> SourceColumn:
    """The model's column from every batch, in one type."""
    columns = [batch[column_of(model)] for batch in batches]
    if model.flag:
        return ids.joined(columns, [as_text(column.values) for column in columns])
    bits = {numbers.float_bits(column.values) for column in columns}
    if len(bits) > 1:
        raise InputError(MIXED_PRECISION.format(origin=origin, column=model.score))
    kind = numbers.FLOAT_TYPES[bits.pop()]
    return ids.joined(columns, [numbers.to_scores(column).cast(kind) for column in columns])


def _aligned(column: SourceColumn, rows: pl.Series) -> SourceColumn:
    return replace(column, values=column.values.gather(rows), place=lambda row: column.place(rows[row]))
