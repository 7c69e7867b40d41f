"""Each rule within each segment and period, at the whole sample's thresholds: its counts and its costs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby, product
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, cite
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.privacy.suppression import Counts, has_small, with_complements
from rankcut.privacy.withheld import without
from rankcut.sections.decision.analysis.prices import COST, Prices
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes, confusion_fields
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.scenarios import measures_of
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.records.rules import DecisionSlice, SliceCost
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.boundaries import Boundary
from rankcut.tally.flags import Flags, count_flags
from rankcut.tally.measures import COUNTS
from rankcut.tally.passes import Inquiry, both, together
from rankcut.tally.slices import SliceScope
from rankcut.tally.sorting import Floats

SCHEMES_BY_SLICE = 4  # the first so many cost schemes are broken down

RatioFields = Mapping[tuple[str, str, str], dict[str, Any]]  # by rule, column and value


@dataclass(frozen=True)
class SliceFlags:
    header: dict[str, Any]
    flags: Flags
    is_tiny: bool = False  # it has under `privacy.min_group` cases, so no test may single it out

    def sums(self, rule: EvaluatedRule) -> Floats:
        """The measures of this slice's cases, by the action that a baseline or a measured rule gives them."""
        totals, measures = self.flags.sums(), self.flags.measures
        if rule.baseline:
            return np.outer(rule.shares.by_action[:, 0], totals)
        flagged = np.array(list(map(self.flags.sums, rule.boundary_names)))
        return Shares.from_sums(flagged, totals, measures).by_action * totals[measures.counted_by]


def count_slices(study: AnalysisInputs, boundaries: Mapping[str, Boundary]) -> Inquiry[list[SliceFlags]]:
    def count(part: SliceScope) -> Inquiry[tuple[dict[str, Any], Flags]]:
        return both(part.header(), count_flags(part.scope, boundaries, measures_of(study.config)))

    counted, tiny = yield from both(
        together(count(part) for part in study.slices if boundaries), study.tiny_periods.result()
    )
    return [SliceFlags(header, flags, header["is_period"] and header["value"] in tiny) for header, flags in counted]


def by_column(counted: Sequence[SliceFlags]) -> Iterator[tuple[str, list[SliceFlags]]]:
    return ((column, list(parts)) for column, parts in groupby(counted, key=lambda part: part.header["by"]))


def slice_records(
    counted: Sequence[SliceFlags], rules: Sequence[EvaluatedRule], ratios: RatioFields, cites: Citations
) -> Iterator[DecisionSlice]:
    for column, parts in by_column(counted):
        for rule in (rule for rule in rules if rule.measured):
            ids = cite(rule.assumptions, cites.variance, cites.slices[column])
            for part in parts:
                fields = confusion_fields(MeasuredOutcomes(part.flags, rule.name))
                further = ratios.get((rule.name, column, part.header["value"]), {"undefined": {}})
                fields |= further | {"undefined": fields["undefined"] | further["undefined"]}
                yield DecisionSlice(assumptions=ids, rule=rule.name, **part.header, **fields)


def slice_costs(
    counted: Sequence[SliceFlags],
    rules: Sequence[EvaluatedRule],
    champion: EvaluatedRule | None,
    schemes: Sequence[Prices],
    study: AnalysisInputs,
) -> Iterator[SliceCost]:
    cites, measured, schemes = study.cites, [rule for rule in rules if rule.measured], schemes[:SCHEMES_BY_SLICE]
    in_use = champion if champion and champion.boundaries else None
    for column, parts in by_column(counted if schemes else ()):
        sums = {rule.name: [part.sums(rule) for part in parts] for rule in [*measured, *([in_use] if in_use else [])]}
        amounts = [_PricedAmounts(parts, sums, prices, study.config) for prices in schemes]
        for rule, priced in product(measured, amounts):
            of_rules = cite(rule.assumptions, cite(champion.assumptions, cites.champion) if champion else [])
            prices, hidden = priced.prices, priced.telling(rule.name)
            ids = cite(of_rules, cites.slices[column], cites.schemes[prices.name], COST.ids, [SAMPLE_PREVALENCE.id])
            of_champion = priced.telling(in_use.name) if in_use else set()
            for place, (part, own) in enumerate(zip(parts, sums[rule.name], strict=True)):
                cases = own[:, :COUNTS].sum(axis=1)
                saved = sums[in_use.name][place] - own if in_use and rule is not in_use else None
                record = SliceCost(
                    assumptions=ids,
                    rule=rule.name,
                    cost_scheme=prices.name,
                    cost=priced.money(own, digits=3),
                    saving=None if saved is None else priced.money(saved, digits=2),
                    shares=(cases / cases.sum()).tolist(),
                    **part.header,
                )
                is_hidden = {"cost": place in hidden, "saving": saved is not None and place in hidden | of_champion}
                yield without(record, [field for field, hides in is_hidden.items() if hides])


@dataclass(frozen=True)
class _PricedAmounts:
    """Where one column's costs under one cost scheme would show the amounts of fewer than `min_group` cases."""

    parts: Sequence[SliceFlags]
    sums: Mapping[str, Sequence[Floats]]  # by rule and slice
    prices: Prices
    config: Config

    def telling(self, rule: str) -> set[int]:
        """The slices whose cost does so, and enough others to cover them."""
        least = self.config.privacy.min_group
        priced: dict[int, Counts] = {
            place: {"cases": self._cases(part, sums)}
            for place, (part, sums) in enumerate(zip(self.parts, self.sums[rule], strict=True))
        }
        return with_complements(priced, [place for place, cases in priced.items() if has_small(cases, least)], least)

    def money(self, sums: Floats, digits: int) -> float:
        """It is rounded to so many digits if one rule's cost, less another's, might do so in any slice."""
        exact = float((sums * self.prices.table).sum()) + 0.0
        return float(f"{exact:.{digits}g}") if self._has_small_swap else exact

    @cached_property
    def _has_small_swap(self) -> bool:
        return any(
            self._cases(part, abs(first - second)) < self.config.privacy.min_group
            for place, part in enumerate(self.parts)
            for first, second in combinations((of_rule[place] for of_rule in self.sums.values()), 2)
            if ((first - second) * self.prices.table)[:, COUNTS:].any()
        )

    def _cases(self, part: SliceFlags, by_action: Floats) -> float:
        """Those whose amount is priced."""
        data, cases = self.config.data, 0.0
        is_sampled = data and data.weight and data.weight.kind == "sampling"
        for event in (True, False):
            count, *amounts = self.prices.measures.places(event)
            weight = by_action[self.prices.table[:, amounts].any(axis=1), count].sum()
            side = part.flags.side(event)
            cases += weight * side.rows / side.sums[0] if is_sampled and weight else weight
        return round(cases, 6)
