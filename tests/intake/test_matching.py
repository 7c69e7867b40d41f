"""Ids, models' own files, clusters and the choosing sample."""

import polars as pl
import pytest

from rankcut.intake import blocks
from tests.intake.reading import FOUR, by_class, excluded, non_events, read, refusal, scores

OWN = {"id": "id", "models": [{"name": "m", "path": "m.csv", "score": "s"}]}
CHOSEN = [{"name": "m", "score": "s", "threshold": "youden"}, {"name": "other", "score": "t", "threshold": 0.5}]
JUDGED = "id,y,s,t,g\n1,1,0.9,0,a\n2,0,0.1,0,a\n3,1,0.8,0,b\n4,0,0.2,0,b\n"


def test_ids_are_text(tmp_path):
    files = {"y.csv": "id,y\n007,1\n7,0\nNA,0\n", "m.csv": "s;ID\n0,2;NA\n0,1; 7\n0,9;007\n"}
    assert scores(read(tmp_path, files, **OWN)) == ([0.9], [0.1, 0.2])


@pytest.mark.parametrize("kind", [pl.Int32, pl.Float64, pl.Decimal(9, 2), pl.String])
def test_ids_match_across_types(tmp_path, kind):
    labels = pl.DataFrame({"id": pl.Series([10, 7]).cast(kind), "y": [1, 0]})
    assert scores(read(tmp_path, {"y.parquet": labels, "m.csv": "id,s\n7,0.1\n10,0.9\n"}, **OWN)) == ([0.9], [0.1])


def test_a_repeated_id_names_both_places_even_across_types(tmp_path):
    files = {"a.csv": "id,y,s\nK,1,1\n7,0,1\n", "b.parquet": pl.DataFrame({"id": [8, 7], "y": 0, "s": 1.0})}
    message = refusal(tmp_path, files, path=list(files), id="id")
    assert "b.parquet, row 2: the id '7' in column 'id' is also at a.csv, line 3" in message


def test_ids_need_be_unique_only_among_the_selected_rows(tmp_path):
    assert read(tmp_path, "id,y,s,k\n1,1,1,a\n2,0,1,a\n1,0,1,b\n", id="id", where="k = 'a'").data.rows_used == 2


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ("id,s\nA,1\nB,1\nB,2\n", "m.csv, line 4: the id 'B'"),
        ("id,s\nA,1\n", "y.csv, line 3: column 'id' is 'B', an id that m.csv lacks"),
        ("id,s\nA,1\nB,1\nC,1\n", "m.csv, line 4: column 'id' is 'C', an id that has no label"),
        ("id,s\nB,\nA,1\n", "m.csv, line 2: column 's' is empty"),
        ("id,s\nB,1\nA,x\n", "m.csv, line 3: column 's' is 'x'"),
        ("id,s\n", "m.csv is empty"),
    ],
)
def test_faults_in_an_own_file_are_placed_there(tmp_path, own, words):
    assert words in refusal(tmp_path, {"y.csv": "id,y\nA,1\nB,0\n", "m.csv": own}, **OWN)


def test_unmatched_ids_are_counted_by_reason(tmp_path):
    files = {
        "y.csv": "id,y,k\nA,1,1\nB,0,1\nC,0,1\nD,0,1\nE,0,2\n,0,1\n",
        "m.csv": "id,s,f\nA,0.9,1\nB,0.1,0\nD,0.3,0\nE,0.3,0\nX,0.5,0\n",
        "n.parquet": pl.DataFrame({"id": list("XCBA"), "s": pl.Series([1, 2, 3, 4], dtype=pl.Float32)}),
    }
    models = [
        *OWN["models"],
        {"name": "n", "path": "n.parquet", "score": "s"},
        {"name": "f", "path": "m.csv", "flag": "f"},
    ]
    rows = read(tmp_path, files, id="id", models=models, missing="exclude", where="k = 1")
    assert (scores(rows), scores(rows, "n"), rows.sample.score_bits["n"]) == (([0.9], [0.1]), ([4], [3]), 32)
    assert excluded(rows) == {
        "id not in m.csv": 1,
        "id not in n.parquet": 1,
        "missing id": 1,
        "not selected by data.where": 1,
        "scored, but id not in y.csv": 1,
    }
    roles = [(each.name, each.role) for each in rows.inputs]
    assert roles == [("y.csv", "labels"), ("m.csv", "scores of m and f"), ("n.parquet", "scores of n")]


def test_clusters_are_ascending_whole_and_numbered_whatever_the_row_order(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 4)
    frame = pl.DataFrame({"y": [int(n % 5 == 0) for n in range(40)], "c": [n * 3 % 7 for n in range(40)]})
    for rows in (frame, frame.reverse()):
        sample = read(tmp_path, {"s.parquet": rows.with_columns(s="c")}, cluster="c").sample
        numbers = by_class(sample, lambda block: block.cluster.tolist())
        assert numbers == by_class(sample, lambda block: block.scores["m"].tolist())
        assert numbers[1] == sorted(frame.filter(y=0)["c"])
        assert len(non_events(sample)) > 1
        assert sum(len(set(block.cluster)) for block in non_events(sample)) == 7


def test_a_choosing_sample_needs_only_the_chosen_scores_and_has_its_own_ledger(tmp_path):
    files = {"s.csv": JUDGED, "dev.csv": FOUR + "0,\n"}
    rows = read(tmp_path, files, models=CHOSEN, id="id", segments="g", choose_on="dev.csv", missing="exclude")
    assert by_class(rows.choosing_sample, lambda block: block.scores["m"]) == ([0.9, 0.4], [0.6, 0.1])
    assert (rows.choosing_data.rows_read, rows.choosing_data.rows_used, rows.data.rows_read) == (5, 4, 4)
    assert [each.name for each in rows.inputs] == ["s.csv", "dev.csv"]


def test_one_file_can_be_split_by_two_conditions(tmp_path):
    chooser = {"path": "scores.csv", "where": "g = 'b'"}
    rows = read(tmp_path, JUDGED, models=CHOSEN, id="id", where="g = 'a'", choose_on=chooser)
    assert (scores(rows), list(rows.choosing_sample.events.scores["m"])) == (([0.9], [0.1]), [0.8])


def test_the_judged_rows_cannot_choose(tmp_path):
    files = {"s.csv": JUDGED, "copy.csv": JUDGED, "dev.csv": "id,y,s\n9,1,0.9\n2,0,0.1\n"}
    assert "same bytes" in refusal(tmp_path, files, models=CHOSEN, choose_on="copy.csv")
    assert "dev.csv, line 3" in refusal(tmp_path, files, models=CHOSEN, id="id", choose_on="dev.csv")
