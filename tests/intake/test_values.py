"""Numbers, labels, weights, amounts and missing values."""

from datetime import date
from decimal import Decimal

import polars as pl
import pytest

from tests.intake.reading import FOUR_SCORES, PER_CASE, by_class, excluded, read, refusal, scores

FREQUENCY = {"column": "w", "kind": "frequency"}


def two(first, second):
    return f"y;s\n1;{first}\n0;{second}\n"


def parquet(**columns):
    return {"s.parquet": pl.DataFrame({"y": [1, 0]} | columns)}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("57%", "0", (0.57, 0)),
        ("1,234.5", "1,234", (1234.5, 1234)),
        ("1.234", "0,5", (1234, 0.5)),
        ("1.234", "0.5", (1.234, 0.5)),
        ("1.234.567", "1.234", (1234567, 1234)),
        ("1\u202f234,5", "−2", (1234.5, -2)),
        ("1'234.5", "(12)", (1234.5, -12)),
        ("€1,234.50", "-€3", (1234.5, -3)),
        ("1,5E-12", "+2", (1.5e-12, 2)),
        ("TRUE", "false", (1, 0)),
        ("9007199254740992", "1e300", (2**53, 1e300)),
    ],
)
def test_numbers_as_people_write_them(tmp_path, first, second, expected):
    assert scores(read(tmp_path, two(first, second))) == ([expected[0]], [expected[1]])


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("1,234", "5", "data.decimal"),
        ("1.234", "5", "data.decimal"),
        ("0,5", "0.25", "data.decimal"),
        ("90%", "40", "percent sign"),
        ("€5", "$5", "one currency"),
        ("1 2", "3", "not a number"),
        ("<0.01", "3", "not a number"),
        ("inf", "3", "finite"),
        ("1e999", "3", "finite"),
        ("9007199254740993", "0.5", "cannot hold exactly"),
    ],
)
def test_doubtful_numbers_are_refused(tmp_path, first, second, words):
    assert words in refusal(tmp_path, two(first, second))


@pytest.mark.parametrize(("decimal", "expected"), [("point", 1234), ("comma", 1.234)])
def test_the_decimal_setting_settles_it(tmp_path, decimal, expected):
    assert scores(read(tmp_path, two("1,234", "5"), decimal=decimal))[0] == [expected]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pl.Series([Decimal("0.57"), Decimal("0.1")], dtype=pl.Decimal(38, 30)), ([0.57], [0.1])),
        (pl.Series([True, False]), ([1], [0])),
        (pl.Series([2**60, 3], dtype=pl.UInt64), ([2**60], [3])),
        (pl.Series(["0.5", " 0.25"], dtype=pl.Categorical), ([0.5], [0.25])),
    ],
)
def test_typed_scores(tmp_path, column, expected):
    assert scores(read(tmp_path, parquet(s=column))) == expected


@pytest.mark.parametrize(
    ("column", "words"),
    [([2**53 + 1, 0], "cannot hold exactly"), ([date(2026, 1, 1)] * 2, "dates"), ([[0.1], [0.2]], "List")],
)
def test_types_that_are_not_scores(tmp_path, column, words):
    assert words in refusal(tmp_path, parquet(s=column))


def test_float32_is_widened_exactly_and_named(tmp_path):
    sample = read(tmp_path, parquet(s=pl.Series([0.7, 0.5], dtype=pl.Float32))).sample
    assert (sample.score_bits, sample.score_ranges) == ({"m": 32}, {"m": (0.5, 0.699999988079071)})


@pytest.mark.parametrize(
    ("labels", "event"),
    [
        (["TRUE", "1.0", " false", "0,0"], 1),
        ([True, True, False, False], 1),
        ([1.0, 1.0, -0.0, 0.0], "true"),
        ([Decimal("1.00"), Decimal(1), Decimal(0), Decimal(0)], 1),
        (["1.000e+00", "1", "-1", "-1"], 1),
        (["De\u0301faut", "DÉFAUT ", "none", "None"], "défaut"),
        (pl.Series(["bad", "bad", "good", "good"], dtype=pl.Categorical), "Bad"),
    ],
)
def test_equal_labels(tmp_path, labels, event):
    assert scores(read(tmp_path, parquet(y=labels, s=[0.9, 0.4, 0.6, 0.1]), event=event)) == FOUR_SCORES


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("y,s\n1,1\n0,1\nmaybe,1\n0,1\n", "line 4: column 'y' is 'maybe'"),
        ("y,s\nbad,1\ngood,1\n", "Check data.event"),
        ("y,s\n0,1\n0,1\n", "no row used is an event"),
        ("y,s\n1,1\n1,1\n", "every row used is an event"),
        ("y,s\n" + "".join(f"{n},1\n" for n in range(300)), "two classes"),
    ],
)
def test_labels_that_are_not_two_classes(tmp_path, content, words):
    assert words in refusal(tmp_path, content)


def test_a_flag_column_holds_the_values_of_the_label(tmp_path):
    settings = {"event": "bad", "models": [{"name": "m", "flag": "f"}]}
    rows = read(tmp_path, "y,f\nbad,BAD\nbad,good\ngood,bad\n", **settings)
    assert by_class(rows.sample, lambda block: block.flags["m"]) == ([True, False], [True])
    assert "line 3: column 'f' is '0'" in refusal(tmp_path, "y,f\nbad,bad\ngood,0\n", **settings)


def test_a_missing_value_is_refused_or_leaves_every_model(tmp_path):
    content = "y,s,t\n1,NaN,0.9\n1,0.4,0.7\n0,0.6,0.5\n,NA,0.5\n0,0.1,\n"
    models = [{"name": "m", "score": "s"}, {"name": "n", "score": "t"}]
    assert "missing: exclude" in refusal(tmp_path, content, models=models)
    rows = read(tmp_path, content, models=models, missing="exclude")
    assert (scores(rows), scores(rows, "n")) == (([0.4], [0.6]), ([0.7], [0.5]))
    assert excluded(rows) == {"missing label": 1, "missing score of m": 1, "missing score of n": 1}
    assert rows.sample.score_ranges == {"m": (0.4, 0.6), "n": (0.5, 0.7)}


def test_a_probability_lies_between_0_and_1(tmp_path):
    models = [{"name": "m", "score": "s", "probability": True}]
    assert scores(read(tmp_path, two(1, 0), models=models)) == ([1], [0])
    assert "line 3: column 's' is -0.1, but a probability" in refusal(tmp_path, "y,s\n1,1\n0,-0.1\n", models=models)


def test_rows_of_zero_weight_go_to_the_ledger(tmp_path):
    rows = read(tmp_path, "y,s,w\n1,0.9,2\n0,,0\n0,0.1,3.0\n", weight=FREQUENCY)
    assert excluded(rows) == {"weight of zero": 1}
    assert (rows.data.events, rows.data.event_weight, rows.data.prevalence) == (1, 2, 0.4)
    assert by_class(rows.sample, lambda block: block.weight) == ([2], [3])


@pytest.mark.parametrize(("weight", "words"), [(-1, "negative"), (1.5, "whole"), (2**53, "2^53"), ("", "missing")])
def test_bad_frequency_weights(tmp_path, weight, words):
    assert words in refusal(tmp_path, f"y,s,w\n1,0.9,2\n0,0.1,{weight}\n", weight=FREQUENCY)


def test_sampling_weights_may_be_fractions(tmp_path):
    rows = read(tmp_path, "y,s,w\n1,0.9,0.5\n0,0.1,1.5\n", weight={"column": "w", "kind": "sampling"})
    assert (rows.data.event_weight, rows.data.non_event_weight) == (0.5, 1.5)


def test_amounts_are_checked_only_in_the_class_whose_cost_reads_them(tmp_path):
    config = {"cost_schemes": PER_CASE}
    rows = read(tmp_path, "y,s,amount\n0,0.1,\n0,0.2,-5\n0,0.3,no claim\n1,0.9,120\n", config=config)
    assert (rows.data.rows_used, list(rows.sample.events.amounts["amount"])) == (4, [120])
    for amount, words in [("-5", "negative"), ("", "missing")]:
        message = refusal(tmp_path, f"y,s,amount\n0,0.1,3\n1,0.9,{amount}\n", config=config)
        assert "line 3" in message and words in message
