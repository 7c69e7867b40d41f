"""What intake hands to the tally: checked, matched rows in blocks. No other stage sees a row."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Floats = NDArray[np.float64]
BLOCK_ROWS = 1 << 19  # fixed, so that float sums do not depend on the number of threads
MILLISECOND = timedelta(milliseconds=1)

# Why rows have no outcome. Those `excluded` for it are in no total: they are only compared with the labelled rows.
UnlabelledKind = Literal["no_outcome", "immature", "excluded"]
ColumnType = Literal["date", "truth", "float32"]
RowKind = bool | UnlabelledKind  # true for events, and false for non-events
COUNTED_KINDS: tuple[RowKind, ...] = (True, False, "no_outcome", "immature")  # in volumes, flag rates and drift


@dataclass(frozen=True)
class InputColumn:
    """What one of the model's inputs holds, over all the rows."""

    texts: list[str]  # sorted
    bits: int | None  # the least precision at which its numbers were stored; None if it has none
    is_date: bool = False  # its numbers are days since 1970


@dataclass(frozen=True)
class Timelines:
    """With `data.timing`: the scored rows behind each case, up to its onset, in order of case and time."""

    starts: NDArray[np.int64]  # where each case's rows begin, and where the last one's end
    at: NDArray[np.int64]  # in milliseconds
    lead: NDArray[np.int64]  # the milliseconds left until the onset, or -1 if the case is no event
    scores: Mapping[str, Floats] = field(default_factory=dict)
    flags: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)


@dataclass(frozen=True)
class Block:
    """Rows of one kind: events, non-events or rows with no outcome.

    Arrays are contiguous, of one length, and hold no null or infinity. NaN stands for an empty value in
    `input_numbers`, and in the `amounts` of rows with no outcome, which have the amount columns of both classes.
    """

    event: bool
    size: int
    scores: Mapping[str, Floats] = field(default_factory=dict)  # by model name, as stored: not turned by direction
    flags: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)  # by model name; true predicts the event
    # By policy name: the first step that holds (the number of steps if none does), the recorded action's place among
    # the actions, or with `by` the group's place in Sample.slices[policy.group_key].
    branches: Mapping[str, NDArray[np.uint8]] = field(default_factory=dict)
    amounts: Mapping[str, Floats] = field(default_factory=dict)  # the columns of Config.amount_columns(event)
    slices: Mapping[str, NDArray[np.uint8]] = field(default_factory=dict)  # by column: places in Sample.slices
    weight: Floats | None = None  # above 0: rows of weight 0 are in the ledger
    cluster: NDArray[np.int64] | None = None  # ascending; a cluster's rows of one class all lie in one block
    input_numbers: Mapping[str, Floats] = field(default_factory=dict)  # by input; NaN where the value is no number
    input_texts: Mapping[str, NDArray[np.uint16]] = field(default_factory=dict)  # 1 + the text's place, or 0 if none
    timeline: NDArray[np.int64] | None = None  # each case's number in Sample.timelines
    unlabelled: UnlabelledKind | None = None  # such rows have no grades; the excluded have no segment or period

    @property
    def kind(self) -> RowKind:
        return self.unlabelled or self.event

    @cached_property
    def derived(self) -> dict[object, Any]:
        """Small columns that are costly to work out, kept under whatever defines them."""
        return {}

    @staticmethod
    def of_kind(kind: RowKind, size: int, **columns: Any) -> "Block":
        return Block(kind is True, size, unlabelled=None if isinstance(kind, bool) else kind, **columns)

    def take(self, rows: NDArray[np.intp] | slice) -> "Block":
        """The given rows of every column. A slice shares the arrays' memory, and an array of positions copies."""
        if isinstance(rows, slice):
            return _combine_columns([self], len(range(self.size)[rows]), lambda arrays: arrays[0][rows])
        return _combine_columns([self], len(rows), lambda arrays: arrays[0].take(rows))

    @staticmethod
    def concatenate(blocks: Sequence["Block"]) -> "Block":
        """One block with the rows of all these, which have the same class and columns."""
        if len(blocks) == 1:
            return blocks[0]
        return _combine_columns(blocks, sum(block.size for block in blocks), np.concatenate)

    @property
    def input_bytes(self) -> int:
        """The part of `nbytes` that the model's inputs take."""
        return sum(column.nbytes for columns in (self.input_numbers, self.input_texts) for column in columns.values())

    @property
    def nbytes(self) -> int:
        """The memory that the columns take."""
        values = (getattr(self, each.name) for each in fields(self))
        columns = (column for value in values for column in (value.values() if isinstance(value, Mapping) else [value]))
        return sum(column.nbytes for column in columns if isinstance(column, np.ndarray))


def _combine_columns(blocks: Sequence[Block], size: int, combine: Callable[[list[Any]], NDArray[Any]]) -> Block:
    """A block in which each column is `combine` of that column in every block.

    Any field that is an array, or a mapping of arrays, counts as columns. So a new one is declared in Block alone.
    """
    columns: dict[str, Any] = {}
    for each in fields(Block):
        values = [getattr(block, each.name) for block in blocks]
        if isinstance(values[0], np.ndarray):
            columns[each.name] = combine(values)
        elif isinstance(values[0], Mapping):
            columns[each.name] = {name: combine([value[name] for value in values]) for name in values[0]}
    return replace(blocks[0], size=size, **columns)


class Sample(Protocol):
    """The rows that a report rests on. Unless none has an outcome, both classes have at least one."""

    @property
    def events(self) -> Block:
        """Every event, as one block."""

    @property
    def slices(self) -> Mapping[str, list[str]]:
        """The values of each slice column, `grade_key` and `group_key`: sorted, or periods in time order."""

    @property
    def subdivisions(self) -> Mapping[str, Sequence[Mapping[str, str]]]:
        """For a column that subdivides others, as a cross does: the slices, by column, that hold each of its values."""

    @property
    def unlabelled_slices(self) -> frozenset[tuple[str, str]]:
        """The column and value of each slice in which no row has an outcome."""

    @property
    def column_types(self) -> Mapping[str, ColumnType]:
        """Of the columns that steps, `by` and scores' expressions read, those whose type matters to their SQL."""

    @property
    def sizes(self) -> Mapping[RowKind, int]:
        """The number of rows of each kind that has any."""

    @property
    def inputs(self) -> Mapping[str, InputColumn]:
        """The model's inputs, in the config's order."""

    @property
    def score_ranges(self) -> Mapping[str, tuple[float, float]]:
        """Each scored model's lowest and highest score."""

    @property
    def score_bits(self) -> Mapping[str, int]:
        """Whether each scored model's scores were stored with 16, 32 or 64 bits. Blocks hold them widened, exactly."""

    @property
    def timelines(self) -> Timelines | None:
        """The rows behind the cases, if `data.timing` is set."""

    def fold(self, tally: Callable[[Block], T], add: Callable[[T, T], T], kinds: Collection[RowKind] = (False,)) -> T:
        """Tally each block of these kinds, none empty, and add the results in block order. Events are never among them.

        Both functions can be pickled. `add` may change and return its first argument.
        """
