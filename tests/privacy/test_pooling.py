"""Small groups are pooled before the results exist, and cannot be had back by subtraction."""

from collections import Counter
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.linalg import null_space

from rankcut.errors import InputError
from rankcut.privacy.pooling import pools_of, small_values
from rankcut.records.base import POOL
from tests.cli.harness import project, run
from tests.cli.harness import results_of as stored
from tests.intake.reading import read
from tests.privacy import rows as synthetic
from tests.support import assert_same_numbers, one, results_of

RULE = [{"name": "m", "score": "s", "threshold": 0.5}]


def people(sizes, columns="g"):
    """`sizes` has the number of rows of each value, or of each tuple of values."""
    values = [key if isinstance(key, tuple) else (key,) for key, size in sizes.items() for _ in range(size)]
    index = np.arange(len(values))
    return {"y": index % 2, "s": index % 7 / 7, **dict(zip(columns, map(list, zip(*values, strict=True)), strict=True))}


def by_default(rows, segments="g", data=None, **config):
    return results_of(rows, data={"segments": segments, **(data or {})}, models=RULE, privacy={}, **config)


def sizes(results, by="g"):
    return {each.value: each.rows for each in results.ranking.slices if each.by == by}


@pytest.mark.parametrize(
    ("found", "published"),
    [
        ({"a": 10, "b": 10}, {"a": 10, "b": 10}),
        ({"a": 30, "b": 9, "c": 1}, {"a": 30, POOL: 10}),
        ({"a": 30, "b": 8, "c": 1, "e": 12, "d": 12}, {"a": 30, "e": 12, POOL: 21}),
        ({"a": 30, "b": 1}, {POOL: 31}),
        ({"a": 3, "b": 1}, {POOL: 4}),
        ({"a": 30, "z": 11, "": 1}, {"a": 30, POOL: 12}),
        ({"a": 11, POOL: 30, "b": 1}, {"a": 11, POOL: 31}),
    ],
)
def test_the_pool_takes_the_small_values_and_then_the_next_smallest(found, published):
    assert list(sizes(by_default(people(found))).items()) == list(published.items())


def test_the_pool_has_the_numbers_of_its_rows():
    rows = people({"a": 30, "b": 7, "c": 6})
    by_hand = by_default(rows | {"g": [value if value == "a" else POOL for value in rows["g"]]})
    found = by_default(rows)
    for section in ("ranking", "decision"):
        for each in getattr(found, section).slices:
            assert_same_numbers(each, one(getattr(by_hand, section).slices, value=each.value))


@pytest.mark.parametrize(("kind", "names"), [("frequency", ["a", "b", "c"]), ("sampling", ["a", POOL])])
def test_only_frequency_weights_count_as_cases(kind, names):
    rows = people({"a": 30, "b": 20, "c": 2}) | {"w": [5] * 52}
    assert list(sizes(by_default(rows, data={"weight": {"column": "w", "kind": kind}}))) == names


def test_a_group_is_counted_over_all_files_and_without_the_rows_that_have_no_outcome(tmp_path):
    rows = pl.DataFrame(people({"a": 12, "b": 6, "c": 4, "d": 7}))
    files = {"1.csv": rows, "2.csv": rows.filter(g="b"), "3.csv": rows.filter(g="d").with_columns(y=None)}
    found = read(tmp_path, files, path="*.csv", segments="g", unlabelled="keep", config={"privacy": {}})
    assert found.sample.slices["g"] == ["a", "b", POOL]


def test_the_reference_group_joins_last_and_is_refused_if_small():
    rows = people({"a": 30, "b": 12, "Secret": 1, "c": 2})
    assert sizes(by_default(rows, [{"column": "g", "reference": "b"}])) == {"b": 12, POOL: 33}
    for reference in ("c", "Secrets"):
        with pytest.raises(InputError, match="fewer than 10 cases") as refusal:
            by_default(rows, [{"column": "g", "reference": reference}])
        assert "'Secret'" not in str(refusal.value)


def test_a_region_less_its_named_branches_is_not_small():
    branches = {("N", "n1"): 40, ("N", "n2"): 20, ("N", "n3"): 1, ("S", "s1"): 30, ("S", "s2"): 6, ("S", "s3"): 6}
    assert sizes(by_default(people(branches, "rg"), ["r", "g"])) == {"n1": 40, "s1": 30, POOL: 33}
    assert sizes(by_default(people(branches, "rg"), ["g"])) == {"n1": 40, "n2": 20, "s1": 30, POOL: 13}


def test_a_cross_does_not_undo_the_pool_of_its_margin():
    rows = people({("a", "F"): 30, ("a", "M"): 30, ("b", "M"): 12, ("c", "F"): 1}, "gx")
    results = by_default(rows, ["g", {"cross": ["g", "x"]}])
    assert sizes(results, "g × x") == {"a × F": 30, "a × M": 30, POOL: 13}


@pytest.mark.parametrize("seed", range(40))
def test_no_small_cell_of_a_cross_follows_from_the_published_slices(seed):
    rng = np.random.default_rng(seed)
    cells = {a + b: int(n) for a, b in product("abcde", "vwxyz") if (n := rng.choice([0, 1, 4, 9, 15, 40, 80, 200]))}
    cases, within = {"cross": cells}, {}
    for index, margin in enumerate(["first", "second"]):
        cases[margin] = sum((Counter({cell[index]: n}) for cell, n in cells.items()), Counter())
        within["cross", margin] = {cell: cell[index] for cell in cells}
    pools = pools_of(cases, within, 10, {})
    published = []
    for column, part in [("cross", slice(None)), ("first", 0), ("second", 1)]:
        names = [POOL if cell[part] in pools[column] else cell[part] for cell in cells]
        published += [[name == wanted for name in names] for wanted in set(names)]
    counts = np.array(list(cells.values()))
    assert (np.array(published) @ counts >= 10).all()
    can_move = np.abs(null_space(np.array(published, float))).sum(axis=1) > 1e-9
    assert can_move[counts < 10].all()


def test_zero_turns_pooling_off():
    assert small_values({"a": 1, "b": 20}, 0) == set()


def test_a_small_group_is_named_nowhere_even_if_the_last_report_named_it(tmp_path):
    rows = people({"north": 60, "south": 40, "Isle of One": 8, "isle of one": 1})
    pl.DataFrame(rows).write_csv(tmp_path / "scores.csv")
    data = {"path": "scores.csv", "label": "y", "event": 1, "segments": ["g"]}
    settings = {"data": data, "models": RULE, "limits": [{"metric": "specificity", "by": "g", "amber": 0.9999}]}
    first = run(project(tmp_path, **settings, privacy={"min_group": 0}), "--as-of", "2026-01-31")
    assert ("Isle of One", "amber") in [(limit["slice"], limit["status"]) for limit in stored(first.folder)["limits"]]
    report = {"title": "Claims triage", "compare_with": "previous"}
    second = run(project(tmp_path, **settings, report=report), "--as-of", "2026-02-28")
    assert "(a small group)" in [breach["slice"] for breach in stored(second.folder)["comparison"]["breaches"]]
    assert "isle of" not in (second.err + (second.folder / "results.json").read_text()).casefold()


def test_a_value_that_a_cross_pools_is_not_named_as_an_input():
    rows = synthetic.people(1).with_columns(
        region=pl.when(pl.int_range(pl.len()) < 3).then(pl.lit("isle")).otherwise("region")
    )
    rows = pl.concat([rows, rows.head(3)[[0] * 20].with_columns(y=None)], how="vertical_relaxed")
    results = synthetic.published(rows, [{"cross": ["region", "x"]}], {"unlabelled": "keep"}, limits=[], privacy={})
    assert "north" in [each.name for each in results.stability.input_shares[0].bins]
    assert b"isle" not in results.to_json()


def test_a_numeric_code_that_a_segment_pools_is_not_named_as_an_input():
    rows = synthetic.people(1).with_columns(d=pl.lit("2026-01"))
    rows = pl.concat([rows, rows.with_columns(d=pl.lit("2026-02"))])
    rows = rows.with_columns(region=pl.Series([7777] + [1] * 99 + [2, 3] * 2450))
    results = synthetic.published(rows, ["region"], limits=[], privacy={})
    assert [each.name for each in results.stability.input_shares[0].bins] == ["2", "3", "(small groups)"]


def graded(sizes):
    """`sizes` has each grade's number of rows, safest first. A grade has one probability."""
    rows = people(sizes)
    return rows | {"s": [(1 + list(sizes).index(grade)) / 10 for grade in rows["g"]]}


GRADED = [{"name": "m", "score": "s", "probability": True, "grade": "g"}]


@pytest.mark.parametrize(
    ("found", "published"),
    [
        ({"A": 50, "B": 30, "C": 10}, {"A": 50, "B": 30, "C": 10}),
        ({"A": 50, "B": 30, "C": 20, "D": 1}, {"A": 50, "B": 30, POOL: 21}),
        ({"A": 50, "B": 30, "C": 6, "D": 4}, {"A": 50, "B": 30, POOL: 10}),
        # With A as its only cover, D would follow from the curve's point below C and from C's own counts.
        ({"A": 12, "B": 50, "C": 30, "D": 1}, {"B": 50, POOL: 43}),
        ({"A": 5, "B": 20, "C": 50, "D": 30, "E": 5}, {"C": 50, POOL: 60}),
    ],
)
def test_small_grades_are_pooled_and_no_run_of_them_is_small(found, published):
    results = results_of(graded(found), models=GRADED)
    assert {grade.grade: grade.rows for grade in results.calibration.grades} == published


def test_a_column_of_grades_that_is_also_a_segment_has_one_pool():
    results = results_of(graded({"A": 12, "B": 50, "C": 30, "D": 1}), models=GRADED, data={"segments": ["g"]})
    assert sizes(results) == {grade.grade: grade.rows for grade in results.calibration.grades} == {"B": 50, POOL: 43}


def test_a_grade_that_only_rows_without_an_outcome_have_is_not_named():
    rows = pl.DataFrame(graded({"A": 50, "B": 30, "Zed": 2}))
    rows = rows.with_columns(y=pl.when(pl.col("g") != "Zed").then("y"))
    results = results_of(rows, models=GRADED, data={"unlabelled": "keep"})
    assert [grade.grade for grade in results.calibration.grades] == ["A", "B"]


def test_a_small_grade_is_named_nowhere_even_if_the_last_report_named_it(tmp_path):
    rows = graded({"A": 50, "B": 30, "Lonely": 1})
    pl.DataFrame(rows | {"y": [*rows["y"][:-1], 1]}).write_csv(tmp_path / "scores.csv")
    data = {"path": "scores.csv", "label": "y", "event": 1}
    settings = {"data": data, "models": GRADED, "limits": [{"metric": "jeffreys_p", "amber": 0.5}]}
    first = run(project(tmp_path, **settings, privacy={"min_group": 0}), "--as-of", "2026-01-31")
    assert ("Lonely", "amber") in [(limit["slice"], limit["status"]) for limit in stored(first.folder)["limits"]]
    report = {"title": "Claims triage", "compare_with": "previous"}
    second = run(project(tmp_path, **settings, report=report), "--as-of", "2026-02-28")
    assert "Lonely" not in second.err + (second.folder / "results.json").read_text()
