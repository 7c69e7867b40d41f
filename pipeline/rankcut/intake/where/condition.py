"""A `where` condition: one SQL expression about one row, parsed once."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import polars as pl
from sqlglot import exp

from rankcut.config.data import Period
from rankcut.errors import InputError
from rankcut.intake.batch import Batch, SourceColumn
from rankcut.intake.where.conversions import ValueKind
from rankcut.intake.where.evaluation import Evaluator
from rankcut.text.sql_syntax import parse_sql

BARE_DATE = re.compile(r"\d{4}[-/]\d\d([-/]\d\d)?|\d\d?([-/])\d\d?\2\d{4}")
BEYOND_THE_ROW = {
    (exp.Query, exp.Table, exp.Values): "a subquery",
    (exp.Window,): "a window",
    (exp.AggFunc,): "an aggregate",
    (exp.CurrentDate, exp.CurrentTimestamp): "today's date, which would change the report from one day to the next",
}


@dataclass(frozen=True)
class Condition:
    """It can be pickled, so both engines apply the same tree with the same code."""

    sql: str
    tree: exp.Expr
    columns: tuple[str, ...]
    setting: str

    def holds(self, batch: Batch, period: Period | None) -> pl.Series:
        """True for each row of the batch that the condition selects. `period` may give a date column's format."""
        return self.truths(batch, period).fill_null(False)

    def truths(self, batch: Batch, period: Period | None) -> pl.Series:
        """True, false or null for each row."""
        with self._errors_explained():
            return Evaluator(batch, period, self.setting).truths(self.tree)

    def scores(self, batch: Batch, period: Period | None) -> SourceColumn:
        """An expression's value in each row, as a column that bears its text for a name."""
        with self._errors_explained():
            result = Evaluator(batch, period, self.setting).evaluate(self.tree)
        if result.kind not in (ValueKind.NUMBER, None):
            raise InputError(f"{self.setting} must give a number for each row, but gives {result.kind.value}.")
        return replace(result.column, name=self.sql)

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{self.setting} cannot be applied: {str(error).splitlines()[0]}") from None
        except RecursionError:
            raise InputError(f"{self.setting} is nested too deeply. Use `in (...)` for a list of values.") from None


def parse_condition(sql: str, setting: str, *, is_score: bool = False) -> Condition:
    """Parse the condition, and refuse what could never be applied before any row is read."""
    tree = parse_sql(sql, setting)
    for kinds, what in BEYOND_THE_ROW.items():
        if tree.find(*kinds):
            raise InputError(f"{setting} may look only at the columns of one row, so it cannot hold {what}.")
    for node in tree.find_all(exp.Sub, exp.Div):
        if BARE_DATE.fullmatch(written := node.sql().replace(" ", "")):
            raise InputError(f"{setting} would work out {written} as a sum. Write a date in quotes, as '2026-03-31'.")
    for column in tree.find_all(exp.Column):
        if column.table:
            raise InputError(f'{setting} has {column.sql()}. Put a column name with a dot in double quotes, as "a.b".')
    columns = tuple(dict.fromkeys(column.name for column in tree.find_all(exp.Column, bfs=False)))
    if not columns and (is_score or tree.unnest() != exp.true()):  # `when: true` ends a policy's steps with "else"
        raise InputError(f"{setting} names no column. Put column names in double quotes or none, and text in single.")
    condition = Condition(sql, tree, columns, setting)
    # Applying it to no rows finds any function that it may not use.
    empty = pl.Series(dtype=pl.String)
    no_rows = {name: SourceColumn(name, empty, lambda _: setting) for name in columns or [""]}
    (condition.scores if is_score else condition.holds)(no_rows, None)
    return condition
