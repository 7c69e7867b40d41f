from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankcut.sections.decision.analysis.rules import folds, search
from rankcut.tally.measures import Measures
from tests.support import NO_PRIVACY, SCHEME, classes, one, results_of, synthetic, tables

PRICED = {"name": "c", "false_positive": 2, "true_positive": 1, "false_negative": {"column": "amount", "times": 2}}


def candidates(rows, sign):
    """Every possible threshold, fewest flags first, with its exact weighted tp and fp and its flags."""
    y, risk, w = rows["y"] == 1, sign * rows["s"], rows["w"]
    for level in [np.inf, *np.unique(risk)[::-1]]:
        flags = risk >= level
        yield None if level == np.inf else sign * level, int(w[flags & y].sum()), int(w[flags & ~y].sum()), flags


@pytest.mark.slow
@given(tables(), st.sampled_from([1, -1]), st.sampled_from(["0", "0.25", "0.5", "0.6", "0.9", "1"]))
def test_every_method_agrees_with_brute_force(rows, sign, bound):
    target, everything = Fraction(bound), list(candidates(rows, sign))
    _, p, n, _ = everything[-1]
    methods = {
        "youden": (lambda tp, fp: True, lambda tp, fp: Fraction(fp, n) - Fraction(tp, p)),
        "closest_top_left": (lambda tp, fp: True, lambda tp, fp: Fraction(fp, n) ** 2 + Fraction(p - tp, p) ** 2),
        "min_sensitivity": (lambda tp, fp: tp >= target * p, lambda tp, fp: tp + fp),
        "min_specificity": (lambda tp, fp: n - fp >= target * n, lambda tp, fp: -tp),
        "min_precision": (lambda tp, fp: tp and tp >= target * (tp + fp), lambda tp, fp: -tp),
        "max_flagged": (lambda tp, fp: tp + fp <= target * (p + n), lambda tp, fp: -tp),
    }
    thresholds = [{name: bound} if name.startswith("m") else name for name in methods]
    model = {"name": "m", "score": "s", "direction": "higher" if sign > 0 else "lower", "threshold": thresholds}
    rules = results_of(rows, data={"weight": {"column": "w", "kind": "frequency"}}, models=[model]).decision.rules
    for name, (meets, loss) in methods.items():
        allowed = [candidate for candidate in everything if meets(*candidate[1:3])]
        best = min(allowed, key=lambda candidate: loss(*candidate[1:3]), default=everything[0])
        rule = one(rules, method=name)
        assert (rule.threshold, rule.tp, rule.fp) == best[:3], name
        assert ("constraint" in (rule.barred or "")) == (not allowed)


def check_cheapest(rows, capacity, scheme):
    y, w = rows["y"] == 1, rows["w"]
    missed = 2 * rows["amount"] if scheme is PRICED else np.full(len(y), 5)
    options = []
    for threshold, tp, fp, flags in candidates(rows, 1):
        if 250 * Fraction(tp, int(w[y].sum())) + 750 * Fraction(fp, int(w[~y].sum())) <= capacity:
            on_events = Fraction(float((w * np.where(flags, scheme.get("true_positive", 0), missed))[y].sum()))
            cost = 250 * on_events / int(w[y].sum()) + 750 * Fraction(fp * scheme["false_positive"], int(w[~y].sum()))
            options.append((threshold, cost))
    threshold, cost = min(options, key=lambda option: option[1])
    decision = results_of(
        rows,
        data={"weight": {"column": "w", "kind": "frequency"}},
        models=[{"name": "m", "score": "s", "threshold": {"min_cost": {"scenario": "s", "cost_scheme": "c"}}}],
        scenarios=[{"name": "s", "prevalence": 0.25, "population": 1000, "capacity": capacity}],
        cost_schemes=[scheme],
    ).decision
    (cheapest,) = decision.cells[0].cheapest_thresholds
    assert (cheapest.threshold, decision.rules[0].threshold) == (threshold, threshold)
    assert cheapest.cost == pytest.approx(float(cost))
    assert decision.cells[0].costs[0].above_cheapest_threshold == pytest.approx(0, abs=1e-9)


@pytest.mark.slow
@given(tables(), st.sampled_from([0, 250, 500, 1000]), st.sampled_from([SCHEME, PRICED]))
def test_the_cheapest_threshold_agrees_with_brute_force(rows, capacity, scheme):
    check_cheapest(rows, capacity, scheme)


@pytest.mark.parametrize("scheme", [SCHEME, PRICED])
@pytest.mark.parametrize("capacity", [200, 1000])
def test_skipping_stretches_of_thresholds_misses_no_optimum(scheme, capacity, monkeypatch):
    monkeypatch.setattr(search, "BRANCHES", 3)
    check_cheapest(synthetic(900, seed=capacity), capacity, scheme)


def test_a_share_that_is_met_exactly_is_met():
    model = {"name": "m", "score": "s", "threshold": {"max_flagged": 0.29}}
    assert results_of(classes(range(71, 101), [0] * 70), models=[model]).decision.rules[0].tp == 29


@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        ({}, (2, 1)),
        ({"inclusive": False}, (1, 0)),
        ({"direction": "lower"}, (1, 2)),
        ({"direction": "lower", "inclusive": False}, (0, 1)),
    ],
)
@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
def test_a_score_at_the_threshold(settings, counts, dtype):
    rows = pl.DataFrame(classes([0.7, 0.9], [0.7, 0.1])).cast({"s": dtype})
    rule = results_of(rows, models=[{"name": "m", "score": "s", "threshold": 0.7, **settings}]).decision.rules[0]
    assert (rule.tp, rule.fp) == counts


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
def test_a_printed_threshold_gives_the_printed_counts(dtype):
    rows = pl.DataFrame(synthetic()).cast({"s": dtype})
    chosen = results_of(rows, models=[{"name": "m", "score": "s", "threshold": "youden"}]).decision.rules[0]
    printed = chosen.description.split()[-1]
    typed = results_of(rows, models=[{"name": "m", "score": "s", "threshold": printed}]).decision.rules[0]
    assert (typed.tp, typed.fp) == (chosen.tp, chosen.fp)


@given(st.lists(st.integers(0, 12), min_size=1, max_size=8), st.integers(2, 5))
def test_folds_are_balanced_and_spread_each_tie_evenly(counts, how_many):
    cases = np.array([*counts, 3, *counts])
    for tied in [slice(None), slice(1, None, 2)]:
        dealt = np.array(list(folds._deal(cases, tied, how_many, np.random.default_rng(0))))
        assert np.array_equal(dealt.sum(0), cases) and dealt.min() >= 0
        assert np.ptp(dealt.sum(1)) <= 1 and np.ptp(dealt[:, tied], axis=0).max() <= 1


def test_cross_validation_equals_choosing_again_on_each_training_set():
    rows = synthetic(200, decimals=2)
    y, s = rows["y"], rows["s"]
    knots, rng = np.unique(s[y == 1])[::-1], np.random.default_rng(0)
    bins = np.array([2 * (knots > score).sum() + (score in knots) for score in s])
    places = [bins[y == 1] // 2, bins[y == 0]]
    dealt = zip(
        folds._deal_evenly(np.bincount(places[0]), 5, rng),
        folds._deal(np.bincount(places[1], minlength=2 * len(knots) + 1), slice(1, None, 2), 5, rng),
        strict=True,
    )
    fold_of = [np.full(len(place), -1) for place in places]
    for fold, by_class in enumerate(dealt):
        for own, place, counts in zip(fold_of, places, by_class, strict=True):
            for index, count in enumerate(counts):
                own[np.flatnonzero((place == index) & (own < 0))[:count]] = fold
    events, others, tp, fp = s[y == 1], s[y == 0], 0, 0
    for fold in range(5):
        a, b = events[fold_of[0] != fold], others[fold_of[1] != fold]
        best = max(knots, key=lambda t: Fraction(int((a >= t).sum()), len(a)) - Fraction(int((b >= t).sum()), len(b)))
        tp, fp = tp + (events[fold_of[0] == fold] >= best).sum(), fp + (others[fold_of[1] == fold] >= best).sum()
    results = results_of(rows, models=[{"name": "m", "score": "s", "threshold": "youden"}], cost_schemes=[SCHEME])
    held_out = results.decision.rules[0].cross_validated
    assert (held_out.tp, held_out.fp, held_out.folds) == (tp, fp, 5)
    assert results.decision.cells[0].costs[0].cost == pytest.approx(fp + 5 * (len(events) - tp))


def test_every_fold_counts_towards_the_share_that_is_reassigned():
    """Each fold holds one event and one non-event at each of three scores. Two folds choose another threshold."""
    whole, training = (
        [
            search.ThresholdCandidates(
                [n * np.arange(4.0)] * 2 + [np.zeros(4)], np.array([3.0 * n, 3 * n, 0]), Measures()
            )
        ]
        for n in (3, 2)
    )
    choices = iter([1, 3, 2])
    (held_out,) = folds.cross_validate(whole, [training] * 3, [lambda _: [(next(choices),)]], [[(2,)]])
    assert (held_out.shares.sensitivity, *held_out.reassigned) == pytest.approx((6 / 9, 2 / 9, 2 / 9))


@pytest.mark.slow
def test_cross_validation_removes_the_optimism_on_noise():
    rng, in_sample, held_out = np.random.default_rng(0), [], []
    for _ in range(40):
        rows = classes(rng.random(50), rng.random(150))
        rule = results_of(rows, models=[{"name": "m", "score": "s", "threshold": "youden"}]).decision.rules[0]
        in_sample.append(rule.sensitivity + rule.specificity - 1)
        held_out.append(rule.cross_validated.sensitivity + rule.cross_validated.specificity - 1)
    assert np.mean(in_sample) > 0.07 and abs(np.mean(held_out)) < 0.03


def test_heavy_ties_do_not_spoil_cross_validation():
    model = {"name": "m", "score": "s", "threshold": "youden"}
    rule = results_of(synthetic(5000, decimals=1), models=[model]).decision.rules[0]
    assert rule.cross_validated.sensitivity == pytest.approx(rule.sensitivity, abs=0.01)


def test_folds_never_outnumber_the_rarer_class_and_one_row_bars_the_rule():
    config = {"models": [{"name": "m", "score": "s", "threshold": "youden"}], "cost_schemes": [SCHEME]}
    config["privacy"] = NO_PRIVACY
    assert results_of(classes([8, 9], range(6)), **config).decision.rules[0].cross_validated.folds == 2
    results = results_of(classes([9], range(6)), **config)
    assert results.decision.cells[0].preferred != "m" and results.decision.cells[0].too_close_to_call
    assert [notice.code for notice in results.notices] == ["small_sample", "not_cross_validated"]


def test_a_threshold_can_be_chosen_on_a_separate_file(tmp_path):
    pl.DataFrame(classes([0.6, 0.7], [0.1, 0.5])).write_csv(tmp_path / "earlier.csv")
    rule = results_of(
        classes([0.9, 0.55, 0.65], [0.62, 0.2]),
        data={"choose_on": tmp_path / "earlier.csv"},
        models=[{"name": "m", "score": "s", "threshold": "youden"}],
    ).decision.rules[0]
    assert (rule.threshold, rule.tp, rule.fp, rule.cross_validated, rule.barred) == (0.6, 2, 1, None, None)


@pytest.mark.slow
@pytest.mark.parametrize("threshold", [{"min_cost": {"scenario": "s", "cost_scheme": "c"}}, {"max_flagged": 0.1}])
def test_chance_does_not_put_a_rule_over_the_capacity_that_it_was_fitted_to(threshold):
    config = {"scenarios": [{"name": "s", "prevalence": "observed", "capacity": 200}], "cost_schemes": [SCHEME]}
    for seed in range(12):
        results = results_of(
            synthetic(2000, seed=seed), models=[{"name": "m", "score": "s", "threshold": threshold}], **config
        )
        assert results.decision.cells[0].preferred == "m"


@pytest.mark.slow
def test_a_chosen_rule_that_flags_nobody_costs_what_flagging_nobody_costs():
    model = {"name": "m", "score": "s", "threshold": {"min_cost": {"scenario": "observed", "cost_scheme": "c"}}}
    rng, idle = np.random.default_rng(0), []
    for _ in range(15):
        decision = results_of(classes(rng.random(20), rng.random(180)), models=[model], cost_schemes=[SCHEME]).decision
        if decision.rules[0].threshold is None:
            idle.append((decision.cells[0].costs[0].cost, decision.cells[0].preferred))
    assert set(idle) == {(100, "flag nobody")}
