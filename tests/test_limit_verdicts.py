"""How a limit's interval decides its status, and what the reader is told."""

import json
from dataclasses import replace

import pytest
from statsmodels.stats.proportion import proportion_confint

from rankcut.archive.migrations import upgraded
from rankcut.config.limits import LimitConfig
from rankcut.delivery.highlights import highlights
from rankcut.sections.decision.metrics.rates import FLAG_RATE
from rankcut.sections.limits.verdict import judge
from rankcut.sections.metric import Estimate
from rankcut.sections.results import Results
from rankcut.sections.section import Reading
from tests.render.reading import page, words
from tests.support import ROOT, classes, one, results_of

RULE = [{"name": "m", "score": "s", "threshold": 0.5, "probability": True}]


def caught(**groups):
    """For each group, so many events caught and missed, with 200 non-events."""
    rows = [
        row
        for name, (hits, misses) in groups.items()
        for row in [(1, 0.9, name)] * hits + [(1, 0.1, name)] * misses + [(0, 0.1, name)] * 200
    ]
    return dict(zip("ysg", map(list, zip(*rows, strict=True)), strict=True))


def by_group(rows, **limit):
    limits = [{"metric": "sensitivity", "by": "g", **limit}]
    return results_of(rows, data={"segments": ["g"]}, models=RULE, limits=limits)


@pytest.mark.parametrize(
    ("hits", "when", "status", "noise", "said"),
    [
        (30, "estimate", "red", False, "0.300, below the red limit of 0.5. The likely range is 0.219"),
        (48, "estimate", "red", True, "0.480, below the red limit of 0.5. This is an estimate"),
        (52, "estimate", "green", False, "0.520, within its limits."),
        (30, "certain", "red", False, "0.300, below the red limit of 0.5. The"),
        (48, "certain", "green", False, "0.480, below the red limit of 0.5. That is not certain, so it counts as no"),
        (52, "possible", "red", True, "0.520, but may be below the red limit of 0.5. The sample does not rule that"),
        (70, "possible", "green", False, "0.700, within its limits."),
    ],
)
def test_breach_when_says_what_must_be_past_the_limit(hits, when, status, noise, said):
    limits = [{"metric": "sensitivity", "red": 0.5, "breach_when": when}]
    (limit,) = results_of(caught(a=(hits, 100 - hits)), models=RULE, limits=limits).limits
    assert (limit.status, limit.could_be_noise, limit.confidence) == (status, noise, 0.95)
    assert limit.interval == pytest.approx(proportion_confint(hits, 100, method="wilson"))
    assert limit.statement.startswith(f"Sensitivity of “m” is {said}")


def test_an_interval_is_widened_for_the_slices_and_never_called_95_percent():
    results = by_group(caught(a=(39, 61), b=(80, 20), c=(80, 20), d=(80, 20), none=(0, 0)), red=0.5)
    limit = one(results.limits, slice="a")
    assert one(results.decision.slices, value="a").sensitivity_interval[1] < 0.5
    assert limit.interval == pytest.approx(proportion_confint(39, 100, alpha=0.05 / 4, method="wilson"))
    assert (limit.status, limit.could_be_noise, limit.confidence) == ("red", True, 0.9875)
    assert limit.statement.endswith("likely but not certain.") and "95%" not in limit.statement
    sound = one(results.limits, slice="b")
    assert sound.statement.endswith("The likely range is {:.3f} to {:.3f}.".format(*sound.interval))


@pytest.mark.parametrize("when", ["estimate", "certain", "possible"])
def test_a_small_slice_has_a_status_only_when_its_interval_settles_it(when):
    rows = caught(lost=(0, 25), poor=(7, 18), unsure=(2, 2), lucky=(3, 0), good=(28, 0))
    found = by_group(rows, amber=0.6, red=0.3, breach_when=when).limits
    assert {limit.slice: limit.status for limit in found} == {
        "lost": "red",
        "poor": "amber",
        "unsure": "not_assessed",
        "lucky": "not_assessed",
        "good": "green",
    }
    assert not any(limit.could_be_noise or limit.fails_closed for limit in found)


@pytest.mark.parametrize(
    "design", [{"cluster": "customer"}, {"weight": {"column": "u", "kind": "sampling"}}], ids=["clusters", "weights"]
)
def test_small_counts_effective_events(design):
    rows = caught(a=(30, 30)) | {"customer": [i // 4 for i in range(260)], "u": [40.0, *[1.0] * 259]}
    plain, designed = (results_of(rows, data={"segments": ["g"], **data}) for data in ({}, design))
    for results, small in [(plain, False), (designed, True)]:
        assert (results.ranking.small, results.ranking.slices[0].small) == (small, small)
        assert ("small_sample" in [notice.code for notice in results.notices]) == small


@pytest.mark.parametrize(
    ("value", "ends", "status", "noise"),
    [
        (1.25, (1.1, 1.4), "green", False),
        (0.8, (0.7, 0.9), "green", False),
        (1.3, (1.2, 1.4), "red", True),
        (0.7, (0.6, 0.79), "red", False),
        (1.5, (0.5, float("inf")), "red", True),
    ],
)
def test_a_ratio_breaches_on_both_sides_of_one(value, ends, status, noise):
    limit, reading = LimitConfig(metric="ratio", red=1.25), Reading(Estimate(value, lambda _: ends), [])
    verdict = judge(limit, replace(FLAG_RATE, bad="ratio"), reading, 0.05)
    assert (verdict.status, verdict.could_be_noise) == (status, noise)


@pytest.mark.parametrize(
    ("when", "status"), [("estimate", "green"), ("certain", "not_assessed"), ("possible", "not_assessed")]
)
def test_a_limit_on_an_interval_that_does_not_exist_is_not_assessed(when, status):
    results = results_of(classes([0.9], [0.1, 0.2]), limits=[{"metric": "auc", "red": 0.6, "breach_when": when}])
    assert (results.limits[0].status, results.red_limit_breached) == (status, status != "green")


def test_a_stated_rate_is_exact():
    models = [{"name": "m", "sensitivity": 0.49, "specificity": 0.9}]
    (limit,) = results_of(
        models=models, limits=[{"metric": "sensitivity", "red": 0.5, "breach_when": "certain"}]
    ).limits
    assert (limit.status, limit.could_be_noise, limit.interval) == ("red", False, None)


def test_an_infinite_log_loss_is_past_any_limit():
    results = results_of(classes([0, 0.8], [0.3, 0.1]), models=RULE, limits=[{"metric": "log_loss", "red": 1e9}])
    assert (results.limits[0].status, results.limits[0].value, results.red_limit_breached) == ("red", None, True)
    assert "is infinite, above the red limit" in results.limits[0].statement


@pytest.mark.parametrize("colour", ["red", "amber"])
def test_a_limit_that_cannot_be_assessed_never_reassures(colour):
    limits = [{"metric": "precision", colour: 0.3}, {"metric": "auc", "red": 0.1}]
    results = results_of(classes([0.4, 0.3], [0.2, 0.1]), models=RULE, limits=limits)
    text = words(page(results))
    assert results.red_limit_breached == (colour == "red")
    assert "No limit is breached" not in text
    if colour == "red":
        assert highlights(results)[0].startswith("Red limit not assessed: Precision of “m” is not assessed.")
        assert text.index("Red limit not assessed") < text.index("What to do")
    else:
        line = "Limits, cannot tell: The limit for Precision could not be assessed."
        assert line in " ".join(highlights(results))
        assert "Cannot tell The limit for Precision could not be assessed." in text


def test_the_line_on_limits_names_each_metric_under_its_gravest_breach():
    """The AUC is 0.75, and the rule catches half of the events."""
    limits = [{"metric": "auc", "red": 0.8}, {"metric": "auc", "amber": 0.9}, {"metric": "sensitivity", "amber": 0.6}]
    results = results_of(classes([0.9, 0.3], [0.4, 0.1]), models=RULE, limits=limits)
    said = "It breaches the red limit for AUC. It breaches the amber limit for Sensitivity."
    assert [line.text for line in results.summary.fitness if line.topic == "limits"] == [said]


def test_a_run_of_format_1_keeps_its_statuses_and_claims_nothing_new():
    stored = json.loads((ROOT / "tests/archive/format-1/results.json").read_bytes())
    unassessed = {"by": None, "slice": None, "value": None, "red": 0.5, "status": "not_assessed"}
    stored["limits"] = [stored["limits"][0] | unassessed]
    results = Results.model_validate(upgraded(stored))
    (limit,) = results.limits
    assert (results.red_limit_breached, limit.could_be_noise, limit.interval) == (False, None, None)
