"""A few runs of the monitoring simulations. tests/benchmarks/monitoring.py has the full ones."""

import pytest

from tests.benchmarks.monitoring import share_found


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("drift, with none, at 50 rows a month", 0, 0.2),
        ("drift, with a true PSI of 0.45, at 500 rows a month", 0.8, 1),
        ("the same with 10 rows a customer", 0, 0.2),
        ("late outcomes, when the rate exactly halves", 0, 0.2),
        ("a change in AUC, with none, at 20 events", 0, 0.2),
    ],
)
@pytest.mark.slow
def test_verdicts_are_rare_when_false_and_usual_when_true(name, least, most):
    assert least <= share_found(name, 15) <= most
