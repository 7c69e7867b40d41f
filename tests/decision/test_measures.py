"""NPV, flags per event and the amount caught."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from statsmodels.stats.proportion import proportion_confint

from rankcut.errors import InputError
from tests.render.reading import by_headings
from tests.support import SCHEME, classes, results_of, synthetic

MODELS = [{"name": "m", "score": "s", "threshold": 0.5}]
BY_AMOUNT = [SCHEME | {"false_negative": {"column": "amount", "times": 0.6}}]
COUNTED = classes([1] * 30 + [0] * 10, [1] * 90 + [0] * 270)


def test_npv_and_flags_per_event_against_wilsons_intervals():
    results = results_of(COUNTED, models=MODELS)
    low, high = proportion_confint(30, 120, method="wilson")
    expected = ["m", 4, 1 / high, 1 / low, 270 / 280, *proportion_confint(270, 280, method="wilson")]
    assert by_headings(results)["measures"].row(0) == approx(expected)


@pytest.mark.parametrize(
    ("rows", "metric", "red", "status"),
    [
        (COUNTED, "flags_per_event", 3.9, "red"),
        (COUNTED, "flags_per_event", 4, "green"),
        (classes([0, 0], [1, 0]), "flags_per_event", 1000, "red"),  # its flags find nothing
        (COUNTED, "npv", 0.97, "red"),
        (classes([1], [1]), "npv", 0.5, "not_assessed"),
    ],
)
def test_limits(rows, metric, red, status):
    assert results_of(rows, models=MODELS, limits=[{"metric": metric, "red": red}]).limits[0].status == status


@pytest.mark.parametrize(("flags", "status"), [(2, "not_assessed"), (200, "red")])
def test_flags_that_find_no_event_breach_a_small_slices_limit_only_if_they_are_many(flags, status):
    rows = classes([0], [1] * flags) | {"g": ["x"] * (1 + flags)}
    limits = [{"metric": "flags_per_event", "by": "g", "red": 10}]
    results = results_of(rows, data={"segments": ["g"]}, models=MODELS, limits=limits)
    least = 1 / proportion_confint(0, flags, method="wilson")[1]
    assert results.limits[0].status == status and f"{least:.3f} to infinity" in results.limits[0].statement
    assert results.decision.rules[0].flags_per_event_interval is None


def test_one_large_amount_counts_with_an_unseen_one_of_twice_its_size():
    rows = COUNTED | {"amount": [10] + [1] * 399}
    (caught,) = results_of(rows, models=MODELS, cost_schemes=BY_AMOUNT).decision.rules[0].amounts_caught
    size = (49 + 20) ** 2 / (139 + 20**2)
    assert caught.interval == approx(proportion_confint(39 / 49 * size, size, method="wilson"))


def test_equal_amounts_give_the_sensitivity():
    (rule, *_) = results_of(COUNTED | {"amount": [7] * 400}, models=MODELS, cost_schemes=BY_AMOUNT).decision.rules
    (caught,) = rule.amounts_caught
    assert caught.share == approx(0.75)
    assert caught.interval == approx(
        proportion_confint(0.75 * 39, 39, method="wilson")
    )  # n - 1, by Bessel's correction


def test_the_amount_caught_weighs_its_rows_and_can_breach_a_limit():
    rows = synthetic()
    data, limits = {"weight": {"column": "u", "kind": "sampling"}}, [{"metric": "amount_caught", "red": 0.9}]
    results = results_of(rows, data=data, models=MODELS, cost_schemes=BY_AMOUNT, limits=limits)
    amounts = rows["amount"] * rows["u"] * rows["y"]
    share = amounts[rows["s"] >= 0.5].sum() / amounts.sum()
    assert results.decision.rules[0].amounts_caught[0].share == approx(share)
    assert results.limits[0].statement.startswith(f"Amount caught (amount) of “m” is {share:.3f}, below the red limit")


def test_a_limit_on_a_chosen_threshold_reads_the_cross_validated_amount():
    models, limits = [MODELS[0] | {"threshold": "youden"}], [{"metric": "amount_caught", "amber": 0.1}]
    results = results_of(synthetic(), models=models, cost_schemes=BY_AMOUNT, limits=limits)
    rule = results.decision.rules[0]
    assert results.limits[0].value == rule.cross_validated.amounts_caught[0].share != rule.amounts_caught[0].share


@pytest.mark.parametrize(
    ("limit", "schemes", "words"),
    [
        ({}, [SCHEME], "needs a cost scheme whose loss or false_negative"),
        ({"by": "g"}, BY_AMOUNT, "on the whole sample"),
    ],
)
def test_a_limit_on_amounts_that_cannot_be_met_is_refused(limit, schemes, words):
    limits = [{"metric": "amount_caught", "red": 0.5} | limit]
    with pytest.raises(InputError, match=words):
        results_of(synthetic(), data={"segments": ["g"]}, models=MODELS, cost_schemes=schemes, limits=limits)


@pytest.mark.slow
@pytest.mark.parametrize(("sigma", "link"), [(1, 0), (1.5, 1), (1.5, -1)])
def test_the_interval_of_the_amount_caught_covers_the_truth(sigma, link):
    """Log-normal amounts, caught with a chance that rises or falls with their size."""
    rng, covered = np.random.default_rng(5), []
    truth = expit(link * rng.normal(sigma, 1, 400_000)).mean()  # weighting by the amount shifts its logarithm by sigma
    for _ in range(60):
        size = rng.normal(size=150)
        rows = classes(rng.random(150) < expit(link * size), [0, 1]) | {"amount": [*np.exp(sigma * size), 0, 0]}
        low, high = results_of(rows, models=MODELS, cost_schemes=BY_AMOUNT).decision.rules[0].amounts_caught[0].interval
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.9
