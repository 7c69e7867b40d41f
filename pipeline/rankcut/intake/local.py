"""The local engine: check every batch on a pool of threads, and keep the rows for the tally."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain

from rankcut.intake import blocks
from rankcut.intake.batch import BatchLoader, SourceColumn
from rankcut.intake.blocks import CheckedRows, SampleContents
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.checks.rows import check_batch, select_rows
from rankcut.intake.plan import ReadPlan
from rankcut.intake.sources.source import Source
from rankcut.intake.values import ids
from rankcut.records.data import Data
from rankcut.runtime import threads
from rankcut.tally.rows import BLOCK_ROWS, Block, RowKind, T

KEPT_BYTES = 1 << 30  # past this, all but the events of Parquet and Arrow files are read again for each pass
KEPT_INPUT_BYTES = 2 << 30  # the same for the model's inputs, which are counted apart: 20 of them in 13 million rows

Parts = Mapping[RowKind, CheckedRows]
BlockLoader = Callable[[Collection[RowKind]], list[Block]]  # gives some rows' blocks of these kinds, none empty


@dataclass(frozen=True)
class LocalSample(SampleContents):
    events: Block
    blocks: list[BlockLoader]

    def fold(self, tally: Callable[[Block], T], add: Callable[[T, T], T], kinds: Collection[RowKind] = (False,)) -> T:
        tallies = threads.in_order(lambda load: [tally(block) for block in load(kinds)], self.blocks)
        return reduce(add, chain.from_iterable(tallies))


@dataclass(frozen=True)
class LocalRows:
    """The checked rows of one source, with its ids, so that overlap with another source can be refused."""

    sample: LocalSample
    data: Data
    keys: ids.IdKeys
    reload_ids: ids.IdLoader


@dataclass(frozen=True)
class _StoredRows:
    """A batch's rows other than its events: the rows themselves or, to save memory, a loader to read them again."""

    sizes: dict[RowKind, int]
    rows: Parts | BatchLoader

    def parts(self, plan: ReadPlan) -> Parts:
        return check_batch(self.rows(), plan).parts if callable(self.rows) else self.rows


def gather(source: Source, plan: ReadPlan) -> LocalRows:
    """Check every batch of the source, refuse repeated ids, and arrange the rows into blocks."""

    def work(load_batch: BatchLoader) -> tuple[BatchLoader, Ledger, dict[RowKind, CheckedRows], list[ids.IdKeys]]:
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

    ledger, events, others, keys, held, held_inputs = Ledger(), [], [], [], 0, 0
    for load_batch, batch_ledger, parts, id_keys in threads.in_order(work, source.loaders()):
        ledger.add(batch_ledger, plan)
        events.append(parts.pop(True))
        keys += id_keys
        held += sum(part.block.nbytes - part.block.input_bytes for part in parts.values())
        held_inputs += sum(part.block.input_bytes for part in parts.values())
        fits = held <= KEPT_BYTES and held_inputs <= KEPT_INPUT_BYTES
        keep = fits or plan.data.cluster or not source.cheap_to_reload
        sizes = {kind: part.block.size for kind, part in parts.items()}
        others.append(_StoredRows(sizes, parts if keep else load_batch))
    ordered = ids.sorted_keys(keys)
    ids.refuse_repeats(ordered, reload_ids)
    data = ledger.add(source.ledger, plan).close(plan, source.origin)

    contents = replace(ledger.contents(plan), timelines=source.timelines)
    event_block = Block.concatenate([part.with_final_codes(contents) for part in events])
    loaders: list[BlockLoader]
    if plan.data.cluster:
        kinds = [kind for kind in contents.sizes if kind is not True]
        kept = [*events, *(stored.parts(plan)[kind] for kind in kinds for stored in others)]
        clusters = [part.clusters for part in kept if part.clusters is not None]
        event_block, *ordered_blocks = blocks.by_cluster(
            [event_block, *_merged(others, plan, contents, kinds)], clusters
        )
        loaders = [partial(_as_is, cut) for block in ordered_blocks for cut in blocks.cut_between_clusters(block)]
    else:
        # Part of a block's cost follows the number of events and of slices, whatever its size.
        wanted = max(event_block.size // 3, min(ledger.read // 10, 2 * BLOCK_ROWS) if contents.slices else 0)
        groups = blocks.grouped(others, lambda stored: sum(stored.sizes.values()), wanted)
        loaders = [_loader(group, plan, contents) for group in groups]
    return LocalRows(LocalSample(**vars(contents), events=event_block, blocks=loaders), data, ordered, reload_ids)


def _merged(
    group: list[_StoredRows], plan: ReadPlan, contents: SampleContents, kinds: Collection[RowKind]
) -> list[Block]:
    """One block for each of these kinds that the group has. A batch that has none of them is not read again."""
    batches = [stored.parts(plan) for stored in group if any(stored.sizes[kind] for kind in kinds)]
    return [
        Block.concatenate([parts[kind].with_final_codes(contents) for parts in batches])
        for kind in kinds
        if any(stored.sizes[kind] for stored in group)
    ]


def _loader(group: list[_StoredRows], plan: ReadPlan, contents: SampleContents) -> BlockLoader:
    """Rows that are held in memory become blocks once, so that what one pass derives from a block serves the next."""
    if any(callable(stored.rows) for stored in group):
        return partial(_merged, group, plan, contents)
    held: list[Block] = []

    def load(kinds: Collection[RowKind]) -> list[Block]:
        if group:
            held.extend(_merged(group, plan, contents, [kind for kind in contents.sizes if kind is not True]))
            group.clear()
        return [block for kind in kinds for block in held if block.kind == kind]

    return load


def _as_is(block: Block, kinds: Collection[RowKind]) -> list[Block]:
    return [block] if block.kind in kinds else []
