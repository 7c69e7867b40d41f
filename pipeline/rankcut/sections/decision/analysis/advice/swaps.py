"""The swap set: whom a change from the champion would treat differently, old action by new action."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.records.base import as_count
from rankcut.sections.decision.analysis.prices import Prices
from rankcut.sections.decision.analysis.rules.evaluated import Evaluation
from rankcut.sections.decision.records.alternatives import Move, Swap, SwappedAmount
from rankcut.tally.measures import EVENTS, NON_EVENTS
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.sorting import Floats
from rankcut.tally.swaps import Moves, Pair, Rules, count_moves

SWAP_SET = MethodDeclaration(
    name="Swap sets",
    formula="The sample's {cases} to which two rules give different actions, by outcome and before any capacity.",
    limits="A threshold chosen on these rows is counted in-sample. A rule known only by its rates has no swap set.",
    assumptions=(SAMPLE_PREVALENCE,),
)


@dataclass(frozen=True)
class CountedMoves:
    rules: Rules
    pairs: list[Pair]
    sums: Moves

    def unknown(self, pair: Pair) -> Floats:
        return self.sums.unknown[self.pairs.index(pair)]


def count_swaps(
    config: Config, scope: Scope, evaluation: Evaluation, baselines_too: bool
) -> Inquiry[CountedMoves | None]:
    """From the champion to each rule that says which rows it flags, and likewise for each gate on cost."""
    rules = {name: boundaries for name, rule in evaluation.rules.items() if (boundaries := rule.boundaries)}
    gates = [limit.versus for limit in config.limits if limit.metric == "cost" and baselines_too]
    old = [name for name in dict.fromkeys([config.champion_rule, *gates]) if name and name in rules]
    new = [name for name in rules if baselines_too or evaluation.rules[name].measured]
    if not (pairs := [(first, second) for first in old for second in new if first != second]):
        return None
    sums = yield from count_moves(scope, rules, pairs, evaluation.measures, evaluation.mean_amounts)
    return CountedMoves(rules, pairs, sums)


def _withheld_moves(cases: Floats, least: int) -> NDArray[np.bool_]:
    """By old and new action: the moves whose money is withheld. `cases` counts those with an amount, by class.

    An amount that sums fewer than `least` cases could be one person's. The saving gives the sum of all that are
    withheld, so the next smallest moves join them until that sum is large enough too.
    """
    withheld = np.asarray(((cases > 0) & (cases < least)).any(axis=-1))
    for _ in range(withheld.size):
        short = [own for own in np.moveaxis(cases, -1, 0) if 0 < own[withheld].sum() < least]
        others = np.where(withheld | (short[0] == 0), np.inf, short[0]) if short else None
        if others is None or np.isinf(others).all():
            break
        withheld.flat[others.argmin()] = True
    return withheld


def swap_record(
    config: Config, moves: CountedMoves, evaluation: Evaluation, pair: Pair, schemes: Sequence[Prices], cites: Citations
) -> Swap:
    (champion, name), place, measures = pair, moves.pairs.index(pair), evaluation.measures
    labelled, unknown = moves.sums.labelled[place], moves.sums.unknown[place][..., EVENTS]
    is_sampled = config.data and config.data.weight and config.data.weight.kind == "sampling"
    cases = (moves.sums.rows[place] if is_sampled else labelled)[..., [EVENTS, NON_EVENTS]]
    with_amounts = cases * [bool(measures.amounts(event)) for event in (True, False)]
    is_withheld = _withheld_moves(with_amounts, config.privacy.min_group)
    shows_amounts = not (is_withheld[0].any() or is_withheld[:, 0].any())
    added, dropped = labelled[0].sum(axis=0), labelled[:, 0].sum(axis=0)
    prices = schemes[0] if schemes else None

    def move(old: int, new: int) -> Move:
        sums = labelled[old, new]
        is_priced = prices is not None and not (is_withheld[old, new] and prices.scheme.per_case)
        return Move(
            old=config.actions[old],
            to=config.actions[new],
            events=as_count(sums[EVENTS]),
            non_events=as_count(sums[NON_EVENTS]),
            unknown=as_count(unknown[old, new]),
            loss=float(sums @ prices.loss) if prices and is_priced else None,
            saving=float(sums @ (prices.table[old] - prices.table[new])) + 0.0 if prices and is_priced else None,
        )

    of_rules = (evaluation.rules[each].assumptions for each in (name, champion))
    return Swap(
        assumptions=cite(*of_rules, cites.champion, SWAP_SET.ids, cites.schemes[prices.name] if prices else []),
        rule=name,
        champion=champion,
        added_events=as_count(added[EVENTS]),
        added_non_events=as_count(added[NON_EVENTS]),
        dropped_events=as_count(dropped[EVENTS]),
        dropped_non_events=as_count(dropped[NON_EVENTS]),
        added_unknown=as_count(unknown[0].sum()),
        dropped_unknown=as_count(unknown[:, 0].sum()),
        amounts=[
            SwappedAmount(
                column=column,
                of_events=event,
                added=added[measures.place(event, column)] if shows_amounts else None,
                dropped=dropped[measures.place(event, column)] if shows_amounts else None,
            )
            for event in (True, False)
            for column in measures.amounts(event)
        ],
        moves=[move(old, new) for old, new in np.argwhere(labelled[..., EVENTS] + labelled[..., NON_EVENTS] + unknown)],
        cost_scheme=prices.name if prices else None,
    )
