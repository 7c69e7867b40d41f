"""Delta tables are read through their log, and no other way leads into a table's folder."""

import base64
import json
import os
import shutil
import struct
import sys
from datetime import date, datetime

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from rankcut import intake
from rankcut.errors import RankcutError
from rankcut.intake.readers import columnar
from tests.cli.harness import project, rankcut, run_arguments
from tests.intake.reading import FOUR_SCORES, excluded, job, read, refusal, scores, slices, write

ROWS = pl.DataFrame({"y": [1, 1, 0, 0], "s": [0.9, 0.4, 0.6, 0.1]})
STALE = ROWS.with_columns(s=1 - pl.col("s"))
BASE85 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
Z85 = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


@pytest.fixture
def table(tmp_path):
    STALE.write_delta(tmp_path / "t")
    ROWS.write_delta(tmp_path / "t", mode="overwrite")
    return tmp_path / "t"


def commit(table, *actions):
    path = table / f"_delta_log/{DeltaTable(table).version() + 1:020}.json"
    path.write_text("\n".join(map(json.dumps, actions)))


def first_added(table):
    actions = map(json.loads, (table / f"_delta_log/{0:020}.json").read_text().splitlines())
    return next(action["add"] for action in actions if "add" in action)


def delete_by_vector(table, rows):
    """Delete rows of the first file as Databricks does: by a Roaring bitmap, here inline in the log."""
    bitmap = struct.pack(f"<IQIIIHHI{len(rows)}H", 1681511377, 1, 0, 12346, 1, 0, len(rows) - 1, 16, *rows)
    text = base64.b85encode(bitmap, pad=True).translate(bytes.maketrans(BASE85, Z85)).decode()
    vector = {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": len(bitmap), "cardinality": len(rows)}
    added = first_added(table)
    commit(table, {"remove": {"path": added["path"], "dataChange": True}}, {"add": added | {"deletionVector": vector}})


@pytest.mark.parametrize("path", ["t", "t/", "t*", "."])
def test_only_the_latest_version_is_read_and_it_is_recorded(tmp_path, table, path):
    rows = read(tmp_path, {}, path=path)
    assert scores(rows) == FOUR_SCORES
    ((name, version, reading),) = [(each.table, each.version, each.reading) for each in rows.inputs]
    assert (name, version) == ("t", 1) and "version 1" in reading


@pytest.mark.parametrize("mapping", [{}, {"delta.columnMapping.mode": "name"}])
def test_partitions_and_mapped_columns_come_from_the_log(tmp_path, mapping):
    rows = ROWS.with_columns(g=pl.Series(["a b%/", "007", None, "007"]), d=date(2026, 3, 1), unused=[1])
    rows.write_delta(tmp_path / "t", delta_write_options={"partition_by": ["g", "d"], "configuration": mapping})
    found = read(tmp_path, {}, path="t", segments="g", period={"column": "d", "every": "month"}, min_group=0)
    pairs = zip(sum(scores(found), []), sum(slices(found, "g"), []), strict=True)  # noqa: RUF017
    assert dict(pairs) == {0.9: "a b%/", 0.4: "007", 0.6: "(empty)", 0.1: "007"}
    assert found.sample.slices["d"] == ["2026-03"]


def table_of_files(folder, types, files, mapping="none", **options):
    """A table whose log is written by hand, so that its files may differ from it as an engine's older ones do."""
    mapped = [
        {"delta.columnMapping.id": n, "delta.columnMapping.physicalName": name} for n, name in enumerate(types, 1)
    ]
    fields = [
        {"name": name, "type": kind, "nullable": True, "metadata": {} if mapping == "none" else metadata}
        for (name, kind), metadata in zip(types.items(), mapped, strict=True)
    ]
    about = {"id": "1", "format": {"provider": "parquet", "options": {}}, "partitionColumns": []}
    about |= {"schemaString": json.dumps({"type": "struct", "fields": fields})}
    actions = [{"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}}]
    actions += [{"metaData": about | {"configuration": {"delta.columnMapping.mode": mapping}}}]
    folder.mkdir()
    for index, rows in enumerate(files):
        pq.write_table(rows, path := folder / f"{index}.parquet", **options)
        added = {"path": path.name, "size": path.stat().st_size, "partitionValues": {}, "modificationTime": 1}
        actions.append({"add": added | {"dataChange": True}})
    write(folder / f"_delta_log/{0:020}.json", "\n".join(map(json.dumps, actions)))


def with_ids(rows, *ids):
    table = rows.to_arrow()
    fields = [field.with_metadata({"PARQUET:field_id": str(n)}) for field, n in zip(table.schema, ids, strict=True)]
    return table.cast(pa.schema(fields))


def test_columns_that_are_mapped_by_id_are_found_by_id(tmp_path):
    types = {"y": "long", "s": "double", "g": "string"}
    renamed = with_ids(ROWS[:2].select("y", g="s", s=pl.lit("a")), 1, 2, 3)
    dropped_and_added_again = with_ids(ROWS[2:].with_columns(g=pl.lit("stale")), 1, 2, 9)
    table_of_files(tmp_path / "t", types, [renamed, dropped_and_added_again], "id")
    rows = read(tmp_path, {}, path="t", segments="g", min_group=0)
    assert (scores(rows), slices(rows, "g")) == (FOUR_SCORES, (["a", "a"], ["(empty)", "(empty)"]))
    assert "column mapping" in refusal(tmp_path, {}, path="t", config={"engine": "spark"})
    table_of_files(tmp_path / "u", types, [ROWS.to_arrow()], "id")
    assert "no field ids" in refusal(tmp_path, {}, path="u")


def test_older_files_are_read_in_the_tables_types(tmp_path):
    rows = ROWS.with_columns(s=pl.Series([0.75, 0.7, 0.6, 0.1]), t=datetime(2026, 3, 31, 23))
    files = [rows[:2].cast({"s": pl.Float32}).to_arrow(), rows[2:].to_arrow()]
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    table_of_files(tmp_path / "t", {"y": "long", "s": "double", "t": "timestamp"}, files, **options)
    found = read(tmp_path, {}, path="t", where="t = '2026-04-01 01:00+02:00'")
    assert scores(found) == ([0.75, 0.699999988079071], [0.6, 0.1])


def test_rows_that_a_deletion_vector_removes_are_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(columnar, "BLOCK_ROWS", 2)
    options = {"configuration": {"delta.enableDeletionVectors": "true"}, "partition_by": "g"}
    rows = pl.concat([STALE[:1], ROWS[:2], STALE[2:3], ROWS[2:]]).with_columns(g=pl.lit("a b"))
    rows.write_delta(tmp_path / "t", delta_write_options=options)
    delete_by_vector(tmp_path / "t", [0, 3])
    assert pl.read_delta(tmp_path / "t").drop("g").equals(ROWS)
    assert scores(read(tmp_path, {}, path="t")) == FOUR_SCORES
    assert "deletion vector" in refusal(tmp_path, {}, path="t", config={"engine": "spark"})


def test_a_column_that_was_added_later_is_missing_in_older_files(tmp_path):
    ROWS.rename({"s": "old"}).write_delta(tmp_path / "t")
    ROWS.write_delta(tmp_path / "t", mode="append", delta_write_options={"schema_mode": "merge"})
    rows = read(tmp_path, {}, path="t", missing="exclude")
    assert (scores(rows), excluded(rows)) == (FOUR_SCORES, {"missing score of m": 4})
    assert "which t does not have" in refusal(tmp_path, {}, path="t", label="absent")


@pytest.mark.parametrize("engine", ["local", "spark"])
@pytest.mark.parametrize("way", ["glob", "deep glob", "file", "partition", "link"])
def test_any_other_way_in_is_refused(tmp_path, way, engine):
    ROWS.with_columns(g=1).write_delta(tmp_path / "t", delta_write_options={"partition_by": "g"})
    (file,) = (tmp_path / "t").glob("g=1/*.parquet")
    (tmp_path / "link").symlink_to(file.parent)
    paths = {"glob": "t/*/*.parquet", "deep glob": "**/*.parquet", "file": str(file), "partition": "t/g=1"}
    if way == "deep glob":
        (tmp_path / "link").unlink()
    assert "belongs to a Delta table" in refusal(tmp_path, {}, path=paths.get(way, way), config={"engine": engine})


@pytest.mark.parametrize("path", ["t", "t/data", "t/data/*.parquet", "t/data/a.parquet", "."])
@pytest.mark.parametrize(
    ("marker", "kind"),
    [("metadata/00001-9f.metadata.json", "Iceberg"), ("metadata/v2.metadata.json", "Iceberg")],
)
def test_an_iceberg_folder_is_refused(tmp_path, path, marker, kind):
    assert f"{kind} table" in refusal(tmp_path, {"t/data/a.parquet": ROWS, f"t/{marker}": "{}"}, path=path)


def test_a_hudi_folder_is_refused_and_an_ordinary_metadata_folder_is_no_table(tmp_path):
    assert scores(read(tmp_path, {"a.parquet": ROWS, "metadata/notes.json": "{}"})) == FOUR_SCORES
    assert "Hudi table" in refusal(tmp_path, {"a.parquet": ROWS, ".hoodie/hoodie.properties": "x"})


def test_tables_that_cannot_be_read_say_why(tmp_path, table, monkeypatch):
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["new"], "writerFeatures": ["new"]}
    for name, action, words in [
        ("future", {"protocol": protocol}, "new"),
        ("clone", {"add": first_added(table) | {"path": (table / "x.parquet").as_uri()}}, "shallow clone"),
    ]:
        commit(shutil.copytree(table, tmp_path / name), action)
        assert words in refusal(tmp_path, {}, path=name)
    write(tmp_path / f"broken/_delta_log/{0:020}.json", "{")
    assert "cannot be read as a Delta table" in refusal(tmp_path, {}, path="broken")
    DeltaTable(table).delete()
    assert "has no rows" in refusal(tmp_path, {}, path="t")
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(RankcutError, match=r"rankcut\[delta\]"):
        read(tmp_path, {}, path="t")


def test_a_commit_during_the_run_does_not_disturb_it(tmp_path, table):
    with intake.read(job(tmp_path, {}, path="t")) as rows:
        STALE.write_delta(table, mode="overwrite")
    assert scores(rows) == FOUR_SCORES


def test_the_age_is_that_of_the_version_and_not_of_its_oldest_file(tmp_path, table):
    for path in table.glob("*.parquet"):
        os.utime(path, (0, 0))
    assert read(tmp_path, {}, path="t", max_age="1 day").data.rows_used == 4
    os.utime(table / f"_delta_log/{1:020}.json", (0, 0))
    assert "t was last changed" in refusal(tmp_path, {}, path="t", max_age="1 day")


def test_recomputing_reads_the_recorded_version(tmp_path, table):
    config = project(tmp_path, data={"path": str(table), "label": "y", "event": 1}, models={"name": "m", "score": "s"})
    run = rankcut(*run_arguments(config)).folder
    STALE.write_delta(table, mode="overwrite")
    assert rankcut("verify", run, "--recompute").code == 0
    moved = shutil.move(table, tmp_path / "archive/t")
    assert rankcut("verify", run, "--inputs", tmp_path / "archive").code == 0
    DeltaTable(moved).vacuum(retention_hours=0, dry_run=False, enforce_retention_duration=False)
    done = rankcut("verify", run, "--inputs", tmp_path / "archive")
    assert done.code == 5 and "VACUUM" in done.err


def test_a_commit_that_only_adds_a_deletion_vector_is_new_data(tmp_path):
    options = {"configuration": {"delta.enableDeletionVectors": "true"}}
    ROWS.write_delta(tmp_path / "t", delta_write_options=options)
    sections = {"data": {"path": "t", "label": "y", "event": 1}, "models": {"name": "m", "score": "s"}}
    config = project(tmp_path, report={"title": "T", "compare_with": "previous"}, **sections)

    def warns(month):
        return "Every input is the same" in rankcut(*run_arguments(config, "--as-of", f"2026-0{month}-01")).err

    assert [warns(1), warns(2)] == [False, True]
    delete_by_vector(tmp_path / "t", [0])
    assert not warns(3)
