"""What a report withholds, and how a record loses its figures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args

from rankcut.privacy.stretches import WithheldStretches
from rankcut.privacy.summaries import SliceSummaries
from rankcut.records.base import WITHHELD, Record, ResultModel, Slice, SliceName

R = TypeVar("R", bound=ResultModel)


@dataclass(frozen=True)
class Withheld:
    """All that a report withholds. It is settled once, since one section would give away what another held back."""

    min_cell: int = 0
    slices: Collection[SliceName] = ()  # whose outcomes are withheld
    period_column: str | None = None
    periods: Sequence[str] = ()  # those that have outcomes, in time order
    tiny_periods: Collection[str] = ()  # those of them with under `min_group` cases, which get no verdict of their own
    period_sizes: Collection[str] = ()  # the periods whose number of rows is withheld too
    models: Mapping[str, WithheldStretches] = field(default_factory=dict)
    cases_per_weight: Mapping[bool, float] = field(default_factory=dict)  # by class: 1, but for sampling weights
    summaries: SliceSummaries = field(default_factory=SliceSummaries)

    def of_model(self, name: str) -> WithheldStretches:
        return self.models.get(name, WithheldStretches())

    def hides_period(self, period: str | None) -> bool:
        return (self.period_column, period) in self.slices

    def is_tiny(self, by: str | None, value: str | None) -> bool:
        """Whether even a verdict on this slice, or on whether it could be tested, would tell a person's outcome."""
        return by == self.period_column and value in self.tiny_periods

    def hides_periods(self, first: str, last: str | None = None, *, skips_tiny: bool = False) -> bool:
        """Whether a figure for this run of periods, by default to the end, would tell the withheld ones apart."""
        run = self.periods[self.periods.index(first) : self.periods.index(last or self.periods[-1]) + 1]
        run = [period for period in run if not (skips_tiny and period in self.tiny_periods)]
        return 0 < sum(map(self.hides_period, run)) < sum(map(self.hides_period, self.periods))

    def applied_to_slices(self, record: R) -> R:
        """A section's record, with the figures taken from each withheld `Slice` in its lists."""
        lists = {name: items for name, items in record if isinstance(items, list) and items}
        update = {
            name: [blanked(each) if (each.by, each.value) in self.slices else each for each in items]
            for name, items in lists.items()
            if isinstance(items[0], Slice)
        }
        return record.model_copy(update=update)


def blanked(record: R, keep: Collection[str] = ()) -> R:
    """The record with every figure null but those to `keep`. Names and verdicts stay.

    A figure that is added to the record later is thus withheld too. The reasons for undefined figures go as well, since
    "There are no events" is a count.
    """
    figures = [name for name, info in type(record).model_fields.items() if _holds_numbers(info.annotation)]
    return without(record, [name for name in figures if name not in keep], withheld=True)


def without(record: R, figures: Collection[str], **more: Any) -> R:
    """The record with these figures null. It is checked afresh, so a field that cannot be null fails here."""
    values = dict(record) | dict.fromkeys(figures) | more
    if isinstance(record, Record):
        reasons = {} if more.get("withheld") else record.undefined
        values["undefined"] = reasons | dict.fromkeys(figures, WITHHELD)
    return type(record)(**values)


def _holds_numbers(annotation: Any) -> bool:
    is_record = isinstance(annotation, type) and issubclass(annotation, ResultModel)
    return annotation in (int, float) or is_record or any(map(_holds_numbers, get_args(annotation)))
