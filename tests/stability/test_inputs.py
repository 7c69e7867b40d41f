"""Drift in the model's inputs."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from rankcut.config import bounds
from rankcut.errors import InputError
from rankcut.intake import local
from rankcut.report import contents
from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import job
from tests.render.reading import first_page, page, titles
from tests.stability.oracles import MONTHLY, NO_LABEL, psi_by_definition
from tests.support import one, results_of

WATCHED = {"period": MONTHLY, "inputs": ["x"]}


def two_months(first, second, dtype=None):
    size = len(first) + len(second)
    values = pl.Series([*first, *second], dtype=dtype, strict=False)
    months = ["2026-01"] * len(first) + ["2026-02"] * len(second)
    return pl.DataFrame({"y": np.arange(size) % 2, "s": np.full(size, 0.5), "d": months, "x": values})


def moved(results):
    return one(results.stability.input_psi, period="2026-02")


def bins(results):
    return {each.name: (each.reference_share, each.share) for each in results.stability.input_shares[0].bins}


numbers, texts = st.one_of(st.just(0), st.integers(-15, 15)), st.sampled_from(["a", "b", "c", "A", "1st"])
values = st.sampled_from([numbers, texts, numbers | texts]).flatmap(
    lambda kind: st.lists(st.tuples(kind | kind | st.none(), st.integers(1, 4)), min_size=1, max_size=40)
)


@pytest.mark.slow
@settings(max_examples=60)
@given(values, values, st.sampled_from([None, "frequency", "sampling"]), st.integers(1, 20))
def test_psi_of_numbers_texts_and_missing_values_follows_its_definition(reference, current, kind, block_rows):
    (first, first_weights), (second, second_weights) = (zip(*side, strict=True) for side in (reference, current))
    rows = two_months(first, second, pl.String).with_columns(w=pl.Series([*first_weights, *second_weights]))
    results = results_of(
        rows, data=WATCHED | ({"weight": {"column": "w", "kind": kind}} if kind else {}), block_rows=block_rows
    )
    expected = psi_by_definition(first, second, *((first_weights, second_weights) if kind else ()))
    assert moved(results).value == pytest.approx(expected)
    assert [sum(side) for side in zip(*bins(results).values(), strict=True)] == pytest.approx([1, 1])


@pytest.mark.slow
def test_deciles_stay_exact_in_large_blocks_with_missing_and_infinite_values():
    rng = np.random.default_rng(0)
    first, second = ([*rng.normal(shift, size=40_000).tolist(), *[None] * 900, np.inf, -np.inf] for shift in (0, 0.3))
    results = results_of(two_months(first, second, pl.Float64), data=WATCHED, block_rows=35_000)
    assert moved(results).value == pytest.approx(psi_by_definition(first, second))


def test_every_format_gives_the_same_bins_even_when_its_files_differ_in_type(tmp_path):
    first, second = [1.5, 2, 2, None] * 5, ["1.5", "2.0", "unknown", "NA", "unknown"] * 5
    expected = psi_by_definition(first, [1.5, 2, "unknown", None, "unknown"])
    january, february = two_months(first, [], pl.Float32), two_months([], second)
    spreadsheet = "y;s;d;x\n" + "".join(
        ";".join("" if cell is None else str(cell).replace(".", ",") for cell in row) + "\n"
        for row in [*january.rows(), *february.rows()]
    )
    for files in (
        {"a.parquet": january, "b.parquet": february},
        {"a.xlsx": january, "b.csv": february},
        {"c.csv": spreadsheet},
    ):
        results = evaluate(job(tmp_path, files, path=list(files), **WATCHED))
        assert moved(results).value == pytest.approx(expected)
        assert bins(results) == {
            "1.5": (0.25, 0.2),
            "2": (0.5, 0.2),
            "(missing)": (0.25, 0.2),
            "(new values)": (0, 0.4),
        }


def test_inputs_that_are_read_again_for_each_pass_give_the_same_numbers(tmp_path, monkeypatch):
    rows = shifted(0.3, 300).with_columns(
        z=pl.col("x").round().cast(pl.String) + " up", y=pl.when(pl.col("x") < 1).then("y")
    )
    files = {"a.parquet": rows[:100], "b.parquet": rows[100:]}
    checked = job(tmp_path, files, path=list(files), unlabelled="keep", **WATCHED | {"inputs": ["x", "z"]})
    held = evaluate(checked)
    monkeypatch.setattr(local, "KEPT_INPUT_BYTES", 0)
    assert evaluate(checked).stability == held.stability


def test_codes_can_be_read_as_text():
    first, second = list(range(100, 130)) * 20, [*range(100, 130, 2), 500] * 20
    results = results_of(two_months(first, second), data=WATCHED | {"inputs": [{"column": "x", "kind": "text"}]})
    assert moved(results).value == pytest.approx(psi_by_definition(list(map(str, first)), list(map(str, second))))


def test_the_test_is_pearsons():
    first, second = ["a"] * 50 + ["b"] * 30 + [None] * 20, ["a"] * 70 + ["b"] * 75 + [None] * 15
    expected = chi2_contingency([[50, 30, 20], [70, 75, 15]]).pvalue
    assert moved(results_of(two_months(first, second), data=WATCHED)).p_value == pytest.approx(expected)


def test_rare_and_new_texts_are_named_nowhere_but_still_count():
    first = ["north"] * 60 + ["south"] * 30 + ["Quimby"] * 2 + ["Xanthe"] * 3 + ["islands"] * 12
    second = ["north"] * 30 + ["south"] * 60 + ["Quimby"] + ["Zebedee"] * 2
    results = results_of(two_months(first, second), data=WATCHED, privacy={})
    assert moved(results).value == pytest.approx(psi_by_definition(first, second))
    assert list(bins(results)) == ["north", "south", "(small groups)", "(new values)"]
    assert bins(results)["(small groups)"] == pytest.approx((17 / 107, 1 / 93))
    everything = results.to_json().decode() + page(results)
    assert not [name for name in ("Quimby", "Xanthe", "Zebedee", "islands") if name in everything]


def test_a_value_that_a_segment_pools_is_not_named_as_an_inputs_bin():
    rows = two_months(["north"] * 40 + ["south"] * 20 + ["Quimby"] * 3, ["north"] * 30 + ["Quimby"] * 30)
    rows = rows.with_columns(y=pl.when(pl.col("d") == "2026-01").then("y"))
    results = results_of(rows, data=WATCHED | {"segments": ["x"], "unlabelled": "keep"}, privacy={})
    assert list(bins(results)) == ["north", "(small groups)"] and b"Quimby" not in results.to_json()


def test_a_text_cannot_pass_for_the_bin_of_missing_values():
    results = results_of(two_months(["(missing)"] * 20, [None] * 20, pl.String), data=WATCHED)
    assert bins(results) == {"“(missing)”": (1, 0), "(missing)": (0, 1)}


def shifted(shift, rows):
    rng = np.random.default_rng(1)
    return two_months(rng.normal(size=rows), rng.normal(shift, size=rows))


def test_an_input_that_has_drifted_reaches_the_first_page_with_no_limit():
    results = results_of(shifted(0.7, 2000), data=WATCHED)
    (drift,) = results.stability.drifted
    assert (drift.input, drift.period, drift.value, drift.is_current) == ("x", "2026-02", moved(results).value, True)
    sentence = f"The input “x” drifted from 2026-01. The drift index (PSI) is {drift.value:.2f} in 2026-02."
    assert sentence in first_page(results)
    assert titles(results)["inputs-chart"] == "The input “x” has drifted"


def test_drift_must_be_both_clear_and_material():
    noisy, slight = (results_of(shifted(*case), data=WATCHED) for case in ((0, 25), (0.2, 20_000)))
    assert moved(noisy).value > 0.25 and moved(noisy).small and not noisy.stability.drifted
    assert moved(slight).p_value < 1e-9 and not slight.stability.drifted
    assert results_of(shifted(0.2, 20_000), data=WATCHED, analysis={"material_psi": 0.02}).stability.drifted


def test_many_rare_texts_are_not_mistaken_for_drift():
    first, second = (np.random.default_rng(seed).integers(0, 900, 400) for seed in (1, 2))
    results = results_of(two_months([f"t{i}" for i in first], [f"t{i}" for i in second]), data=WATCHED)
    assert moved(results).value > 1 and not results.stability.drifted


def test_rows_of_one_cluster_are_not_taken_for_independent_evidence():
    rng = np.random.default_rng(2)
    rows = two_months(*(np.repeat(rng.normal(size=25), 40) for _ in range(2))).with_columns(c=np.arange(2000) // 40)
    assert results_of(rows, data=WATCHED).stability.drifted
    assert not results_of(rows, data=WATCHED | {"cluster": "c"}).stability.drifted


def test_a_limit_watches_each_input_or_the_one_that_it_names():
    rows, data = shifted(0.7, 2000).with_columns(z=pl.col("y") * 2), WATCHED | {"inputs": ["x", "z"]}
    limits = [{"metric": "input_psi", "red": 0.25}, {"metric": "input_psi", "input": "z", "amber": 0.1}]
    found = results_of(rows, data=data, limits=limits).limits
    assert [(limit.input, limit.status) for limit in found] == [("x", "red"), ("z", "green"), ("z", "green")]
    assert found[0].interval[0] > 0.25 and found[0].statement.startswith("Input PSI of “x” in 2026-02 is 0.")


@pytest.mark.slow
def test_200_inputs_fit_on_one_page():
    rng = np.random.default_rng(0)
    rows = {f"input {i}": rng.normal(size=120) for i in range(200)}
    data = NO_LABEL | WATCHED | {"inputs": list(rows)}
    results = results_of(rows | {"s": rng.random(120), "d": [f"2026-{1 + i % 4:02}" for i in range(120)]}, data=data)
    chart = one(contents.figures(results)["stability"], key="inputs-chart")
    assert {text for plot in chart.plots for text in plot.texts} == set(rows)
    assert sum(plot.width for plot in chart.plots) <= 650 and max(plot.height for plot in chart.plots) < 800


@pytest.mark.parametrize(
    ("data", "limit", "words"),
    [
        (
            WATCHED,
            None,
            f"column 'x' has at least 1,001 different texts, but the limit for an input is {bounds.TEXTS_PER_INPUT:,}",
        ),
        ({"inputs": ["x"]}, None, "has nothing to be compared with"),
        (WATCHED | {"inputs": ["x", "X"]}, None, "repeats 'X'"),
        (WATCHED | {"id": "x"}, None, "names the id"),
        (WATCHED | {"inputs": ["q"]}, None, "names the column 'q'"),
        ({"period": MONTHLY}, {}, "needs data.inputs"),
        (WATCHED, {"input": "q"}, "is not in data.inputs"),
        (WATCHED, {"model": "m"}, "name it with `input`"),
    ],
)
def test_refusals(data, limit, words):
    limits = [] if limit is None else [{"metric": "input_psi", "red": 1, **limit}]
    with pytest.raises(InputError) as refusal:
        results_of(two_months([f"name {i}" for i in range(1000)], ["another"]), data=data, limits=limits)
    assert words in str(refusal.value)
