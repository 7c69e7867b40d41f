"""Warnings about values that stand among the scores and are none: a default grade at 1, or a code such as 9999."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product

from rankcut.assumptions.declarations import SectionResult
from rankcut.records.base import Notice
from rankcut.sections.ranking.analysis import ScoredModel
from rankcut.sections.ranking.records import Ranking
from rankcut.tally.extremes import Tied, extreme_scores
from rankcut.tally.passes import Inquiry, Scope, all_three, together
from rankcut.tally.slices import class_weights
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import exact, fixed, listed, quoted

MANY_CASES = 10  # at least so many share the score,
MANY_OF_A_CLASS = 0.01  # and they are this share of the events, or of the non-events
MOST_CODES = 3  # at each end, as in 9997, 9998 and 9999
FAR_OF_RANGE = 0.2  # the gap to a code is at least this share of the range of the other scores,
FAR_OF_GAPS = 5  # and this multiple of each of the next few gaps between them
NEXT_GAPS = 5


def with_false_scores(
    ranking: Inquiry[SectionResult[Ranking]], models: Sequence[ScoredModel], scope: Scope
) -> Inquiry[SectionResult[Ranking]]:
    """The ranking, with these warnings among its notices."""
    result, extremes, totals = yield from all_three(
        ranking, together(extreme_scores(scope, model.name) for model in models), class_weights(scope)
    )
    aucs = {model.name: model.auc for model in result.record.models}
    found = (
        notice
        for model, ends in zip(models, extremes, strict=True)
        for notice in _notices(model, ends, aucs[model.name] or 0.0, (totals.events, totals.non_events))
    )
    return replace(result, notices=[*result.notices, *found])


def _notices(model: ScoredModel, ends: list[Tied], auc: float, totals: tuple[float, float]) -> Iterator[Notice]:
    def is_many(tied: Tied) -> bool:
        return tied.cases >= MANY_CASES and max(tied.events / totals[0], tied.non_events / totals[1]) >= MANY_OF_A_CLASS

    if ends[0].score >= 0 and ends[-1].score <= 1:  # they may be probabilities, where a wide gap is no sign of a code
        if model.sign < 0 or len(ends) < 3 or ends[-1].score != 1 or ends[-1].non_events or not is_many(ends[-1]):
            return
        code, low, high = "certain_probabilities", [], ends[-1:]
        message = "{model} gives probability 1 to {count}, all {events}, as a default grade would."
    else:
        below, above = _far_out([tied.score for tied in ends], [is_many(tied) for tied in ends])
        code, low, high = "suspect_score_code", ends[:below], ends[len(ends) - above :]
        message = "{model} scores {count} at {scores}, far outside the rest, as a code would be."
    if odd := [*low, *high]:
        count = how_many(sum(tied.cases for tied in odd), "case")
        text = say(message, model=quoted(model.name), count=count, scores=listed([exact(tied.score) for tied in odd]))
        riskiest, safest = (high[::-1], low) if model.sign > 0 else (low, high[::-1])
        if (without := auc_without(auc, totals, riskiest, safest)) is not None:
            text += " " + say(
                "Without them, its AUC is {without}, not {auc}.", without=fixed(without, 3), auc=fixed(auc, 3)
            )
        yield Notice(code=code, section="ranking", message=text, warning=True)


def _far_out(scores: list[float], is_many: list[bool]) -> tuple[int, int]:
    """How many of the lowest scores, and of the highest, are codes. Each end is judged without the other's codes."""

    def stands_apart(descending: list[float], codes: int, other_end: int) -> bool:
        gap, others = abs(descending[codes - 1] - descending[codes]), descending[codes : len(descending) - other_end]
        gaps = [abs(a - b) for a, b in pairwise(others[: NEXT_GAPS + 1])]
        return len(gaps) > 1 and gap >= FAR_OF_RANGE * abs(others[0] - others[-1]) and gap >= FAR_OF_GAPS * max(gaps)

    found = (
        (below, above)
        for below, above in product(range(MOST_CODES + 1), repeat=2)
        if below + above < len(scores)
        and (not below or (any(is_many[:below]) and stands_apart(scores, below, above)))
        and (not above or (any(is_many[-above:]) and stands_apart(scores[::-1], above, below)))
    )
    return max(found, key=sum)


def auc_without(
    auc: float, totals: tuple[float, float], riskiest: Sequence[Tied], safest: Sequence[Tied]
) -> float | None:
    """The AUC of the other rows, or None if they lack a class. Both lists run from the end of the order inwards.

    An event at the risky end wins against every non-event that remains, and a non-event at the safe end loses to
    every event. Those pairs, with ties at one half, are taken from the AUC's count of wins.
    """
    events, non_events = totals
    wins = auc * events * non_events
    for tied in riskiest:
        wins -= tied.events * (non_events - tied.non_events / 2)
        events, non_events = events - tied.events, non_events - tied.non_events
    for tied in safest:
        wins -= tied.non_events * (events - tied.events / 2)
        events, non_events = events - tied.events, non_events - tied.non_events
    if min(events / totals[0], non_events / totals[1]) < 1e-9:
        return None
    return min(max(wins / (events * non_events), 0.0), 1.0)
