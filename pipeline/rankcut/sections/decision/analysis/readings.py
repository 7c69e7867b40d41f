"""What the limits read of each rule."""

from collections.abc import Collection, Iterator
from typing import Any

from rankcut.sections.decision.analysis.rules.confusion import (
    CrossValidatedOutcomes,
    MeasuredOutcomes,
)
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.slices import SliceFlags
from rankcut.sections.metric import Place
from rankcut.tally.flags import Flags


def outcomes_by_place(
    rules: list[EvaluatedRule], flags: Flags | None, slices: list[SliceFlags], columns: Collection[str]
) -> Iterator[tuple[Place, Any]]:
    """Each measured rule's outcomes in the whole sample, and in the slices of the `columns` that limits name."""
    for rule in (rule for rule in rules if rule.measured):
        assert flags
        measured = MeasuredOutcomes(flags, rule.name)
        yield Place(rule.name), CrossValidatedOutcomes.at(rule.point, measured) if rule.held_out else measured
        for sliced in (sliced for sliced in slices if sliced.header["by"] in columns):
            place = Place(rule.name, sliced.header["by"], sliced.header["value"])
            yield place, MeasuredOutcomes(sliced.flags, rule.name)
