"""The local engine: check every batch on a pool of threads, and keep the rows for the tally."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce

from rankcut.intake import blocks
from rankcut.intake.batch import BatchLoader, SourceColumn
from rankcut.intake.blocks import CheckedRows
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.checks.rows import check_batch, select_rows
from rankcut.intake.plan import ReadPlan
from rankcut.intake.sources.source import Source
from rankcut.intake.values import ids
from rankcut.records.data import Data
from rankcut.runtime import threads
from rankcut.tally.rows import Block, T

KEPT_BYTES = 1 << 30  # past this, non-events from Parquet and Arrow files are read again for each pass

Slices = Mapping[str, list[str]]


@dataclass(frozen=True)
class LocalSample:
    events: Block
    slices: Slices
    score_ranges: Mapping[str, tuple[float, float]]
    score_bits: Mapping[str, int]
    blocks: list[Callable[[], Block]]

    def fold(self, tally: Callable[[Block], T], add: Callable[[T, T], T]) -> T:
        return reduce(add, threads.in_order(lambda load: tally(load()), self.blocks))


@dataclass(frozen=True)
class LocalRows:
    """The checked rows of one source, with its ids, so that overlap with another source can be refused."""

    sample: LocalSample
    data: Data
    keys: ids.IdKeys
    reload_ids: ids.IdLoader


@dataclass(frozen=True)
class _StoredNonEvents:
    """A batch's non-events: the rows themselves or, to save memory, the loader that reads them again."""

    size: int
    rows: CheckedRows | BatchLoader

    def block(self, plan: ReadPlan, slices: Slices) -> Block:
        part = self.rows if isinstance(self.rows, CheckedRows) else check_batch(self.rows(), plan).parts[False]
        return part.with_final_codes(slices)


def gather(source: Source, plan: ReadPlan) -> LocalRows:
    """Check every batch of the source, refuse repeated ids, and arrange the rows into blocks."""

    def work(load_batch: BatchLoader) -> tuple[BatchLoader, Ledger, dict[bool, CheckedRows], list[ids.IdKeys]]:
        checked = check_batch(load_batch(), plan)
        return (
            load_batch,
            checked.ledger,
            checked.parts,
            [ids.keys(checked.ids.values.drop_nulls())] if checked.ids else [],
        )

    def reload_ids() -> Iterator[SourceColumn]:
        batches = (select_rows(load_batch(), plan) for load_batch in source.loaders())
        return (ids.cleaned(batch[plan.data.id]) for batch in batches if plan.data.id in batch)

    ledger, events, non_events, keys, held = Ledger(), [], [], [], 0
    for load_batch, batch_ledger, parts, id_keys in threads.in_order(work, source.loaders()):
        ledger.add(batch_ledger, plan)
        events.append(parts[True])
        keys += id_keys
        held += parts[False].block.nbytes
        keep = held <= KEPT_BYTES or plan.data.cluster or not source.cheap_to_reload
        non_events.append(_StoredNonEvents(parts[False].block.size, parts[False] if keep else load_batch))
    ordered = ids.sorted_keys(keys)
    ids.refuse_repeats(ordered, reload_ids)
    data = ledger.add(source.ledger, plan).close(plan, source.origin)

    slices = ledger.slice_names
    event_block = Block.concatenate([part.with_final_codes(slices) for part in events])
    loaders: list[Callable[[], Block]]
    if plan.data.cluster:
        kept = [*events, *(stored.rows for stored in non_events)]
        clusters = [part.clusters for part in kept if isinstance(part, CheckedRows) and part.clusters is not None]
        event_block, cut = blocks.by_cluster(event_block, _merged(non_events, plan, slices), clusters)
        loaders = [partial(_as_is, block) for block in cut]
    else:
        groups = blocks.grouped(non_events, lambda stored: stored.size, event_block.size)
        loaders = [partial(_merged, group, plan, slices) for group in groups]
    sample = LocalSample(event_block, slices, ledger.ranges, ledger.score_bits, loaders)
    return LocalRows(sample, data, ordered, reload_ids)


def _merged(group: list[_StoredNonEvents], plan: ReadPlan, slices: Slices) -> Block:
    return Block.concatenate([stored.block(plan, slices) for stored in group])


def _as_is(block: Block) -> Block:
    return block
