"""The events that would settle a close call, and the expected loss from choosing now."""

import pytest
from scipy.stats import norm

from tests.decision.test_champion import paired, scenarios
from tests.support import one


def test_the_events_follow_the_usual_formula_for_a_sample_size():
    results = paired(scale=10, only_b=4, scenarios=scenarios(0.13))
    cell = results.decision.cells[0]
    rival = one(cell.costs, rule="a")
    error = (rival.excess_interval[1] - rival.excess_interval[0]) / (2 * norm.isf(0.025))
    total = 1000 * ((norm.isf(0.025) + norm.ppf(0.8)) * error / rival.excess) ** 2
    assert cell.events_to_settle == pytest.approx(total - 1000, rel=0.002)
    assert cell.expected_loss == pytest.approx(norm(rival.excess, error).expect(lambda lead: -lead, ub=0), rel=1e-6)
    sentence = f"About {round(cell.events_to_settle, -3):,} more events would probably settle it, if the lead is real."
    assert results.summary.advice[1] == sentence


def test_a_clear_cell_and_a_tie_have_no_such_number():
    clear = paired().decision.cells[0]
    assert (clear.verdict, clear.events_to_settle, clear.expected_loss) == ("clear", None, None)
    tie = paired(only_b=3).decision.cells[0]
    assert (tie.verdict, tie.events_to_settle) == ("tie", None) and tie.expected_loss > 0
