"""A block of rows, with the work that several questions about it can share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from rankcut.tally.rows import Block
from rankcut.tally.sorting import Floats, Ordered, Places, order, run_starts

SPAN_ROWS = 1 << 15  # a few columns of this length fit in the processor's cache
CODES = np.arange(256, dtype=np.uint8)  # of slices
SliceKey = tuple[str, int] | None  # a slice's column and code, or the whole sample
Selection = Callable[["PreparedBlock"], Places]  # any other part of the rows, in their own order. It can be hashed.


@dataclass(frozen=True)
class SamplingDesign:
    """How the rows were sampled, which decides how their variance is counted."""

    sampling_weights: bool = False
    event_clusters: Places | None = None  # ascending; None when rows are independent

    @property
    def simple(self) -> bool:
        """Each row, or each unit of a frequency weight, is an independent case."""
        return not self.sampling_weights and self.event_clusters is None


class _TakenWhenRead(Mapping[str, Floats]):
    """Some rows of each column. Few questions about a slice read its amounts, so they are copied only then."""

    def __init__(self, columns: Mapping[str, Floats], rows: Places) -> None:
        self._columns, self._rows = columns, rows
        self._taken: dict[str, Floats] = {}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._taken:
            self._taken[name] = self._columns[name].take(self._rows)
        return self._taken[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


@dataclass
class PreparedBlock:
    block: Block
    design: SamplingDesign
    taken_from: tuple[Block, Places] | None = None  # for some of a block's rows, whose inputs stay in that block
    _ordered: dict[str, Ordered] = field(default_factory=dict)
    _ascending: dict[str, Floats] = field(default_factory=dict)
    _logits: tuple[str, Floats] | None = None
    _clusters: dict[int, tuple[Places, Places, Places]] = field(default_factory=dict)
    _grouped: dict[str, tuple[Places, Places]] = field(default_factory=dict)

    def ordered(self, model: str) -> Ordered:
        """The block keeps where each score came from, so a later pass need not sort. The events' stay prepared."""
        if model not in self._ordered:
            scores, key = self.block.scores[model], ("order", model)
            if key in self.block.derived:
                rows = self.block.derived[key].astype(np.int64)
                self._ordered[model] = Ordered(scores.take(rows), rows)
            else:
                self._ordered[model] = order(scores)
                if not (self.block.event or self.taken_from):
                    self.block.derived[key] = self._ordered[model].rows.astype(np.uint32)
        return self._ordered[model]

    def ascending(self, model: str) -> Floats:
        """The sorted scores alone. Without weights no row need be followed, and sorting takes half the time."""
        if model in self._ordered or ("order", model) in self.block.derived or self.block.weight is not None:
            return self.ordered(model).values
        if model not in self._ascending:
            self._ascending[model] = np.sort(self.block.scores[model])
        return self._ascending[model]

    def forget_rows(self) -> None:
        """Keep the sorted scores but not where they came from, unless weights or clusters will ask for that again."""
        if self.block.weight is None and self.block.cluster is None:
            self._ascending |= {model: ordered.values for model, ordered in self._ordered.items()}
            self._ordered.clear()

    def logits(self, model: str) -> Floats:
        """Of a model's probabilities. They are infinite at 0 and 1. Only the last model's are kept."""
        kept = self._logits
        if kept is None or kept[0] != model:
            p = self.block.scores[model]
            odds = 1 - p
            with np.errstate(divide="ignore"):
                kept = self._logits = model, np.log(np.divide(p, odds, out=odds), out=odds)
        return kept[1]

    def ordered_weights(self, model: str) -> Floats | None:
        return None if self.block.weight is None else self.block.weight.take(self.ordered(model).rows)

    def input_numbers(self, name: str) -> Floats:
        """The numbers of one of the model's inputs, with NaN where a row has none."""
        if self.taken_from is None:
            return self.block.input_numbers[name]
        whole, rows = self.taken_from
        return whole.input_numbers[name].take(rows)

    @cached_property
    def cluster_starts(self) -> Places | None:
        return None if self.block.cluster is None else run_starts(self.block.cluster)

    def clusters_in(self, span: slice) -> tuple[Places, Places, Places]:
        """Each row's cluster, counted from the span's first; those of them that hold an event; and their ids."""
        if span.start not in self._clusters:
            assert self.block.cluster is not None and self.design.event_clusters is not None
            clusters, events = self.block.cluster[span], self.design.event_clusters
            starts = run_starts(clusters)
            ids, near = clusters[starts], events[slice(*events.searchsorted([clusters[0], clusters[-1] + 1]))]
            with_event = np.flatnonzero(np.isin(ids, near))
            of_rows = np.arange(len(starts)).repeat(np.diff(starts, append=len(clusters)))
            self._clusters[span.start] = of_rows, with_event, ids[with_event]
        return self._clusters[span.start]

    def spans(self) -> Iterator[slice]:
        """Short runs of rows that split no cluster."""
        starts = np.arange(0, self.block.size, SPAN_ROWS)
        if self.cluster_starts is not None:
            starts = np.unique(self.cluster_starts[self.cluster_starts.searchsorted(starts, "right") - 1])
        for start, stop in pairwise([*starts.tolist(), self.block.size]):
            yield slice(start, stop)

    def rows_of(self, column: str, code: int) -> Places:
        """The rows of one slice, in their own order."""
        if column not in self._grouped:
            codes = self.block.slices[column]
            grouped = codes.argsort(kind="stable")
            self._grouped[column] = grouped, np.append(codes.searchsorted(CODES, sorter=grouped), len(codes))
        grouped, ends = self._grouped[column]
        return grouped[ends[code] : ends[code + 1]]

    def take(self, rows: Places) -> "PreparedBlock":
        """Some of the rows. Slices are not sliced again, so those columns stay behind."""
        narrow = replace(self.block, amounts={}, slices={}, input_numbers={}, input_texts={})
        taken = replace(narrow.take(rows), amounts=_TakenWhenRead(self.block.amounts, rows))
        return PreparedBlock(taken, self.design, (self.block, rows))

    def rows_in(self, where: tuple[str, int] | Selection) -> Places:
        return where(self) if callable(where) else self.rows_of(*where)

    def within(self, where: SliceKey | Selection) -> "PreparedBlock":
        """The rows of one slice or selection, or all of them."""
        return self.take(self.rows_in(where)) if where else self
