"""Counts of the rows read, used and left out. Batches' ledgers add up, and the total has checks of its own."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from rankcut.errors import InputError
from rankcut.intake.batch import EXACT_BELOW, shown
from rankcut.intake.plan import ReadPlan, column_of
from rankcut.intake.values.labels import LabelValue, refuse_third_class
from rankcut.intake.values.slices import in_order, refuse_too_many
from rankcut.records.data import Data, Exclusion
from rankcut.stats.tolerance import RELATIVE
from rankcut.text.hints import did_you_mean

NonEventValues = dict[str | Decimal, LabelValue]
MIXED_PRECISION = (
    "{origin}: column {column!r} is Float32 or Float16 in only some files, so equal scores would not tie. "
    "Store it with one type in all of them."
)


@dataclass
class Ledger:
    read: int = 0
    excluded: Counter[str] = field(default_factory=Counter)  # by reason
    rows: Counter[bool] = field(default_factory=Counter)  # by class
    weights: dict[bool, float] = field(default_factory=lambda: {True: 0.0, False: 0.0})
    labels: NonEventValues = field(default_factory=dict)
    flags: dict[str, NonEventValues] = field(default_factory=dict)  # by model, like the next two
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    bits: dict[str, set[int]] = field(default_factory=dict)  # the precisions at which batches stored the scores
    slices: dict[str, set[str]] = field(default_factory=dict)

    def add(self, later: "Ledger", plan: ReadPlan) -> "Ledger":
        """Add the next batch's ledger. Too many slices or a third class is refused at once, before more is read."""
        self.read += later.read
        self.excluded += later.excluded
        self.rows += later.rows
        for event, weight in later.weights.items():
            self.weights[event] += weight
        _add_others(self.labels, later.labels)
        for name, others in later.flags.items():
            _add_others(self.flags.setdefault(name, {}), others)
        for name, (low, high) in later.ranges.items():
            lowest, highest = self.ranges.get(name, (low, high))
            self.ranges[name] = min(low, lowest), max(high, highest)
        for name, kinds in later.bits.items():
            self.bits.setdefault(name, set()).update(kinds)
        data = plan.data
        for name, values in later.slices.items():
            self.slices.setdefault(name, set()).update(values)
            refuse_too_many(name, len(self.slices[name]), plan.request.columns[name], name not in data.segments)
        refuse_third_class(data.label, data.event, list(self.labels.values()))
        return self

    @property
    def slice_names(self) -> dict[str, list[str]]:
        return {name: in_order(values) for name, values in self.slices.items()}

    @property
    def score_bits(self) -> dict[str, int]:
        return {name: min(kinds) for name, kinds in self.bits.items()}

    def close(self, plan: ReadPlan, origin: str) -> Data:
        """Run the checks that need every row, and give the `data` record of the results."""
        data = plan.data
        self._need_both_classes(plan, origin)
        ((non_event_key, non_event),) = self.labels.items()
        for model in plan.models:
            for key, seen in self.flags.get(model.name, {}).items():
                if key != non_event_key:
                    raise InputError(
                        f"{seen.first()}: column {model.flag!r} is {shown(seen.spelling)}, but a flag column holds "
                        f"the label's values, {data.event!r} and {non_event.spelling!r}. For scores, use `score`."
                    )
            if len(self.bits.get(model.name, ())) > 1:
                raise InputError(MIXED_PRECISION.format(origin=origin, column=column_of(model)))
        if data.period and data.period.reference:
            known = in_order(self.slices[data.period.column])
            if data.period.reference not in known:
                raise InputError(
                    f"{origin}: data.period.reference is {data.period.reference!r}, but no row used is in that period. "
                    f"They run from {known[0]} to {known[-1]}. {did_you_mean(data.period.reference, known)}"
                )
        total = sum(self.weights.values())
        whole = not data.weight or data.weight.kind == "frequency"
        if whole and total >= EXACT_BELOW:
            raise InputError(f"{origin}: the frequency weights add up to {total:.3g}, but the limit is 2^53.")
        if min(self.weights.values()) < RELATIVE * total:
            raise InputError(f"{origin}: one class has less than {RELATIVE:g} of the total weight. Check the weights.")
        return Data(
            label=data.label,
            event=data.event,
            non_event=non_event.spelling,
            rows_read=self.read,
            rows_used=self.rows.total(),
            events=self.rows[True],
            non_events=self.rows[False],
            excluded=[Exclusion(reason=reason, rows=rows) for reason, rows in sorted(self.excluded.items())],
            event_weight=int(self.weights[True]) if whole else self.weights[True],
            non_event_weight=int(self.weights[False]) if whole else self.weights[False],
            prevalence=self.weights[True] / total,
        )

    def _need_both_classes(self, plan: ReadPlan, origin: str) -> None:
        if self.rows[True] and self.rows[False]:
            return
        if not self.read:
            raise InputError(f"{origin} is empty: it has no rows.")
        data = plan.data
        left_out = "".join(f" Left out, {reason}: {rows:,}." for reason, rows in sorted(self.excluded.items()))
        if not self.rows.total():
            raise InputError(f"{origin}: no row is left of the {self.read:,} read.{left_out}")
        if self.rows[True]:
            found = f"every row used is an event: column {data.label!r} is always {data.event!r}"
        else:
            other = shown(next(iter(self.labels.values())).spelling)
            found = f"no row used is an event: column {data.label!r} is always {other} and data.event is {data.event!r}"
        raise InputError(f"{origin}: {found}. Both events and non-events are needed.{left_out}")


def _add_others(total: NonEventValues, later: NonEventValues) -> None:
    for key, seen in later.items():
        total[key] = total[key] + seen if key in total else seen
