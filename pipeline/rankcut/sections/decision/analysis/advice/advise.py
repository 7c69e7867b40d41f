"""From the priced cells to the advice, with the three things that can override it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from rankcut.assumptions.declarations import cite
from rankcut.records.base import Notice
from rankcut.sections.decision.analysis.advice.changes import SavingChange, changed_savings, count_periods
from rankcut.sections.decision.analysis.advice.cut_off import CutOffs, OneSided, suspect_cut_offs
from rankcut.sections.decision.analysis.advice.recommendation import Adviser
from rankcut.sections.decision.analysis.advice.savings import savings
from rankcut.sections.decision.analysis.advice.swaps import CountedMoves, count_swaps
from rankcut.sections.decision.analysis.advice.unknown_outcomes import SavingBounds, bound_records, bound_savings
from rankcut.sections.decision.analysis.costs.grid import CostGrid, price_grid
from rankcut.sections.decision.analysis.rules.evaluated import Evaluation, evaluate_rules
from rankcut.sections.decision.analysis.rules.slices import SliceFlags
from rankcut.sections.decision.analysis.scenarios import resolve_scenarios
from rankcut.sections.decision.records.champion import CutOffRate, Recommendation, Saving, SinceChange, UnknownOutcomes
from rankcut.sections.decision.records.rules import CarryOver
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.measures import EVENTS, NON_EVENTS
from rankcut.tally.passes import Inquiry, both
from rankcut.tally.swaps import Pair
from rankcut.text.messages import say
from rankcut.text.spelling import quoted


@dataclass(frozen=True)
class OutcomeGaps:
    """What is known about the outcomes that are missing, and who would be treated differently."""

    are_unknown: bool = False  # rows with no outcome are unlike the others, so only bounds hold
    sample_cases: float = 0.0  # those with an outcome, and those that will never have one
    one_sided: OneSided | None = None
    rate_inside: CutOffRate | None = None
    moves: CountedMoves | None = None
    bounds: Mapping[tuple[str, Pair], SavingBounds] = field(default_factory=dict)
    in_sample: CostGrid | None = None  # the labelled rows as a scenario


@dataclass(frozen=True)
class ChampionAdvice:
    savings: list[Saving] = field(default_factory=list)  # the retuned champion's among them, if it is worth a mention
    recommendation: Recommendation | None = None
    retuned: str | None = None
    since_change: SinceChange | None = None
    unknown_outcomes: list[UnknownOutcomes] = field(default_factory=list)


def find_gaps(
    study: AnalysisInputs, evaluation: Evaluation, are_unknown: bool, unknown_cases: float
) -> Inquiry[OutcomeGaps]:
    config, scope, flags = study.config, study.scope, evaluation.flags
    if not (scope and flags):
        return OutcomeGaps()
    champion = evaluation.rules[config.champion_rule] if config.champion_rule else None
    suspects = list(suspect_cut_offs(champion.settled, flags)) if champion and champion.settled else []

    def look_at_cut_offs() -> Inquiry[CutOffs | None]:
        if not (champion and champion.settled and (suspects or are_unknown)):
            return None
        return (yield from CutOffs.counted(scope, champion.settled, flags))

    cut_offs, moves = yield from both(look_at_cut_offs(), count_swaps(config, scope, evaluation, are_unknown))
    gaps = OutcomeGaps(
        are_unknown,
        float(evaluation.totals[[EVENTS, NON_EVENTS]].sum()) + unknown_cases,
        cut_offs.one_sided(suspects) if cut_offs else None,
        moves=moves,
    )
    if not are_unknown:
        return gaps
    inside = cut_offs.rate_inside(config.privacy.min_group) if cut_offs else None
    ids = cite(champion.assumptions if champion else [], study.cites.champion)
    in_sample = yield from price_grid(study, scope, evaluation, [evaluation.as_scenario()])
    return replace(
        gaps,
        rate_inside=CutOffRate(assumptions=ids, rate=inside[0], cases=round(inside[1])) if inside else None,
        bounds=(yield from bound_savings(scope, in_sample.cells, moves, study.config.unknown_rates)) if moves else {},
        in_sample=in_sample,
    )


def one_sided_notice(study: AnalysisInputs, found: OneSided) -> Notice:
    actions, champion = study.config.actions, quoted(study.config.champion_rule or "")
    if len(actions) > 2:
        strong = (
            "{Cases} that {rule} gives {action} or more have next to no {events}, though those just short of it do."
        )
        mild = "{Cases} that {rule} gives less than {action} have next to no {events}, though those just past it do."
    else:
        strong = "{Cases} that {rule} flags have next to no {events}, though the riskiest that it passes have many."
        mild = "{Cases} that {rule} passes have next to no {events}, though the least risky that it flags have many."
    finding = say(strong if found.flagged_lack_events else mild, rule=champion, action=actions[found.action])
    message = say("{finding} If their outcomes were never seen, set data.outcome_known_if.", finding=finding)
    return Notice(code="outcomes_on_one_side", section="decision", message=message, warning=True)


def _adviser(study: AnalysisInputs, grid: CostGrid, champion: str, may_retune: bool) -> Adviser:
    found = savings(grid.cells, champion, study.cites)
    return Adviser(
        grid.cells, champion, [each for each in found if may_retune or grid.evaluation.rules[each.rule].competes]
    )


def advise(
    study: AnalysisInputs,
    grid: CostGrid,
    gaps: OutcomeGaps,
    periods: Sequence[SliceFlags],
    rate_tests: Sequence[CarryOver],
    may_retune: bool,
) -> Inquiry[ChampionAdvice]:
    """`may_retune` is false if the retuned champion would breach a red limit in some slice."""
    if not ((champion := study.config.champion_rule) and grid.cells):
        return ChampionAdvice()
    adviser, bounds, recent = _adviser(study, grid, champion, may_retune), list[UnknownOutcomes](), None
    if gaps.in_sample:
        low, high = study.config.unknown_rates
        expected = min(max(gaps.rate_inside.rate, low), high) if gaps.rate_inside else None
        bounds = bound_records(
            gaps.bounds, gaps.in_sample.cells, champion, gaps.sample_cases, expected, study.config.privacy, study.cites
        )
        costs = {cell.prices.name: cell.costs[champion].total for cell in gaps.in_sample.cells}
        mentions_retune = adviser.retune_pays_anyway(bounds, costs)
        found = adviser.recommend_by_bounds(bounds, mentions_retune)
    else:
        mentions_retune, found = adviser.is_worth_retuning, adviser.recommend()
    if gaps.one_sided:
        mentions_retune, found = False, adviser.advice("undecided", cause="outcomes_on_one_side")
    elif not gaps.are_unknown:
        recent = yield from _since_change(study, grid, found, periods, rate_tests, mentions_retune)
    if recent and recent.changed_saving and recent.differs:
        found = adviser.advice("undecided", cause="saving_changed")
    retuned = adviser.retuned if mentions_retune else None
    shown = {name for name, rule in grid.evaluation.rules.items() if rule.competes or name == retuned}
    return ChampionAdvice(
        [saving for saving in adviser.savings if saving.rule in shown],
        found,
        retuned,
        recent,
        [each for each in bounds if each.rule in shown],
    )


def _find_change(
    study: AnalysisInputs, grid: CostGrid, whole: Recommendation, periods: Sequence[SliceFlags], with_retune: bool
) -> Inquiry[SavingChange | None]:
    """The one that bears most on the advice. That a rule has got worse matters only if the advice rests on it."""
    champion, flags = study.config.champion_rule, grid.evaluation.flags
    rules = grid.evaluation.rules.values()
    rivals = [
        each.name for each in rules if not each.baseline and each.name != champion and (each.competes or with_retune)
    ]
    counted = {part.header["value"]: part.flags for part in periods}
    if not (champion and flags and rivals and len(counted) > 1):
        return None
    scopes = {part.value: part.scope for part in study.slices if part.is_period}
    by_period = yield from count_periods(scopes, grid.scenarios, counted, flags)
    if whole.action == "depends":
        relied_on = {cell.preferred for cell in grid.cells}
    else:
        relied_on = {
            each.name for each in rules if (not each.competes if whole.action == "retune" else each.name == whole.rule)
        }
    changes = changed_savings(grid.cells, champion, rivals, list(scopes), by_period, relied_on)
    fallen = (change for change in changes if change.rule in relied_on and not change.has_risen)
    return next(fallen, None) or next((change for change in changes if change.has_risen), None)


def _since_change(
    study: AnalysisInputs,
    grid: CostGrid,
    whole: Recommendation,
    periods: Sequence[SliceFlags],
    rate_tests: Sequence[CarryOver],
    with_retune: bool,
) -> Inquiry[SinceChange | None]:
    """This takes further passes over the rows, but only when a saving or a rate has changed."""
    config, champion = study.config, study.config.champion_rule
    change = yield from _find_change(study, grid, whole, periods, with_retune)
    # Of the rates' changes the latest counts, not the largest: periods before any of them would blur the costs.
    since = change.since if change else max((test.since for test in rate_tests if test.since), default=None)
    if not (since and champion and study.scope and config.data and config.data.period):
        return None
    rows = study.scope.since(config.data.period.column, since)
    ids = cite(
        whole.assumptions, *(test.assumptions for test in rate_tests), study.cites.slices[config.data.period.column]
    )
    later = [part for part in periods if part.header["value"] >= since]  # periods sort by their names
    events, cases = (sum(part.header[key] for part in later) for key in ("events", "rows"))
    again, saved = None, []
    if 0 < events < cases:
        settled = {name: rule.settled for name, rule in grid.evaluation.rules.items() if rule.settled}
        evaluation = yield from evaluate_rules(config, rows, settled, study.cites)
        scenarios = [evaluation.on_these_rows(scenario) for scenario in resolve_scenarios(config, study.data)]
        adviser = _adviser(study, (yield from price_grid(study, rows, evaluation, scenarios)), champion, with_retune)
        again, saved = adviser.recommend(), [each.model_copy(update={"assumptions": ids}) for each in adviser.savings]
        if whole.action == again.action == "switch" and adviser.is_as_good(whole.rule or "", again.rule or ""):
            again = adviser.advice("switch", whole.rule)
    # A saving that has only grown is no reason to doubt a change, even if the later periods are too few to show it.
    is_harmless = change and change.has_risen and whole.action != "keep" and again and again.action == "undecided"
    return SinceChange(
        assumptions=ids,
        undefined={} if again else {"recommendation": say("Those periods have {cases} of one class only.")},
        first_period=since,
        last_period=periods[-1].header["value"],
        events=events,
        savings=saved,
        recommendation=again,
        differs=again and (again.action, again.rule) != (whole.action, whole.rule),
        changed_saving=change.rule if change and not is_harmless else None,
        whole_sample=whole,
    )
