"""Long files, and several rows for one case."""

import numpy as np
import polars as pl
import pytest

from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import (
    PER_CASE,
    assert_same_numbers,
    by_class,
    excluded,
    job,
    numbers_of,
    read,
    refusal,
    scores,
    slices,
)
from tests.intake.synthetic import SETTINGS, synthetic

A, B = ({"name": name, "score": "s", "where": f"model = '{name}'"} for name in "ab")
LONG = {"id": "id", "models": [A, B]}
ROWS = "id,model,y,s\n1,a,1,0.9\n2,a,0,0.4\n2,b,0,0.2\n1,b,1,0.7\n"
STAYS = "e,y,s\na,0,0.2\na,1,0.9\nb,1,0.4\nb,1,0.3\nc,0,0.6\nc,0,0.05\nd,0,0.1\n"
MONTHLY = {"column": "d", "every": "month"}


def without_ledger(results):
    numbers = numbers_of(results)
    numbers["data"] = {key: value for key, value in numbers["data"].items() if key not in ("rows_read", "excluded")}

    def bare(node):
        if isinstance(node, dict):
            return {
                key: bare(value) for key, value in node.items() if key not in ("assumptions", "column", "description")
            }
        return list(map(bare, node)) if isinstance(node, list) else node

    return bare(numbers)


def without_columns(results):
    """A rule's SQL names its score's column, which differs between the two layouts."""
    numbers = without_ledger(results)
    for rule in numbers["decision"]["rules"]:
        del rule["sql"]
    return numbers


@pytest.mark.slow
def test_a_long_file_gives_the_numbers_of_the_wide_one(tmp_path):
    wide = synthetic(300).with_columns(pl.col("flagged").cast(pl.Int8))
    long = wide.unpivot(["s", "points", "flagged"], index=pl.exclude("s", "points", "flagged"), variable_name="of")
    models = [
        model | {kind: "value", "where": f"\"of\" = '{model[kind]}'"}
        for model in SETTINGS["models"]
        for kind in ["score" if "score" in model else "flag"]
    ]
    files = {"a.csv": long[::2].reverse(), "b.parquet": long[1::2]}
    found = evaluate(job(tmp_path, files, path=list(files), **SETTINGS | {"models": models}))
    expected = evaluate(job(tmp_path, {"wide.parquet": wide}, **SETTINGS))
    assert_same_numbers(without_columns(found), without_columns(expected), 1e-10)
    assert found.data.rows_read == 900 == found.data.rows_used + sum(each.rows for each in found.data.excluded)


def test_every_row_of_a_long_file_is_in_the_ledger(tmp_path):
    rows = read(tmp_path, ROWS + "3,a,0,0.1\n1,c,7,junk\n,b,0,0.3\n", missing="exclude", **LONG)
    assert (scores(rows, "a"), scores(rows, "b")) == (([0.9], [0.4]), ([0.7], [0.2]))
    assert excluded(rows) == {
        "id not in the part of scores.csv for b": 1,
        "joined to another model's row of the same id": 2,
        "missing id": 1,
        "not selected by any model's where": 1,
    }


@pytest.mark.parametrize(
    ("rows", "settings", "words"),
    [
        (ROWS.replace("1,b,1", "1,b,0"), {}, "line 5: column 'y' is '0', but the label is '1' at scores.csv, line 2"),
        (ROWS.replace("1,b,1", "1,b,"), {"missing": "exclude"}, "line 5: column 'y' is empty, but the label is '1'"),
        (ROWS, {"segments": "model"}, "line 4: column 'model' is 'b', but the value is 'a'"),
        (ROWS + "2,b,0,0.3\n", {}, "line 6: the id '2' in column 'id' is also at scores.csv, line 4"),
        (ROWS + "3,a,0,0.3\n", {}, "line 6: column 'id' is '3', an id that the part of scores.csv for b lacks"),
        (ROWS.replace("0.7", "x"), {}, "line 5: column 's' is 'x'"),
        (ROWS.replace(",b,", ",B,"), {}, "models[1].where selects no row"),
        (ROWS, {"id": None}, "models[0].where needs data.id"),
        (ROWS, {"config": {"engine": "spark"}}, "models[0].where does not work with `engine: spark`"),
    ],
)
def test_faults_in_a_long_file(tmp_path, rows, settings, words):
    assert words in refusal(tmp_path, rows, **LONG | settings)


def test_the_rows_of_an_id_may_spell_one_meaning_differently(tmp_path):
    text = "id,model,y,s,d,w\n1,a,1,1,2026-01-02,2\n1,b,TRUE,1,2026-01-03,2.0\n2,a,0,0,2026-02,1\n2,b,0.0,0,2026-02,1\n"
    assert (
        read(tmp_path, text, period=MONTHLY, weight={"column": "w", "kind": "frequency"}, **LONG).data.event_weight == 2
    )


def test_models_may_share_a_long_file_of_their_own(tmp_path):
    files = {"y.csv": "id,y\n2,0\n1,1\n", "m.csv": ROWS + "9,c,0,0\n"}
    rows = read(tmp_path, files, id="id", models=[model | {"path": "m.csv"} for model in (A, B)])
    assert (scores(rows, "a"), scores(rows, "b"), excluded(rows)) == (([0.9], [0.4]), ([0.7], [0.2]), {})


def test_the_choosing_sample_of_a_long_file_is_long_too(tmp_path):
    files = {"s.csv": ROWS, "dev.csv": "id,model,y,s\n5,b,1,0.1\n5,a,1,0.8\n6,a,0,0.3\n"}
    rows = read(tmp_path, files, id="id", models=[A | {"threshold": "youden"}, B], choose_on="dev.csv")
    assert by_class(rows.choosing_sample, lambda block: block.scores["a"]) == ([0.8], [0.3])


@pytest.mark.slow
def test_cases_agree_with_a_plain_loop_whatever_the_row_order(tmp_path):
    rng = np.random.default_rng(3)
    rows = [
        {"e": int(e), "y": int(rng.random() < 0.1), "s": rng.random(), "f": int(rng.random() < 0.2), "g": f"g{e % 3}"}
        | {"d": f"2026-0{rng.integers(1, 5)}-15", "amount": 10.0 * e, "w": int(1 + e % 2)}
        for e in rng.integers(0, 80, 300)
    ]
    cases = []
    for e in {row["e"] for row in rows}:
        own = [row for row in rows if row["e"] == e]
        highest = {key: max(row[key] for row in own) for key in "ysf"}
        cases.append(own[0] | highest | {"low": min(row["s"] for row in own), "d": min(row["d"] for row in own)})
    settings = {"segments": "g", "period": MONTHLY, "weight": {"column": "w", "kind": "frequency"}}
    settings["config"] = {"cost_schemes": PER_CASE}

    def models(low):
        lower = {"name": "low", "score": low, "direction": "lower", "threshold": 0.2}
        return [{"name": "m", "score": "s", "threshold": 0.8}, lower, {"name": "f", "flag": "f"}]

    expected = evaluate(job(tmp_path, {"c.parquet": pl.DataFrame(cases)}, models=models("low"), **settings))
    for order in (rows, rows[::-1]):
        files = {"a.csv": pl.DataFrame(order[:100]), "b.parquet": pl.DataFrame(order[100:])}
        found = evaluate(job(tmp_path, files, path=list(files), one_case_per="e", models=models("s"), **settings))
        assert_same_numbers(without_columns(found), without_columns(expected), 1e-10)
    assert "one-case-per" in found.ranking.models[0].assumptions


def test_a_row_without_a_score_still_gives_its_outcome_and_its_date(tmp_path):
    text = "e,y,s,d\na,0,0.2,2026-02\na,1,,2026-01\nb,,0.7,2026-02\nb,0,0.1,2026-03\nc,1,,2026-01\n,0,0.5,2026-01\n"
    rows = read(tmp_path, text, one_case_per="e", missing="exclude", period=MONTHLY)
    assert (scores(rows), slices(rows, "d")) == (([0.2], [0.7]), (["2026-01"], ["2026-02"]))
    assert excluded(rows) == {
        "combined with other rows of the same e": 1,
        "missing a score, beside scored rows of the same e": 1,
        "missing e": 1,
        "missing score of m": 1,
    }


def test_where_selects_rows_before_they_are_combined(tmp_path):
    assert scores(read(tmp_path, STAYS, one_case_per="e", where="s < 0.5")) == ([0.4], [0.2, 0.05, 0.1])


def test_a_banded_column_may_vary_within_its_band(tmp_path):
    settings = {"one_case_per": "e", "segments": [{"column": "age", "edges": [40]}]}
    text = "e,y,s,age\na,1,0.9,41\na,1,0.2,42\nb,0,0.1,30\n"
    assert slices(read(tmp_path, text, **settings, min_group=0), "age") == (["40 and over"], ["under 40"])
    assert "same throughout" in refusal(tmp_path, text.replace("41", "39"), **settings)


def test_an_amount_may_stand_on_one_row_of_an_event(tmp_path):
    text = "e,y,s,amount\na,0,0.2,\na,1,0.9,50\nb,0,0.1,x\nb,0,0.1,y\n"
    rows = read(tmp_path, text, one_case_per="e", config={"cost_schemes": PER_CASE})
    assert list(rows.sample.events.amounts["amount"]) == [50]


@pytest.mark.parametrize(
    ("last", "settings", "words"),
    [
        ("a,1,0.1,2", {"segments": "k"}, "line 4: column 'k' is '2', but the value is '1' at scores.csv, line 2"),
        ("a,1,0.1,2", {"weight": {"column": "k", "kind": "sampling"}}, "same throughout a case"),
        ("a,1,0.1,2", {"cluster": "k"}, "same throughout a case"),
        (
            "a,0,0.1,2",
            {"config": {"cost_schemes": [PER_CASE[0] | {"false_negative": {"column": "k"}}]}},
            "same throughout a case",
        ),
        ("a,2,0.1,1", {}, "line 4: column 'y' is '2'"),
        ("a,1,0.1,7\na,1,0.1,0", {"models": [{"name": "m", "flag": "k"}]}, "column 'k' is"),
        ("a,1,0.1,2", {"id": "k"}, "the id '1'"),
        ("a,1,,1", {}, "line 4: column 's' is empty"),
        ("a,1,-1,1", {"models": [{"name": "m", "score": "s", "probability": True}]}, "line 4: column 's' is"),
        (",1,0.1,1", {}, "belongs to no case"),
        ("a,1,0.1,1", {"id": "e"}, "one_case_per is the id"),
        ("a,1,0.1,1", {"segments": "e"}, "single cases"),
        ("a,1,0.1,1", {"config": {"engine": "spark"}}, "one_case_per does not work with `engine: spark`"),
    ],
)
def test_faults_within_a_case(tmp_path, last, settings, words):
    assert words in refusal(tmp_path, f"e,y,s,k\na,1,0.9,1\nb,0,0.2,1\n{last}\n", one_case_per="e", **settings)


def test_thresholds_are_chosen_on_cases_that_are_not_judged(tmp_path):
    settings = {
        "one_case_per": "e",
        "choose_on": "dev.csv",
        "models": {"name": "m", "score": "s", "threshold": "youden"},
    }
    rows = read(tmp_path, {"s.csv": STAYS, "dev.csv": "e,y,s\nx,1,0.1\nx,0,0.8\nz,0,0.3\n"}, **settings)
    assert by_class(rows.choosing_sample, lambda block: block.scores["m"]) == ([0.8], [0.3])
    assert "also among" in refusal(tmp_path, {"s.csv": STAYS, "dev.csv": "e,y,s\na,1,0.1\nz,0,0.3\n"}, **settings)


def test_a_long_file_with_several_predictions_for_each_case(tmp_path):
    text = "id,e,model,y,s\n1,x,a,0,0.9\n2,x,a,1,0.4\n3,z,a,0,0.1\n1,x,b,0,0.2\n2,x,b,1,0.7\n3,z,b,0,0.3\n"
    results = evaluate(job(tmp_path, text, one_case_per="e", **LONG))
    assert "rows-a" in results.ranking.models[0].assumptions
    rows = read(tmp_path, text, one_case_per="e", **LONG)
    assert (scores(rows, "a"), scores(rows, "b"), sum(excluded(rows).values())) == (([0.9], [0.1]), ([0.7], [0.3]), 4)
