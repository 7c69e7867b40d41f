from datetime import date

import polars as pl
import pytest

from tests.intake.reading import excluded, read, refusal, scores

CASES = pl.DataFrame(
    {
        "s": [1, 2, 3],
        "code": ["007", "7", "8"],
        "tier": ["select", " gold", None],
        "low": [9.0, 10.0, float("nan")],
        "high": [10, 9, 3],
        "day": [date(2026, 1, 31), date(2026, 2, 1), None],
        "open": [True, False, True],
    }
)
ROWS = pl.concat([CASES.with_columns(y=1), CASES.with_columns(y=0)])


@pytest.mark.parametrize("name", ["s.csv", "s.parquet", "s.xlsx", "s.ndjson"])
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("code = '007'", [1]),
        ("code in ('007', '8')", [1, 3]),
        ("code like '00%' or high = 3", [1, 3]),
        ("code || 'x' = '7x'", [2]),
        ("tier = 'select' or TIER = 'gold'", [1, 2]),
        ("tier is null", [3]),
        ("tier <> 'gold'", [1]),
        ("low < high", [1]),
        ("low > 9.5", [2]),
        ("high in (3, 9)", [2, 3]),
        ("high / 4 > 2.3", [1]),
        ("day >= '2026-02-01'", [2]),
        ("day in ('2026-02-01')", [2]),
        ("extract(month from day) = 1", [1]),
        ("open", [1, 3]),
        ("open = false", [2]),
    ],
)
def test_a_condition_selects_the_same_rows_in_every_format(tmp_path, name, where, kept):
    rows = read(tmp_path, {name: ROWS.fill_nan(None) if name == "s.xlsx" else ROWS}, where=where)
    assert scores(rows) == (kept, kept)
    assert excluded(rows) == {"not selected by data.where": 6 - 2 * len(kept)}


def test_rows_left_out_are_not_checked_and_lines_still_count(tmp_path):
    content = "y,s,k\nopen,oops,a\n1,0.9,b\n0,0.1,b\n0,inf,c\n"
    assert scores(read(tmp_path, content, where="k = 'b'")) == ([0.9], [0.1])
    assert "line 5" in refusal(tmp_path, content, where="k <> 'a'")


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("s in (select s from read_csv('{other}'))", "subquery"),
        ("s in (from READ_CSV('{other}'))", "subquery"),
        ("/* ' */ s in (select 1) /* ' */", "no comment"),
        ("s > avg(s)", "aggregate"),
        ("row_number() over () < s", "window"),
        ("s >", "not a SQL condition"),
        ("s + 1", "true or false"),
        ("teir = 'gold'", "Did you mean 'tier'"),
        ("s > 9", "no row is left"),
    ],
)
def test_conditions_that_are_refused(tmp_path, where, words):
    files = {"s.csv": ROWS, "other.csv": "s\n1\n"}
    assert words in refusal(tmp_path, files, where=where.format(other=tmp_path / "other.csv"))


def test_text_among_the_numbers_of_a_condition_is_named(tmp_path):
    assert "line 3: column 'n' is 'many'" in refusal(tmp_path, "y,s,n\n1,1,5\n0,1,many\n", where="n > 1")
    assert "'many'" in refusal(tmp_path, "y,s,n\n1,10,9\n0,1,many\n", where="s >= n")


def test_day_first_dates_are_never_compared_as_text(tmp_path):
    content, where = "y,s,d\n1,1,01/02/2026\n0,2,02/02/2026\n0,3,31/01/2026\n", "d >= '2026-02-01'"
    assert "cannot compare as a date" in refusal(tmp_path, content, where=where)
    period = {"column": "d", "every": "month", "format": "%d/%m/%Y"}
    assert scores(read(tmp_path, content, where=where, period=period)) == ([1], [2])


@pytest.mark.parametrize("spelling", ["%Y%m%d", "%Y/%m/%d", "%d%b%Y", "%d %b %Y", "%b %Y", "%Y-%m", "%Y%m", "%F 09:30"])
@pytest.mark.parametrize(
    "where",
    ["d >= '2026-02-01' and d < '2026-04-01'", "d between '2026-02-01' and '2026-03-31'", "'2026-01-31' < d and s < 4"],
)
def test_dates_are_compared_as_dates_however_they_are_spelt(tmp_path, spelling, where):
    days = [date(2026, 1, 15), date(2026, 2, 1), date(2026, 3, 9), date(2026, 12, 1)]
    content = "y,s,d\n" + "".join(f"{y},{s},{day:{spelling}}\n" for y in (0, 1) for s, day in enumerate(days, 1))
    assert scores(read(tmp_path, content, where=where)) == ([2, 3], [2, 3])


@pytest.mark.parametrize("name", ["s.csv", "s.parquet"])
@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("day >= 2026-02-01", "in quotes"),
        ("day >= 01/02/2026", "in quotes"),
        ("day >= '01/02/2026'", "cannot order"),
        ("day <= '2026-02'", "cannot order"),
        ("high > '5'", "cannot order"),
    ],
)
def test_an_order_that_text_would_get_wrong_is_refused(tmp_path, name, where, words):
    assert words in refusal(tmp_path, {name: ROWS}, where=where)


@pytest.mark.parametrize("where", ["month >= '2026-02'", "grade > 'A5'", "word >= 'b'", "code > '007'"])
def test_codes_of_one_width_and_words_are_ordered_as_text(tmp_path, where):
    rows = ["1,2026-01,A5,apple,007", "2,2026-02,B1,cherry,010"]
    content = "y,s,month,grade,word,code\n" + "".join(f"{y},{row}\n" for y in (0, 1) for row in rows)
    assert scores(read(tmp_path, content, where=where)) == ([2], [2])
