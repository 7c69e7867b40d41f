import re

import numpy as np
import polars as pl
import pytest

from rankcut.errors import InputError
from rankcut.intake import starter_config
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.jobs import from_text
from tests.intake.reading import write
from tests.intake.synthetic import synthetic


def filled_in(text, folder, event):
    return from_text(re.sub(r"(?m)^  event:", f"  event: {event}", text), "rankcut.yaml", folder)


@pytest.mark.parametrize("name", ["s.csv", "s.parquet", "s.xlsx", "s.ndjson"])
def test_it_runs_once_the_event_is_filled_in(tmp_path, name):
    write(tmp_path / "in" / name, synthetic(200))
    text = starter_config(tmp_path / "in" / name, tmp_path)
    assert "marks an event: 0 or 1" in text
    with pytest.raises(InputError, match=r"data\.event"):
        from_text(text, "rankcut.yaml", tmp_path)
    job = filled_in(text, tmp_path, 1)
    data = job.config.data
    assert (data.path, data.label, data.segment_names) == ((f"in/{name}",), "y", ("region",))
    assert [model.score for model in job.config.models] == ["s"]
    assert not job.config.rules and not job.config.cost_schemes
    assert evaluate(job).data.rows_used == 200


def test_a_saved_file_with_awkward_names_and_gaps(tmp_path):
    content = 'Export\nsex;Outcome: 12m;"p #1";note\nm;bad;0,9;"a\nb"\nf;good;0,1;\nm;good;;x\nf;BAD;0,7;y\n'
    write(tmp_path / "s #1.csv", content)
    job = filled_in(starter_config(tmp_path / "s #1.csv", tmp_path), tmp_path, "bad")
    assert (job.config.data.label, job.config.models[0].score) == ("Outcome: 12m", "p #1")
    assert evaluate(job).data.rows_used == 3


@pytest.mark.parametrize("content", [",y,s\n0,1,0.9\n1,0,0.4\n2,0,0.1\n", 'y,s\n1,"0,9"\n0,"0,4"\n0,"0,1"\n'])
def test_an_unnamed_index_or_a_decimal_comma_does_not_hide_the_columns(tmp_path, content):
    write(tmp_path / "s.csv", content)
    assert evaluate(filled_in(starter_config(tmp_path / "s.csv", tmp_path), tmp_path, 1)).ranking.models[0].auc == 1


def test_a_file_without_a_label_or_a_score_is_refused(tmp_path):
    for columns, words in [({"s": [1, 2, 3]}, "label"), ({"y": [1, 0, 0], "n": list("abc")}, "score")]:
        write(tmp_path / "s.parquet", pl.DataFrame(columns))
        with pytest.raises(InputError, match=words):
            starter_config(tmp_path / "s.parquet", tmp_path)


def test_other_scores_predicted_classes_and_weights_are_offered_as_comments(tmp_path):
    write(tmp_path / "s.csv", "y,p,fico,predicted,weight\n1,0.9,600,1,2\n0,0.4,700,1,3\n0,0.1,750,0,4\n")
    text = re.sub(r"#(- \{name|weight:)", r"\1", starter_config(tmp_path / "s.csv", tmp_path))
    config = filled_in(text, tmp_path, 1).config
    assert [(model.score, model.flag) for model in config.models] == [("p", None), ("fico", None), (None, "predicted")]
    assert config.data.weight.column == "weight"


def claims(size=600):
    draw = np.random.default_rng(5)
    fraud = (draw.random(size) < 0.2).astype(int)
    chance = [1 / (1 + np.exp(2.5 - gap * fraud - draw.normal(size=size))) for gap in (0.5, 3)]
    columns = {"claim_id": np.arange(size) + 100, "is_fraud": fraud, "p_old": chance[0], "p_new": chance[1]}
    columns |= {
        "amount": draw.lognormal(6, 1, size),
        "weight": draw.integers(1, 4, size),
        "age": draw.normal(40, 9, size),
    }
    return pl.DataFrame(
        columns | {"filed": np.resize(["2026-01-05", "2026-02-05"], size), "customer": np.arange(size) // 2}
    )


def stays():
    rows = (
        claims(150)
        .select(stay="claim_id", sepsis="is_fraud", risk="p_new")
        .join(pl.DataFrame({"hour": range(4)}), how="cross")
    )
    onset = pl.when(pl.col("sepsis") == 1).then(3 + pl.col("stay") % 5)
    return rows.with_columns(onset_hour=onset, risk=pl.col("risk") * (1 + pl.col("hour")) / 4).sort("stay", "hour")


def long_file():
    return claims().unpivot(["p_old", "p_new"], index=["claim_id", "is_fraud"], variable_name="model", value_name="p")


def credit_scores():
    return claims().select("is_fraud", credit_score=(800 - 300 * pl.col("p_new")).round())


@pytest.mark.parametrize("rows", [claims, stays, long_file, credit_scores])
@pytest.mark.parametrize("removed", ["#", "# ?"], ids=["by hand", "by an editor"])
def test_its_lines_lead_to_advice_when_only_the_hash_is_removed(tmp_path, rows, removed):
    write(tmp_path / "s.csv", rows())
    text = starter_config(tmp_path / "s.csv", tmp_path, event="1")
    job = from_text(re.sub(rf"(?m)^( *){removed}", r"\1", text), "rankcut.yaml", tmp_path)
    (scheme,) = job.config.cost_schemes
    assert job.config.champion == job.config.models[0].name and scheme.unit == "USD" and scheme.loss
    assert bool(job.config.data.timing) == (rows is stays)
    if rows is stays:
        assert job.config.report.terms.case == ["stay", "stays"] and len(job.config.models) == 1
    if removed == "#":
        assert evaluate(job).summary.recommendation.action


def test_each_optional_line_under_report_data_and_models_works_alone(tmp_path):
    write(tmp_path / "s.csv", claims())
    lines = starter_config(tmp_path / "s.csv", tmp_path, event="1").splitlines()
    optional = [index for index, line in enumerate(lines) if re.match(r" +#[^#]", line)]
    assert len(optional) == 11 and "case: [claim, claims], event: [fraud, frauds]" in lines[optional[0]]
    for index in optional:
        from_text(
            "\n".join([*lines[:index], lines[index].replace("#", "", 1), *lines[index + 1 :]]), "c.yaml", tmp_path
        )


@pytest.mark.parametrize(("name", "noun"), [("q3_Payments.csv", "payment"), ("borders.csv", "case")])
def test_the_files_name_suggests_a_noun_where_no_column_does(tmp_path, name, noun):
    write(tmp_path / name, pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.1, 0.7, 0.3, 0.6]}))
    assert f"#terms: {{case: [{noun}, {noun}s]," in starter_config(tmp_path / name, tmp_path)
