"""Whatever the text, the records read are those that Python's `csv` module finds, or the file is refused."""

import csv
import io
import random

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from rankcut.errors import InputError
from rankcut.intake.readers import delimited, text
from rankcut.intake.readers.delimited import bitmaps, careful, fast
from rankcut.intake.readers.delimited.layout import CsvLayout
from rankcut.intake.readers.delimited.quoting import Quoting
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.files import InputFile
from tests.intake.reading import FOUR, FOUR_SCORES, excluded, read, refusal, scores, slices

PIECES = ['"', '"', '""', ",", "\n", " ", "\\", '\\"', "a", "é", "1", "0.5", "e3", "\t", "\0", "\ufeff", "#", "nan"]
noise = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
field = st.one_of(
    st.sampled_from(["", "1", "0.25", "x"]), noise.map(lambda value: '"' + value.replace('"', '""') + '"')
)
regular = st.lists(st.tuples(field, field, field).map(",".join) | st.just(""), max_size=6).map("\n".join)
many = settings(max_examples=150, suppress_health_check=list(HealthCheck))


@st.composite
def damaged(draw):
    content = draw(regular)
    for inserted in draw(st.lists(noise, max_size=2)):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + inserted + content[at + draw(st.integers(0, 1)) :]
    return content + "\n"


def csv_records(content, **dialect):
    """Each record that is not blank, after the line on which it starts."""
    reader, line, found = csv.reader(io.StringIO(content, newline=""), skipinitialspace=True, **dialect), 0, []
    for fields in reader:
        if "".join(fields).strip():
            found.append((line, *(value.strip() for value in fields)))
        line = reader.line_num
    return found


@pytest.mark.slow
@many
@given(damaged(), st.sampled_from([{"a": 0, "b": 1, "c": 2}, {"b": 1}, {"c": 2, "a": 0}]), st.booleans())
@example('1,2,"27\\" screen"\n1,2,desk\n1,2,"24\\" screen"\n', {"a": 0}, False)
@example('1,2,"0"b,c"\n', {"c": 2}, False)
@example("1,2,3,\n1,2\n", {"a": 0}, True)
@example('1,"",3\n1,0.5e3x,3\n', {"b": 1}, True)
def test_the_fast_path_gives_the_records_of_the_csv_module_or_declines(content, places, as_numbers):
    layout = CsvLayout(",", 1, 1, 3, 3, places, "point", False)
    parsed = fast.parse(content.encode(), layout, frozenset(places if as_numbers else ()))
    if parsed is None:
        return
    expected = csv_records(content, strict=True)
    assert {len(record) for record in expected} <= {4}
    assert list(parsed[1]) == [record[0] for record in expected]
    for name, place in places.items():
        for value, record in zip(parsed[0][name], expected, strict=True):
            written = record[place + 1]
            assert repr(value) == repr(float(written)) if isinstance(value, float) else (value or "").strip() == written


def test_bitmaps_agree_with_plain_counting(monkeypatch):
    monkeypatch.setattr(bitmaps, "STEP_BYTES", 128)
    for size in (1, 63, 64, 65, 1000):
        data = bytes(random.Random(size).choices(b"ab", k=size))
        is_a, found = np.frombuffer(data, np.uint8) == ord("a"), bitmaps.find(data, ord("a"))
        assert bitmaps.positions(bitmaps.following(found)).tolist() == (np.flatnonzero(is_a) + 1).tolist()
        assert bitmaps.count_before(found, np.arange(size + 1)).tolist() == [0, *is_a.cumsum()]
        third = bytes(np.where(is_a & (is_a.cumsum() % 3 == 0), 1, 0).tolist())
        assert bitmaps.is_every_nth(bitmaps.find(third, 1), found, 3)
        assert size == 1 or not bitmaps.is_every_nth(bitmaps.find(b"\0".join(third.rsplit(b"\1", 1)), 1), found, 3)
        odd = bitmaps.positions(bitmaps.odd_so_far(found))
        assert odd[odd < size].tolist() == np.flatnonzero(is_a.cumsum() % 2).tolist()


@pytest.mark.slow
@many
@given(regular)
def test_the_fast_path_takes_every_regular_chunk(content):
    layout = CsvLayout(",", 1, 1, 3, 3, {"a": 0}, "point", False)
    assert fast.parse(f"1,2,3\n{content}\n".encode(), layout, frozenset()) is not None


@pytest.mark.slow
@many
@given(damaged(), st.sampled_from([5, 1 << 20]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_file_gives_the_records_of_the_csv_module_or_is_refused(tmp_path, monkeypatch, content, chunk, line_end):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    content = "a,b,c\n1,2,3\n1,2,3\n" + content
    (tmp_path / "s.csv").write_text(content, encoding="utf-8", newline=line_end)
    try:
        table = delimited.open_table(InputFile("s.csv", tmp_path / "s.csv"), ReadRequest(dict.fromkeys("abc", "")))
        batches = [load() for load in table.loaders()]
    except InputError as error:
        assert "s.csv, line" in str(error)
        return
    found = [
        (int(batch["a"].place(row).split()[-1]) - 1, *((batch[name].values[row] or "").strip() for name in "abc"))
        for batch in batches
        for row in range(len(batch["a"].values))
    ]
    if "backslash" in table.reading:
        content = content.replace("\\\\", "\1").replace('\\"', '""').replace("\1", "\\\\")
    assert found == csv_records(content)[1:]


@many
@given(st.lists(st.sampled_from(['"', '"', ",", "\n", " ", "a"]), max_size=30).map("".join))
def test_a_chunk_ends_where_the_csv_module_ends_a_record(monkeypatch, content):
    monkeypatch.setattr("rankcut.intake.readers.delimited.quoting.FIRST_SEARCH_BYTES", 2)
    lines = io.StringIO(content + "end").readlines()
    reader = csv.reader(lines, skipinitialspace=True)
    ends = [0, *(len("".join(lines[: reader.line_num])) for _ in reader)]
    assert Quoting(",").last_record_end(content.encode()) == ends[-2]


@pytest.mark.parametrize("chunk", [200, 1 << 20])
@pytest.mark.parametrize("dialect", [{}, {"doublequote": False, "escapechar": "\\", "quoting": csv.QUOTE_NONNUMERIC}])
def test_quotes_inside_values_lose_no_row(tmp_path, monkeypatch, chunk, dialect):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    monkeypatch.delattr(careful, "parse")
    items, generator = ['27" screen', '24"', "desk", 'a "b", c', "two\nlines"], random.Random(1)
    rows = [(number % 2, number, "desk" if number < 100 else generator.choice(items)) for number in range(500)]
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows([("y", "s", "item"), *rows])
    found = read(tmp_path, saved.getvalue(), segments="item")
    assert slices(found, "item") == tuple([item for y, _, item in rows if y == side] for side in (1, 0))
    assert ("escaped with a backslash" in found.inputs[0].reading) == bool(dialect)


def test_a_backslash_before_a_closing_quote_is_no_escape(tmp_path):
    rows = read(tmp_path, 'y,s,g\n1,0.9,"C:\\"\n0,0.1,"D:\\"\n', segments="g", min_group=0)
    assert slices(rows, "g") == (["C:\\"], ["D:\\"])


@pytest.mark.slow
def test_inch_marks_beside_quoted_line_ends_survive_any_chunking(tmp_path, monkeypatch):
    for size in range(8, 40):
        monkeypatch.setattr(text, "CHUNK_BYTES", size)
        content = 'y,s,n\n1,0.9,27" screen\n1,0.4,"a\nb\nc"\n0,0.6,24" screen\n0,0.1,"x"" ,y"\n'
        assert slices(read(tmp_path, content, segments="n", min_group=0), "n")[1] == ['24" screen', 'x" ,y']


@pytest.mark.parametrize(
    "content",
    [
        '"y"\t"s"\n"1"\t1\t0.9\n"2"\t1\t0.4\n"3"\t0\t0.6\n"4"\t0\t0.1\n',
        '"y";"s"\n"d";1;0,9\n"b";1;0,4\n"a";0;0,6\n"c";0;0,1\n',
        '"","y","s"\n"1",1,0.9\n"2",1,0.4\n"3",0,0.6\n"4",0,0.1\n',
        "id,y,s\n1,1,0.9,\n2,1,0.4,\n3,0,0.6,\n4,0,0.1,\n",
        "id,y,s\n--,-,-\n0,1,0.9\n1,1,0.4\n2,0,0.6\n3,0,0.1\n",
        " y |  s  \n---+-----\n 1 | 0.9\n 1 | 0.4\n 0 | 0.6\n 0 | 0.1\n",
        "y,s,note\n1,0.9," + "x" * 300_000 + '\n1,0.4,5" nail\n0,0.6,"' + "a\n" * 5000 + '"\n0,0.1,\n',
    ],
    ids=range(7),
)
def test_files_from_r_and_database_clients(tmp_path, content):
    assert scores(read(tmp_path, content)) == FOUR_SCORES


@pytest.mark.parametrize(
    "content",
    [
        "flag\ty\tage\ts\tnote\n1\t1\t1\t50\t0.9\t\n2\t0\t1\t30\t0.4\t\n3\t1\t0\t60\t0.6\t\n",
        '"flag","y","age","s","note"\n"7",1,1,50,0.9,""\n"3",0,0,30,0.4,""\n',
        "y\ts\n1\t1\t0.9\n2\t0\t0.4\n",
        "id,y,s\n1,1,0,9\n2,0,0,1\n",
    ],
)
def test_an_extra_field_that_may_be_row_names_is_never_guessed_at(tmp_path, content):
    assert "row names" in refusal(tmp_path, content)


@pytest.mark.parametrize("missing", [".", ".a", "#DIV/0!"])
def test_a_sas_dot_or_an_error_is_missing_in_any_column(tmp_path, missing):
    content = f"y,s,d\n1,0.9,2026-01\n0,0.1,2026-01\n{missing},0.5,2026-01\n1,{missing},2026-01\n1,0.5,{missing}\n"
    rows = read(tmp_path, content, missing="exclude", period={"column": "d", "every": "month"})
    assert excluded(rows) == {"missing label": 1, "missing score of m": 1, "missing date": 1}


@pytest.mark.parametrize(
    "files",
    [
        {"s.csv": "name,account,y,s\nA,1,1,0.9\nDoe, J,ACC-99120,1,0.9\n"},
        {"s.csv": 'name,account,y,s\nA,1,1,0.9\n"Doe" J,ACC-99120,1,0.9\n'},
        {"s.csv": "Doe,ACC-99120,1,0.9\nRoe,ACC-99121,0,0.1\n"},
        {"s.csv": "Doe,ACC-99120,y,0.9\nRoe,ACC-99121,n,0.1\n"},
        {"s.ndjson": '{"y":1,"s":0.9}\n{"name":"Doe","account":"ACC-99120","y":1,'},
        {"s.json": '[{"y":1,"s":0.9},{"name":"Doe","account":"ACC-99120","y":1,'},
    ],
)
def test_a_message_never_quotes_a_column_that_the_config_does_not_name(tmp_path, files):
    message = refusal(tmp_path, files)
    assert next(iter(files)) in message and "oe" not in message.replace("does", "") and "ACC" not in message


@pytest.mark.parametrize(
    ("name", "start"), [("s.csv", ""), ("s.csv", FOUR), ("s.csv", FOUR * 300 + '1,"'), ("s.ndjson", '{"y":"')]
)
def test_an_endless_row_is_refused_without_reading_on(tmp_path, monkeypatch, name, start):
    monkeypatch.setattr("rankcut.config.bounds.RECORD_BYTES", 1 << 20)
    monkeypatch.setattr(text, "CHUNK_BYTES", 1 << 16)
    blocks, sizes = text.TextFile.blocks, []
    monkeypatch.setattr(text.TextFile, "blocks", lambda *a: (sizes.append(len(b)) or b for b in blocks(*a)))
    content = start.replace("\ny,s", "") + ("x\n" if start.endswith(',"') else "xx") * (4 << 20)
    assert "longer than 1 MiB" in refusal(tmp_path, {name: content})
    assert sum(sizes) < 3 << 20
