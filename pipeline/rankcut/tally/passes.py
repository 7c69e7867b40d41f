"""Gathers the questions of every analysis into as few passes over the rows as possible.

A question is a function of one block whose answers add up. An inquiry is a generator that yields
questions, is sent their totals, and in the end returns a result. Inquiries that run `together`
share each pass.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, NamedTuple, SupportsFloat, TypeVar

import numpy as np

from rankcut.runtime import threads
from rankcut.tally.prepared import SPAN_ROWS, PreparedBlock, SamplingDesign, Selection, SliceKey
from rankcut.tally.rows import COUNTED_KINDS, Block, RowKind, Sample

T = TypeVar("T")
U = TypeVar("U")
V = TypeVar("V")
Where = SliceKey | Selection
ScopedQuestion = tuple[Where, Collection[RowKind], Callable[[PreparedBlock], Any]]  # the rows, and what is asked
Inquiry = Generator[list[ScopedQuestion], list[Any], T]


class ByClass(NamedTuple, Generic[T]):
    events: T
    non_events: T

    def of(self, event: bool) -> T:
        return self.events if event else self.non_events


@dataclass(frozen=True)
class _Since:
    column: str
    first: int

    def __call__(self, prepared: PreparedBlock) -> Any:
        return np.flatnonzero(prepared.block.slices[self.column] >= self.first)


@dataclass(frozen=True)
class Scope:
    """The whole sample or one slice of it. Analyses pass it to the tally and never look inside."""

    sample: Sample
    all_events: PreparedBlock
    where: Where = None

    @classmethod
    def of(cls, sample: Sample, sampling_weights: bool) -> "Scope":
        clusters = sample.events.cluster
        design = SamplingDesign(sampling_weights, None if clusters is None else np.unique(clusters))
        return cls(sample, PreparedBlock(sample.events, design))

    @property
    def design(self) -> SamplingDesign:
        return self.all_events.design

    def events(self) -> PreparedBlock:
        """The events in this scope. A slice's are copied out each time, so that no copy outlives its use."""
        return self.all_events.within(self.where)

    def for_each(self, work: Callable[[U], T], items: Iterable[U]) -> list[T]:
        """Do some work on the events for each item: on threads, where there are enough events to repay it."""
        where, events = self.where, self.all_events
        size = len(events.rows_in(where)) if where else events.block.size
        return list((threads.in_order if size > SPAN_ROWS else map)(work, items))

    def slices(self, column: str, *, unlabelled: bool = False) -> dict[str, "Scope"]:
        """A scope for each value of the column. A slice with no outcomes has one only if `unlabelled` is true."""
        return {
            value: replace(self, where=(column, code))
            for code, value in enumerate(self.sample.slices[column])
            if unlabelled or (column, value) not in self.sample.unlabelled_slices
        }

    def since(self, column: str, period: str) -> "Scope":
        """The rows of one period and of all the later ones."""
        return replace(self, where=_Since(column, self.sample.slices[column].index(period)))

    @property
    def kinds(self) -> list[RowKind]:
        """The kinds of row that the whole sample has."""
        return list(self.sample.sizes)

    def as_stored(self, model: str, value: float) -> float:
        """A threshold at the precision of the model's scores, so that a stored 0.7 meets 0.7."""
        with np.errstate(over="ignore"):
            return float(self._float_type(model)(value))

    def as_typed(self, model: str, score: float) -> float:
        """The shortest decimal that `as_stored` turns back into this score."""
        return float(str(self._float_type(model)(score))) + 0.0

    def _float_type(self, model: str) -> Callable[[float], SupportsFloat]:
        return np.dtype(f"float{self.sample.score_bits.get(model, 64)}").type

    def of_non_events(self, question: Callable[[PreparedBlock], T]) -> Inquiry[T]:
        """Put a question to every block of non-events in this scope, and add up the answers."""
        return self.of_kinds([False], question)

    def of_all(self, question: Callable[[PreparedBlock], T]) -> Inquiry[T]:
        """Put a question that needs no outcome to every row that is kept, with an outcome or not."""
        return self.of_kinds(COUNTED_KINDS, question)

    def of_kinds(self, kinds: Collection[RowKind], question: Callable[[PreparedBlock], T]) -> Inquiry[T]:
        """Put a question to the rows of these kinds in this scope, and add up the answers."""
        present = self._present(kinds)
        (total,) = (yield [(self.where, present, question)]) if present else [None]
        return self._of_no_rows(question) if total is None else total

    def of_both(self, question: Callable[[PreparedBlock], T]) -> Inquiry[ByClass[T]]:
        """Put a question to the events and to the non-events, and keep the two totals apart."""
        events, non_events = yield [(self.where, self._present([event]), question) for event in (True, False)]
        return ByClass(events, self._of_no_rows(question) if non_events is None else non_events)

    def _present(self, kinds: Collection[RowKind]) -> list[RowKind]:
        """There is always a block of events, even if it is empty."""
        return [kind for kind in kinds if kind is True or kind in self.sample.sizes]

    def _of_no_rows(self, question: Callable[[PreparedBlock], T]) -> T:
        """The answer when no row is of the kinds asked about, as in a slice with events only."""
        nothing = self.all_events.take(np.arange(0))
        return question(replace(nothing, block=replace(nothing.block, event=False)))


def together(inquiries: Iterable[Inquiry[T]]) -> Inquiry[list[T]]:
    """Run several inquiries side by side, so that they share each pass. The results keep their order."""
    running = dict(enumerate(inquiries))
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(running)
    while True:
        asked = {}
        for key in list(replies):
            try:
                asked[key] = running[key].send(replies.pop(key))
            except StopIteration as finished:
                results[key] = finished.value
        if not asked:
            return [results[key] for key in running]
        # Questions and totals are handed on and not kept, since some are as large as the events.
        counts = {key: len(questions) for key, questions in asked.items()}
        totals = yield [question for key in counts for question in asked.pop(key)]
        totals.reverse()
        replies = {key: [totals.pop() for _ in range(count)] for key, count in counts.items()}


def both(first: Inquiry[T], second: Inquiry[U]) -> Inquiry[tuple[T, U]]:
    """`together`, for two inquiries with different results."""
    inquiries: list[Inquiry[Any]] = [first, second]
    one, other = yield from together(inquiries)
    return one, other


def all_three(first: Inquiry[T], second: Inquiry[U], third: Inquiry[V]) -> Inquiry[tuple[T, U, V]]:
    """`together`, for three inquiries with different results."""
    inquiries: list[Inquiry[Any]] = [first, second, third]
    one, two, three = yield from together(inquiries)
    return one, two, three


class SharedInquiry(Generic[T]):
    """An inquiry whose result several others need. However many wait for it, its questions are put once."""

    def __init__(self, inquiry: Inquiry[T]) -> None:
        self._inquiry = inquiry
        self._questions: list[ScopedQuestion] | None = None
        self._result: list[T] = []

    def result(self) -> Inquiry[T]:
        if self._questions is None and not self._result:
            self._advance(None)
        while not self._result:
            questions = self._questions
            assert questions is not None
            totals = yield questions
            if questions is self._questions and not self._result:  # otherwise another caller has passed the totals on
                self._advance(totals)
        return self._result[0]

    def _advance(self, totals: Any) -> None:
        if self._questions:
            self._questions.clear()  # others that wait hold this list, and its questions may hold large tables
        try:
            self._questions = self._inquiry.send(totals)
        except StopIteration as finished:
            self._result.append(finished.value)


def answer(inquiry: Inquiry[T], scope: Scope | None) -> T:
    """Run an inquiry to its end, with one pass over the rows for each round of questions.

    `scope` may be None only if the inquiry asks nothing.
    """
    try:
        questions = next(inquiry)
        while True:
            assert scope
            totals = _one_pass(questions, replace(scope, where=None))
            del questions  # some hold the knots
            questions = inquiry.send(totals)
    except StopIteration as finished:
        return finished.value


def _one_pass(questions: list[ScopedQuestion], whole: Scope) -> list[Any]:
    """Each question's total. The events are at hand, and the sample's engine goes through the other rows."""
    distinct = list({id(question): question for question in questions}.values())
    totals = _tally_events(distinct, whole)
    asked = {kind for _, kinds, _ in distinct for kind in kinds if kind is not True}
    if streamed := [kind for kind in whole.kinds if kind in asked]:
        totals = add(totals, whole.sample.fold(partial(_tally, distinct, whole.design), add, streamed))
    by_id = dict(zip(map(id, distinct), totals, strict=True))
    return [by_id[id(question)] for question in questions]


def _by_slice(questions: list[ScopedQuestion], kind: RowKind) -> dict[Where, list[int]]:
    """The places of the questions about this kind of row, by the slice that they ask about."""
    by_slice = defaultdict(list)
    for index, (where, kinds, _) in enumerate(questions):
        if kind in kinds:
            by_slice[where].append(index)
    return by_slice


def _tally_events(questions: list[ScopedQuestion], whole: Scope) -> tuple[Any, ...]:
    """The events' answer to each question about them. They are one block, so threads share out the questions."""
    by_slice, answers = _by_slice(questions, True), [None] * len(questions)

    def work(indexes: list[int]) -> None:
        prepared = whole.all_events.within(questions[indexes[0]][0])
        for index in indexes:
            answers[index] = questions[index][2](prepared)

    of_whole = [[index] for index in by_slice.pop(None, [])]
    whole.for_each(work, [*of_whole, *by_slice.values()])
    return tuple(answers)


def _tally(questions: list[ScopedQuestion], design: SamplingDesign, block: Block) -> tuple[Any, ...]:
    """One block's answer to each question. It is None where the block has no row that the question asks about."""
    whole = PreparedBlock(block, design)
    answers: list[Any] = [None] * len(questions)
    for where, indexes in _by_slice(questions, block.kind).items():
        prepared = whole.within(where)
        for index in indexes if prepared.block.size else ():
            answers[index] = questions[index][2](prepared)
    return tuple(answers)


def add(a: Any, b: Any) -> Any:
    """Add two blocks' answers. Tuples add item by item, None is skipped, and the rest use `+`, so lists are joined."""
    if a is None or b is None:
        return b if a is None else a
    if isinstance(a, tuple):
        items = map(add, a, b)
        return type(a)(*items) if hasattr(a, "_fields") else tuple(items)
    return a + b
