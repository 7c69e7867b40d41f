"""Calibration in every slice, and the findings that need no limit."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss

from tests.render.reading import first_page, fitness
from tests.support import one, results_of, synthetic

MODELS = [{"name": "m", "score": "s", "probability": True}]


def groups(cases=10_000, **events):
    """Each group has `cases` cases at a probability of 10%."""
    rows = [(y, name, n) for name, count in events.items() for y, n in [(1, count), (0, cases - count)]]
    columns = dict(zip("ygw", map(list, zip(*rows, strict=True)), strict=True)) | {"s": [0.1] * len(rows)}
    return results_of(columns, data={"segments": ["g"], "weight": {"column": "w", "kind": "frequency"}}, models=MODELS)


def test_every_slice_is_scored_and_only_those_that_a_limit_names_are_fitted():
    columns, data = synthetic(), {"segments": ["g"], "period": {"column": "d", "every": "month"}}
    limits = [{"metric": "slope", "by": "d", "amber": 0.5}]
    slices = results_of(columns, data=data, models=MODELS, limits=limits).calibration.slices
    assert [(s.by, s.slope is not None) for s in slices] == [("g", False)] * 3 + [("d", True)] * 3
    north, rows = one(slices, value="north"), columns["g"] == "north"
    y, p = columns["y"][rows], columns["s"][rows]
    assert (north.observed_to_expected, north.brier) == pytest.approx((y.sum() / np.sum(p), brier_score_loss(y, p)))


def test_a_segment_that_hides_in_the_pooled_figure_reaches_the_first_page():
    results = groups(branch=1000, broker=1410, phone=1000, web=1030)
    assert results.calibration.models[0].observed_to_expected == pytest.approx(1.11)
    assert [(f.by, f.value, f.finding) for f in results.calibration.findings] == [("g", "broker", "too low")]
    text = "Events were 11% above the prediction. For g “broker” they were 41% above the prediction."
    assert fitness(results)["Calibration"] == ("concern", text) and text in first_page(results)


@pytest.mark.parametrize(
    ("cases", "events", "finding"),
    [(10**6, 124_000, None), (10**6, 126_000, "too low"), (10**6, 79_000, "too high"), (100, 15, None)],
)
def test_a_finding_is_both_material_and_more_than_noise(cases, events, finding):
    findings = groups(cases, all=events).calibration.findings
    assert [found.finding for found in findings if found.by is None] == ([finding] if finding else [])


def test_a_slice_that_goes_against_the_whole_comes_before_those_that_repeat_it():
    assert fitness(groups(a=2500, b=2500, c=500))["Calibration"][1] == (
        "Events were 83% above the prediction. For g “c” they were 50% below the prediction, "
        "and it is clearly off in 2 more groups or periods."
    )
