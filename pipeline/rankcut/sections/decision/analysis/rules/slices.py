"""Each rule within each segment and period, at the whole sample's threshold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes, confusion_fields
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records.rules import DecisionSlice
from rankcut.sections.study import Study
from rankcut.tally.flags import Cut, Flags, count_flags
from rankcut.tally.passes import Inquiry, both, together
from rankcut.tally.slices import SliceScope


@dataclass(frozen=True)
class SliceFlags:
    header: dict[str, Any]
    flags: Flags
    is_tiny: bool = False  # it has under `privacy.min_group` cases, so no test may single it out

    @property
    def weight(self) -> float:
        return float(self.flags.side(True).sums[0] + self.flags.side(False).sums[0])


def count_slices(study: Study, cuts: Mapping[str, Cut]) -> Inquiry[list[SliceFlags]]:
    assert study.scope and study.config.data

    def count(part: SliceScope) -> Inquiry[tuple[dict[str, Any], Flags]]:
        return both(part.header(), count_flags(part.scope, cuts))

    counted, tiny = yield from both(together(count(part) for part in study.slices if cuts), study.tiny_periods.result())
    return [SliceFlags(header, flags, header["is_period"] and header["value"] in tiny) for header, flags in counted]


def by_column(counted: Sequence[SliceFlags]) -> Iterator[tuple[str, list[SliceFlags]]]:
    return ((column, list(parts)) for column, parts in groupby(counted, key=lambda part: part.header["by"]))


def slice_records(counted: list[SliceFlags], rules: list[EvaluatedRule], cites: Citations) -> list[DecisionSlice]:
    records = []
    for column, parts in by_column(counted):
        for rule in (rule for rule in rules if rule.measured):
            ids = cite(rule.assumptions, cites.variance, cites.slices[column])
            for part in parts:
                fields = confusion_fields(MeasuredOutcomes(part.flags, rule.name))
                records.append(DecisionSlice(assumptions=ids, rule=rule.name, **part.header, **fields))
    return records
