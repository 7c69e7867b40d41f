"""Counts of the rows read, used and left out. Batches' ledgers add up, and the total has checks of its own."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from rankcut.errors import InputError
from rankcut.intake.batch import EXACT_BELOW, shown
from rankcut.intake.blocks import SampleContents
from rankcut.intake.checks.groups import GroupSizes
from rankcut.intake.plan import ReadPlan, column_of
from rankcut.intake.request import name_key
from rankcut.intake.values.inputs import refuse_too_many_texts
from rankcut.intake.values.labels import LabelValue, refuse_third_class
from rankcut.intake.values.periods import NumberedPeriods
from rankcut.intake.values.slices import column_name, in_order, in_segment_order, refuse_too_many
from rankcut.records.base import POOL
from rankcut.records.data import Data, Exclusion, Unlabelled
from rankcut.stats.tolerance import RELATIVE
from rankcut.tally.rows import COUNTED_KINDS, ColumnType, InputColumn, RowKind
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
    rows: Counter[RowKind] = field(default_factory=Counter)
    weights: defaultdict[RowKind, float] = field(default_factory=lambda: defaultdict(float))
    periods: dict[RowKind, set[str]] = field(default_factory=dict)
    numbered_periods: NumberedPeriods = field(default_factory=NumberedPeriods)
    numbered_starts: NumberedPeriods = field(default_factory=NumberedPeriods)  # of the outcome windows
    labels: NonEventValues = field(default_factory=dict)
    flags: dict[str, NonEventValues] = field(default_factory=dict)  # by model, like the next two
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    bits: dict[str, set[int]] = field(default_factory=dict)  # the precisions at which batches stored the scores
    slices: dict[str, set[str]] = field(default_factory=dict)
    labelled_slices: dict[str, set[str]] = field(default_factory=dict)  # those in which some row has an outcome
    column_types: dict[str, ColumnType] = field(default_factory=dict)
    groups: GroupSizes = field(default_factory=GroupSizes)
    input_texts: dict[str, set[str]] = field(default_factory=dict)
    input_bits: dict[str, set[int]] = field(default_factory=dict)  # for the inputs that have numbers
    date_inputs: set[str] = field(default_factory=set)

    def add(self, later: "Ledger", plan: ReadPlan) -> "Ledger":
        """Add the next batch's ledger. Too many slices or a third class is refused at once, before more is read."""
        self.read += later.read
        self.excluded += later.excluded
        self.rows += later.rows
        for kind, weight in later.weights.items():
            self.weights[kind] += weight
        _unite(self.periods, later.periods)
        self.numbered_periods += later.numbered_periods
        self.numbered_starts += later.numbered_starts
        _unite(self.input_bits, later.input_bits)
        self.date_inputs |= later.date_inputs
        _unite(self.input_texts, later.input_texts)
        for name in later.input_texts:
            refuse_too_many_texts(name, len(self.input_texts[name]), plan.request.columns[name])
        _add_others(self.labels, later.labels)
        for name, others in later.flags.items():
            _add_others(self.flags.setdefault(name, {}), others)
        for name, (low, high) in later.ranges.items():
            lowest, highest = self.ranges.get(name, (low, high))
            self.ranges[name] = min(low, lowest), max(high, highest)
        _unite(self.bits, later.bits)
        data = plan.data
        for name, values in later.slices.items():
            self.slices.setdefault(name, set()).update(values)
            is_period = bool(data.period and name == data.period.column)
            refuse_too_many(column_name(name), len(self.slices[name]), plan.setting_of_slices(name), is_period)
        _unite(self.labelled_slices, later.labelled_slices)
        self.groups.add(later.groups)
        self.column_types |= later.column_types
        if data.label and data.event:
            refuse_third_class(data.label, data.event, list(self.labels.values()))
        return self

    @property
    def slice_names(self) -> dict[str, list[str]]:
        return {name: in_order(values) for name, values in self.slices.items()}

    @property
    def score_bits(self) -> dict[str, int]:
        return {name: min(kinds) for name, kinds in self.bits.items()}

    def contents(self, plan: ReadPlan) -> SampleContents:
        """What the tally is told of all the rows."""
        inputs = {
            name: InputColumn(
                sorted(self.input_texts.get(name, ())),
                min(self.input_bits.get(name, ()), default=None),
                name in self.date_inputs,
            )
            for name in (watched.column for watched in plan.data.inputs)
        }
        sizes = {kind: self.rows[kind] for kind in plan.kinds if self.rows[kind]}
        slices = self.slice_names | self.groups.slice_names(plan)
        for key, policy in plan.grouped_policies.items():
            slices[key] = in_segment_order(self.slices[key], policy.grouping)
        unlabelled: list[tuple[str, str]] = []
        for key, names in slices.items():
            labelled = {name if name in names else POOL for name in self.labelled_slices.get(key, ())}
            unlabelled += [(key, name) for name in names if name not in labelled]
        nested = self.groups.subdivisions(plan)
        return SampleContents(
            slices,
            self.ranges,
            self.score_bits,
            frozenset(unlabelled),
            sizes,
            inputs,
            nested,
            self.column_types,
        )

    def close(self, plan: ReadPlan, origin: str) -> Data:
        """Run the checks that need every row, and give the `data` record of the results."""
        data = plan.data
        self._need_rows(plan, origin)
        self._check_columns(plan, origin)
        self.groups.check_references(plan, origin)
        used, total = self.rows[True] + self.rows[False], self.weights[True] + self.weights[False]
        whole = not data.weight or data.weight.kind == "frequency"
        if whole and (overall := sum(self.weights.values())) >= EXACT_BELOW:
            raise InputError(f"{origin}: the frequency weights add up to {overall:.3g}, but the limit is 2^53.")
        if min(self.weights[True], self.weights[False]) < RELATIVE * total:
            raise InputError(f"{origin}: one class has less than {RELATIVE:g} of the total weight. Check the weights.")
        weights = {kind: int(self.weights[kind]) if whole else self.weights[kind] for kind in COUNTED_KINDS}
        return Data(
            label=data.label if used else None,
            event=data.event if used else None,
            non_event=next(iter(self.labels.values())).spelling if used else None,
            rows_read=self.read,
            rows_used=used,
            events=self.rows[True],
            non_events=self.rows[False],
            excluded=[Exclusion(reason=reason, rows=rows) for reason, rows in sorted(self.excluded.items())],
            event_weight=weights[True],
            non_event_weight=weights[False],
            prevalence=self.weights[True] / total if used else None,
            unlabelled=[
                Unlabelled(
                    reason=kind,
                    rows=self.rows[kind],
                    weight=weights[kind],
                    periods=in_order(self.periods.get(kind, ())),
                )
                for kind in ("immature", "no_outcome")
                if self.rows[kind]
            ],
            outcome_window=plan.maturity.length if plan.maturity else None,
        )

    def _check_columns(self, plan: ReadPlan, origin: str) -> None:
        data = plan.data
        for model in plan.models:
            for key, seen in self.flags.get(model.name, {}).items():
                if key not in self.labels:
                    (non_event,) = self.labels.values()
                    raise InputError(
                        f"{seen.first()}: column {model.flag!r} is {shown(seen.spelling)}, but a flag column holds "
                        f"the label's values, {data.event!r} and {non_event.spelling!r}. For scores, use `score`.",
                        cause="bad_value",
                        columns=[model.flag],
                    )
            if len(self.bits.get(model.name, ())) > 1:
                raise InputError(
                    MIXED_PRECISION.format(origin=origin, column=column_of(model)),
                    cause="bad_value",
                    columns=[column_of(model)],
                )
        for key, policy in plan.grouped_policies.items():
            spellings = {name_key(name): name for name in sorted(self.slices[key])}
            for group in policy.config.group_thresholds:
                if group not in self.slices[key] and (found := spellings.get(name_key(group))):
                    raise InputError(
                        f"{policy.setting}: {origin} has the group {found!r}, but group_thresholds names {group!r}. "
                        "Spell it as the data does."
                    )
        if data.period and data.period.every != "year":
            by_quarter = data.period.every == "quarter"
            self.numbered_periods.refuse_if_quarters(data.period.column, "data.period", expects_quarters=by_quarter)
        if plan.maturity:
            self.numbered_starts.refuse_if_quarters(plan.maturity.column, "data.outcome_window")
        if data.period and data.period.reference:
            known = in_order(self.slices[data.period.column])
            if data.period.reference not in known:
                raise InputError(
                    f"{origin}: data.period.reference is {data.period.reference!r}, but no row used is in that period. "
                    f"They run from {known[0]} to {known[-1]}. {did_you_mean(data.period.reference, known)}"
                )

    def _need_rows(self, plan: ReadPlan, origin: str) -> None:
        """Both classes are needed, unless no row has an outcome and none has to."""
        if self.rows[True] and self.rows[False]:
            return
        if not self.read:
            raise InputError(f"{origin} is empty: it has no rows.", cause="no_rows")
        data = plan.data
        left_out = "".join(f" Left out, {reason}: {rows:,}." for reason, rows in sorted(self.excluded.items()))
        if not any(self.rows[kind] for kind in COUNTED_KINDS):
            raise InputError(f"{origin}: no row is left of the {self.read:,} read.{left_out}", cause="no_rows")
        if self.rows["no_outcome"]:
            cause = "no outcome (see data.outcome_known_if)" if data.outcome_known_if else "an empty label"
            left_out += f" With {cause}: {self.rows['no_outcome']:,}."
        if plan.maturity and self.rows["immature"]:
            left_out += f" Too recent for an outcome on {plan.maturity.as_of}: {self.rows['immature']:,}."
        if not (self.rows[True] or self.rows[False]):
            if not data.label or plan.setting == "data.reference":
                return
            advice = "Add older rows, or remove data.label to report on volumes, flags and drift alone."
            advice += " For an outlook, then name the label under data.reference." if data.reference else ""
            raise InputError(
                f"{origin}: no row has an outcome.{left_out} {advice if plan.is_judged else ''}".strip(),
                cause="no_outcomes",
            )
        if self.rows[True]:
            found = f"every row used is an event: column {data.label!r} is always {data.event!r}"
        else:
            other = shown(next(iter(self.labels.values())).spelling)
            found = f"no row used is an event: column {data.label!r} is always {other} and data.event is {data.event!r}"
        raise InputError(f"{origin}: {found}. Both events and non-events are needed.{left_out}", cause="one_class")


def _add_others(total: NonEventValues, later: NonEventValues) -> None:
    for key, seen in later.items():
        total[key] = total[key] + seen if key in total else seen


def _unite(total: dict[Any, set[Any]], later: dict[Any, set[Any]]) -> None:
    for key, values in later.items():
        total.setdefault(key, set()).update(values)
