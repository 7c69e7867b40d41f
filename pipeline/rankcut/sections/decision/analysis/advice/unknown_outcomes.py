"""Bounds on a saving when some cases have no outcome, because of what was done with them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.config.privacy import PrivacyConfig
from rankcut.records.base import WITHHELD, Interval, as_count
from rankcut.sections.decision.analysis.advice.savings import level_for
from rankcut.sections.decision.analysis.advice.swaps import CountedMoves
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.costs.uncertainty import SamplingError
from rankcut.sections.decision.records.champion import UnknownOutcomes
from rankcut.stats.intervals import Z, critical_value
from rankcut.stats.tolerance import difference
from rankcut.tally.measures import EVENTS
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.swaps import Pair, variance_on_unknown
from rankcut.text.messages import say

POWER_Z = critical_value(0.4)  # for a power of 80%
SMALLEST_TRIAL, LARGEST_TRIAL = 30, 10**7
PLANNED_ODDS = 1.5  # with no evidence on the rate, a trial should tell the break-even from this many times its odds

BOUNDS = MethodDeclaration(
    name="Bounds under unknown outcomes",
    formula="Two rules are compared on the sample as it is, before any capacity. The {cases} with no outcome are "
    "grouped by the pair of actions that they get, and each group's {event} rate is put at its worst for the rival, "
    "then at its best. A change needs a lower bound clearly above 0. The break-even rate makes the saving 0.",
    reference="Manski (1989), Journal of Human Resources 24, 343–360.",
    limits="An amount that such a {case} lacks is taken at its class's mean. A trial's size assumes the rate just "
    "inside the cut-off, or else odds of 1.5 times the break-even's.",
)


@dataclass(frozen=True)
class SavingBounds:
    """What a new rule saves against an old one in the sample, under one cost scheme."""

    if_no_events: float  # if none of the cases with no outcome would be an event
    if_all_events: float
    bounds: Interval
    errors: tuple[SamplingError, SamplingError]  # of each bound
    cases: float  # with no outcome, and treated differently
    milder: float

    def interval(self, alpha: float) -> Interval:
        (low, high), (of_low, of_high) = self.bounds, self.errors
        return of_low.around(low, alpha)[0], of_high.around(high, alpha)[1]

    @property
    def break_even_rate(self) -> float | None:
        none, every = self.if_no_events, self.if_all_events
        return none / (none - every) + 0.0 if none * every <= 0 and none != every else None


def bound_savings(
    scope: Scope, in_sample: Sequence[PricedCell], moves: CountedMoves, rates: Interval
) -> Inquiry[dict[tuple[str, Pair], SavingBounds]]:
    """By cost scheme and pair of rules. `in_sample` has a cell for each scheme, whose scenario is the labelled rows."""
    asked = [(cell, pair) for cell in in_sample for pair in moves.pairs]
    found = yield from together(_bounds(scope, cell, pair, moves, rates) for cell, pair in asked)
    return {(cell.prices.name, pair): each for (cell, pair), each in zip(asked, found, strict=True)}


def _bounds(scope: Scope, cell: PricedCell, pair: Pair, moves: CountedMoves, rates: Interval) -> Inquiry[SavingBounds]:
    prices, unknown = cell.prices, moves.unknown(pair)
    saved = prices.table[:, None] - prices.table  # by old action, new action and measure
    at_rate = [saved * (rate * prices.of_class(True) + (1 - rate) * prices.of_class(False)) for rate in (*rates, 0, 1)]
    by_group = [(factors * unknown).sum(axis=-1, keepdims=True) for factors in at_rate]
    low_is_worse = by_group[0] <= by_group[1]
    extremes = np.array(
        [np.where(low_is_worse, at_rate[0], at_rate[1]), np.where(low_is_worse, at_rate[1], at_rate[0])]
    )
    variances = yield from variance_on_unknown(scope, moves.rules, pair, prices.measures, cell.mean_amounts, extremes)
    known, error = 0.0 if cell.work.same_rows(*pair) else cell.excess(*pair), cell.error(*pair) or SamplingError(0.0)
    low, high = (difference(known, -float((factors * unknown).sum())) for factors in extremes)
    flags = cell.evaluation.flags
    of_number = known**2 / (flags.side(True).units + flags.side(False).units) if flags else 0.0  # how many are labelled
    of_low, of_high = (replace(error, variance=error.variance + of_number + float(variance)) for variance in variances)
    cases = unknown[..., EVENTS]
    return SavingBounds(
        if_no_events=difference(known, -float(by_group[2].sum())),
        if_all_events=difference(known, -float(by_group[3].sum())),
        bounds=(low, high),
        errors=(of_low, of_high),
        cases=float(cases.sum()),
        milder=float(np.tril(cases).sum()),
    )


def trial_size(break_even: float, expected: float | None) -> int | None:
    """The cases whose event rate would clearly lie on its side of the break-even, with a chance of 80%."""
    if expected is None:
        expected = PLANNED_ODDS * break_even / (1 + (PLANNED_ODDS - 1) * break_even)
    spread = Z * math.sqrt(break_even * (1 - break_even)) + POWER_Z * math.sqrt(expected * (1 - expected))
    gap = abs(expected - break_even)
    return math.ceil(max((spread / gap) ** 2, SMALLEST_TRIAL)) if spread**2 < LARGEST_TRIAL * gap**2 else None


def _rounded_outwards(ends: Interval) -> Interval:
    """To two digits, which keeps each end's sign."""
    low, high = (
        float(Context(2, way).plus(Decimal(end))) for way, end in zip((ROUND_FLOOR, ROUND_CEILING), ends, strict=True)
    )
    return low, high


def _splits_small(bounds: SavingBounds, min_cell: int) -> bool:
    return any(0 < cases < min_cell for cases in (bounds.milder, bounds.cases - bounds.milder))


def bound_records(
    found: Mapping[tuple[str, Pair], SavingBounds],
    in_sample: Sequence[PricedCell],
    champion: str,
    sample_cases: float,
    expected_rate: float | None,
    privacy: PrivacyConfig,
    cites: Citations,
) -> list[UnknownOutcomes]:
    """`expected_rate` is the best guess at the event rate of the cases with no outcome."""
    records = []
    for cell in in_sample:
        for name, rule in cell.work.rules.items():
            if not (each := found.get((cell.prices.name, (champion, name)))):
                continue
            rate, (low, high) = each.break_even_rate, each.bounds
            interval = each.interval(level_for(cell.evaluation, champion, name))
            is_small = 0 < each.cases < privacy.min_cell
            if is_small or (cell.prices.scheme.per_case and 0 < each.cases < privacy.min_group):
                # The distance between exact bounds would give the number of these cases, or one person's amount.
                (low, high), interval = _rounded_outwards(each.bounds), _rounded_outwards(interval)
                rate = rate and float(f"{rate:.2g}")
            reason = say("No {event} rate turns its saving into a loss, or its loss into a saving.")
            # The bounds are the alternative to taking the labelled rows as typical, so they do not cite that.
            ids = [slug for slug in cite(cell.assumptions, rule.assumptions) if slug not in cites.typical]
            records.append(
                UnknownOutcomes(
                    assumptions=cite(ids, cites.champion, cites.unknown_event_rate),
                    undefined=({"break_even_rate": reason} if rate is None else {})
                    | ({"cases": WITHHELD} if is_small else {}),
                    cost_scheme=cell.prices.name,
                    rule=name,
                    cases=None if is_small else as_count(each.cases),
                    milder=None if is_small or _splits_small(each, privacy.min_cell) else as_count(each.milder),
                    sample_cases=as_count(sample_cases),
                    saving_bounds=(low, high),
                    interval=interval,
                    clear=interval[0] > 0 and not rule.barred,
                    break_even_rate=rate,
                    pays_below=None if rate is None else each.if_no_events > each.if_all_events,
                    trial_cases=trial_size(rate, expected_rate) if rate is not None and low < 0 < high else None,
                )
            )
    return records
