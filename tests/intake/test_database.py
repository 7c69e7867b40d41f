import socket
import sqlite3
import threading
import time
import traceback
from contextlib import closing

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankcut.errors import InputError, RankcutError
from rankcut.intake.sources import database
from tests.intake.reading import read, refusal, scores, slices
from tests.postgres import PASSWORD, free_port


def query(text):
    return {"query": text, "connection_env": "SCORES"}


def failure(folder, text="select 1 as y, 1 as s", **settings):
    """The error, and all that a traceback of it would show."""
    with pytest.raises(RankcutError) as caught:
        read(folder, {}, **query(text), **settings)
    return caught.value, "".join(traceback.format_exception(caught.value))


@pytest.fixture
def sqlite(tmp_path, monkeypatch):
    path = tmp_path / "my scores.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("create table t (y, s); insert into t values (1, 1), (0, 0), (0, 0.25), (1, '0.5')")
    monkeypatch.setenv("SCORES", f"sqlite:///{path}")
    return path


def test_rows_and_digest_do_not_depend_on_the_order_or_the_fetches(tmp_path, sqlite, monkeypatch):
    first = read(tmp_path, {}, **query("select * from t where ':a%' <> '';"))
    monkeypatch.setattr(database, "FETCHED_ROWS", 1)
    second = read(tmp_path, {}, **query("-- reversed\nselect s, y from t order by rowid desc"))
    assert scores(first) == scores(second) == ([0.5, 1], [0, 0.25])
    assert first.inputs[0].sha256 == second.inputs[0].sha256
    assert read(tmp_path, {}, **query("select y, s / 2 as s from t")).inputs[0].sha256 != first.inputs[0].sha256
    assert (first.inputs[0].name, first.inputs[0].query) == ("sqlite database", "select * from t where ':a%' <> '';")


@pytest.mark.parametrize(
    "text",
    ["delete from t returning *", "select * from t; drop table t", "with a as (select 1) delete from t returning *"],
)
def test_a_query_cannot_write(tmp_path, sqlite, text):
    before = sqlite.read_bytes()
    assert "data.query" in refusal(tmp_path, {}, **query(text))
    assert sqlite.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("select * from u", "no such table"),
        ("select * from t where 0", "no rows"),
        ("select y, null as s from t", "missing"),
        ("select y, x'00' as s from t", "Cast it"),
        ("select y from t", "does not have"),
        ("select y, s, s from t", "'s'"),
        ("select y, nullif(s, 0.25) as s from t", "row 3"),
    ],
)
def test_wrong_queries(tmp_path, sqlite, text, words):
    assert words in refusal(tmp_path, {}, **query(text))


@given(
    st.sampled_from(
        [[0.0, -0.0, 0.5, float("inf")], [1, 2, 2**60, 2**60 + 1], [1.0, None], [2.0, float("nan")]]
    ).flatmap(lambda firsts: st.lists(st.tuples(st.integers(0, 2), st.sampled_from(firsts)), min_size=1))
)
def test_rows_are_sorted_by_every_column_in_order_of_name(rows):
    frame = pl.DataFrame(rows, ["b", "a"], orient="row", infer_schema_length=None)
    expected = frame.with_row_index().sort("a", "b", maintain_order=True)["index"]
    assert database._sorted_rows(frame).to_list() == expected.to_list()


def test_an_unset_variable_is_a_fault_of_the_set_up(tmp_path, monkeypatch):
    monkeypatch.delenv("SCORES", raising=False)
    error, _ = failure(tmp_path)
    assert error.exit_code == 2 and "SCORES is not set" in str(error)


@pytest.mark.slow
def test_an_endless_query_is_cancelled(tmp_path, sqlite):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select 1 as y, max(i) as s from n"
    error, _ = failure(tmp_path, endless, query_timeout="1 second")
    assert error.exit_code == 1 and "after 1 s" in str(error) and "data.query_timeout" in str(error)
    for thread in [thread for thread in threading.enumerate() if thread.name == "rankcut-background"]:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.slow
def test_a_server_that_never_answers_is_given_up(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("SCORES", f"postgresql://user:{PASSWORD}@127.0.0.1:{silent.getsockname()[1]}/db")
        assert "given up" in str(failure(tmp_path, query_timeout="1 second")[0])


def test_a_missing_sqlite_file_is_not_created(tmp_path, sqlite):
    sqlite.unlink()
    assert failure(tmp_path)[0].exit_code == 1
    assert not sqlite.exists()


@pytest.mark.parametrize(
    "string",
    [
        f"host=127.0.0.1 password={PASSWORD}",
        f"postgresql://user:{PASSWORD}@127.0.0.1:{{port}}/db",
        f"postgresql://user:{PASSWORD}/db",
        f"postgresql://127.0.0.1:{{port}}/db?{PASSWORD}=1",
        f"{PASSWORD.replace('-', '')}://user:{PASSWORD}@127.0.0.1:{{port}}/db",
    ],
)
def test_a_failed_connection_never_shows_the_string(tmp_path, monkeypatch, string):
    monkeypatch.setenv("SCORES", string.format(port=free_port()))
    error, shown = failure(tmp_path)
    assert error.exit_code == 1 and "SCORES" in str(error) and "s3cret" not in shown


@pytest.fixture(scope="module")
def server(postgres_url):
    import psycopg

    with psycopg.connect(postgres_url) as connection:
        connection.execute(f"""
            create table t (id uuid default gen_random_uuid(), y boolean, s numeric, r real, at timestamptz);
            insert into t (y, s, r, at) values
                (true, 0.5, 0.7, '2026-01-15 12:00Z'), (false, 0.123456789012345, 0.1, '2026-02-15 12:00Z');
            create sequence counter;
            create domain day as date;
            create type tier as enum ('low');
            create role single login password '{PASSWORD}' connection limit 1;
            grant select on t to single;
            create function wipe() returns int language sql as 'delete from t returning 1';
        """)
    return postgres_url


@pytest.fixture
def postgres(server, monkeypatch):
    monkeypatch.setenv("SCORES", server)
    return server


@pytest.mark.postgres
def test_postgres_types(tmp_path, postgres):
    models = [{"name": "m", "score": "s"}, {"name": "r", "score": "r"}]
    text = "select *, '{}'::jsonb as unused from t where id::text like '%-%'"
    rows = read(tmp_path, {}, **query(text), id="id", models=models, period={"column": "at", "every": "month"})
    assert (scores(rows), scores(rows, "r")) == (([0.5], [0.123456789012345]), ([0.7], [0.1]))
    assert slices(rows, "at") == (["2026-01"], ["2026-02"])
    assert PASSWORD not in repr(rows.inputs)


@pytest.mark.postgres
def test_postgres_numerics_keep_every_digit(tmp_path, postgres):
    text = "select * from (values (1, 1e-45), (1, 123456.5), (0, 2e-45), (0, 'NaN'::numeric)) v (y, s)"
    assert scores(read(tmp_path, {}, **query(text), missing="exclude")) == ([1e-45, 123456.5], [2e-45])


@pytest.mark.postgres
@pytest.mark.parametrize(
    "text",
    [
        "with gone as (delete from t returning *) select * from gone",
        "select y, s from t; commit; delete from t; commit",
        "select y, wipe() as s from t",
        "select y, nextval('counter') as s from t",
        "select * into copy from t",
    ],
)
def test_postgres_cannot_be_written(tmp_path, postgres, text):
    assert isinstance(failure(tmp_path, text)[0], InputError)
    assert read(tmp_path, {}, **query("select * from t")).data.rows_used == 2


@pytest.mark.postgres
def test_postgres_errors_hold_no_password(tmp_path, postgres, monkeypatch):
    assert PASSWORD not in str(failure(tmp_path, f"select '{PASSWORD}'::int")[0])
    monkeypatch.setenv("SCORES", postgres.replace(PASSWORD, "s3cret-wrong"))
    error, shown = failure(tmp_path)
    assert "log-in was refused" in str(error) and "s3cret" not in shown


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ("y", ["true", "false"]),
        ("s", ["0.5", "0.123456789012345"]),
        ("r", ["0.7", "0.1"]),
        ("r::numeric(9, 3)::money", ["$0.70", "$0.10"]),
        ("at", ["2026-01-15 21:00:00.000000+09:00", "2026-02-15 21:00:00.000000+09:00"]),
        ("at::date::day", ["2026-01-15", "2026-02-15"]),
        ("at::time", ["21:00:00", "21:00:00"]),
        ("y::int::smallint", ["1", "0"]),
        ("'é '::char(4)", ["é", "é"]),
        ("'low'::tier", ["low", "low"]),
        ("'10.0.0.0/8'::cidr", ["10.0.0.0/8", "10.0.0.0/8"]),
        ("null::int", ["(empty)", "(empty)"]),
    ],
)
def test_postgres_values_are_read_as_they_are_printed(tmp_path, postgres, monkeypatch, value, texts):
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    text = f'select y, r as s, {value} as "G :g %s", array[1] as unused, now() - at as unused from t; -- all'
    assert slices(read(tmp_path, {}, **query(text), segments="g :g %s", min_group=0), "g :g %s") == (
        [texts[0]],
        [texts[1]],
    )


@pytest.mark.postgres
@pytest.mark.parametrize("zone", ["localtime", "UTC+3", "+03:00", "<+0530>-5:30", "Europe/Berlin", "UTC"])
def test_a_time_falls_in_the_period_that_the_session_gives_it(tmp_path, postgres, monkeypatch, zone):
    import psycopg

    monkeypatch.setenv("PGTZ", zone)
    text = "select *, to_char(d, 'YYYY-MM') as month from (values (1, 1, timestamptz '2026-01-31 23:30Z'), "
    text += "(0, 0, '2026-04-01 01:00Z'), (0, 0, '2020-01-01 00:00Z')) v (y, s, d)"
    with psycopg.connect(postgres) as connection:
        (event,), (non_event,), _ = connection.execute(f"select month from ({text}) r").fetchall()
    settings = {"period": {"column": "d", "every": "month"}, "where": "d >= '2026-01-31 23:30Z'"}
    assert slices(read(tmp_path, {}, **query(text), **settings), "d") == ([event], [non_event])


@pytest.mark.postgres
@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg"])
def test_postgres_is_read_only_and_takes_the_strings_options(tmp_path, postgres, monkeypatch, scheme):
    monkeypatch.setenv(
        "SCORES", postgres.replace("postgresql", scheme) + "?application_name=a%27%20%5Cb&sslmode=disable"
    )
    state = "current_setting('transaction_read_only') || ' ' || current_setting('application_name')"
    rows = read(tmp_path, {}, **query(f"select *, {state} as g from t"), segments="g", min_group=0)
    assert rows.sample.slices["g"] == ["on a' \\b"]


@pytest.mark.postgres
def test_a_driver_of_the_users_own_is_read_only_too(tmp_path, postgres, monkeypatch):
    monkeypatch.setattr("rankcut.intake.sources.connection.POSTGRESQL", ())
    monkeypatch.setenv("SCORES", postgres.replace("postgresql", "postgresql+psycopg"))
    assert scores(read(tmp_path, {}, **query("select y, s from t"))) == ([0.5], [0.123456789012345])
    assert "read-only" in refusal(tmp_path, {}, **query("select y, wipe() as s from t"))


@pytest.mark.postgres
def test_one_connection_is_enough(tmp_path, postgres):
    text = "select *, (select count(*) from pg_stat_activity where usename = 'single') as g from t"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCORES", postgres.replace("owner", "single"))
        assert read(tmp_path, {}, **query(text), segments="g", min_group=0).sample.slices["g"] == ["1"]


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("'infinity'::date", "infinity"),
        ("'infinity'::timestamp", "infinity"),
        ("'-infinity'::timestamptz", "infinity"),
        ("array[1]", "has the type integer[]"),
        ("now() - at", "has the type interval"),
        ("absent", 'failed: column "absent" does not exist'),
        ("1 / y::int", "failed: division by zero"),
    ],
)
def test_what_postgres_cannot_give_is_named(tmp_path, postgres, value, words):
    assert words in refusal(tmp_path, {}, **query(f"select *, {value} as g from t"), segments="g")


@pytest.mark.postgres
def test_a_failure_after_many_rows_is_not_taken_for_their_end(tmp_path, postgres):
    rows = "select i % 2 as y, {} as s, repeat('x', 200) as g from generate_series(1, 100000) i"
    assert "division by zero" in refusal(tmp_path, {}, **query(rows.format("1 / (99999 - i)")), segments="g")
    ended = "case when i = 99999 then pg_terminate_backend(pg_backend_pid())::int else 0 end"
    assert failure(tmp_path, rows.format(ended), segments="g")[0].exit_code == 1


@pytest.mark.postgres
def test_postgres_stops_working_at_the_time_limit(tmp_path, postgres):
    import psycopg

    error, _ = failure(tmp_path, "select y, s from t, pg_sleep(3000)", query_timeout="3 seconds")
    assert error.exit_code == 1 and "given up" in str(error)
    with psycopg.connect(postgres, autocommit=True) as connection:
        for _ in range(600):
            if not connection.execute("select 1 from pg_stat_activity where wait_event = 'PgSleep'").fetchall():
                return
            time.sleep(0.1)
    pytest.fail("the query is still running")
