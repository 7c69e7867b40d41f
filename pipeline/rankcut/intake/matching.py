"""Models' own files, matched to the labels by id."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from rankcut.config.schema import ModelConfig
from rankcut.errors import InputError
from rankcut.intake import ids, numbers
from rankcut.intake.checks import EXCLUDE, MATCHED
from rankcut.intake.column import Batch, Column, as_text, size_of
from rankcut.intake.ledger import MIXED_PRECISION, Ledger
from rankcut.intake.plan import Plan, column_of, key_of
from rankcut.intake.sources import Source
from rankcut.runtime import threads


def matched(labelled: Source, own: Sequence[tuple[Source, Sequence[ModelConfig]]], plan: Plan) -> Source:
    """The labelled rows with the models' columns beside them. The row checks then deal with ids that a file lacks."""
    batches = _loaded(labelled)
    labelled_ids = _ids(batches, plan)
    ledger, strays = Ledger(), []
    for source, models in own:
        theirs = _loaded(source)
        their_ids = _ids(theirs, plan)
        ids.refuse_repeats(ids.sorted_keys([ids.keys(their_ids.values.drop_nulls())]), partial(list, [their_ids]))
        left, right = (values.to_frame("id") for values in ids.alike([labelled_ids.values, their_ids.values]))
        rows = left.join(right.with_row_index("row"), on="id", how="left", maintain_order="left").get_column("row")
        stray = pl.repeat(True, right.height, eager=True).scatter(rows.drop_nulls(), False)
        if plan.data.missing == "refuse":
            their_ids.refuse(stray, f"an id that has no label in {labelled.origin}. Remove the row, {EXCLUDE}")
        strays.append(their_ids.values.filter(stray).cast(pl.String))

        columns, start = {key_of(model): _column(theirs, model, source.origin) for model in models}, 0
        for batch in batches:
            own_rows = rows.slice(start, size_of(batch))
            start += len(own_rows)
            batch.update({key: _beside(column, own_rows) for key, column in columns.items()})
            batch[MATCHED + source.origin] = replace(batch[plan.data.label], values=own_rows.is_not_null())
    unlabelled = pl.concat(strays)  # a case that several files score is still one case
    ledger.read = unlabelled.drop_nulls().n_unique() + unlabelled.null_count()
    ledger.excluded[f"scored, but id not in {labelled.origin}"] = ledger.read
    return Source(labelled.origin, lambda: (batch.copy for batch in batches), ledger=ledger)


def _loaded(source: Source) -> list[Batch]:
    batches = list(threads.in_order(lambda piece: piece(), source.pieces()))
    if any(map(size_of, batches)):
        return batches
    raise InputError(f"{source.origin} is empty: it has no rows.")


def _ids(batches: list[Batch], plan: Plan) -> Column:
    columns = [ids.cleaned(batch[str(plan.data.id)]) for batch in batches]
    return ids.joined(columns, ids.alike([column.values for column in columns]))


def _column(batches: list[Batch], model: ModelConfig, origin: str) -> Column:
    """The model's column from every batch, in one type."""
    columns = [batch[column_of(model)] for batch in batches]
    if model.flag:
        return ids.joined(columns, [as_text(column.values) for column in columns])
    single = {column.values.dtype == pl.Float32 for column in columns}
    if len(single) > 1:
        raise InputError(MIXED_PRECISION.format(origin=origin, column=model.score))
    kind = pl.Float32 if True in single else pl.Float64
    return ids.joined(columns, [numbers.to_scores(column).cast(kind) for column in columns])


def _beside(column: Column, rows: pl.Series) -> Column:
    return replace(column, values=column.values.gather(rows), place=lambda row: column.place(rows[row]))
