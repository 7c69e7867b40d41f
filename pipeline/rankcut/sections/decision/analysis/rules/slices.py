"""Each rule within each segment and period, at the whole sample's threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes, confusion_fields
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records.rules import DecisionSlice
from rankcut.tally.flags import Cut, Flags, count_flags
from rankcut.tally.passes import Inquiry, both
from rankcut.tally.slices import SliceScope


@dataclass(frozen=True)
class SliceFlags:
    header: dict[str, Any]
    flags: Flags

    @property
    def weight(self) -> float:
        return float(self.flags.side(True).sums[0] + self.flags.side(False).sums[0])


def count_slice(part: SliceScope, cuts: Mapping[str, Cut]) -> Inquiry[SliceFlags]:
    return SliceFlags(*(yield from both(part.header(), count_flags(part.scope, cuts))))


def slice_records(counted: list[SliceFlags], rules: list[EvaluatedRule], cites: Citations) -> list[DecisionSlice]:
    records = []
    for column, group in groupby(counted, key=lambda part: part.header["by"]):
        parts = list(group)
        largest = max(parts, key=lambda part: part.weight)
        for rule in (rule for rule in rules if rule.measured):
            ids = cite(rule.assumptions, cites.variance, cites.slices[column])
            reference = _compared_rates(confusion_fields(MeasuredOutcomes(largest.flags, rule.name)))
            for part in parts:
                fields = confusion_fields(MeasuredOutcomes(part.flags, rule.name))
                if not part.header["is_period"]:
                    fields |= _ratios(fields, reference) | {"largest": part is largest}
                records.append(DecisionSlice(assumptions=ids, rule=rule.name, **part.header, **fields))
    return records


def _compared_rates(fields: dict[str, Any]) -> dict[str, float | None]:
    def share(wrong: str, right: str) -> float | None:
        return fields[wrong] / (fields[wrong] + fields[right]) if fields[wrong] + fields[right] else None

    return {
        "flag_rate_ratio": fields["flag_rate"],
        "false_negative_rate_ratio": share("fn", "tp"),
        "false_positive_rate_ratio": share("fp", "tn"),
    }


def _ratios(fields: dict[str, Any], reference: dict[str, float | None]) -> dict[str, Any]:
    ratios: dict[str, Any] = {"undefined": dict(fields["undefined"])}
    for name, rate in _compared_rates(fields).items():
        if rate is None:
            ratios["undefined"][name] = f"There are no {'events' if 'negative' in name else 'non-events'}."
        elif base := reference[name]:
            ratios[name] = rate / base
        else:
            ratios["undefined"][name] = "The largest group's rate is zero or undefined."
    return ratios
