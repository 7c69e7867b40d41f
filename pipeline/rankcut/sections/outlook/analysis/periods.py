"""Which periods get an outlook, and which rows give the scores their meaning."""

from collections.abc import Mapping
from dataclasses import dataclass

from rankcut.config.data import DataConfig
from rankcut.records.data import SMALL_BELOW, Data
from rankcut.tally.passes import Scope, answer
from rankcut.tally.score_cells import RowKinds
from rankcut.tally.volumes import count_volume

PeriodName = str | None  # None is the whole sample, where there are no periods


@dataclass(frozen=True)
class Periods:
    scopes: Mapping[PeriodName, Scope]  # in time order
    awaiting: Mapping[PeriodName, RowKinds]  # for each period with outcomes to come, the kinds of those rows

    @property
    def settled(self) -> list[PeriodName]:
        """Those in which a row with no outcome, unless it is immature, will never have one."""
        return [name for name in self.scopes if "no_outcome" not in self.awaiting.get(name, ())]


def find_periods(scope: Scope, data: DataConfig, ledger: Data) -> Periods:
    """Immature rows await an outcome. With no window, so do the periods after the last one that has any."""
    column = data.period.column if data.period else None
    scopes: dict[PeriodName, Scope] = {None: scope}
    labelled: list[PeriodName] = [None] if ledger.rows_used else []
    if column:
        scopes, labelled = dict(scope.slices(column, unlabelled=True).items()), [*scope.slices(column)]
    names = list(scopes)
    if not labelled or not data.outcome_window:
        later = names[names.index(labelled[-1]) + 1 :] if labelled else names
        return Periods(scopes, {name: ["no_outcome"] for name in later})
    immature = next((each for each in ledger.unlabelled if each.reason == "immature"), None)
    return Periods(scopes, {name: ["immature"] for name in names if immature and name in (None, *immature.periods)})


def has_enough_outcomes(ledger: Data, scope: Scope) -> bool:
    """Whether each class has `SMALL_BELOW` cases. A sampling weight adds none."""
    if scope.design.sampling_weights:
        return min(ledger.events, ledger.non_events) >= SMALL_BELOW
    return min(ledger.event_weight, ledger.non_event_weight) >= SMALL_BELOW


def reference_has_enough_outcomes(reference: Scope) -> bool:
    volume = answer(count_volume(reference, {}), reference)
    classes = volume.by_kind[True], volume.by_kind[False]
    return min(each.rows if reference.design.sampling_weights else each.sums[0] for each in classes) >= SMALL_BELOW
