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
    branches: dict[str, pl.Series]  # by policy
    amounts: dict[str, pl.Series]  # by column
    slices: dict[str, SliceCodes]
    weight: pl.Series | None
    cluster: pl.Series | None
    inputs: dict[str, InputValues]
    timeline: pl.Series | None

    def can_be_flagged(self, plan: ReadPlan) -> pl.Series:
        """Which rows have all that it takes to count them in a flag rate."""
        needed = [*self.scores.values(), *self.flags.values(), *self.branches.values(), self.weight, self.cluster]
        needed += [self.amounts[name] for name in plan.deciding_amounts]
        return pl.select(pl.all_horizontal(values.is_not_null() for values in needed if values is not None)).to_series()

    def rows_of(self, kind: RowKind, kept: pl.Series, plan: ReadPlan) -> CheckedRows:
        """The `kept` rows, with the columns that their kind needs."""
        labelled, counted = isinstance(kind, bool), kind != "excluded"
        wanted = self.slices if labelled else [*(plan.data.slice_columns if counted else ()), *plan.grouped_policies]
        sliced = {name: self.slices[name].among(kept) for name in wanted}
        amounts = {name: self.amounts[name] for name in plan.amounts[kind is True]} if labelled else self.amounts
        inputs = self.inputs if counted else {}
        block = Block.of_kind(
            kind,
            int(kept.sum()),
            scores={name: values.filter(kept).to_numpy() for name, values in self.scores.items()},
            flags={name: values.filter(kept).to_numpy() for name, values in self.flags.items()},
            branches={name: values.filter(kept).to_numpy() for name, values in self.branches.items()},
            amounts={name: values.filter(kept).to_numpy() for name, values in amounts.items()},
            slices={name: codes for name, (_, codes) in sliced.items()},
            weight=None if self.weight is None else self.weight.filter(kept).to_numpy(),
            timeline=None if self.timeline is None else self.timeline.filter(kept).to_numpy(),
            input_numbers={n: v.numbers.filter(kept).to_numpy() for n, v in inputs.items() if v.numbers is not None},
            input_texts={name: v.codes.filter(kept).to_numpy() for name, v in inputs.items() if v.codes is not None},
        )
        names = {name: found for name, (found, _) in sliced.items()}
        clusters = None if self.cluster is None else self.cluster.filter(kept)
        texts = {name: values.texts for name, values in inputs.items()}
        groups = {policy.config.name: key for key, policy in plan.grouped_policies.items()}
        return CheckedRows(block, names, clusters, texts, groups)
