"""The swap set: whom a switch from the champion would newly flag, and newly pass."""

from collections.abc import Mapping

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.config.schema import EVERYBODY, NOBODY, Config
from rankcut.records.base import as_count
from rankcut.sections.decision.records.alternatives import Swap, SwappedAmount
from rankcut.tally.flags import Cut
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.swaps import count_swaps

SWAP_SET = MethodDeclaration(
    name="Swap sets",
    formula="The sample's cases that a rule flags and the champion does not, and the reverse, by outcome.",
    limits="A threshold chosen on these rows is counted in-sample. A rule known only by its rates has no swap set.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def swap_sets(config: Config, scope: Scope, cuts: Mapping[str, Cut], cites: Citations) -> Inquiry[list[Swap]]:
    """One for each other rule that reads rows. There are none without a champion, or if its rates are stated."""
    name = config.champion_rule or ""
    known: dict[str, Cut | bool] = {**cuts, NOBODY: False, EVERYBODY: True}
    rivals = {rule: cut for rule, cut in cuts.items() if rule != name}
    if name not in known or not rivals:
        return []
    amounts = ByClass(config.amount_columns(True), config.amount_columns(False))
    counted = yield from count_swaps(scope, known[name], rivals, amounts)
    ids = {rule.name: cites.of_rule(rule) for rule in config.rules}
    return [
        Swap(
            assumptions=cite(ids[rule], ids.get(name, []), cites.champion, SWAP_SET.ids),
            rule=rule,
            champion=name,
            added_events=as_count(events[0, 0]),
            added_non_events=as_count(non_events[0, 0]),
            dropped_events=as_count(events[1, 0]),
            dropped_non_events=as_count(non_events[1, 0]),
            amounts=[
                SwappedAmount(column=column, of_events=event, added=sums[0, place], dropped=sums[1, place])
                for event, sums in [(True, events), (False, non_events)]
                for place, column in enumerate(amounts.of(event), 1)
            ],
        )
        for rule, events, non_events in zip(rivals, *counted, strict=True)
    ]
