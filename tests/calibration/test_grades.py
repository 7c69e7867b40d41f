"""Rating grades, against sums worked out with Polars and SciPy's beta distribution."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import beta

from rankcut import InputError, Report
from tests.cli.harness import project, run
from tests.cli.harness import results_of as stored
from tests.render.reading import by_headings
from tests.support import NO_PRIVACY, assert_same_numbers, one, results_of, synthetic

MODELS = [{"name": "m", "score": "s", "probability": True, "grade": "grade"}]
FREQUENCY = {"weight": {"column": "w", "kind": "frequency"}}


def graded(rows=900):
    """The grades' names run against their risk, and the model overstates it."""
    columns = synthetic(rows, prevalence=0.2)
    return columns | {"grade": np.array(list("EDCBA"))[np.searchsorted([0.1, 0.2, 0.3, 0.5], columns["s"])]}


def scale(*grades):
    """From each grade's name, probability, events and cases."""
    rows = [(y, p, name, n) for name, p, events, cases in grades for y, n in [(1, events), (0, cases - events)]]
    return dict(zip(["y", "s", "grade", "w"], map(list, zip(*rows, strict=True)), strict=True))


def test_each_grade_and_the_total_match_a_group_by():
    columns = graded()
    calibration = results_of(columns, models=MODELS, block_rows=100).calibration
    sums = pl.DataFrame(columns).group_by("grade").agg(pl.len(), pl.sum("y"), pl.mean("s")).sort("s")
    assert [grade.grade for grade in calibration.grades] == list("EDCBA")
    (model,) = calibration.models
    total = (None, 900, columns["y"].sum(), columns["s"].mean())
    for found, (_, cases, events, mean) in zip(
        [*calibration.grades, model.grade_total], [*sums.rows(), total], strict=True
    ):
        posterior = beta(events + 0.5, cases - events + 0.5)
        assert (found.cases, found.events, found.mean_probability) == pytest.approx((cases, events, mean))
        assert (found.p_underestimated, found.p_overestimated) == pytest.approx(
            (posterior.cdf(mean), posterior.sf(mean))
        )
    assert model.grade_concentration == pytest.approx(((sums["len"] / 900) ** 2).sum())


@pytest.mark.slow
def test_frequency_weights_are_repeated_rows_and_a_clusters_copies_are_not():
    columns = graded(300)
    repeated = {name: np.repeat(values, columns["w"]) for name, values in columns.items()}
    weighted = results_of(columns, data=FREQUENCY, models=MODELS).calibration.grades
    skip = ("assumptions", "rows", "event_rows")
    assert_same_numbers(weighted, results_of(repeated, models=MODELS).calibration.grades, skip=skip)
    copied = {name: np.repeat(values, 3) for name, values in (columns | {"c": np.arange(300)}).items()}
    clustered = results_of(copied, data={"cluster": "c"}, models=MODELS).calibration.grades
    once = results_of(columns, models=MODELS).calibration.grades
    assert_same_numbers(clustered, once, skip=(*skip, "cases", "events", "expected", "recalibrated_probability"))


def test_the_total_of_a_case_control_sample_allows_for_its_spread_of_probabilities():
    """Observed less expected is 30, with a variance of Σ w² (outcome − p)² of about 5,000 under the model."""
    rows = {"y": [1] * 230 + [0] * 1000, "s": [0.2] * 230 + [0.2] * 8 + [1e-6] * 992, "w": [1] * 230 + [100] * 1000}
    data = {"weight": {"column": "w", "kind": "sampling"}}
    (model,) = results_of(rows | {"grade": ["A"] * 1230}, data=data, models=MODELS).calibration.models
    assert 0.3 < model.grade_total.p_underestimated < 0.45


@pytest.mark.slow
def test_an_inversion_is_a_fall_from_the_grade_before_and_the_table_says_so():
    rows = scale(("1", 0.01, 2, 100), ("2", 0.02, 6, 300), ("10", 0.05, 1, 100), ("9", 0.2, 100, 500))
    results = results_of(rows, data=FREQUENCY, models=MODELS)
    assert [grade.inverted for grade in results.calibration.grades] == [False, False, True, False]
    assert results.calibration.models[0].grade_inversions == 1
    report = Report(results)
    assert by_headings(report.results)["grades-1"]["Grade"].to_list() == ["1", "2", "10", "9", "All grades"]
    assert "with 1 inversion, at “10”. Concentration is 0.360, where equal shares would give 0.250." in report.html()


def test_a_limit_holds_for_each_grade_and_allows_for_their_number():
    rows = scale(("A", 0.0001, 0, 5), ("B", 0.05, 30, 300), ("C", 0.1, 28, 200), ("D", 0.3, 30, 100))
    limits = results_of(
        rows | {"w": [0, *rows["w"][1:]]},
        data=FREQUENCY,
        models=MODELS,
        limits=[{"metric": "jeffreys_p", "amber": 0.05}],
        privacy=NO_PRIVACY,
    ).limits
    assert beta.cdf(0.0001, 0.5, 5.5) < 0.05
    assert [(limit.slice, limit.status, limit.could_be_noise) for limit in limits] == [
        ("A", "not_assessed", False),
        ("B", "amber", False),
        ("C", "amber", True),
        ("D", "green", False),
    ]
    p = beta.cdf(0.1, 28.5, 172.5)
    assert one(limits, slice="C").statement == (
        f"Jeffreys p of “m” for grade “C” is {p:.3f}, below the amber limit of 0.05. "
        "This is an estimate, so the breach is likely but not certain. "
        f"Allowing for 3 tests, it is {3 * p:.3f}."
    )


def test_a_missing_grade_follows_the_missing_setting():
    columns = graded(60)
    columns["grade"] = [None, " ", *columns["grade"][2:].tolist()]
    with pytest.raises(InputError, match="the grade of m is missing"):
        results_of(columns, models=MODELS)
    results = results_of(columns, data={"missing": "exclude"}, models=MODELS)
    assert sum(grade.rows for grade in results.calibration.grades) == results.data.rows_used == 58
    columns["y"] = [None, None, *columns["y"][2:].tolist()]
    assert results_of(columns, data={"unlabelled": "keep"}, models=MODELS).data.rows_used == 58


def test_a_model_with_its_own_file_has_its_grades_there(tmp_path):
    (tmp_path / "scores.csv").write_text("id,y,rating\n1,1,x\n2,0,x\n3,0,x\n")
    (tmp_path / "own.csv").write_text("id,pd,rating\n3,.1,01\n1,.5,02\n2,.5,02\n")
    model = {"name": "m", "path": "own.csv", "score": "pd", "probability": True, "grade": "rating"}
    data = {"path": "scores.csv", "label": "y", "event": 1, "id": "id", "segments": ["rating"]}
    done = run(project(tmp_path, data=data, models=[model], cost_schemes=[], privacy=NO_PRIVACY))
    grades = stored(done.folder)["calibration"]["grades"]
    assert [(grade["grade"], grade["rows"], grade["events"]) for grade in grades] == [("01", 1, 0), ("02", 2, 1)]


def test_in_a_long_file_each_model_has_its_own_grades():
    rows = {"id": [1, 1, 2, 2], "y": [1, 1, 0, 0], "m": list("abab"), "s": [0.5, 0.6, 0.2, 0.1], "grade": list("BYAX")}
    models = [MODELS[0] | {"name": name, "where": f"m = '{name}'"} for name in "ab"]
    grades = results_of(rows, data={"id": "id"}, models=models, privacy=NO_PRIVACY).calibration.grades
    found = [(grade.model, grade.grade, grade.events) for grade in grades]
    assert found == [("a", "A", 0), ("a", "B", 1), ("b", "X", 0), ("b", "Y", 1)]


@pytest.mark.parametrize(
    ("model", "limit", "words"),
    [
        ({"probability": False}, None, "grade needs `probability: true`"),
        ({"grade": "t"}, None, r"models\[0\].grade: column 't' has at least 300 different values"),
        ({"grade": "absent"}, None, r"models\[0\].grade names the column 'absent'"),
        ({"grade": None}, {}, "needs a model with `grade`"),
        ({}, {"by": "g"}, "holds for each grade"),
    ],
)
def test_what_cannot_be_back_tested_is_refused(model, limit, words):
    limits = [] if limit is None else [{"metric": "jeffreys_p", "red": 0.01} | limit]
    with pytest.raises(InputError, match=words):
        results_of(graded(300), data={"segments": ["g"]}, models=[MODELS[0] | model], limits=limits)
