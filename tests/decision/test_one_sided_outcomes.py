"""Outcomes that stop at the champion's cut-off, and models that only look as if they did."""

import pytest

from tests.decision.tiers import advised, at, banded, tiered
from tests.support import one

# The odds fall from 1 to 3/7 over the last two thirds. Carried on, 400 more cases would hold 62 events.
FLAGGED = [(0.9, 300, 100), (0.7, 200, 200), (0.6, 120, 280)]
PASSED = [(0.1, 20, 1980), (0.2, 100, 1900), (0.3, 200, 1800)]


def judged(tiers, **config):
    return tiered(tiers, models=[at(0.5), at(0.2, "b")], champion="m", **config)


def is_suspected(results):
    is_warned = any(notice.code == "outcomes_on_one_side" for notice in results.notices)
    assert is_warned == (results.decision.recommendation.cause == "outcomes_on_one_side") != results.decision.costs_hold
    return is_warned


@pytest.mark.parametrize(
    ("tiers", "finding"),
    [
        (
            [*FLAGGED, (0.3, 0, 2000), (0.1, 0, 5000)],
            "Cases that “m” passes have next to no events, though the least risky that it flags have many.",
        ),
        (
            [(0.9, 0, 500), (0.6, 0, 1000), *PASSED],
            "Cases that “m” flags have next to no events, though the riskiest that it passes have many.",
        ),
    ],
    ids=["only flagged cases were investigated", "declined cases are recorded as good"],
)
def test_the_advice_is_undecided_and_the_warning_names_the_setting(tiers, finding):
    results = judged(tiers)
    notice = one(results.notices, code="outcomes_on_one_side")
    assert (
        notice.warning and notice.message == f"{finding} If their outcomes were never seen, set data.outcome_known_if."
    )
    assert (advised(results), results.decision.retune, results.summary.flips) == (("undecided", None), None, [])
    assert results.summary.advice == [
        "Undecided: outcomes seem to be recorded on only one side of the cut-off of “m”, so no cost holds."
    ]


@pytest.mark.parametrize(("events", "suspected"), [(12, True), (13, False)])
def test_next_to_none_is_a_fifth_of_what_the_slope_leads_one_to_expect(events, suspected):
    assert is_suspected(judged([*FLAGGED, (0.3, events, 2000), (0.1, 0, 5000)])) == suspected


@pytest.mark.parametrize(("scale", "suspected"), [(0.1, False), (0.2, True)])
def test_the_lack_must_be_beyond_chance(scale, suspected):
    """Nine events must be expected."""
    assert is_suspected(judged([*FLAGGED, (0.3, 0, 2000), (0.1, 0, 5000)], scale=scale)) == suspected


@pytest.mark.parametrize(
    "flagged",
    [[(0.9, 399, 1), (0.7, 390, 10), (0.6, 360, 40)], [(0.9, 390, 10), (0.7, 260, 140), (0.6, 20, 380)]],
    ids=["the classes hardly overlap", "events die away before the cut-off"],
)
def test_a_sharp_model_is_not_suspected(flagged):
    assert not is_suspected(judged([*flagged, (0.3, 0, 2000), (0.1, 0, 5000)]))


def test_with_several_actions_it_names_the_one_at_which_outcomes_stop():
    results = tiered([(0.9, 0, 500), (0.6, 0, 1000), *PASSED], **banded(review=0.25, decline=0.5))
    assert one(results.notices, code="outcomes_on_one_side").message.startswith(
        "Cases that “live” gives decline or more have next to no events, though those just short of it do."
    )
