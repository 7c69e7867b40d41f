import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from tests.stability.oracles import MONTHLY, psi_by_definition
from tests.support import NO_PRIVACY, one, results_of


def two_months(first, second):
    scores = [float(score) for score in [*first, *second]]
    months = ["2026-01"] * len(first) + ["2026-02"] * len(second)
    return {"y": np.arange(len(scores)) % 2, "s": scores, "d": months}


values = st.lists(st.one_of(st.just(0), st.integers(-15, 15)), min_size=1, max_size=60)


@pytest.mark.slow
@settings(max_examples=30)
@given(values, values, st.integers(1, 20))
def test_psi_follows_its_definition(reference, current, block_rows):
    stability = results_of(two_months(reference, current), data={"period": MONTHLY}, block_rows=block_rows).stability
    assert [psi.value for psi in stability.psi] == pytest.approx([0, psi_by_definition(reference, current)])
    assert len(stability.bins[0].bins) == len(stability.psi[0].shares)


@pytest.mark.parametrize("arrange", [np.sort, np.random.default_rng(0).permutation])
@pytest.mark.slow
def test_deciles_stay_exact_when_blocks_are_only_sketched(arrange):
    rng = np.random.default_rng(1)
    reference, current = arrange(rng.normal(size=30_000)), rng.normal(0.2, size=500)
    stability = results_of(two_months(reference, current), data={"period": MONTHLY}, block_rows=7000).stability
    assert stability.psi[0].shares == [0.1] * 10
    assert stability.psi[1].value == pytest.approx(psi_by_definition(reference.tolist(), current.tolist()))


def test_a_named_reference_its_bins_and_the_volumes():
    rows = two_months([1, 2, 3, 3], [2, 2])
    stability = results_of(rows, data={"period": MONTHLY | {"reference": "2026-02"}}, privacy=NO_PRIVACY).stability
    assert stability.bins[0].bins == ["(−∞, 2)", "2", "(2, ∞)"]
    assert one(stability.psi, period="2026-01").shares == [0.25, 0.25, 0.5]
    first = stability.periods[0]
    assert (first.rows, first.events, first.event_rate) == (4, 2, 0.5)
    assert first.interval == pytest.approx(proportion_confint(2, 4, method="wilson"))
