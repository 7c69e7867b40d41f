"""Each rule's saving against the champion, in every cell."""

from collections.abc import Iterator, Sequence

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.rules.evaluated import Evaluation
from rankcut.sections.decision.records.champion import Saving
from rankcut.stats.intervals import LEVEL

SAVINGS = MethodDeclaration(
    name="Savings and the recommendation",
    formula="A saving is the champion's cost less another rule's. It is clear when its paired interval, widened for "
    "the number of rivals (Bonferroni), lies above 0. Keep: the champion is preferred in every cell. Switch: a rule is "
    "cheaper wherever it acts differently, and clearly so in some cell; of several, the one of least regret. It "
    "depends: some saving is clear. Otherwise it is undecided.",
    limits="It leaves out the cost of making the switch, and uses no AUC. Stated rates have no interval, so between "
    "them any saving counts as clear. “Keep” does not mean that the champion's lead is clear.",
)


def level_for(evaluation: Evaluation, champion: str, name: str) -> float:
    """The chance that this rule's interval may miss. The retuned champion counts as one more rival."""
    rivals = sum(rule.competes and not rule.baseline and rule.name != champion for rule in evaluation.rules.values())
    return LEVEL / max(rivals + (not evaluation.rules[name].competes), 1)


def savings(cells: Sequence[PricedCell], champion: str, cites: Citations) -> Iterator[Saving]:
    for cell in cells:
        for name, rule in cell.work.rules.items():
            if name == champion:
                continue
            alpha, error = level_for(cell.evaluation, champion, name), cell.error(champion, name)
            saving, usable = cell.excess(champion, name), cell.work.is_usable(name)
            interval = error.around(saving, alpha) if error else None
            # A rule that treats the champion's rows alike is no alternative, even if its folds gave it other rates.
            is_alternative = usable and not cell.work.same_rows(name, champion)
            yield Saving(
                assumptions=cite(cell.assumptions, rule.assumptions, cites.champion),
                scenario=cell.scenario.name,
                cost_scheme=cell.prices.name,
                rule=name,
                saving=saving,
                interval=interval,
                level=1 - alpha if interval else None,
                usable=usable,
                clear=is_alternative and (interval[0] if interval else saving) > 0,
                beats_champion=is_alternative and saving > 0,
                from_queue_order=is_alternative and bool(saving) and cell.evaluation.same_rows(name, champion),
            )
