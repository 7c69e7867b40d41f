"""The savings again, on the periods since a rule's rates changed."""

from collections.abc import Mapping
from dataclasses import replace

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.config import Config
from rankcut.sections.decision.analysis.champion.recommendation import recommend
from rankcut.sections.decision.analysis.champion.savings import savings
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario
from rankcut.sections.decision.analysis.costs.grid import CostGrid
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.points import measured_point, stated_point
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import SinceChange
from rankcut.tally.flags import Cut, Flags, count_flags
from rankcut.tally.passes import Inquiry, Scope

SINCE_CHANGE = MethodDeclaration(
    name="Savings since a change",
    formula="When carry-over is contradicted, each rule is measured again on the periods from the date of the latest "
    "change onwards, at the same threshold. Savings and the recommendation then follow as for the whole sample.",
    limits="The date was picked from these same rows, which makes the change look a little larger than it is. A chosen "
    "threshold is not cross-validated again, so its saving is slightly optimistic; it keeps its wider interval.",
)


def since_change(
    config: Config, scope: Scope, cuts: Mapping[str, Cut], grid: CostGrid, decision: Decision
) -> Inquiry[SinceChange | None]:
    """This takes one more pass over the rows, and only when there is a recommendation and a rate has changed."""
    champion, whole = decision.champion, decision.recommendation
    # The latest, not the largest: periods before any rule's change would blur its costs. Periods sort by their names.
    change = max(decision.carry_over, key=lambda test: (test.since or "", abs(test.change or 0)), default=None)
    if not (change and change.since and champion and whole and grid.flags and config.data and config.data.period):
        return None
    periods = scope.slices(config.data.period.column)
    flags = yield from count_flags(scope, cuts, grid.flags.amounts, since=periods[change.since].where)
    ids = cite(whole.assumptions, change.assumptions)
    found = SinceChange(
        assumptions=ids,
        first_period=change.since,
        last_period=list(periods)[-1],
        events=flags.side(True).rows,
        savings=[],
        recommendation=None,
        differs=None,
    )
    if not (flags.side(True).rows and flags.side(False).rows):
        return found.model_copy(update={"undefined": {"recommendation": "Those periods have cases of one class only."}})
    rules = [_measured_again(rule, flags) for rule in grid.rules]
    recent = CostGrid.of(config, rules, [_on_these_rows(s, flags) for s in grid.scenarios], [], flags, grid.cites)
    saved = [saving.model_copy(update={"assumptions": ids}) for saving in savings(recent, champion)]
    again = recommend(recent, champion, saved)
    differs = (again.action, again.rule) != (whole.action, whole.rule)
    return found.model_copy(update={"savings": saved, "recommendation": again, "differs": differs})


def _measured_again(rule: EvaluatedRule, flags: Flags) -> EvaluatedRule:
    """A rule known by its rates keeps them, but meets these periods' amounts."""
    rates = rule.point.sensitivity, rule.point.specificity
    point = measured_point(flags, rule.name) if rule.measured else stated_point(*rates, flags)
    return replace(rule, point=point, in_sample=point)


def _on_these_rows(scenario: ResolvedScenario, flags: Flags) -> ResolvedScenario:
    """An observed prevalence becomes that of these periods. The population stays, so that savings can be compared."""
    events, non_events = (float(flags.side(event).sums[0]) for event in (True, False))
    return replace(scenario, prevalence=events / (events + non_events)) if scenario.observed else scenario
