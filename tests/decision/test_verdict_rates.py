"""Short runs of the simulations in tests/benchmarks/verdicts.py. Each trial takes the designs in turn."""

from itertools import cycle

import pytest

from tests.benchmarks.verdicts import DESIGNS, ERRORS, FINDINGS, rate

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("name", "design"), list(zip(ERRORS, cycle(DESIGNS))))
def test_a_wrong_verdict_is_rare(name, design):
    assert rate(ERRORS[name], design, repeats=40) <= 0.1


@pytest.mark.parametrize(("name", "design"), list(zip(FINDINGS, cycle(DESIGNS))))
def test_a_real_effect_is_usually_found(name, design):
    assert rate(FINDINGS[name], design, repeats=12) >= 0.6
