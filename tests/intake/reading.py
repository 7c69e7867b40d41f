"""Short ways to lay out files, read them, and look at what came out."""

import polars as pl
import pytest

from rankcut import intake
from rankcut.errors import InputError
from tests.support import from_mapping

FOUR = "y,s\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n"
FOUR_SCORES = ([0.9, 0.4], [0.6, 0.1])
PER_CASE = [{"name": "c", "false_positive": 1, "false_negative": {"column": "amount"}}]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pl.DataFrame):
        writers = {".parquet": "write_parquet", ".arrow": "write_ipc", ".ndjson": "write_ndjson", ".csv": "write_csv"}
        getattr(content, (writers | {".arrows": "write_ipc_stream", ".xlsx": "write_excel"})[path.suffix])(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def job(folder, files, *, models=None, config=None, min_group=None, **data):
    """`files` is the content of scores.csv, or contents by name. The first is data.path unless that is given.

    A test that looks at groups of a row or two sets `min_group=0`.
    """
    files = files if isinstance(files, dict) else {"scores.csv": files}
    for name, content in files.items():
        write(folder / name, content)
    section = {"path": next(iter(files), None), "label": "y", "event": 1} | data
    values = {
        "report": {"title": "Test"},
        "data": {key: value for key, value in section.items() if value is not None},
        "models": models or [{"name": "m", "score": "s"}],
    }
    values |= {} if min_group is None else {"privacy": {"min_group": min_group}}
    return from_mapping(values | (config or {}), folder)


def read(folder, files, *, frame=None, **settings):
    with intake.read(job(folder, files, **settings), frame=frame) as rows:
        return rows


def refusal(folder, files, **settings):
    with pytest.raises(InputError) as caught:
        read(folder, files, **settings)
    return str(caught.value)


def non_events(sample):
    return sample.fold(lambda block: [block], list.__add__)


def by_class(sample, values):
    """`values` of each row: the events' and the non-events', in the order read."""
    return list(values(sample.events)), [value for block in non_events(sample) for value in values(block)]


def scores(rows, model="m"):
    return by_class(rows.sample, lambda block: block.scores[model].tolist())


def slices(rows, column):
    return by_class(rows.sample, lambda block: [rows.sample.slices[column][code] for code in block.slices[column]])


def excluded(rows):
    others = [*rows.data.excluded, *rows.data.unlabelled]
    assert rows.data.rows_read == rows.data.rows_used + sum(each.rows for each in others)
    return {each.reason: each.rows for each in rows.data.excluded}


def assert_same_numbers(found, expected, tolerance, at="results"):
    """Whole numbers and words exactly, and other numbers to the tolerance."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), at
        for key in expected:
            assert_same_numbers(found[key], expected[key], tolerance, f"{at}.{key}")
    elif isinstance(expected, list | tuple):
        assert len(found) == len(expected), at
        for index, (one, other) in enumerate(zip(found, expected, strict=True)):
            assert_same_numbers(one, other, tolerance, f"{at}[{index}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=tolerance, abs=tolerance), at
    else:
        assert found == expected, at


def numbers_of(results):
    return results.model_dump(include={"data", "ranking", "decision", "calibration", "stability", "outlook", "limits"})
