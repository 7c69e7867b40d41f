"""Gathers the questions of every analysis into as few passes over the rows as possible.

A question is a function of one block whose answers add up. An inquiry is a generator that yields
questions, is sent their totals, and in the end returns a result. Inquiries that run `together`
share each pass.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, SupportsFloat, TypeVar

import numpy as np

from rankcut.tally.prepared import PreparedBlock, SamplingDesign
from rankcut.tally.rows import COUNTED_KINDS, Block, RowKind, Sample

T = TypeVar("T")
U = TypeVar("U")
V = TypeVar("V")
SliceKey = tuple[str, int] | None  # a slice's column and code, or the whole sample
ScopedQuestion = tuple[SliceKey, Collection[RowKind], Callable[[PreparedBlock], Any]]  # the rows, and what is asked
Inquiry = Generator[list[ScopedQuestion], list[Any], T]


class ByClass(NamedTuple, Generic[T]):
    events: T
    non_events: T

    def of(self, event: bool) -> T:
        return self.events if event else self.non_events


@dataclass(frozen=True)
class Scope:
    """The whole sample or one slice of it. Analyses pass it to the tally and never look inside."""

    sample: Sample
    all_events: PreparedBlock
    where: SliceKey = None

    @classmethod
    def of(cls, sample: Sample, sampling_weights: bool) -> "Scope":
        clusters = sample.events.cluster
        design = SamplingDesign(sampling_weights, None if clusters is None else np.unique(clusters))
        return cls(sample, PreparedBlock(sample.events, design))

    @cached_property
    def events(self) -> PreparedBlock:
        return self.all_events.take(self.all_events.rows_of(*self.where)) if self.where else self.all_events

    def slices(self, column: str, *, unlabelled: bool = False) -> dict[str, "Scope"]:
        """A scope for each value of the column. A period with no outcomes has one only if `unlabelled` is true."""
        return {
            value: replace(self, where=(column, code))
            for code, value in enumerate(self.sample.slices[column])
            if unlabelled or (column, value) not in self.sample.unlabelled_periods
        }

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
        streamed = [kind for kind in kinds if kind is not True and kind in self.sample.sizes]
        (total,) = (yield [(self.where, streamed, question)]) if streamed else [None]
        if True in kinds:
            return add(question(self.events), total)
        if total is None:  # no row is of these kinds, as in a slice with events only
            nothing = self.all_events.take(np.arange(0))
            return question(replace(nothing, block=replace(nothing.block, event=False)))
        return total

    def of_both(self, question: Callable[[PreparedBlock], T]) -> Inquiry[ByClass[T]]:
        """Put a question to the events and to the non-events, and keep the two totals apart."""
        non_events = yield from self.of_non_events(question)
        return ByClass(question(self.events), non_events)


def together(inquiries: Iterable[Inquiry[T]]) -> Inquiry[list[T]]:
    """Run several inquiries side by side, so that they share each pass. The results keep their order."""
    running = dict(enumerate(inquiries))
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(running)
    while True:
        asked = {}
        for key, reply in replies.items():
            try:
                asked[key] = running[key].send(reply)
            except StopIteration as finished:
                results[key] = finished.value
        if not asked:
            return [results[key] for key in running]
        totals = iter((yield [question for questions in asked.values() for question in questions]))
        replies = {key: [next(totals) for _ in questions] for key, questions in asked.items()}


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
            distinct = {id(question): question for question in questions}
            tally = partial(_tally, list(distinct.values()), scope.all_events.design)
            asked = {kind for _, kinds, _ in questions for kind in kinds}
            found = scope.sample.fold(tally, add, [kind for kind in scope.kinds if kind in asked])
            totals = dict(zip(distinct, found, strict=True))
            questions = inquiry.send([totals[id(question)] for question in questions])
            del totals, found  # the next pass should not hold this one's sums
    except StopIteration as finished:
        return finished.value


def _tally(questions: list[ScopedQuestion], design: SamplingDesign, block: Block) -> tuple[Any, ...]:
    """One block's answer to each question. It is None where the block has no row that the question asks about."""
    whole = PreparedBlock(block, design)
    by_slice = defaultdict(list)
    for index, (where, kinds, _) in enumerate(questions):
        if block.kind in kinds:
            by_slice[where].append(index)
    answers: list[Any] = [None] * len(questions)
    for where, indexes in by_slice.items():
        prepared = whole.take(whole.rows_of(*where)) if where else whole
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
