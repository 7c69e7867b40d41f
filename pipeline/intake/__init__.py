"""From files, queries and frames to checked, matched rows, with a ledger of those left out."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from pipeline.config import Job
from pipeline.errors import InputError
from pipeline.progress import Progress, quiet
from pipeline.results.base import Notice
from pipeline.results.data import Data, Exclusion, Input
from pipeline.rows import BLOCK_ROWS, Block, Sample, T


@dataclass(frozen=True)
class _Held:
    events: Block
    blocks: list[Block]
    slices: dict[str, list[str]]
    score_ranges: dict[str, tuple[float, float]]
    single_precision: frozenset[str]

    def fold(self, tally: Callable[[Block], T], add: Callable[[T, T], T]) -> T:
        return reduce(add, map(tally, self.blocks))


@dataclass(frozen=True)
class Intake:
    sample: Sample
    data: Data
    inputs: list[Input]
    notices: list[Notice] = field(default_factory=list)
    choosing_sample: Sample | None = None
    choosing_data: Data | None = None


@contextmanager
def read(job: Job, *, frame: Any = None, progress: Progress = quiet) -> Iterator[Intake]:
    config, data = job.config, job.config.data
    assert data
    progress("Reading the rows")
    path = job.resolve(data.path[0])
    rows = (pl.read_parquet if path.suffix == ".parquet" else pl.read_csv)(path, glob=False)
    rows_read = rows.height
    scores = {model.name: str(model.score) for model in config.scored_models}
    rows = rows.fill_nan(None).drop_nulls([data.label, *scores.values()])
    if rows.height < rows_read and data.missing == "refuse":
        raise InputError(f"{path.name}: a value is missing.")
    if data.weight:
        rows = rows.filter(rows[data.weight.column] > 0)
    if data.cluster:
        rows = rows.with_columns(_cluster=rows[data.cluster].rank("dense").cast(pl.Int64)).sort("_cluster")
    names = {column: rows[column].cast(pl.String).fill_null("(empty)") for column in data.slice_columns}
    if period := data.period:
        days = (names[period.column] + "-01").str.head(10).str.to_date("%Y-%m-%d")
        spelling = {"week": "%G-W%V", "month": "%Y-%m", "quarter": "%Y-Q%q", "year": "%Y"}
        names[period.column] = days.dt.strftime(spelling[period.every])
    slices = {column: sorted(values.unique()) for column, values in names.items()}
    rows = rows.with_columns(v.cast(pl.Enum(slices[c])).to_physical().alias(f"_{c}") for c, v in names.items())

    def is_event(column: pl.Series) -> pl.Series:
        return column.cast(pl.String).str.to_lowercase() == data.event.lower()

    def block(part: pl.DataFrame, event: bool) -> Block:
        def floats(column: str) -> Any:
            return part[column].cast(pl.Float64).to_numpy()

        return Block(
            event,
            part.height,
            {name: floats(column) for name, column in scores.items()},
            {model.name: is_event(part[model.flag]).to_numpy() for model in config.models if model.flag},
            {column: floats(column) for column in config.amount_columns(event)},
            {column: part[f"_{column}"].to_numpy().astype(np.uint8) for column in slices},
            floats(data.weight.column) if data.weight else None,
            part["_cluster"].to_numpy() if data.cluster else None,
        )

    marked = is_event(rows[data.label])
    events, rest = block(rows.filter(marked), True), rows.filter(~marked)
    if not (events.size and rest.height):
        raise InputError(f"{path.name}: both events and non-events are needed.")
    blocks = [block(part, False) for part in rest.iter_slices(rest.height if data.cluster else BLOCK_ROWS)]
    ranges: Any = {name: (rows[column].min(), rows[column].max()) for name, column in scores.items()}
    single = frozenset(name for name, column in scores.items() if rows[column].dtype == pl.Float32)
    weights = [b.size if b.weight is None else float(b.weight.sum()) for b in (events, *blocks)]
    ledger = Data(
        label=data.label,
        event=data.event,
        non_event=str(rest[data.label][0]),
        rows_read=rows_read,
        rows_used=rows.height,
        events=events.size,
        non_events=rest.height,
        excluded=[Exclusion(reason="missing", rows=rows_read - rows.height)] * (rows.height < rows_read),
        event_weight=weights[0],
        non_event_weight=sum(weights[1:]),
        prevalence=weights[0] / sum(weights),
    )
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    source = Input(role="labels and scores", name=data.path[0], sha256=digest, bytes=path.stat().st_size)
    yield Intake(_Held(events, blocks, slices, ranges, single), ledger, [source])
