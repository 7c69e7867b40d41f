"""The parts of a rule's SQL give, in SQLite and in PostgreSQL, what rankcut gives on the same rows."""

from decimal import Decimal

import polars as pl
import pytest

from rankcut.config.segments import SegmentColumn
from rankcut.intake.batch import batch_of, row_locator
from rankcut.intake.values import slices
from rankcut.intake.where import parse_condition
from rankcut.intake.where.evaluation import Evaluator
from rankcut.sections.decision import sql
from tests.databases import DATABASES, table_of
from tests.intake.test_where_postgres import FORMS, STORED

ODD = 'a "b"; --'
ROWS = STORED.with_columns(
    money=pl.Series([Decimal(f"0.{cents}") for cents in (29, 57, 58, 14, 28, 55, 56, 10, 30)]),
    pad=pl.Series([" web", "web ", "", None, "Web", "shop", "(empty)", "a × b", "O'Neil"]),
    done=pl.Series(["PRÜFEN", "Prüfen", " prüfen", "Approve", "it's", None, "approve", "", "approve"]),
    code=pl.Series([1.0, 0, 0, 1, None, 1, 0, 1, 0]),
    narrow=pl.Series([0.7, 0.9, 0.1, 0.3, 0.5, 0.6999999, 0.70000005, 0.10000001, None], dtype=pl.Float32),
    order=pl.col("n"),
    **{ODD: pl.col("x")},
)
BATCH = batch_of(ROWS, row_locator(1, "rows"), "point")
TYPES = {"d": "date", "t": "date", "b": "truth", "narrow": "float32"}
CONDITIONS = r"""
n / 4 > 2; n / x > 1; n * n * n * n * n * n > 1e11; money * 100 >= 29; money + 0.1 = 0.2; n - -x > 3; n - (x - 1) > 8
"order" > 3; `a "b"; --` > 1; n > 3 or x < 0 and b; (n > 3 or x < 0) and b; not (b and n > 9); true; code; not code
w like 'g%'; w like '%old'; w like '%ol%'; w not like 'gold'; w ilike 'G_LD'; w like '%\_%'; w like '%!%' escape '!'
pad = 'web'; pad in ('web', 'O''Neil'); pad is null; pad = ''; pad <> ''; coalesce(pad, 'none') = 'none'; n = '9'
narrow >= 0.7; narrow > 0.1; narrow <= 0.3; 0.9 > narrow; narrow > 0.7; narrow < 0.1; narrow >= 0.5; b = 1; b * n > 3
b = 'true'; b = true; b <> false; lower(w) = 'gold'; ends_with(w, 'ld'); ends_with(w, 'a long marigold')
t > '2026-02-01'; t >= '2026-02-01'; t = '2026-02-01'; d <= '2026-02-01'; '2026-02-01' < d; date(t) <= '2026-01-31'
t between '2026-01-31' and '2026-02-01'; month(d) = 2; extract(hour from t) >= 18; n % 4 = 1; n not between 3 and 50
"""
EXPRESSIONS = """
x; x * n; 0.7 * x + 0.3 * money; n / 4; 1 / n; 1 / (1 + exp(-x)); ln(n); sqrt(x); log10(n); power(x, 2); round(x, 2)
greatest(n, x, 1); least(n, x); coalesce(x, 0) * n; case when b then x else n / 2 end; (n > 3) * x; floor(x); -(-x)
"""
NOT_PORTABLE = ["w ~ '^g'", "w < 'h'", "w like 'g_ld'", "d - t > 1", "lower(w) = 'émile é'", "extract(dow from d) = 1"]


def listed(forms):
    return [form.strip() for line in forms.strip().splitlines() for form in line.replace("; --", "\0").split("; ")]


@pytest.fixture(scope="module", params=DATABASES)
def select(request):
    with table_of(ROWS, request.param, request) as select:
        yield select


def truths(select, condition):
    return [None if value is None else bool(value) for value in select(condition)]


def assert_condition_agrees(select, text):
    expected = parse_condition(text, "when").truths(BATCH, None).to_list()
    found = truths(select, sql.condition_sql(text, TYPES))
    for row, (value, wanted) in enumerate(zip(found, expected, strict=True)):
        # A row with an empty text has no action in rankcut, so there is nothing for the SQL to agree with.
        assert value == wanted or (wanted is None and ROWS["pad"][row] == "" and "pad" in text), (text, row)


def test_conditions(select):
    for text in listed(CONDITIONS):
        assert_condition_agrees(select, text.replace("\0", "; --"))


def test_expressions(select):
    for text in listed(EXPRESSIONS):
        expected = parse_condition(text, "score", is_score=True).scores(BATCH, None).values.to_list()
        assert select(sql.expression_sql(text, TYPES)) == [
            value and pytest.approx(value, rel=1e-15) for value in expected
        ], text


@pytest.mark.slow
def test_every_form_of_the_language_is_right_or_is_not_written(select):
    written = 0
    for form in listed(FORMS):
        for text in (f"({form}) is null or n = 0", *uses_of(form)):
            if sql.condition_sql(text, TYPES):
                assert_condition_agrees(select, text)
                written += 1
    assert written > 200


def uses_of(form):
    """Conditions that depend on the form's value, whatever its kind."""
    tree = parse_condition(f"({form}) is null or n = 0", "when").tree.unnest().this.this
    values = Evaluator(BATCH, None, "when").evaluate(tree).values.drop_nulls()
    if values.dtype == pl.Boolean:
        return [f"({form}) or n = 0"]
    if values.dtype == pl.String:
        return [f"({form}) = {sql.literal(value)} or n = 0" for value in values.head(2)]
    return [f"({form}) > {value + 1e-9} or n = 0" for value in values.head(2) if values.dtype.is_float()]


@pytest.mark.parametrize("text", NOT_PORTABLE)
def test_a_form_that_the_databases_would_read_differently_is_not_written(text):
    assert sql.condition_sql(text, TYPES) is None


@pytest.mark.parametrize(
    "parts",
    [
        ["pad"],
        ["n"],
        ["code"],
        ["b"],
        ["d"],
        [{"column": "x", "edges": [0, 0.3, 2.5]}],
        ["pad", "b"],
        [ODD],
        [{"column": "narrow", "edges": [0.3, 0.7]}],
    ],
    ids=str,
)
def test_each_group_selects_its_own_rows(select, parts):
    parts = [SegmentColumn.model_validate(part) for part in parts]
    groups = slices.of_parts(BATCH, parts)
    for code, name in enumerate(groups.names):
        assert [bool(value) for value in select(sql.in_group(parts, name, TYPES))] == (
            groups.codes == code
        ).to_list(), name


def test_a_recorded_action_is_found_in_any_letter_case(select):
    branches = [(sql.has_value("done", action), action) for action in ("it's", "prüfen")]
    expected = ["prüfen"] * 3 + ["approve", "it's"] + ["approve"] * 4
    assert select(sql.case_expression(branches, "approve")) == expected


def test_simple_rules_stay_readable():
    assert sql.condition_sql("amount > 220 or p >= 0.9", {}) == '"amount" > 220 OR "p" >= 0.9'
    assert sql.expression_sql("p * amount / 2", {}) == 'CAST("p" AS DOUBLE PRECISION) * "amount" / 2'
    assert sql.case_expression([], "pass") == "'pass'"
