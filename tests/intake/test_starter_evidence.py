"""`init` on ordinary files whose names or column order mislead."""

import io
import re
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from rankcut.errors import InputError
from rankcut.intake import starter_config
from rankcut.intake.starter.evidence import separation
from rankcut.intake.starter.profiles import profile_columns
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.jobs import from_text
from tests.cli.harness import rankcut
from tests.intake.reading import write

SIZE = 600
rng = np.random.default_rng(11)
Y = (rng.random(SIZE) < 0.3).astype(int)
P, OTHER = (1 / (1 + np.exp(1.5 - 1.5 * Y - rng.normal(size=SIZE))) for _ in range(2))
COIN, NOISE, IDS = rng.integers(0, 2, SIZE), rng.random(SIZE), np.arange(SIZE) + 1000
SEX = np.where(COIN, "F", "M")


def starter(folder, content, name="s.csv", **options):
    write(folder / name, pl.DataFrame(content) if isinstance(content, dict) else content)
    return starter_config(folder / name, folder, **options)


def values(text):
    return yaml.safe_load(text)


def scores(text):
    return [model["score"] for model in values(text)["models"]]


def comment(text, key):
    """What stands beside a key that was left blank."""
    return re.search(rf"(?m)^ +{key}:  # (.*)", text)[1]


def aucs(folder, text):
    return {model.name: model.auc for model in evaluate(from_text(text, "rankcut.yaml", folder)).ranking.models}


def test_separation_is_the_auc(tmp_path):
    write(tmp_path / "s.csv", pl.DataFrame({"y": Y, "p": P.round(1)}))
    (label, score), _ = profile_columns("s.csv", tmp_path)
    assert separation(score, label, "1").auc == pytest.approx(roc_auc_score(Y, P.round(1)))


@pytest.mark.parametrize(
    "columns",
    [
        {"sex": SEX, "sepsis": Y},
        {"sex": COIN, "sepsis": Y, "icu": rng.integers(0, 2, SIZE)},
        {"sent": (P > 0.3).astype(int), "sepsis": Y},  # the score, cut at a threshold
        {"y_pred": (OTHER > 0.3).astype(int), "sepsis": Y},
    ],
)
def test_the_label_is_the_column_that_the_scores_separate(tmp_path, columns):
    assert values(starter(tmp_path, columns | {"risk": P}))["data"]["label"] == "sepsis"


@pytest.mark.parametrize(
    "columns",
    [
        {"sex": SEX, "sepsis": Y, "risk": NOISE},
        {"sex": SEX[:8], "sepsis": Y[:8], "risk": P[:8]},
        {"sex": COIN, "sepsis": Y, "risk": Y + COIN + NOISE * 3},
    ],
)
def test_an_unsettled_label_is_blank_and_the_config_does_not_run(tmp_path, columns):
    text = starter(tmp_path, columns)
    assert "sex" in comment(text, "label") and "sepsis" in comment(text, "label")
    with pytest.raises(InputError, match=r"data\.label"):
        from_text(text, "rankcut.yaml", tmp_path)


def test_a_name_that_the_rows_contradict_does_not_settle_the_label(tmp_path):
    assert comment(starter(tmp_path, {"class": COIN, "died": Y, "risk": P}), "label").endswith("died or class")


@pytest.mark.slow
def test_noise_hardly_ever_settles_the_label(tmp_path):
    for seed in range(20):
        draw = np.random.default_rng(seed)
        columns = {"a": draw.integers(0, 2, 200), "b": draw.integers(0, 2, 200), "risk": draw.random(200)}
        assert values(starter(tmp_path, columns, "s.parquet"))["data"]["label"] is None


@pytest.mark.parametrize(("event", "score"), [(None, "p1"), ("1", "p1"), ("0", "p0")])
@pytest.mark.parametrize("size", [8, SIZE])
def test_two_class_probabilities_are_one_model(tmp_path, event, score, size):
    columns = {"y": Y[:size], "p0": (1 - P[:size]).round(4), "p1": P[:size].round(4)}
    assert scores(starter(tmp_path, columns, event=event)) == [score]


def test_without_the_event_neither_class_probability_is_chosen(tmp_path):
    columns = {"y": np.where(Y, "sick", "well"), "p_a": 1 - P, "p_b": P}
    assert comment(starter(tmp_path, columns), "score").endswith("p_a or p_b")
    assert scores(starter(tmp_path, columns, event="sick")) == ["p_b"]


@pytest.mark.parametrize("name", ["fold", "model_fold", "part"])
def test_a_fold_is_no_model(tmp_path, name):
    text = starter(tmp_path, {name: IDS % 5, "y": Y, "xgb": P * 40})
    assert scores(text) == ["xgb"] and name not in text


def test_inputs_beside_a_score_are_no_models(tmp_path):
    assert scores(starter(tmp_path, {"age": NOISE * 80, "utilisation": NOISE, "y": Y, "xgb": P})) == ["xgb"]
    assert comment(starter(tmp_path, {"a": P * 9, "b": OTHER * 9, "y": Y}), "score").endswith("a or b")


def test_a_score_that_falls_with_risk_is_read_so(tmp_path):
    text = starter(tmp_path, {"y": Y, "credit_score": (800 - 300 * P).round()}, event="1")
    assert aucs(tmp_path, text)["credit_score"] > 0.8


@pytest.mark.parametrize(
    ("column", "names"), [("model", ["lr", "it's"]), ("Model Version", [1, 2]), ("source", ["lr", "rf"])]
)
def test_a_long_files_models_are_not_pooled(tmp_path, column, names):
    parts = [
        pl.DataFrame({"claim_id": IDS, column: name, "y": Y, "p": p}) for name, p in zip(names, (P, OTHER), strict=True)
    ]
    found = aucs(tmp_path, starter(tmp_path, pl.concat(parts), event="1"))
    assert found == pytest.approx({str(names[0]): roc_auc_score(Y, P), str(names[1]): roc_auc_score(Y, OTHER)})


def test_a_long_file_without_an_id_asks_for_one(tmp_path):
    text = starter(tmp_path, {"model": np.where(COIN, "a", "b"), "y": Y, "p": P}, event="1")
    with pytest.raises(InputError, match=r"needs data\.id"):
        from_text(text, "rankcut.yaml", tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "1,0.9\n0,0.4\n0,0.1\n1,0.7\n",
        "A1,bad,0.9\nA2,good,0.4\nA3,bad,1e-05\n",
        "A1,bad,0.9\nA2,good,NA\nA3,bad,0.7\nA4,good,0.1\n",
        "bad;650\ngood;700\nbad;600\n",
    ],
)
def test_a_file_without_a_header_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="has no header"):
        starter(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        ",y,0,1\nA1,1,1e-05,9.9999e-01\nA2,0,0.6,0.4\nA3,0,0.9,0.1\n",
        "Export\ny,1,2024\n1,9e-1,1e3\n0,NA,2e3\n0,2e-1,4e3\n1,7e-1,5e3\n",
        '"y","s"\n"1",1,9\n"2",0,4\n"3",0,1\n',
    ],
)
def test_a_row_of_values_is_not_taken_for_the_header(tmp_path, content):
    assert values(starter(tmp_path, content))["data"]["label"] == "y"


@pytest.mark.parametrize("name", ["s.csv", "s.xlsx"])
def test_a_header_below_the_rows_that_are_searched_is_named(tmp_path, name):
    book = openpyxl.Workbook()
    rows = [["A note"]] * 150 + [["y", "s"], [1, 0.9], [0, 0.1]]
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    content = saved.getvalue() if name == "s.xlsx" else "".join(",".join(map(str, row)) + "\n" for row in rows)
    with pytest.raises(InputError, match="151: the header is here"):
        starter(tmp_path, content, name)


def test_only_a_unique_column_is_offered_as_the_id(tmp_path):
    columns = {"patient_id": IDS // 3, "y": Y, "p": P}
    text = starter(tmp_path, columns)
    assert "#id:" not in text and "#cluster: patient_id" in text and "one_case_per in place of" in text
    assert "#id: VisitID" in starter(tmp_path, columns | {"VisitID": IDS})


@pytest.mark.parametrize("case", ["stay", "patient_id"])
def test_hourly_rows_are_offered_as_one_case(tmp_path, case):
    stays = np.arange(SIZE) // 6
    columns = {case: stays + 500, "hour": IDS % 6, "age": 40 + stays % 30, "ward": SEX, "y": Y[stays], "p": P}
    text = starter(tmp_path, columns, event="1")
    assert "hour" not in text and "ward" not in text  # a segment must not change within a case
    config = from_text(text.replace(f"#one_case_per: {case}", f"one_case_per: {case}"), "rankcut.yaml", tmp_path)
    assert evaluate(config).data.rows_used == SIZE / 6


def test_an_input_beside_a_time_is_no_case(tmp_path):
    columns = {"age": np.sort(20 + IDS % 50), "time": IDS * 7, "hour": rng.integers(0, 24, SIZE), "y": Y, "p": P}
    assert "one_case_per" not in starter(tmp_path, columns)


def class_rows(classes, outcomes=Y, chances=P):
    truth = np.array(classes)[outcomes]
    sides = zip(classes, (1 - chances, chances), strict=True)
    return pl.concat(pl.DataFrame({"class": name, "prob": p.round(4), "died": truth}) for name, p in sides)


@pytest.mark.parametrize(("classes", "event"), [([0, 1], "1"), (["no", "yes"], "yes"), (["no", "yes"], "no")])
def test_with_a_row_for_each_class_only_the_events_rows_are_used(tmp_path, classes, event):
    text = starter(tmp_path, class_rows(classes).sample(fraction=1, shuffle=True, seed=1), event=event)
    assert values(text)["data"]["label"] == "died"
    assert aucs(tmp_path, text) == {"prob": pytest.approx(roc_auc_score(Y, P.round(4)))}


def test_class_rows_do_not_run_until_the_events_class_is_named(tmp_path):
    text = starter(tmp_path, class_rows(["no", "yes"])).replace("  event:", "  event: yes")
    with pytest.raises(InputError, match=r"data\.where"):
        aucs(tmp_path, text)


def test_class_rows_are_seen_in_a_sample_of_different_cases(tmp_path, monkeypatch):
    monkeypatch.setattr("rankcut.intake.starter.profiles.SAMPLED_ROWS", 12_000)
    draw = np.random.default_rng(3)
    outcomes, coin = draw.integers(0, 2, (2, 20_000))
    chances = 1 / (1 + np.exp(1 - 2 * outcomes - draw.normal(size=20_000)))  # the two outcomes' mirror each other too
    data = values(starter(tmp_path, class_rows([0, 1], outcomes, chances), "s.parquet"))["data"]
    assert (data["label"], data["where"]) == ("died", '"class" = 1')
    data = values(starter(tmp_path, {"sex": coin, "class": outcomes, "prob": chances}, "s.parquet"))["data"]
    assert (data["label"], data.get("where")) == ("class", None)


def test_a_name_that_two_columns_share_is_never_proposed(tmp_path):
    rows = "".join(f"{y},{p},{sex},{sex},,\n" for y, p, sex in zip(Y, P, np.resize(list("abc"), SIZE), strict=True))
    assert list(aucs(tmp_path, starter(tmp_path, "y,p,group,group,,\n" + rows, event="1"))) == ["p"]
    with pytest.raises(InputError, match="two columns are named 'p'"):
        starter(tmp_path, "y,p,p,group,,\n" + rows)


def test_the_command_takes_an_encoding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "s.csv", pl.DataFrame({"décès": Y, "p": P}).write_csv().encode("cp1252"))
    assert all("--encoding" in rankcut("init", "s.csv", *options).err for options in ([], ["--encoding", "rot13"]))
    assert rankcut("init", "s.csv", "--encoding", "Windows-1252", "--event", 1).code == 0
    assert rankcut("check", "rankcut.yaml").code == 0


def test_a_column_that_cannot_be_read_is_passed_over(tmp_path):
    assert scores(starter(tmp_path, {"features": [[1.0]] * SIZE, "y": Y, "p": P}, "s.parquet")) == ["p"]


def test_a_file_sorted_by_label_shows_both_classes(tmp_path, monkeypatch):
    monkeypatch.setattr("rankcut.intake.starter.profiles.SAMPLED_ROWS", 100)
    assert "0 or 1" in starter(tmp_path, pl.DataFrame({"died": Y, "p": P}).sort("died"))


def test_the_command_takes_the_label_the_event_and_the_file_to_write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "in/s.csv", pl.DataFrame({"sex": SEX, "sepsis": Y, "risk": P}))
    done = rankcut("init", "in/s.csv", "--label", "SEX", "--event", "F", "--out", "configs/by sex.yaml")
    assert (done.code, done.folder) == (0, Path("configs/by sex.yaml"))
    data = values(done.folder.read_text())["data"]
    assert (data["path"], data["label"], data["event"]) == ("../in/s.csv", "sex", "F")
    assert rankcut("check", done.folder).code == 0
    for options, words in [(["--label", "sepsi"], "'sepsis'"), (["--label", "sex", "--event", "x"], "'F', 'M'")]:
        done = rankcut("init", "in/s.csv", *options)
        assert done.code == 2 and words in done.err
