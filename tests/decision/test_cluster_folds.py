"""Cross-validation that keeps each cluster in one fold."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest

from tests.support import assert_same_numbers, classes, results_of, synthetic

YOUDEN = {"name": "m", "score": "s", "threshold": "youden"}
PER_CASE = {"name": "c", "false_positive": 1, "false_negative": {"column": "amount"}}
CLUSTERED = {"cluster": "customer", "weight": {"column": "w", "kind": "sampling"}}


@pytest.mark.parametrize("sign", [1, -1])
def test_it_equals_choosing_again_without_each_folds_clusters(sign):
    rows = synthetic(300, decimals=2)
    y, s, w = rows["y"] == 1, rows["s"], rows["w"]
    number = np.unique(rows["customer"].astype(str), return_inverse=True)[1]
    with_events, without = np.unique(number[y]), np.setdiff1d(number, number[y])
    fold_of = np.empty(number.max() + 1, dtype=int)
    fold_of[with_events] = np.random.default_rng(0).permutation(len(with_events)) % 5
    fold_of[without] = (len(with_events) + np.arange(len(without))) % 5
    flags = np.zeros(len(y), dtype=bool)
    for fold in range(5):
        held = fold_of[number] == fold

        def youden(t, kept=~held):
            caught, alarms = (Fraction(int(w[kept & c & (s >= t)].sum()), int(w[kept & c].sum())) for c in (y, ~y))
            return caught - alarms

        flags[held] = s[held] >= max(np.unique(s[y])[::-1], key=youden)
    model = YOUDEN | {"direction": "higher" if sign > 0 else "lower"}
    decision = results_of(rows | {"s": sign * s}, data=CLUSTERED, models=[model], cost_schemes=[PER_CASE]).decision
    held_out = decision.rules[0].cross_validated
    assert (held_out.tp, held_out.fp) == pytest.approx((w[flags & y].sum(), w[flags & ~y].sum()))
    assert decision.cells[0].costs[0].cost == pytest.approx(held_out.fp + (w * rows["amount"])[y & ~flags].sum())


def test_neither_row_order_nor_blocks_change_the_folds():
    rows, config = pl.DataFrame(synthetic()), {"data": CLUSTERED, "models": [YOUDEN], "cost_schemes": [PER_CASE]}
    shuffled = results_of(rows.sample(fraction=1, shuffle=True, seed=1), block_rows=50, **config)
    assert_same_numbers(shuffled.decision, results_of(rows, **config).decision)


@pytest.mark.slow
def test_copies_of_a_row_do_not_leak_into_its_training_folds():
    rng, gains = np.random.default_rng(0), []
    for _ in range(40):
        rows = pl.DataFrame(classes(rng.random(30), rng.random(90))).with_row_index("customer")
        rule = results_of(pl.concat([rows] * 5), data={"cluster": "customer"}, models=[YOUDEN]).decision.rules[0]
        gains.append([rates.sensitivity + rates.specificity - 1 for rates in (rule, rule.cross_validated)])
    in_sample, held_out = np.mean(gains, axis=0)
    assert in_sample > 0.09 and abs(held_out) < 0.04


@pytest.mark.parametrize("customers", [[1, 1, 1, 2, 3, 4], [1, 2, 3, 4, 4, 4]])
def test_a_class_in_one_cluster_cannot_be_cross_validated(customers):
    rows = classes([7, 8, 9], [1, 2, 3]) | {"customer": customers}
    rule = results_of(rows, data={"cluster": "customer"}, models=[YOUDEN]).decision.rules[0]
    assert rule.cross_validated is None and "too few clusters" in rule.barred
