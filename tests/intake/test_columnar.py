"""Parquet and Arrow files with the types that pandas, Spark and warehouses write."""

import io
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import chain

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from rankcut.intake import starter_config
from tests.intake.reading import FOUR_SCORES, read, refusal, scores, slices, write

FOUR = pa.table({"y": [1, 1, 0, 0], "s": [0.9, 0.4, 0.6, 0.1]})
ENDINGS = ["parquet", "arrow", "arrows"]
MONTHLY = {"column": "c", "every": "month"}
VECTOR = {"type": 1, "size": 2, "indices": [0], "values": [0.1, 0.9]}
AWKWARD = {
    "offset": pa.array([1] * 4, pa.timestamp("us", "+05:30")),
    "unknown zone": pa.array([1] * 4, pa.timestamp("us", "tzlocal()")),
    "nested offset": pa.array([[1]] * 4, pa.list_(pa.timestamp("us", "+05:30"))),
    "vector": pa.array([VECTOR] * 4),
    "map": pa.array([[("a", 1)]] * 4, pa.map_(pa.string(), pa.int8())),
    "list view": pa.array([[1]] * 4, pa.list_view(pa.int8())),
    "bytes": pa.array([b"\xff"] * 4),
}


def saved(table, ending, **options):
    content = io.BytesIO()
    if ending == "parquet":
        parquet.write_table(table, content, **options)
    else:
        with (pa.ipc.new_file if ending == "arrow" else pa.ipc.new_stream)(content, table.schema) as writer:
            writer.write_table(table, max_chunksize=2)
    return {f"s.{ending}": content.getvalue()}


def from_pandas(values):
    return pa.Table.from_pandas(FOUR.to_pandas().assign(c=values))


@pytest.mark.slow
@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_an_unused_column_never_decides_whether_a_file_opens(tmp_path, capfd, ending, kind):
    files = saved(FOUR.append_column("c", AWKWARD[kind]), ending)
    assert scores(read(tmp_path, files)) == FOUR_SCORES
    if kind != "offset":
        assert "column 'c'" in refusal(tmp_path, files, segments="c")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("ending", ENDINGS)
def test_unused_columns_may_share_a_name(tmp_path, ending):
    assert scores(read(tmp_path, saved(FOUR.append_column("c", FOUR["y"]).append_column("c", FOUR["s"]), ending)))[0]
    assert "both named" in refusal(tmp_path, saved(FOUR.append_column("s", FOUR["y"]), ending))


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(("zone", "months"), [("+05:30", "1222"), ("-03:30", "1112"), ("Asia/Kolkata", "1222")])
def test_a_time_falls_in_the_period_of_its_own_offset(tmp_path, ending, zone, months):
    times = [datetime(2026, *at, tzinfo=UTC) for at in [(1, 31, 18, 29), (1, 31, 18, 30), (2, 1, 3, 29), (2, 1, 3, 30)]]
    rows = read(
        tmp_path, saved(FOUR.append_column("c", pa.array(times, pa.timestamp("ns", zone))), ending), period=MONTHLY
    )
    assert list(chain(*slices(rows, "c"))) == [f"2026-0{month}" for month in months]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    ("frequency", "every"), [("M", "month"), ("Q", "quarter"), ("Y", "year"), ("W", "week"), ("D", "week")]
)
def test_pandas_periods_fall_where_their_dates_do(tmp_path, ending, frequency, every):
    days, period = (
        pd.to_datetime(["1969-12-28", "2026-01-04", "2026-01-05", "2026-12-31"]),
        {"column": "c", "every": every},
    )
    expected = slices(read(tmp_path, saved(from_pandas(days), ending), period=period), "c")
    assert slices(read(tmp_path, saved(from_pandas(days.to_period(frequency)), ending), period=period), "c") == expected


def test_a_pandas_frame_with_periods_offsets_and_uuids(tmp_path):
    times = pd.to_datetime(["2026-01-31 23:00+05:30"] * 2 + ["2026-02-01 01:00+05:30"] * 2)
    frame = FOUR.to_pandas().assign(id=[uuid.UUID(int=number) for number in range(4)])
    for column in (times, times.tz_localize(None).to_period("M")):
        rows = read(tmp_path, {}, path="frame", frame=frame.assign(c=column), period=MONTHLY, id="id")
        assert slices(rows, "c") == (["2026-01"] * 2, ["2026-02"] * 2)


@pytest.mark.parametrize("kind", [kind for kind in AWKWARD if kind != "bytes"])
def test_a_first_config_passes_over_columns_that_cannot_be_read(tmp_path, kind):
    write(tmp_path / "s.parquet", saved(FOUR.append_column("c", AWKWARD[kind]), "parquet")["s.parquet"])
    assert "score: s" in starter_config(tmp_path / "s.parquet", tmp_path)


def test_fiscal_periods_are_not_taken_for_calendar_ones(tmp_path):
    files = saved(from_pandas(pd.period_range("2026Q1", periods=4, freq="Q-MAR")), "parquet")
    assert "'Q-MAR'" in refusal(tmp_path, files, period={"column": "c", "every": "quarter"})


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("closed", ["left", "right"])
def test_pandas_intervals_are_segments_as_pandas_prints_them(tmp_path, ending, closed):
    bands = pd.IntervalIndex.from_breaks([0, 0.5, 2, 10, 50], closed=closed)
    assert list(
        chain(*slices(read(tmp_path, saved(from_pandas(bands), ending), segments="c", min_group=0), "c"))
    ) == list(map(str, bands))


@pytest.mark.parametrize("ending", ["arrow", "arrows"])
def test_bands_from_pandas_cut(tmp_path, ending):
    bands = pd.cut([1, 60, 70, 200], [0, 50, 100])
    rows = read(tmp_path, saved(from_pandas(bands), ending), segments="c", min_group=0)
    assert slices(rows, "c") == (["(0, 50]", "(50, 100]"], ["(50, 100]", "(empty)"])


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16)])
def test_uuids_match_their_text(tmp_path, ending, kind):
    ids = [uuid.UUID(int=1), *(uuid.uuid5(uuid.NAMESPACE_OID, name) for name in "abc")]
    files = saved(FOUR.append_column("id", pa.array([each.bytes for each in ids], kind)), ending)
    files["m.csv"] = "id,p\n" + "".join(f"{each},{number}\n" for number, each in reversed(list(enumerate(ids))))
    rows = read(tmp_path, files, id="id", models=[{"name": "m", "path": "m.csv", "score": "p"}])
    assert scores(rows) == ([0, 1], [2, 3])


def test_text_stored_as_bytes(tmp_path):
    files = saved(FOUR.append_column("c", pa.array(["Zürich".encode()] * 2 + [b"sixteen letters!", None])), "parquet")
    assert slices(read(tmp_path, files, segments="c", min_group=0), "c") == (
        ["Zürich"] * 2,
        ["sixteen letters!", "(empty)"],
    )


@pytest.mark.parametrize("kind", [pa.decimal32(3, 2), pa.decimal128(3, 2), pa.decimal256(60, 50)])
def test_decimals_of_any_width(tmp_path, kind):
    table = FOUR.set_column(1, "s", pa.array([Decimal(str(value)) for value in FOUR["s"].to_pylist()], kind))
    assert scores(read(tmp_path, saved(table, "parquet"))) == FOUR_SCORES


def test_a_spark_vector_as_the_score_gets_advice(tmp_path):
    assert "vector_to_array" in refusal(tmp_path, saved(FOUR.set_column(1, "s", AWKWARD["vector"]), "parquet"))


def test_int96_times_reach_the_year_9999(tmp_path):
    times = pa.array([datetime(9999, 12, 31), datetime(2026, 1, 1), datetime(1, 1, 1), datetime(2262, 5, 1)])
    files = saved(FOUR.append_column("c", times), "parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert slices(read(tmp_path, files, period=MONTHLY), "c") == (["9999-12", "2026-01"], ["0001-01", "2262-05"])


@pytest.mark.slow
def test_an_arrow_stream_cut_anywhere_is_refused(tmp_path):
    (content,) = saved(FOUR.append_column("c", pa.array([date(2026, 1, 1)] * 4)), "arrows").values()
    for end in range(4, len(content), 4):
        assert "cut off" in refusal(tmp_path, {"s.arrows": content[:end]})
    assert "several Arrow streams" in refusal(tmp_path, {"s.arrows": content * 2})


@pytest.mark.parametrize(("written", "named"), [("arrows", "s.arrow"), ("arrow", "s.arrows")])
def test_either_arrow_layout_may_have_either_ending(tmp_path, written, named):
    assert scores(read(tmp_path, {named: saved(FOUR, written)[f"s.{written}"]})) == FOUR_SCORES


@pytest.mark.slow
@pytest.mark.parametrize("new_writer", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("compression", [None, "zstd"])
def test_a_corrupt_length_in_an_arrow_file_is_refused_and_aborts_nothing(tmp_path, new_writer, compression):
    table, saved = pa.table({"y": [1, 0] * 111, "s": [0.9, 0.1] * 111}), io.BytesIO()
    with new_writer(saved, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write(table)
    length, corrupt = ((222 * 8 + more).to_bytes(8, "little") for more in (0, 1 << 50))  # of a column's buffer
    assert length in saved.getvalue()
    assert "damaged" in refusal(tmp_path, {"s.arrow": saved.getvalue().replace(length, corrupt)})


def test_a_corrupt_parquet_file_that_polars_cannot_scan_is_refused(tmp_path):
    offset = pa.array([0] * 4, pa.timestamp("us", tz="+05:30"))
    parquet.write_table(pa.table({"y": [1, 1, 0, 0], "s": [0.9, 0.4, 0.6, 0.1], "z": offset}), saved := io.BytesIO())
    content = saved.getvalue()
    assert "damaged" in refusal(tmp_path, {"s.parquet": content[:4] + b"\x7f" * 40 + content[44:]})
