import pytest
from scipy import stats

from rankcut.stats.intervals import MANY_DEGREES, critical_value


@pytest.mark.parametrize("alpha", [0.5, 0.05, 1e-3, 1e-6])
@pytest.mark.parametrize("degrees", [1, 30, MANY_DEGREES, MANY_DEGREES + 0.5, 1e6, 1e12, float("inf")])
def test_critical_values_are_students_on_both_sides_of_the_series(alpha, degrees):
    assert critical_value(alpha, degrees) == pytest.approx(stats.t.ppf(1 - alpha / 2, degrees), rel=1e-14)
