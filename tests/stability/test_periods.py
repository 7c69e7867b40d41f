"""Event rates by period, and the titles of the stability figures."""

import math

import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.render.reading import titles
from tests.support import results_of

MONTHLY = {"period": {"column": "d", "every": "month"}}
ROWS = {  # 50%, 40% and 20% of the scores are 1, and 30%, 10% and 50% of the cases are events
    "d": ["2026-01"] * 10 + ["2026-02"] * 10 + ["2026-03"] * 10,
    "s": [float(i < ones) for ones in (5, 4, 2) for i in range(10)],
    "y": [int(i < events) for events in (3, 1, 5) for i in range(10)],
}


def test_the_titles_give_the_range_of_the_event_rate_and_the_largest_shift():
    found = titles(results_of(ROWS, data=MONTHLY))
    psi = (0.2 - 0.5) * math.log(0.2 / 0.5) + (0.8 - 0.5) * math.log(0.8 / 0.5)
    assert found["periods-chart"] == "The event rate ranges from 10.0% to 50.0%"
    assert found["psi-chart"] == f"Scores moved most for “m” in 2026-03, with a PSI of {psi:.3f}"


def test_a_periods_interval_counts_cases_and_not_rows():
    weighted = MONTHLY | {"weight": {"column": "w", "kind": "frequency"}}
    first = results_of(ROWS | {"w": [7] * 30}, data=weighted).stability.periods[0]
    assert first.interval == pytest.approx(proportion_confint(21, 70, method="wilson"))
