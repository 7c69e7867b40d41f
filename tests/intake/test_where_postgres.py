"""Every form that a condition may use gives what PostgreSQL gives, row by row, whether the rows are typed or text.

PostgreSQL's table holds the numbers as `numeric`. Where it raises an error, as on a division by zero, there is nothing
to agree with.
"""

from datetime import date, datetime
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rankcut.intake.batch import batch_of, row_locator
from rankcut.intake.where.condition import parse_condition
from rankcut.intake.where.evaluation import Evaluator

pytestmark = pytest.mark.postgres

AS_TEXT = pl.DataFrame(
    [
        ("9", "2.5", "gold", "2026-01-31", "2026-01-31 23:59:59.25", "true"),
        ("100", "-2.5", "Gold", "2026-02-01", "2026-02-01 00:00:00", "false"),
        ("-7", "2.675", "a_b%", "2024-02-29", "2024-02-29 12:30:00", "true"),
        ("0", None, None, None, None, None),
        (None, "0.125", "north-east-x", "2025-12-29", "2025-12-29 06:00:01", "false"),
        ("50", "1.005", "it's", "2027-01-03", "2027-01-03 18:45:30", "true"),
        ("3", "0.3", "axb\\c", "2026-03-31", "2026-03-31 09:00:00", "false"),
        ("2", "-0.5", "Émile é", "2026-12-31", "2026-12-31 23:00:00", "true"),
        ("15", "10.1", "na\n-.", "2026-06-15", "2026-06-15 00:00:00.5", "true"),
    ],
    ["n", "x", "w", "d", "t", "b"],
    orient="row",
)
STORED = AS_TEXT.with_columns(
    pl.col("n").cast(pl.Int64),
    pl.col("x").cast(pl.Float64),
    pl.col("d").str.to_date(),
    pl.col("t").str.to_datetime("%F %T%.f"),
    pl.col("b") == "true",
)
FORMS = r"""
cast(x as int); x::smallint; (x * 2)::bigint; (n + 0.5)::integer; b::int; x::float8; x::float; x::double precision
x::numeric; x::numeric(5); x::numeric(6, 2); x::decimal(4, 1); (x * 100)::numeric(6, 0); (n / 8.0)::numeric(5, 2)
w::varchar; w::varchar(3); cast(w as character varying(1)); n::text; x::text; d::text; n::varchar(1); b::text
t::date; d::timestamp; date(t); (n > 3)::boolean
round(x); round(x, 2); round(x, 1); round(n, -1); round(x * n, 1); floor(x); ceil(x); ceiling(x); abs(x); sign(x)
n % 4; mod(n, -4); x % 1; x % 0.1; x % 1 = 0.1; x % 0.1 = 0; n % 2.5; n / 4; -n; n - -x; n - x - 1; n / 2 * x
-n ^ 2; - 2 ^ n; 2 ^ x ^ 2; 2 * n ^ 2; 2 ^ n * 2; n * 3 % 4; n % 4 * 3; 1 + n % 4; n % 4 + 1; power(x, 2); power(n, x)
sqrt(n); exp(x); ln(n); log(n); log10(n); log(2, n); n * 1e-2; n * .5
greatest(n, x); least(n, x, 1); coalesce(n, x); nullif(n, 9); greatest(w, 'h'); least(d, '2026-02-01')
split_part(w, '_', 2); split_part(w, '-', -1); split_part(w, '-', -3); split_part(w, '', 1); split_part(w, '', 2)
split_part(w, '', -1); split_part(w, 'th-', 2); split_part(w, '_', 2) is null; split_part(w, '_', 2) <> 'b%'
substr(w, 2); substr(w, 0, 3); substr(w, -1, 3); substr(w, 9, 2); substring(w from 2 for 2); substring(w for 2)
substr(w, 2, 0); substr(w, 1, 2) is null; right(w, 1) is null; substr(w, 9) is not null; substr(w, n::int)
left(w, 2); left(w, -2); left(w, 0); right(w, 2); right(w, -2); right(w, 0); right(w, -20); left(w, -20)
left(w, n::int); right(w, n::int); strpos(w, 'o'); strpos(w, ''); position('-' in w); strpos(left(w, 0), '')
replace(w, 'o', '00'); replace(w, '', 'x'); replace(w, '.', ''); replace(w, 'o', null); length(w); char_length(w)
trim(w || ' '); trim(both 'gd' from w); trim(leading 'g' from w); trim(trailing 'd' from w); ltrim(w, 'og')
rtrim(w, 'dl'); trim(left(w, 3)); rtrim(left(w, 6)); btrim(w, 'g'); trim(w, ''); lower(w); upper(w)
w || n; w || 1 + n; concat(w, null, n); concat(w, 'x'); concat(w); starts_with(w, ''); starts_with(w, 'a_')
w like 'a\_%'; w not like 'a\_%'; w like '%\%'; w like '%\\%'; w like 'a_b%'; w like '\gold'; w ilike 'A\_B_'
w like 'a!_%' escape '!'; w not like 'a!_%' escape '!'; w like '%\c' escape ''; w like '%\c' escape '!'
w ilike 'émile%'; w not ilike 'g%'; w like 'na_-.'; w like '%'; w like ''; w ~~ 'g%'; w !~~ 'g%'; w ~~* 'g%'
w ~ '^g'; w ~* '^g'; w !~ '^g'; w !~* '^g'; w ~ 'a.-'; w ~ 'a$'; w ~ '^-'; w ~ '\\'; w ~ '[_%]'; w ~ '^\w+$'
w ~ '\s'; w ~ '^[[:alpha:]]+$'; w ~ '(ol|th){1,2}'; regexp_like(w, 'o.d'); w ~ '\\b'; w ~ '[a-c-]$'
nullif(left(w, 0), 'x'); greatest(left(w, 0), left(w, 1)); nullif(w || ' ', 'x') || 'x'; coalesce(left(w, 0), 'x')
nullif(w, 'gold') = ''
case when n > 3 then w end; case n when 9 then 'a' when null then 'b' else 'c' end; case when b then x else n end
extract(year from d); extract(isoyear from d); extract(quarter from d); extract(month from t); extract(week from d)
extract(day from t); extract(doy from d); extract(dow from d); extract(isodow from d); extract(hour from t)
extract(minute from t); extract(second from t); date_part('second', t); date_part('dow', t)
d + interval '1 month'; d - interval '1 year'; t + interval '36 hours'; t - interval '90 minutes'
d + interval '2 weeks'; d + interval '1' month; d + interval '1 month' + interval '1 month'
d - date '2026-01-01'; date(t) - d
t > '2026-01-31'; t <= d; d = '2026-02-01'; t between '2026-01-31' and '2026-02-01'; d in ('2026-02-01', '2024-02-29')
n in (9, null); n not in (9, null); n not in (9, x); n between x and 50; n not between 3 and x; w in ('gold', 'Gold')
n is distinct from x; w is not distinct from null; b is true; b is not false; b is null; not b is null; b = (n > 3)
not n > 3; not b and n > 3; b or n > 3 and x > 0; n > 3 is true; n > 3 is null; n = 9 is not true; n + 1 is null
n isnull; n notnull; b = 't'; w < 'a'; w || 'x' = 'goldx'; not n in (9); n between 1 and 9 = b
b = n in (9); b = w like 'g%'; n > 3 is distinct from b; b is distinct from n > 3; n = x is null
"""


@pytest.fixture(scope="module")
def database(postgres_url):
    import psycopg

    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("create temp table r (i serial, n numeric, x numeric, w text, d date, t timestamp, b bool)")
        connection.cursor().executemany(
            "insert into r (n, x, w, d, t, b) values (%s, %s, %s, %s, %s, %s)", AS_TEXT.rows()
        )
        yield connection


def comparable(value):
    if isinstance(value, Decimal | float | int) and not isinstance(value, bool):
        return pytest.approx(float(value), rel=1e-12, abs=1e-13)
    return datetime(value.year, value.month, value.day) if type(value) is date else value


def assert_agrees(database, sql, table="r"):
    import psycopg

    expected = {}
    for row in range(AS_TEXT.height):
        try:
            expected[row] = comparable(database.execute(f"select {sql} from {table} where i = {row + 1}").fetchone()[0])
        except psycopg.DataError:
            continue
    tree = parse_condition(f"({sql}) is null or n is null", "data.where").tree.unnest().this.this
    for rows in (STORED, AS_TEXT):
        values = Evaluator(batch_of(rows, row_locator(1, "rows"), "point"), None, "data.where").evaluate(tree).values
        if rows is AS_TEXT and sql in (
            "coalesce(n, x)",
            "case when b then x else n end",
        ):  # it stays text until its use asks for a number
            values = values.cast(pl.Float64)
        assert {row: values[row % len(values)] for row in expected} == expected, sql
    return len(expected)


@pytest.mark.parametrize("sql", [form for line in FORMS.strip().splitlines() for form in line.split("; ")])
def test_each_form(database, sql):
    assert assert_agrees(database, sql) >= 4


@pytest.mark.parametrize(
    "sql",
    ["w = ''", "w <> ''", "w || 'x' = ''", "split_part(w, '_', 2) = ''", "upper(w) in ('')"],
)
def test_against_the_empty_text_a_missing_value_is_empty(database, sql):
    assert_agrees(database, sql, "(select i, coalesce(w, '') as w from r) as filled")


def nested(leaves, forms, **others):
    """Each {} of a form is another such expression, and each name in braces one of `others`."""
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: st.builds(str.format, st.sampled_from(forms), inner, inner, **others),
        max_leaves=4,
    )


counts = st.sampled_from(["-2", "-1", "0", "1", "2", "5"])
parts = st.sampled_from(["'o'", "'_'", "'-'", "'ld'", "left(w, 0)", "left(w, 1)"])
texts = nested(
    ["w", "w", "'gold'", "'a_b'"],
    [
        *("upper({})", "({} || {})", "concat({}, {})", "left({}, {k})", "right({}, {k})", "substr({}, {k}, 2)"),
        *("split_part({}, {p}, {k})", "replace({}, {p}, 'z')", "trim({}, 'gd')", "rtrim({})", "({})::varchar(2)"),
        *("coalesce({}, {})", "nullif({}, 'gold')", "(case when b then {} else {} end)"),
    ],
    k=counts,
    p=parts,
)
numbers = nested(
    ["n", "x", "2.5", "0.1"],
    [
        *("({} + {})", "({} * {})", "abs({})", "round({}, {k})", "round({})", "({})::int::numeric"),
        *("({})::numeric(30, 2)", "coalesce({}, {}, 0.0)", "greatest({}, {})", "length({t})::numeric"),
        "strpos({t}, {p})::numeric",
    ],
    k=counts,
    t=texts,
    p=parts,
)
patterns = st.lists(st.sampled_from(["%", "_", "\\_", "\\%", "\\\\", "a", "b", "g", "."]), max_size=4).map("".join)


@settings(max_examples=500)
@given(
    st.one_of(
        texts.map("{} || 'x'".format),
        numbers.map("{} + 0".format),
        st.builds("{} {} '{}'".format, texts, st.sampled_from(["like", "not like", "ilike"]), patterns),
        st.builds("{} is null".format, texts),
        st.builds("{} {} 'gold'".format, texts, st.sampled_from(["=", "<", ">=", "is distinct from"])),
    )
)
def test_nested_forms(database, sql):
    assert_agrees(database, sql)
