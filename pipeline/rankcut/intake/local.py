"""The local engine: check every batch on a pool of threads, and keep the rows for the tally."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce

from rankcut.intake import blocks, checks, ids
from rankcut.intake.blocks import Part
from rankcut.intake.column import Column, Piece
from rankcut.intake.ledger import Ledger
from rankcut.intake.plan import Plan
from rankcut.intake.sources import Source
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
    single_precision: frozenset[str]
    blocks: list[Callable[[], Block]]

    def fold(self, tally: Callable[[Block], T], add: Callable[[T, T], T]) -> T:
        return reduce(add, threads.in_order(lambda load: tally(load()), self.blocks))


@dataclass(frozen=True)
class Gathered:
    sample: LocalSample
    data: Data
    keys: ids.Keys
    reload_ids: ids.Reload


@dataclass(frozen=True)
class _Stored:
    """A batch's non-events: the rows themselves, or the piece that gives them again."""

    size: int
    rows: Part | Piece

    def block(self, plan: Plan, slices: Slices) -> Block:
        part = self.rows if isinstance(self.rows, Part) else checks.check(self.rows(), plan).parts[False]
        return part.coded(slices)


def gather(source: Source, plan: Plan) -> Gathered:
    def work(piece: Piece) -> tuple[Piece, Ledger, dict[bool, Part], list[ids.Keys]]:
        checked = checks.check(piece(), plan)
        return piece, checked.ledger, checked.parts, [ids.keys(checked.ids.values.drop_nulls())] if checked.ids else []

    def reload_ids() -> Iterator[Column]:
        batches = (checks.selected(piece(), plan) for piece in source.pieces())
        return (ids.cleaned(batch[plan.data.id]) for batch in batches if plan.data.id in batch)

    ledger, events, rest, keys, held = Ledger(), [], [], [], 0
    for piece, account, parts, id_keys in threads.in_order(work, source.pieces()):
        ledger.add(account, plan)
        events.append(parts[True])
        keys += id_keys
        held += blocks.byte_size(parts[False].block)
        keep = held <= KEPT_BYTES or plan.data.cluster or not source.cheap_to_reload
        rest.append(_Stored(parts[False].block.size, parts[False] if keep else piece))
    ordered = ids.sorted_keys(keys)
    ids.refuse_repeats(ordered, reload_ids)
    data = ledger.add(source.ledger, plan).close(plan, source.origin)

    slices = ledger.slice_names
    event_block = blocks.merged([part.coded(slices) for part in events])
    loaders: list[Callable[[], Block]]
    if plan.data.cluster:
        kept = [*events, *(stored.rows for stored in rest)]
        clusters = [part.clusters for part in kept if isinstance(part, Part) and part.clusters is not None]
        event_block, cut = blocks.by_cluster(event_block, _merged(rest, plan, slices), clusters)
        loaders = [partial(_as_is, block) for block in cut]
    else:
        groups = blocks.grouped(rest, lambda stored: stored.size, event_block.size)
        loaders = [partial(_merged, group, plan, slices) for group in groups]
    sample = LocalSample(event_block, slices, ledger.ranges, ledger.single_precision, loaders)
    return Gathered(sample, data, ordered, reload_ids)


def _merged(group: list[_Stored], plan: Plan, slices: Slices) -> Block:
    return blocks.merged([stored.block(plan, slices) for stored in group])


def _as_is(block: Block) -> Block:
    return block
