"""A batch's parsed columns, from which the rows of each kind are taken."""

from dataclasses import dataclass

import polars as pl

from rankcut.intake.blocks import CheckedRows
from rankcut.intake.plan import ReadPlan
from rankcut.intake.values.inputs import InputValues
from rankcut.intake.values.slices import SliceCodes
from rankcut.tally.rows import Block, RowKind


@dataclass(frozen=True)
class ParsedColumns:
    scores: dict[str, pl.Series]  # by model, like the flags
    flags: dict[str, pl.Series]
    amounts: dict[bool, dict[str, pl.Series]]  # by class, then by column
    slices: dict[str, SliceCodes]
    weight: pl.Series | None
    cluster: pl.Series | None
    inputs: dict[str, InputValues]

    def can_be_flagged(self) -> pl.Series:
        """Which rows have all that it takes to count them in a flag rate."""
        needed = [*self.scores.values(), *self.flags.values(), self.weight, self.cluster]
        return pl.select(pl.all_horizontal(values.is_not_null() for values in needed if values is not None)).to_series()

    def rows_of(self, kind: RowKind, kept: pl.Series, plan: ReadPlan) -> CheckedRows:
        """The `kept` rows, with the columns that their kind needs."""
        labelled, counted = isinstance(kind, bool), kind != "excluded"
        period = [plan.data.period.column] if plan.data.period and counted else []
        sliced = {name: self.slices[name].among(kept) for name in (self.slices if labelled else period)}
        amounts = self.amounts[kind is True] if labelled else {}
        inputs = self.inputs if counted else {}
        block = Block.of_kind(
            kind,
            int(kept.sum()),
            scores={name: values.filter(kept).to_numpy() for name, values in self.scores.items()},
            flags={name: values.filter(kept).to_numpy() for name, values in self.flags.items()},
            amounts={name: values.filter(kept).to_numpy() for name, values in amounts.items()},
            slices={name: codes for name, (_, codes) in sliced.items()},
            weight=None if self.weight is None else self.weight.filter(kept).to_numpy(),
            input_numbers={n: v.numbers.filter(kept).to_numpy() for n, v in inputs.items() if v.numbers is not None},
            input_texts={name: v.codes.filter(kept).to_numpy() for name, v in inputs.items() if v.codes is not None},
        )
        names = {name: found for name, (found, _) in sliced.items()}
        clusters = None if self.cluster is None else self.cluster.filter(kept)
        return CheckedRows(block, names, clusters, {name: values.texts for name, values in inputs.items()})
