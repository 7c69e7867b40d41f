"""Conditions select what SQLite selects, and compare values as what they are in every format."""

import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankcut.errors import InputError
from rankcut.intake.batch import batch_of, row_locator
from rankcut.intake.sources.query_guard import single_select
from rankcut.intake.where.condition import parse_condition
from tests.intake.reading import read, refusal, scores
from tests.intake.test_columnar import FOUR, saved

ROWS = pl.DataFrame(
    {
        "n": [9, 100, -7, 0, None, 50],
        "x": [2.5, -2.5, 10.0, None, 0.125, 50.0],
        "w": ["gold", "Gold", "a_b%", None, "north-east", "it's"],
        "d": ["2026-01-31", "2026-02-01", "9999-12-31", None, "2025-12-31", "2026-03-15"],
    }
)
STORED, AS_TEXT = ROWS.with_columns(pl.col("d").str.to_date()), ROWS.cast(pl.String)


def selected(where, rows):
    condition = pickle.loads(pickle.dumps(parse_condition(where, "data.where")))
    return condition.holds(batch_of(rows, row_locator(1, "rows"), "point"), None).arg_true().to_list()


def selected_by_sqlite(where):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("pragma case_sensitive_like = on; create table t (n real, x real, w text, d text)")
        database.executemany("insert into t values (?, ?, ?, ?)", ROWS.rows())
        return [row for (row,) in database.execute(f"select rowid - 1 from t where {where}")]


numbers = st.recursive(
    st.sampled_from(["n", "x", "0", "2", "50", "2.5", "length(w)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "({} + {})",
                "({} - {})",
                "({} * {})",
                "({} / (0.0 + {}))",
                "abs({})",
                "round({})",
                "coalesce({}, {})",
                "nullif({}, {})",
                "(case when x > 0 then {} else {} end)",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=3,
)
words = st.sampled_from(
    ["w", "upper(w)", "substr(w, 2, 3)", "trim(w, 'gd')", "w || 'x'", "replace(w, 'o', '')", "coalesce(w, 'gold')"]
)
signs = st.sampled_from(["=", "<>", "<", "<=", ">", ">="])
comparisons = st.one_of(
    st.builds("{} {} {}".format, numbers, signs, numbers),
    st.builds("{} not between {} and {}".format, numbers, numbers, numbers),
    st.builds("{} in ({}, 9, null)".format, numbers, numbers),
    st.builds("{} {} {}".format, words, signs, st.sampled_from(["'gold'", "'old'", "'it''s'", "'GOLD'"])),
    st.builds(
        "{} {}".format, words, st.sampled_from(["like '_old%'", "not like '%!%' escape '!'", "not in ('gold', 'l')"])
    ),
    st.builds("{} is not null".format, st.sampled_from("nxwd")),
    st.builds("d {} '2026-02-01'".format, signs),
)
conditions = st.recursive(
    comparisons,
    lambda inner: st.builds(str.format, st.sampled_from(["({} and {})", "({} or {})", "not ({})"]), inner, inner),
    max_leaves=3,
)


@pytest.mark.slow
@given(conditions)
def test_a_condition_selects_what_sqlite_selects(where):
    where = f"({where}) or n = 1234"  # so that it names a column
    assert selected(where, STORED) == selected(where, AS_TEXT) == selected_by_sqlite(where)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("trim(n) > 50", [1]),
        ("coalesce(n, 0) >= 0 and n % 3 = 0", [0, 3]),
        ("mod(n, 3) = -1", [2]),
        ("greatest(n, x) = 10 or least(n, x) = 0.125", [2, 4]),
        ("trim(n) < trim(x)", [2]),
        ("n = x", [5]),
        ("(n + 40) / 49 = 1 or log10(n * 10) = 3", [0, 1]),
        ("w in ('', 'gold')", [0, 3]),
        ("split_part(w, '_', 2) <> 'b%'", [0, 1, 4, 5]),
        (r"w like '_\_%' or w like 'gol\d'", [0, 2]),
        ("cast(x as int) in (3, -3) or x::numeric(4, 2) = 0.13", [0, 1, 4]),
        ("round(x + 0.175, 2) = 2.68 or w::varchar(2) = 'no' or (x + 0.3) % 0.1 = 0 and n = 50", [0, 4, 5]),
        ("d - date '2026-01-01' between 30 and 31", [0, 1]),
        ("n::text = '9' or `w` ilike 'NORTH%'", [0, 4]),
        ("w ~ '^[gG]old$' and not starts_with(w, 'G')", [0]),
        ("ends_with(w, 'east') and split_part(w, '-', 1) = 'north' and strpos(w, '-') = 6", [4]),
        ("left(w, 1) = 'g' or right(w, 1) = '%' or concat(w, n) = '0'", [0, 2, 3]),
        ("ltrim(w, 'g') = 'old' or rtrim(w, 'd') = 'Gol'", [0, 1]),
        ("floor(x) = -3 or ceil(x) = 3 or round(x, 2) = 0.13", [0, 1, 4]),
        ("log10(n) = 2 or sqrt(n) = 3 or power(x, 2) = 100 or ln(x) < 0", [0, 1, 2, 4]),
        ("n is distinct from 9 and (x > 0) is not true", [1, 3]),
        ("case w when 'gold' then 1 when 'Gold' then 2 else 0 end = 2", [1]),
        ("if(n > 9, x, n) > 5", [0, 5]),
        ("d = '9999-12-31'", [2]),
        ("coalesce(d, '9999-12-31') > date '2026-12-31'", [2, 3]),
        ("d + interval '1 month' = '2026-02-28'", [0]),
        ("year(d) = 2026 and date_part('quarter', d) = 1 and extract(dow from d) = 0", [1, 5]),
        ("substr(d, 1, 7) = '2026-02' or d like '2025%'", [1, 4]),
        ("cast(d as date) between '2026-02-01' and '2026-03-15 00:00'", [1, 5]),
        pytest.param(" or ".join(f"n = {n}" for n in range(50, 1200, 2)), [1, 5], marks=pytest.mark.slow),
    ],
    ids=lambda value: str(value)[:40],
)
def test_worked_conditions(where, kept):
    assert selected(where, STORED) == selected(where, AS_TEXT) == kept


@pytest.mark.parametrize("rows", [STORED, AS_TEXT], ids=["stored", "text"])
@pytest.mark.parametrize(
    "where", ["trim(n) > '50'", "coalesce(n, '0') > '50'", "'50' <= lower(n || '')", "trim(n) between '10' and '60'"]
)
def test_numbers_are_never_ordered_as_text_inside_a_function(where, rows):
    with pytest.raises(InputError, match=r"rows, row \d: .* cannot order"):
        selected(where, rows)


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("soundex(w) = 'a'", "cannot work out `SOUNDEX(w)`"),
        ("d < current_date", "today's date"),
        ("n > 1 -- big", "no comment"),
        ("n > 1; n > 2", "semicolon"),
        ("t.n > 1", "double quotes"),
        ("w = 'open", "left open"),
        ("n + 1 > '2026-01-01'", "a number with a date"),
        ("w ~ '('", "cannot be applied"),
        (r"w ~ '\bgold'", r"differ on \b"),
        ("w ~ '[a-z&&[^g]]'", "differ on [a-z"),
        (r"w like 'gold\'", "cannot end with it"),
        ("cast(w as char(2)) = 'go'", "left()"),
        ("x::real > 0.7", "double precision"),
        ("d::timestamp(0) > '2026-01-01'", "cannot work out"),
        ("(" * 500 + "n" + ")" * 500, "not a SQL condition"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_applied_is_refused_before_any_row_is_read(where, words):
    with pytest.raises(InputError) as caught:
        parse_condition(where, "data.where")
    assert words in str(caught.value)


@pytest.mark.parametrize("name", ["set", "group", "date", "key", "order", "year", "end"])
def test_a_column_may_be_named_like_a_keyword(name):
    assert selected(f"{name} = 'test'", pl.DataFrame({name: ["train", "test"]})) == [1]


@pytest.mark.parametrize("kind", [pl.Float16, pl.Float32, pl.Decimal(5, 2), pl.String])
def test_a_stored_number_equals_the_number_that_was_written(kind):
    assert selected("x >= 0.7 and x <= 0.7", pl.DataFrame({"x": [0.6, 0.7, None]}).cast(kind)) == [1]


@pytest.mark.parametrize("kind", [pl.Int64, pl.String])
def test_long_ids_are_told_apart(kind):
    rows = pl.DataFrame({"id": [2**53, 2**53 + 1, 7]}).cast(kind)
    assert selected(f"id = {2**53 + 1}", rows) == [1]
    assert selected(f"id in ({2**53 + 1}, 7)", rows) == [1, 2]
    assert selected("id::bigint % 2 = 1", rows) == [1, 2]


def test_a_number_too_large_for_its_cast_is_named():
    with pytest.raises(InputError, match=r"row 2: column 'n' is 100, which data.where cannot cast to decimal\(4, 2\)"):
        selected("n::numeric(4, 2) > 0", STORED)
    assert selected("try_cast(n as numeric(4, 2)) > 0", STORED) == [0, 5]


def test_na_is_missing_among_numbers_and_a_word_among_words():
    rows = pl.DataFrame({"n": ["1", "NA", None], "region": ["EU", "NA", None]})
    assert (selected("n is null", rows), selected("region is null", rows)) == ([1, 2], [2])
    assert selected("coalesce(n, 0) = 0 and coalesce(region, 'none') = 'NA'", rows) == [1]


@pytest.mark.parametrize("spelling", ["%F %T", "%FT%TZ", "%F %R+05:30", "%d%b%Y:%T", "%b %d %Y %I:%M %p", None])
def test_the_time_of_day_counts_however_it_is_spelled(spelling):
    times = [datetime(2026, 3, 31, hour, 30) for hour in (0, 9, 12, 21)]
    rows = pl.DataFrame({"at": [f"{time:{spelling}}" for time in times] if spelling else times})
    assert selected("at > '2026-03-31 09:00' and at <= '2026-03-31T12:30:00'", rows) == [1, 2]
    assert selected("date(at) = '2026-03-31'", rows) == [0, 1, 2, 3]


def test_a_time_with_an_offset_is_compared_as_an_instant():
    text = pl.DataFrame({"at": ["2026-04-01 01:00+05:30", "2026-04-01 06:00+05:30"]})
    stored = text.select(pl.col("at").str.to_datetime("%F %R%z").dt.convert_time_zone("Asia/Kolkata"))
    for rows in (text, stored):
        assert (selected("at >= '2026-04-01'", rows), selected("at >= '2026-04-01 00:00Z'", rows)) == ([0, 1], [1])
    with pytest.raises(InputError, match="offset"):
        selected("at >= '2026-04-01 00:00Z'", pl.DataFrame({"at": ["2026-04-01 01:00"]}))


@pytest.mark.parametrize(("where", "kept"), [("c <> '9999-12-31'", [0.6, 0.1]), ("c < '9999-01-01'", [0.6, 0.1])])
def test_the_year_9999_against_int96_times(tmp_path, where, kept):
    times = pa.array([datetime(9999, 12, 31), *[datetime(2026, 1, 1)] * 3])
    files = saved(FOUR.append_column("c", times), "parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert scores(read(tmp_path, files, where=where)) == ([0.4], kept)


def test_the_year_9999_against_nanoseconds():
    rows = pl.DataFrame({"c": [datetime(2026, 1, 1), datetime(2262, 1, 1)]}).cast(pl.Datetime("ns"))
    assert (selected("c < '9999-12-31'", rows), selected("c >= '9999-12-31'", rows)) == ([0, 1], [])


def test_a_stored_date_is_not_compared_with_another_spelling(tmp_path):
    rows = STORED.with_columns(y=1, s=1)
    assert "Write a date as" in refusal(tmp_path, {"s.parquet": rows}, where="d <> '31/12/9999'")


@pytest.mark.slow
def test_sqlglot_is_loaded_only_for_a_condition():
    check = "import sys, rankcut.intake; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("database", ["postgresql", "sqlite", "mysql", "mssql", "snowflake", "unheard_of"])
def test_the_query_guard_reads_sql_and_not_words(database):
    for query in [
        "select y, s from t;",
        "/* delete; */ select y, 'drop; it''s' as created from t -- into",
        "with a as (select 1 as y) select y from a union all select 0",
        "(select y from t where t.call = 1)",
    ]:
        single_select(query, database, "data.query")
    for query in [
        "delete from t",
        "select 1; drop table t",
        "select * into copy from t",
        "with gone as (delete from t returning *) select * from gone",
        "with a as (select 1) update t set y = 0",
        "call wipe()",
        "",
    ]:
        with pytest.raises(InputError, match="must be one SELECT"):
            single_select(query, database, "data.query")


def test_a_second_statement_needs_no_semicolon_on_sql_server():
    single_select("select [delete] from t", "mssql", "data.query")
    with pytest.raises(InputError, match="must be one SELECT"):
        single_select("select 1 delete from t", "mssql", "data.query")


def test_a_query_that_cannot_be_parsed_goes_only_to_a_database_that_is_held_to_reading():
    single_select("select y from t where (((", "postgresql", "data.query")
    with pytest.raises(InputError, match="cannot be parsed"):
        single_select("select y from t where (((", "mssql", "data.query")
