"""SAS, Stata and SPSS files, written by other libraries than the one that reads them; and data.format."""

import sys
from datetime import date

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from rankcut.errors import RankcutError
from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import FOUR, FOUR_SCORES, excluded, job, read, refusal, scores, slices, write
from tests.intake.sas7bdat import PAGE, write_sas7bdat

ROWS = {"y": [1.0, 1.0, 0.0, 0.0], "s": [0.9, 0.4, 0.6, 0.1]}
WRITERS = {".xpt": pyreadstat.write_xport, ".dta": pyreadstat.write_dta, ".sav": pyreadstat.write_sav}
FORMATS = {".sas7bdat": "sas", ".xpt": "xpt", ".dta": "stata", ".sav": "spss"}
DAY = (date(2026, 8, 15) - date(1960, 1, 1)).days
SPSS_SECOND = (date(2026, 8, 1) - date(1582, 10, 14)).days * 86_400


def save(folder, ending, columns=None, **options):
    path, columns = folder / f"s{ending}", ROWS | (columns or {})
    if ending == ".sas7bdat":
        write_sas7bdat(path, columns, options.get("variable_format"))
    else:
        WRITERS[ending](pd.DataFrame(columns), path, **options)
    return path.name


@pytest.mark.parametrize("ending", FORMATS)
def test_each_format_is_read_by_its_ending_or_by_data_format(tmp_path, ending):
    name = save(tmp_path, ending)
    assert scores(read(tmp_path, {}, path=name)) == FOUR_SCORES
    (tmp_path / name).rename(tmp_path / "export")
    assert scores(read(tmp_path, {}, path="export", format=FORMATS[ending])) == FOUR_SCORES


def test_the_tests_own_sas_file_is_one_that_another_reader_accepts(tmp_path):
    name = save(tmp_path, ".sas7bdat", {"s": [0.9, "A", 0.6, 0.1]})
    assert pyreadstat.read_sas7bdat(tmp_path / name, user_missing=True)[0]["s"].tolist() == [0.9, "A", 0.6, 0.1]


@pytest.mark.parametrize(
    ("ending", "gaps", "options"),
    [
        (".sas7bdat", ["A", "_"], {}),
        (".sas7bdat", [".", "Z"], {}),
        (".xpt", [None, None], {}),
        (".dta", ["a", "z"], {"missing_user_values": {"y": ["a"], "s": ["z"]}}),
        (".sav", [9.0, -99.0], {"missing_ranges": {"y": [9], "s": [{"lo": -100, "hi": -1}]}}),
    ],
)
def test_special_missing_values_are_missing(tmp_path, ending, gaps, options):
    name = save(tmp_path, ending, {"y": [*ROWS["y"], gaps[0], 1.0], "s": [*ROWS["s"], 0.5, gaps[1]]}, **options)
    rows = read(tmp_path, {}, path=name, missing="exclude")
    assert (scores(rows), excluded(rows)) == (FOUR_SCORES, {"missing label": 1, "missing score of m": 1})
    assert f"{name}, row 5" in refusal(tmp_path, {}, path=name)


def test_a_special_missing_value_in_a_transport_file(tmp_path):
    path = tmp_path / save(tmp_path, ".xpt", {"s": [0.9, 0.4, 0.6, None]})
    path.write_bytes(path.read_bytes().replace(b"." + bytes(7), b"B" + bytes(7)))
    assert excluded(read(tmp_path, {}, path=path.name, missing="exclude")) == {"missing score of m": 1}


@pytest.mark.parametrize("ending", [".dta", ".sav"])
@pytest.mark.parametrize("event", ["1", "Bad"])
def test_value_labels_name_segments_and_the_event_while_where_and_scores_use_codes(tmp_path, ending, event):
    labels = {"y": {0: "good", 1: "bad"}, "g": {1: "north", 2: "south", 3: "south"}, "s": {4: "top"}}
    columns = {"y": [1, 1, 0, 0, 0], "s": [4, 3, 2, 1, 1], "g": [1, 2, 3, 4, 5]}
    name = save(tmp_path, ending, columns, variable_value_labels=labels)
    rows = read(tmp_path, {}, path=name, event=event, segments="g", where="g < 5", min_group=0)
    assert scores(rows) == ([4, 3], [2, 1])
    assert slices(rows, "g") == (["north", "south (2)"], ["south (3)", "4"])


def test_value_labels_name_the_grades_in_a_models_own_file(tmp_path):
    name = save(
        tmp_path, ".dta", {"id": [1, 2, 3, 4], "g": [1, 2, 1, 2]}, variable_value_labels={"g": {1: "A", 2: "B"}}
    )
    model = {"name": "m", "score": "s", "probability": True, "grade": "g", "path": name}
    rows = read(tmp_path, "id,y\n1,1\n2,1\n3,0\n4,0\n", id="id", models=[model], min_group=0)
    assert list(rows.sample.slices.values()) == [["A", "B"]]


@pytest.mark.parametrize(("version", "order"), [(117, "<"), (118, "<"), (119, "<"), (118, ">"), (119, ">")])
def test_long_text_in_a_stata_file(tmp_path, version, order):
    texts = [f"GSO {row % 200}" if row % 7 else "" for row in range(300)]
    rows = pd.DataFrame({"y": [1] * 299 + [0], "s": 0.5, "other": "x", "g": texts})
    rows.to_stata(tmp_path / "s.dta", version=version, byteorder=order, convert_strl=["other", "g"])
    if (version, order) == (119, ">"):
        assert "format 118" in refusal(tmp_path, {}, path="s.dta", segments="g")
        return
    found = slices(read(tmp_path, {}, path="s.dta", segments="g", min_group=0), "g")
    assert found[0] + found[1] == [text or "(empty)" for text in texts]


def test_an_event_that_is_one_codes_number_and_anothers_label_is_refused(tmp_path):
    name = save(tmp_path, ".dta", {"y": [2, 2, 1, 1]}, variable_value_labels={"y": {1: "0", 2: "1"}})  # an R factor
    assert "or to '2' for the second" in refusal(tmp_path, {}, path=name)
    assert scores(read(tmp_path, {}, path=name, event=2)) == FOUR_SCORES


@pytest.mark.parametrize(
    ("ending", "shown_as", "count", "month"),
    [
        *((".xpt", name, DAY, "2026-08") for name in ["DATE9.", "YYMMDD10.", "MONYY7.", "E8601DA.", "NLDATE."]),
        *((".xpt", name, DAY * 86_400 + 5, "2026-08") for name in ["DATETIME20.", "E8601DT.", "NLDATM."]),
        *((".sas7bdat", name, DAY, "2026-08") for name in ["DATE", "B8601DA"]),
        *((".dta", name, DAY, "2026-08") for name in ["%td", "%tdCCYY-NN-DD", "%-td"]),
        *(
            (".dta", name, DAY * 86_400_000 + 5, "2026-08")
            for name in [
                "%tc",
                "%tC",
                "%-tc",
                "%tcCCYY-NN-DD_HH:MM:SS",
                "%tCDDmonCCYY_hh:MM_am",
                "%tcCCYY",
                "%-tcHH:MM",
            ]
        ),
        *((".dta", name, 66 * 12 + 7, "2026-08") for name in ["%tmCCYY-NN", "%tmMon_CCYY"]),
        *((".dta", name, 66 * 12 + 7, "2026-08") for name in ["%tm", "%-tm"]),
        (".dta", "%tm", -1, "1959-12"),
        (".dta", "%tw", 66 * 52 + 32, "2026-08"),
        (".dta", "%tq", 66 * 4 + 2, "2026-07"),
        (".dta", "%th", 66 * 2 + 1, "2026-07"),
        (".dta", "%ty", 2026, "2026-01"),
        *((".sav", name, SPSS_SECOND, "2026-08") for name in ["DATE11", "DATETIME20", "MOYR8", "QYR8", "WKYR10"]),
    ],
)
def test_dates(tmp_path, ending, shown_as, count, month):
    name = save(tmp_path, ending, {"d": [float(count)] * 4}, variable_format={"d": shown_as})
    rows = read(tmp_path, {}, path=name, period={"column": "d", "every": "month"}, where=f"d >= '{month}-01'")
    assert rows.sample.slices == {"d": [month]}


def test_a_stata_float_meets_its_threshold(tmp_path):
    pd.DataFrame({"y": [1, 0], "s": [0.7, 0.1]}).astype("float32").to_stata(tmp_path / "s.dta")
    results = evaluate(job(tmp_path, {}, path="s.dta", models=[{"name": "m", "score": "s", "threshold": 0.7}]))
    assert next(rule.tp for rule in results.decision.rules if rule.name == "m") == 1


@pytest.mark.parametrize(
    ("ending", "options", "lost"),
    [
        *((ending, {}, 4000) for ending in FORMATS),
        (".sav", {"row_compress": True}, 800),
        (".xpt", {}, 160),
        (".xpt", {"file_format_version": 5}, 100),
    ],
)
def test_a_cut_file_is_refused(tmp_path, ending, options, lost):
    path = tmp_path / save(tmp_path, ending, {name: values * 60 for name, values in ROWS.items()}, **options)
    path.write_bytes(path.read_bytes()[:-lost])
    assert "cut off" in refusal(tmp_path, {}, path=path.name)


def test_a_sas_data_set_with_rows_marked_as_deleted_is_refused(tmp_path):
    path = tmp_path / save(tmp_path, ".sas7bdat")
    content = bytearray(path.read_bytes())
    content[-PAGE + 16] |= 0x80
    path.write_bytes(content)
    assert "DATA step" in refusal(tmp_path, {}, path=path.name)


def test_a_transport_file_with_two_data_sets_is_refused(tmp_path):
    path = tmp_path / save(tmp_path, ".xpt", file_format_version=5)
    path.write_bytes(path.read_bytes() + path.read_bytes()[240:])
    assert "several data sets" in refusal(tmp_path, {}, path=path.name)


@pytest.mark.parametrize("ending", FORMATS)
def test_another_format_under_the_ending_is_refused(tmp_path, ending):
    assert "another format" in refusal(tmp_path, {f"s{ending}": FOUR * 100})


def test_a_missing_library_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars_readstat", None)
    with pytest.raises(RankcutError, match=r"rankcut\[sas\]"):
        read(tmp_path, {}, path=save(tmp_path, ".dta"))


@pytest.mark.parametrize(
    ("ending", "stated"),
    [(".parquet", "parquet"), (".arrow", "arrow"), (".arrows", "arrow"), (".ndjson", "ndjson"), (".xlsx", "excel")],
)
def test_data_format_reads_a_folder_of_files_without_endings(tmp_path, ending, stated):
    write(tmp_path / f"t/part{ending}", pl.DataFrame(ROWS))
    (tmp_path / f"t/part{ending}").rename(tmp_path / "t/000000_0")
    assert "data.format" in refusal(tmp_path, {}, path="t")
    assert scores(read(tmp_path, {}, path="t", format=stated)) == FOUR_SCORES


def test_an_ending_that_names_a_format_wins_over_data_format(tmp_path):
    pl.DataFrame({"id": [1, 2], "y": [1, 0]}).write_parquet(tmp_path / "labels")
    settings = {"path": "labels", "id": "id", "models": [{"name": "m", "score": "s", "path": "m.csv"}]}
    assert scores(read(tmp_path, {"m.csv": "id,s\n1,0.9\n2,0.1\n"}, format="parquet", **settings)) == ([0.9], [0.1])
