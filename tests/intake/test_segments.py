"""Banded and crossed segments."""

import polars as pl
import pytest

from tests.intake.reading import read, refusal, slices
from tests.intake.test_slices import with_column

AGE = {"column": "g", "edges": [40, 65]}


def test_a_band_includes_its_lower_edge_and_missing_values_have_their_own(tmp_path):
    rows = read(
        tmp_path, with_column([65.0, 64.99, 40.0, 39.99, float("-inf"), None, float("nan")]), segments=AGE, min_group=0
    )
    middle = "40 to under 65"
    assert slices(rows, "g")[0] == ["65 and over", middle, middle, "under 40", "under 40", "(empty)", "(empty)"]
    assert rows.sample.slices["g"] == ["under 40", middle, "65 and over", "(empty)"]


def test_bands_read_text_as_other_numbers_are_read(tmp_path):
    rows = read(tmp_path, "y;s;g\n0;0,1;NA\n1;0,5;39,5\n1;0,5;1.040\n", segments=AGE, min_group=0)
    assert slices(rows, "g") == (["under 40", "65 and over"], ["(empty)"])
    assert "line 3: column 'g' is 'old'" in refusal(tmp_path, "y,s,g\n0,1,3\n1,1,old\n", segments=AGE)


def test_a_narrow_float_meets_its_edge(tmp_path):
    rows = read(
        tmp_path, with_column(pl.Series([0.7], dtype=pl.Float32)), segments={"column": "g", "edges": 0.7}, min_group=0
    )
    assert rows.sample.slices["g"] == ["0.7 and over"]


def test_a_cross_has_the_combinations_that_occur_in_the_order_of_its_columns(tmp_path):
    content = "y,s,g,x\n1,1,70,M\n1,1,20,M\n1,1,70,F\n0,1,50,\n"
    for segments in ([AGE, {"cross": ["g", "x"]}], [{"cross": [AGE, "x"]}]):
        rows = read(tmp_path, content, segments=segments, min_group=0)
        names = ["under 40 × M", "40 to under 65 × (empty)", "65 and over × F", "65 and over × M"]
        assert rows.sample.slices["g × x"] == names
        assert slices(rows, "g × x") == ([names[3], names[0], names[2]], [names[1]])


def test_values_that_hold_the_sign_stay_apart(tmp_path):
    rows = read(tmp_path, "y,s,g,x\n1,1,a × b,c\n0,1,a,b × c\n", segments={"cross": ["g", "x"]}, min_group=0)
    assert len(rows.sample.slices["g × x"]) == 2


def test_a_cross_with_too_many_combinations_is_refused(tmp_path):
    content = "y,s,g,x\n" + "".join(f"{n % 2},1,{n // 20},{n % 20}\n" for n in range(400))
    assert "'g × x' has at least" in refusal(tmp_path, content, segments={"cross": ["g", "x"]})


@pytest.mark.parametrize(
    ("segment", "words"),
    [
        ({"column": "g", "edges": [5, 5]}, "each edge must be above"),
        ({"column": "g", "edges": list(range(249))}, "the limit is 248"),
        ({"column": "g", "cross": ["a", "b"]}, "exactly one of"),
        ({"reference": "a"}, "exactly one of"),
        ({"cross": ["g"]}, "two or more"),
        ({"cross": ["g", "G"]}, "each of them once"),
        ({"cross": ["g", "s"], "edges": [1]}, "Give them to one column"),
        ({"cross": ["g", "k"]}, "single rows"),
        ({"cross": ["g", "absent"]}, "names the column 'absent'"),
        ({"column": "g", "reference": "nort"}, "Did you mean 'north'?"),
    ],
)
def test_refusals(tmp_path, segment, words):
    assert words in refusal(tmp_path, "y,s,g,k\n1,1,north,1\n0,1,south,2\n", id="k", segments=[segment], min_group=0)
