"""The Spark engine: the local engine's checks and the caller's tally, run on the executors."""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import partial, reduce
from typing import Any

import polars as pl

from rankcut.config import bounds
from rankcut.errors import InputError
from rankcut.intake import blocks
from rankcut.intake.batch import Batch, as_text, batch_of, shown
from rankcut.intake.blocks import CheckedRows, SampleContents
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.checks.rows import check_batch, select_rows
from rankcut.intake.plan import ReadPlan
from rankcut.intake.sources.files import changed_input_error
from rankcut.intake.spark.session import failures
from rankcut.intake.spark.source import SparkRows
from rankcut.intake.values import ids
from rankcut.records.data import Data
from rankcut.tally.rows import Block, RowKind, T
from rankcut.text.spelling import counted


@dataclass(frozen=True)
class _PartitionReader:
    """What an executor needs to turn Spark's Arrow batches into checked rows."""

    plan: ReadPlan
    names: list[str]
    origin: str
    zones: dict[str, str | None]

    def batches(self, arrows: Iterable[Any]) -> Iterator[Batch]:
        for group in blocks.grouped(map(pl.DataFrame, arrows), lambda frame: 2 * frame.height):
            frame = pl.concat(group, rechunk=True)
            columns = dict(zip(self.names, frame, strict=True))
            for name, zone in self.zones.items():
                times = columns[name].dt.convert_time_zone(zone or "UTC")
                columns[name] = times if zone else times.dt.replace_time_zone(None)
            place = partial(self._place, columns.get(self.plan.data.id or ""))
            yield batch_of(pl.DataFrame(columns), place, self.plan.request.decimal)

    def _place(self, id_values: pl.Series | None, row: int) -> str:
        """Rows have no order on Spark, so only an id can point at one."""
        text = None if id_values is None else as_text(id_values.slice(row, 1))[0]
        return f"{self.origin}, id {shown(text)}" if text else self.origin

    def check_partition(self, share: int, arrows: Iterable[Any]) -> list[tuple[Ledger, list[CheckedRows]]]:
        """A partition's ledger, and its events unless they are more than its share of the limit."""
        total, events = Ledger(), []
        for batch in self.batches(arrows):
            checked = check_batch(batch, self.plan)
            total.add(checked.ledger, self.plan)
            events.append(checked.parts[True])
            if total.rows[True] > share:
                events.clear()
        for others in (total.labels, *total.flags.values()):  # so that no rows travel with it
            others.update({key: replace(seen, first=partial(str, seen.first())) for key, seen in others.items()})
        return [(total, events)]

    def blocks(self, kinds: Collection[RowKind], contents: SampleContents, arrows: Iterable[Any]) -> Iterator[Block]:
        """A partition's rows of these kinds, in blocks that are not empty."""
        checked = (check_batch(batch, self.plan).parts for batch in self.batches(arrows))
        batches = ([parts[kind].with_final_codes(contents) for kind in kinds] for parts in checked)
        for group in blocks.grouped(batches, lambda of_batch: sum(block.size for block in of_batch)):
            yield from (block for block in map(Block.concatenate, zip(*group, strict=True)) if block.size)

    def ids(self, arrows: Iterable[Any]) -> Iterator[Any]:
        import pyarrow

        for batch in self.batches(arrows):
            values = ids.cleaned(select_rows(batch, self.plan)[str(self.plan.data.id)]).values.drop_nulls()
            yield pyarrow.record_batch({"id": values.cast(pl.String).to_arrow().cast(pyarrow.string())})


@dataclass(frozen=True)
class SparkSample(SampleContents):
    events: Block
    frame: Any
    reader: _PartitionReader

    def fold(self, tally: Callable[[Block], T], add: Callable[[T, T], T], kinds: Collection[RowKind] = (False,)) -> T:
        from pyspark import cloudpickle

        context, reader = self.frame.sparkSession.sparkContext, self.reader
        contents = SampleContents(**{each.name: getattr(self, each.name) for each in fields(SampleContents)})  # no rows
        shared = context.broadcast(cloudpickle.dumps((tally, add)))  # type: ignore[no-untyped-call, unused-ignore]

        def add_sized(left: tuple[int, T], right: tuple[int, T], add: Callable[[T, T], T]) -> tuple[int, T]:
            return left[0] + right[0], add(left[1], right[1])

        def partition_total(arrows: Iterable[Any]) -> list[tuple[int, T]]:
            worker_tally, worker_add = pickle.loads(shared.value)
            tallies = ((block.size, worker_tally(block)) for block in reader.blocks(kinds, contents, arrows))
            first = next(tallies, None)
            return [reduce(partial(add_sized, add=worker_add), tallies, first)] if first else []

        try:
            # A tally is as large as the events, so the driver gets one for each core and not one for each file.
            totals = _collected(self.frame.coalesce(context.defaultParallelism), partition_total, reader.origin)
        finally:
            shared.destroy()
        _refuse_change(sum(size for size, _ in totals), sum(self.sizes[kind] for kind in kinds), reader.origin)
        return reduce(add, (total for _, total in totals))


def gather(rows: SparkRows, plan: ReadPlan) -> tuple[SparkSample, Data]:
    """Check every row on the executors, and bring the ledger and the events to the driver."""
    reader, ledger = _PartitionReader(plan, rows.names, rows.origin, rows.zones), Ledger()
    most = bounds.SPARK_EVENT_SCORES // max(1, len(plan.models) + len(plan.data.inputs))
    with failures(f"Spark failed on {rows.origin}"):
        share = most // max(1, rows.frame.rdd.getNumPartitions())
    partitions = _collected(rows.frame, partial(reader.check_partition, share), rows.origin)
    for batch_ledger, _ in partitions:
        ledger.add(batch_ledger, plan)
    data = ledger.close(plan, rows.origin)
    if data.events > most:
        inputs = f" and {counted(len(plan.data.inputs), 'input')}" if plan.data.inputs else ""
        raise InputError(
            f"{rows.origin} has {data.events:,} events, but the limit for `engine: spark` is {most:,} with "
            f"{counted(len(plan.models), 'model')}{inputs}. Use fewer, or a sample of the events with sampling weights."
        )
    if plan.data.id in rows.names:
        _refuse_repeats(rows, plan)
    contents = ledger.contents(plan)
    events = [part.with_final_codes(contents) for _, parts in partitions for part in parts]
    if sum(block.size for block in events) < data.events:  # they lie unevenly, so they take a pass of their own
        events = _collected(rows.frame, partial(reader.blocks, [True], contents), rows.origin)
    _refuse_change(sum(block.size for block in events), data.events, rows.origin)
    return SparkSample(**vars(contents), events=Block.concatenate(events), frame=rows.frame, reader=reader), data


def _collected(frame: Any, work: Callable[[Iterable[Any]], Iterable[T]], origin: str) -> list[T]:
    """What `work` gives for each partition, in partition order. Spark keeps one attempt's rows, so a retry is safe."""

    def run(arrows: Iterable[Any]) -> Iterator[Any]:
        import pyarrow

        try:
            results: list[Any] = list(work(arrows))
        except InputError as refusal:  # sent home as a result, or Spark would retry it and bury its words
            results = [refusal]
        for result in results:
            yield pyarrow.record_batch({"result": pyarrow.array([pickle.dumps(result)], pyarrow.binary())})

    with failures(f"Spark failed on {origin}"):
        results = [pickle.loads(row.result) for row in frame.mapInArrow(run, "result binary").collect()]
    for result in results:
        if isinstance(result, InputError):
            raise result
    return results


def refuse_shared_ids(judged: SparkRows, plan: ReadPlan, other: SparkRows, other_plan: ReadPlan) -> None:
    """Refuse an id that is both among the judged rows and among the other ones."""
    if plan.data.id not in other.names:
        return
    with failures(f"Spark failed on {other.origin}"):
        first = _ids(judged, plan).join(_ids(other, other_plan), "id").selectExpr("min(id)").first()[0]
    if first is not None:
        why = ids.SHARED_ID.format(setting=other_plan.setting)
        raise InputError(
            f"{other.origin}: column {plan.data.id!r} holds {shown(first)}, {why}",
            cause="bad_value",
            columns=[plan.data.id],
        )


def _ids(rows: SparkRows, plan: ReadPlan) -> Any:
    """The selected rows' ids, as a Spark DataFrame of text."""
    return rows.frame.mapInArrow(_PartitionReader(plan, rows.names, rows.origin, rows.zones).ids, "id string")


def _refuse_repeats(rows: SparkRows, plan: ReadPlan) -> None:
    with failures(f"Spark failed on {rows.origin}"):
        repeated = _ids(rows, plan).groupBy("id").count().where("count > 1")
        first = repeated.selectExpr("min(id)").first()[0]
    if first is not None:
        raise InputError(
            f"{rows.origin}: the id {shown(first)} comes more than once. Each id must be unique.", cause="repeated_id"
        )


def _refuse_change(found: int, expected: int, origin: str) -> None:
    if found != expected:
        raise changed_input_error(origin)
