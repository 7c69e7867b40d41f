"""Each rule within each segment and period, at the whole sample's threshold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import POOL
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes, confusion_fields
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.ratios import GroupOutcomes, GroupPair, ratio_fields
from rankcut.sections.decision.records.rules import DecisionSlice
from rankcut.sections.study import Study
from rankcut.tally.flags import Cut, Flags, count_flags
from rankcut.tally.passes import Inquiry, both, together
from rankcut.tally.shared_clusters import SharedClusters, shared_clusters
from rankcut.tally.slices import SliceScope


@dataclass(frozen=True)
class SliceFlags:
    header: dict[str, Any]
    flags: Flags
    named_reference: str | None = None  # the reference group that the config gives its column
    clusters: SharedClusters | None = None  # of its column
    is_tiny: bool = False  # it has under `privacy.min_group` cases, so no test may single it out

    @property
    def weight(self) -> float:
        return float(self.flags.side(True).sums[0] + self.flags.side(False).sums[0])

    def of_rule(self, rule: str) -> GroupOutcomes:
        return GroupOutcomes(self.header["value"], MeasuredOutcomes(self.flags, rule))


def count_slices(study: Study, cuts: Mapping[str, Cut]) -> Inquiry[list[SliceFlags]]:
    assert study.scope and study.config.data
    references = {segment.name: segment.reference for segment in study.config.data.segments}

    def count(part: SliceScope) -> Inquiry[tuple[dict[str, Any], Flags]]:
        return both(part.header(), count_flags(part.scope, cuts))

    counted, shared = yield from both(
        together(count(part) for part in study.slices if cuts),
        together(shared_clusters(study.scope, column, cuts) for column in references),
    )
    clusters = dict(zip(references, shared, strict=True))
    parts = [SliceFlags(head, flags, references.get(head["by"]), clusters.get(head["by"])) for head, flags in counted]
    weight, least = study.config.data.weight, study.config.privacy.min_group
    repeats = weight and weight.kind == "frequency"
    return [replace(part, is_tiny=(part.weight if repeats else part.header["rows"]) < least) for part in parts]


def by_column(counted: Sequence[SliceFlags]) -> Iterator[tuple[str, list[SliceFlags]]]:
    return ((column, list(parts)) for column, parts in groupby(counted, key=lambda part: part.header["by"]))


def against_reference(parts: Sequence[SliceFlags], rule: str) -> list[GroupPair]:
    """Each group of one segment, paired with the reference group: the named one, or else the largest."""
    if named := parts[0].named_reference:
        reference = next((part for part in parts if part.header["value"] == named), None)
    else:
        reference = _largest(parts)
    base = reference.of_rule(rule) if reference else None
    return [GroupPair(part.of_rule(rule), base, part.clusters) for part in parts]


def _largest(parts: Sequence[SliceFlags]) -> SliceFlags:
    """The pool is no group, so it counts only if it is all that there is."""
    return max(parts, key=lambda part: (part.header["value"] != POOL, part.weight))


def slice_records(counted: list[SliceFlags], rules: list[EvaluatedRule], cites: Citations) -> list[DecisionSlice]:
    records = []
    for column, parts in by_column(counted):
        largest = _largest(parts)
        for rule in (rule for rule in rules if rule.measured):
            ids = cite(rule.assumptions, cites.variance, cites.slices[column])
            for part, pair in zip(parts, against_reference(parts, rule.name), strict=True):
                fields = confusion_fields(pair.group.outcomes)
                if not part.header["is_period"]:
                    ratios = ratio_fields(pair)
                    fields |= ratios | {
                        "undefined": fields["undefined"] | ratios["undefined"],
                        "largest": part is largest,
                        "is_reference": pair.reference is not None and pair.reference.value == pair.group.value,
                    }
                records.append(DecisionSlice(assumptions=ids, rule=rule.name, **part.header, **fields))
    return records
