"""Each input's bins where it moved most, named so that no rare text can be read from the report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from rankcut.assumptions.declarations import cite
from rankcut.config.segments import CROSSED, SegmentConfig
from rankcut.privacy.pooling import small_values
from rankcut.records.base import POOL
from rankcut.sections.stability.analysis.bins import CountedColumn
from rankcut.sections.stability.analysis.psi import PsiComparison
from rankcut.sections.stability.records import Drift, InputBin, InputKind, InputShares
from rankcut.sections.stability.wording import MISSING, NEW
from rankcut.text.spelling import quoted


@dataclass(frozen=True)
class NamingRule:
    """Which of an input's texts may be named."""

    min_group: int
    slices: Mapping[str, list[str]]  # by column. What a segment's pool hides, the same column as an input must too.
    assumptions: list[str]

    def rare(self, column: str, cases: Mapping[str, float]) -> set[str]:
        named = self.slices.get(column, [])
        return small_values(cases, self.min_group, cases.keys() - set(named) if POOL in named else ())


def named_by_column(slices: Mapping[str, list[str]], segments: Sequence[SegmentConfig]) -> dict[str, list[str]]:
    """Each column's slices. A column that is only part of a cross has the values that the cross shows, and its pool."""
    crossed: dict[str, list[str]] = {}
    for cross in (segment for segment in segments if segment.cross):
        for place, column in enumerate(cross.columns):
            values = [name if name == POOL else name.split(CROSSED)[place] for name in slices[cross.name]]
            crossed.setdefault(column, []).extend(values)
    return {**crossed, **slices}


def input_shares(
    comparisons: Sequence[PsiComparison], drifted: Sequence[Drift], naming: NamingRule
) -> list[InputShares]:
    """Inputs that have drifted come first. A small period is passed over, since chance alone gives it a large PSI."""
    found = {(drift.input, drift.period) for drift in drifted}

    def movement(each: PsiComparison) -> tuple[bool, bool, float]:
        return (each.counted.column.name, each.record.period) in found, not each.record.small, each.value

    of_inputs = (each for each in comparisons if each.counted.column.is_input)
    furthest = [max(group, key=movement) for _, group in groupby(of_inputs, lambda each: each.counted.column)]
    return [
        InputShares(
            assumptions=cite(each.record.assumptions, naming.assumptions if each.counted.texts else []),
            input=each.counted.column.name,
            kind=_kind(each.counted),
            period=each.record.period,
            value=each.record.value,
            bins=_bins(each, naming),
        )
        for each in sorted(furthest, key=movement, reverse=True)
    ]


def _kind(counted: CountedColumn) -> InputKind:
    if counted.binning.is_date:
        return "dates"
    if counted.texts or counted.has_new_texts:
        return "numbers and text" if counted.has_numbers else "text"
    return "numbers" if counted.has_numbers else "empty"


def _bins(comparison: PsiComparison, naming: NamingRule) -> list[InputBin]:
    counted = comparison.counted
    digits = 3 if all(closed for _, closed in counted.binning.borders) else 9  # a bin of one value names it in full
    numbers = counted.binning.names(digits) if counted.binning.borders else []
    values = dict(zip(counted.texts, counted.cases[len(numbers) :], strict=False))
    if POOL in naming.slices.get(counted.column.name, ()):  # a segment's codes may be numbers, each with its own bin
        values |= {name: cases for name, cases in zip(numbers, counted.cases, strict=False) if name[0] != "("}
    rare = naming.rare(counted.column.name, values)
    numbers = [POOL if name in rare else name for name in numbers]
    # A text in brackets gains quotes, so that it cannot pass for one of the bins that are named here.
    texts = [POOL if text in rare else quoted(text) if text[0] in "(“" else text for text in counted.texts]
    pooled: dict[str, list[tuple[float, float]]] = {}
    for name, pair in zip([*numbers, *texts, MISSING, NEW], comparison.shares.pairs, strict=False):
        pooled.setdefault(name, []).append(pair)
    # The pool's place among the sorted texts would hint at what it holds.
    names = sorted(pooled, key=lambda name: name in (POOL, MISSING, NEW))
    totals = {name: [math.fsum(side) for side in zip(*pooled[name], strict=True)] for name in names}
    return [InputBin(name=name, share=now, reference_share=then) for name, (now, then) in totals.items() if now or then]
