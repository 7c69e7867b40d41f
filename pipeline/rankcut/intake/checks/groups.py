"""The size of each segment value and grade, and from those the slices that a report may name."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from rankcut.config.segments import CROSSED
from rankcut.errors import InputError
from rankcut.intake.blocks import CheckedRows
from rankcut.intake.plan import ReadPlan
from rankcut.intake.values.slices import in_order, in_segment_order
from rankcut.privacy.pooling import pools_of
from rankcut.records.base import POOL
from rankcut.text.hints import did_you_mean


@dataclass
class GroupSizes:
    """Counts of the cases in each segment value. Those of batches add up. Those with an outcome decide the pools."""

    cases: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by segment and value
    unlabelled: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # the same
    # By a model's `grade_key` and grade: the sum of its cases' scores, which puts the grades in order.
    scores: defaultdict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    # For two columns, the value of the second that goes with each of the first; None once a value has met two.
    within: dict[tuple[str, str], dict[str, str] | None] = field(default_factory=dict)

    @classmethod
    def of(cls, part: CheckedRows, plan: ReadPlan) -> "GroupSizes":
        sizes, block, data = cls(), part.block, plan.data
        if block.kind == "excluded" or not block.size:
            return sizes
        repeats = block.weight if data.weight and data.weight.kind == "frequency" else None
        cases = sizes.unlabelled if block.unlabelled else sizes.cases
        grades = {} if block.unlabelled else {model.grade_key: model.name for model in plan.graded_models}
        for name in [*data.segment_names, *grades]:
            counts = np.bincount(block.slices[name], repeats).astype(np.int64).tolist()
            cases[name].update(dict(zip(part.names[name], counts, strict=False)))  # unless too many, as long
        for key, model in grades.items():
            sums = np.bincount(block.slices[key], block.scores[model] * (1 if repeats is None else repeats))
            sizes.scores[key] = dict(zip(part.names[key], sums.tolist(), strict=False))
        for inner, outer in permutations(() if block.unlabelled else [*data.slice_columns, *grades], 2):
            sizes.within[inner, outer] = _parents(part, inner, outer)
        return sizes

    def add(self, later: "GroupSizes") -> None:
        for name, counts in later.cases.items():
            self.cases[name].update(counts)
        for name, counts in later.unlabelled.items():
            self.unlabelled[name].update(counts)
        for key, sums in later.scores.items():
            self.scores[key] |= {grade: self.scores[key].get(grade, 0) + total for grade, total in sums.items()}
        for pair, parents in later.within.items():
            known = self.within.get(pair, {})
            if known is None or parents is None or any(known.get(v, parent) != parent for v, parent in parents.items()):
                self.within[pair] = None
            else:
                self.within[pair] = known | parents

    def pools(self, plan: ReadPlan) -> dict[str, set[str]]:
        """The values of each segment, and the grades of each model, that are pooled."""
        references = {segment.name: segment.reference for segment in plan.data.segments}
        scales = {key: self._by_mean_score(key) for key in self.scores}
        return pools_of(self.cases, self._nested(plan), plan.min_group, references, scales)

    def _by_mean_score(self, key: str) -> list[str]:
        """Means that differ only by rounding keep the order of their names."""
        sums, cases = self.scores[key], self.cases[key]
        return sorted(in_order(sums), key=lambda grade: float(f"{sums[grade] / cases[grade]:.12g}"))

    def subdivisions(self, plan: ReadPlan) -> dict[str, list[dict[str, str]]]:
        """For each column that subdivides others: the slices, in it and in them, that hold each of its values."""
        pools, parts = self.pools(plan), defaultdict[str, dict[str, dict[str, str]]](dict)
        for (inner, outer), parents in self._nested(plan).items():
            for value, parent in parents.items() if not {inner, outer} & self.scores.keys() else ():
                for column, name in ((inner, value), (outer, parent)):
                    parts[inner].setdefault(value, {})[column] = POOL if name in pools.get(column, ()) else name
        return {inner: [by_value[value] for value in sorted(by_value)] for inner, by_value in parts.items()}

    def _nested(self, plan: ReadPlan) -> dict[tuple[str, str], dict[str, str]]:
        """`within`, and any column that two crosses share: either one's slices add up to that column's."""
        nested = {pair: parents for pair, parents in sorted(self.within.items()) if parents}
        crosses = [segment for segment in plan.data.segments if segment.cross]
        for cross, other in permutations(crosses, 2):
            for place, column in enumerate(cross.columns):
                if column in other.columns:
                    margins = {value: value.split(CROSSED)[place] for value in self.cases[cross.name]}
                    nested[cross.name, f"\0{column}"] = margins
        return nested

    def slice_names(self, plan: ReadPlan) -> dict[str, list[str]]:
        """The slices of each segment and the grades of each model, in order, with any pool last.

        A value in which no row has an outcome, as when a group is always declined, is named if it is large enough.
        """
        names, pools = {}, self.pools(plan)
        for segment in plan.data.segments:
            labelled, others = self.cases[segment.name], self.unlabelled[segment.name]
            small = {value for value, cases in others.items() if value not in labelled and cases < plan.min_group}
            pool = pools.get(segment.name, set()) | small
            pool |= {POOL} if pool else set()  # the data may come with a pool of its own
            named = in_segment_order({*labelled, *others} - pool, segment.parts(plan.data.segments))
            names[segment.name] = [*named, POOL] if pool else named
        for key, grades in self.scores.items():
            named = in_order(grades.keys() - pools[key])
            names[key] = [*named, POOL] if pools[key] else named
        return names

    def check_references(self, plan: ReadPlan, origin: str) -> None:
        """The results hold the config, so a small reference group would be named there. The hint names none either."""
        for segment in plan.data.segments:
            if segment.reference and self.cases[segment.name][segment.reference] < max(1, plan.min_group):
                few = f"fewer than {plan.min_group:,} cases (privacy.min_group)" if plan.min_group > 1 else "no cases"
                hint = did_you_mean(segment.reference, [v for v in self.slice_names(plan)[segment.name] if v != POOL])
                raise InputError(
                    f"{origin}: the reference group of {segment.name!r} is {segment.reference!r}, but it has {few} "
                    f"among the rows used. Name another, or remove `reference` to use the largest. {hint}".strip()
                )


def _parents(part: CheckedRows, inner: str, outer: str) -> dict[str, str] | None:
    codes, others = part.block.slices[inner], part.block.slices[outer]
    parents = np.zeros(256, np.uint8)
    for rows in (slice(1000), slice(None)):  # the first rows rule out most pairs
        parents[codes[rows]] = others[rows]
        if (parents.take(codes[rows]) != others[rows]).any():
            return None
    return {name: part.names[outer][code] for name, code in zip(part.names[inner], parents, strict=False)}
