"""Calibration in every slice, and the findings that need no limit."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss

from tests.render.reading import first_page, fitness
from tests.support import one, results_of, synthetic

MODELS = [{"name": "m", "score": "s", "probability": True}]


def groups(cases=10_000, **events):
    """Each group has `cases` cases at a probability of 10%."""
    rows = [(y, name, n) for name, count in events.items() for y, n in [(1, count), (0, cases - count)]]
    columns = dict(zip("ygw", map(list, zip(*rows, strict=True)), strict=True)) | {"s": [0.1] * len(rows)}
    return results_of(columns, data={"segments": ["g"], "weight": {"column": "w", "kind": "frequency"}}, models=MODELS)


def line(results):
    return next(line for line in results.summary.fitness if line.topic == "calibration")


def test_every_slice_is_scored_and_only_those_that_a_limit_names_are_fitted():
    columns, data = synthetic(), {"segments": ["g"], "period": {"column": "d", "every": "month"}}
    limits = [{"metric": "slope", "by": "d", "amber": 0.5}]
    slices = results_of(columns, data=data, models=MODELS, limits=limits).calibration.slices
    assert [(s.by, s.slope is not None) for s in slices] == [("g", False)] * 3 + [("d", True)] * 3
    north, rows = one(slices, value="north"), columns["g"] == "north"
    y, p = columns["y"][rows], columns["s"][rows]
    assert north.observed_to_expected == pytest.approx(y.sum() / np.sum(p))
    assert north.brier == round(brier_score_loss(y, p), 4)


def test_a_segment_that_hides_in_the_pooled_figure_reaches_the_first_page():
    results = groups(branch=1000, broker=1410, phone=1000, web=1030)
    assert results.calibration.models[0].observed_to_expected == pytest.approx(1.11)
    assert [(f.by, f.value, f.finding) for f in results.calibration.findings] == [("g", "broker", "too low")]
    text = "For g “broker” there were 41% more events than predicted."
    assert fitness(results)["Calibration"] == ("concern", text) and text in first_page(results)


@pytest.mark.parametrize(
    ("cases", "events", "finding"),
    [(10**6, 124_000, None), (10**6, 126_000, "too low"), (10**6, 79_000, "too high"), (100, 15, None)],
)
def test_a_finding_is_both_material_and_more_than_noise(cases, events, finding):
    findings = groups(cases, all=events).calibration.findings
    assert [found.finding for found in findings if found.by is None] == ([finding] if finding else [])


def test_a_slice_that_goes_against_the_whole_comes_before_those_that_repeat_it():
    whole, in_slices, *_ = line(groups(a=2500, b=2500, c=500)).findings
    assert whole.text.startswith("There were 83% more events than predicted.")
    assert in_slices.text == (
        "For g “c” there were 50% fewer events than predicted. Predictions were also off in 2 other groups."
    )


@pytest.mark.parametrize(
    ("cases", "events", "status"),
    [
        (10**5, 10_050, "no_finding"),
        (10**5, 10_500, "watch"),  # clear but slight
        (100, 11, "cannot_tell"),
        (600, 81, "watch"),  # material, but clear only at 5%
        (10**4, 1300, "concern"),
    ],
)
def test_the_line_follows_the_size_and_clearness_of_the_gap(cases, events, status):
    assert line(groups(cases, all=events)).status == status


def graded(cases, rates, risks=(0.02, 0.1, 0.3), **model):
    """Each grade has `cases` cases at one probability, and so high a rate of events."""
    rows = [
        {"y": y, "s": risk, "g": f"G{number}", "w": round(cases * share)}
        for number, (risk, rate) in enumerate(zip(risks, rates, strict=True))
        for y, share in ((1, rate), (0, 1 - rate))
    ]
    return results_of(rows, data={"weight": {"column": "w", "kind": "frequency"}}, models=[MODELS[0] | model])


@pytest.mark.parametrize(
    ("slope", "cases", "severity", "words"),
    [
        (0.7, 10**4, "concern", "too extreme"),
        (1.4, 10**4, "concern", "too close"),
        (0.9, 10**5, "watch", "0.90"),
        (0.7, 60, None, ""),
    ],
)
def test_a_clear_slope_is_a_concern_outside_four_fifths_and_five_quarters(slope, cases, severity, words):
    risks = np.array([0.3, 0.5, 0.7])
    results = graded(cases, expit(slope * logit(risks)), risks)
    assert results.calibration.models[0].slope_severity == severity
    if severity:
        assert (line(results).status, line(results).findings[0].code) == (severity, "calibration_slope")
        assert words in line(results).text


@pytest.mark.parametrize(("rate", "status"), [(0.022, "watch"), (0.026, "concern")])
def test_a_grade_is_a_concern_only_if_its_gap_is_material(rate, status):
    found = line(graded(10**6, [rate, 0.1, 0.3], grade="g"))
    assert (found.status, one(found.findings, code="calibration_grades").status) == (status, status)


@pytest.mark.parametrize("inclusive", [True, False])
def test_bands_part_at_the_thresholds_and_so_find_a_gap_inside_the_top_tenth(inclusive):
    """Above 0.5, where one case in 200 lies, the true risk is under half of the prediction."""
    rng = np.random.default_rng(0)
    risk = np.r_[rng.uniform(0.001, 0.2, 59_700), rng.uniform(0.5, 0.7, 300)].round(3)
    y = rng.random(len(risk)) < np.where(risk >= 0.5, 0.25, risk)
    model = MODELS[0] | {"threshold": [0.5, 0.605, 0.999], "inclusive": inclusive}
    results = results_of({"y": y * 1, "s": risk}, models=[model])
    *_, middle, top = results.calibration.models[0].bins
    first, second, *_ = results.decision.rules
    assert (middle.lower, top.lower, top.upper) == (pytest.approx(0.5), pytest.approx(0.605), 1)
    assert (top.events, top.cases) == (second.tp, second.tp + second.fp)
    assert middle.cases + top.cases == first.tp + first.fp
    assert one(line(results).findings, code="calibration_bands").status == "concern"


def test_no_threshold_makes_a_band_of_fewer_cases_than_a_group_needs():
    rows = synthetic()
    top = np.sort(rows["s"])[::-1]
    results = results_of(rows, models=[MODELS[0] | {"threshold": [top[3], top[20], top[24], top[61]]}])
    assert [band.cases for band in results.calibration.models[0].bins][-2:] == [41, 21]
    assert min(band.cases for band in results.calibration.models[0].bins) >= 10
