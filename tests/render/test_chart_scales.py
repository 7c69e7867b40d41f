"""Charts keep their gaps, share their scales and zoom to the rules."""

import numpy as np
import pytest

from rankcut.exhibits.slice_plots import period_places
from rankcut.report import contents
from tests.render.reading import page, stated, words
from tests.support import SCHEME, results_of, synthetic, two_models


def figure(results, key):
    return next(figure for listed in contents.figures(results).values() for figure in listed if figure.key == key)


@pytest.mark.parametrize(
    ("periods", "places"),
    [
        (["2023-11", "2023-12", "2026-01"], [0, 1, 26]),
        (["2025-Q4", "2026-Q2"], [0, 2]),
        (["2020-W52", "2021-W01"], [0, 2]),  # 2020 has 53 weeks
        (["2019", "2022"], [0, 3]),
    ],
)
def test_periods_are_placed_by_the_calendar(periods, places):
    assert list(period_places(periods).values()) == places


def test_a_trend_does_not_join_the_two_sides_of_a_gap():
    rows = synthetic()
    rows["d"] = np.where(rows["d"] == "2026-01", "2024-01", rows["d"])
    (plot,) = figure(results_of(rows, data={"period": {"column": "d", "every": "month"}}), "auc-chart-by-1").plots
    (line,) = (rows for rows, mark, _ in plot.layers if mark["type"] == "line")
    assert [(point["x"], point["line"]) for point in line] == [(0, 0), (25, 1), (26, 1)]


def test_score_distributions_share_their_scales():
    rows = synthetic()
    first, second = figure(results_of(rows | {"t": rows["t"] / 5}, models=two_models()), "distributions").plots
    assert (first.x.domain, first.y.domain) == (second.x.domain, second.y.domain)


def test_the_roc_plane_zooms_to_rules_with_few_false_alarms_and_draws_few_lines():
    models = [
        {"name": "A", "sensitivity": 0.5, "specificity": 0.998},
        {"name": "B", "sensitivity": 0.6, "specificity": 0.996},
    ]
    schemes = [SCHEME | {"name": str(cost), "false_negative": cost} for cost in (2, 3, 4)]
    (plot,) = figure(stated(models=models, cost_schemes=schemes), "operating-points").plots
    assert plot.x.domain == (0, 0.01)
    assert len({row["line"] for rows, mark, _ in plot.layers if mark["type"] == "line" for row in rows}) <= 2


def test_long_segment_values_are_cut_on_the_page_and_stay_apart():
    rows = synthetic()
    rows["g"] = np.char.add("a long remark " * 200, rows["g"])
    text = words(page(results_of(rows, data={"segments": ["g"]}, limits=[{"metric": "auc", "by": "g", "red": 0.99}])))
    assert "a long remark " * 5 not in text
    assert "… (2)" in text
    assert "… (3)" in text
