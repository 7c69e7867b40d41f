import gzip
import json

import pandas as pd
import pytest

from rankcut.intake.readers import ndjson, text
from tests.intake.reading import FOUR_SCORES, read, refusal, scores, slices

RECORDS = [{"y": y, "s": s, "note": ["é", {"],": None}]} for y, s in [(1, 0.9), (1, 0.4), (0, 0.6), (0, 0.1)]]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("size", [7, 1 << 20])
def test_an_array_of_records(tmp_path, monkeypatch, indent, size):
    monkeypatch.setattr(text, "CHUNK_BYTES", size)
    monkeypatch.setattr(ndjson, "ARRAY_BATCH_RECORDS", 3)
    content = ("\ufeff " + json.dumps(RECORDS, indent=indent, ensure_ascii=False) + "\r\n").encode()
    assert scores(read(tmp_path, {"s.json": content})) == FOUR_SCORES
    assert scores(read(tmp_path, {"s.json.gz": gzip.compress(content)})) == FOUR_SCORES
    assert "s.json, record 4: column 's'" in refusal(tmp_path, {"s.json": content.replace(b"0.1", b'"low"')})


@pytest.mark.slow
def test_an_array_cut_anywhere_is_refused(tmp_path):
    content = json.dumps([{"y": 1, "s": 0.9}, {"y": 0, "s": 0.1}, {"y": 0, "s": 0.2}])
    for end in range(1, len(content)):
        assert "cut off" in refusal(tmp_path, {"s.json": content[:end]})
    assert "record 4" in refusal(tmp_path, {"s.json": content + content})
    assert "no rows" in refusal(tmp_path, {"s.json": "[]"})


@pytest.mark.parametrize("orient", ["columns", "split", "index", "values", "table"])
def test_other_shapes_of_json_are_told_the_right_one(tmp_path, orient):
    content = pd.DataFrame({"y": [1, 0], "s": [0.9, 0.1]}).to_json(orient=orient)
    assert 'orient="records"' in refusal(tmp_path, {"s.json": content})


@pytest.mark.parametrize("line", ['{"y":1,"s":0.5}{"y":0,"s":0.5}', '{"y":1,"s":0.5} x', "null", '{"y":1,\n"s":0.5}'])
def test_each_line_is_one_record(tmp_path, line):
    content = '{"y":1,"s":0.9}\n{"y":0,"s":0.1}\n' * 600 + line + "\n"
    assert "line 1201" in refusal(tmp_path, {"s.ndjson": content}, missing="exclude")


def test_a_key_may_first_occur_late(tmp_path):
    rows = [{"y": 1, "s": 0.9, "note": "x" * 300}] * 1100 + [{"y": 0, "s": 0.1, "g": "late"}]
    found = read(tmp_path, {"s.jsonl": "\n".join(map(json.dumps, rows))}, segments="g", min_group=0)
    assert slices(found, "g") == (["(empty)"] * 1100, ["late"])
