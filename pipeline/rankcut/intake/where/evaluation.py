"""Work out a parsed condition on a batch of rows. No SQL text is passed on, so nothing parses it a second time."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, NoReturn

import polars as pl
from sqlglot import exp

from rankcut.config.data import Period
from rankcut.errors import InputError
from rankcut.intake.batch import EXACT_BELOW, Batch, SourceColumn, row_count
from rankcut.intake.where.conversions import ValueKind, is_missing, spelled_kind, stored_kind
from rankcut.intake.where.functions import (
    DATE_PARTS,
    FUNCTIONS,
    INTERVAL_UNITS,
    NUMBER,
    TEXT,
    TIME,
    TRUTH,
    like_as_regex,
    portable_regex,
    rounded,
)
from rankcut.intake.where.operands import Operand, common_kind, comparable

Formula = Callable[..., pl.Expr]
EQUALITIES: dict[type[exp.Expr], Formula] = {
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.NullSafeEQ: pl.Expr.eq_missing,
    exp.NullSafeNEQ: pl.Expr.ne_missing,
}
ORDERS: dict[type[exp.Expr], Formula] = {
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
}
# Parts of sqlglot's nodes that only record how its dialect spelled them.
SPELLING_ARGUMENTS = {"typed", "safe", "binary"}
SqlType = exp.DataType.Type
INTEGER_BITS = {SqlType.SMALLINT: 16, SqlType.INT: 32, SqlType.BIGINT: 64}
# PostgreSQL's results with these types depend on padding or on 32-bit arithmetic.
REFUSED_CASTS = {
    SqlType.CHAR: "Cast it to text, or take its first characters with left().",
    SqlType.FLOAT: "Cast it to double precision.",
}


@dataclass(frozen=True)
class Evaluator:
    """Gives each part of a condition its values in one batch. They are PostgreSQL's, or the part is refused."""

    batch: Batch
    period: Period | None
    setting: str
    missing_is_empty: bool = False  # within a comparison with '', since a text file cannot tell the two apart
    columns: dict[str, Operand] = field(default_factory=dict)  # those met so far, by name

    def truths(self, tree: exp.Expr) -> pl.Series:
        result = self.evaluate(tree)
        if result.kind not in (TRUTH, None):
            raise InputError(f"{self.setting} cannot be applied: it is not true or false for each row.")
        holds = result.converted(TRUTH, None)
        return holds if len(holds) == row_count(self.batch) else holds.new_from_index(0, row_count(self.batch))

    def evaluate(self, node: exp.Expr) -> Operand:
        result = self._evaluate(node.unnest())
        return self._apply(node, TRUTH, operator.invert, result.values) if node.unnest().args.get("negate") else result

    def _evaluate(self, node: exp.Expr) -> Operand:
        match node:
            case exp.Column():
                return self.columns.setdefault(node.name, Operand(self.batch[node.name]))
            case exp.Literal() | exp.Boolean() | exp.Null():
                return self._constant(node)
            case exp.And() | exp.Or():
                join = operator.and_ if isinstance(node, exp.And) else operator.or_
                parts = [self._as(part, TRUTH) for part in node.flatten()]
                return self._apply(node, TRUTH, lambda *truths: reduce(join, truths), *parts)
            case _ if type(node) in EQUALITIES | ORDERS:
                sides = self._comparable([node.this, node.expression], ordered=type(node) in ORDERS)
                return self._apply(node, TRUTH, (EQUALITIES | ORDERS)[type(node)], *sides)
            case exp.Between() if not node.args.get("symmetric"):
                sides = self._comparable([node.this, node.args["low"], node.args["high"]], ordered=True)
                return self._apply(node, TRUTH, lambda value, low, high: (low <= value) & (value <= high), *sides)
            case exp.In() if node.expressions:
                return self._in(node)
            case exp.Is():
                return self._is(node)
            case exp.Like() | exp.ILike():
                return self._like(node, "\\")
            case exp.RegexpLike() | exp.RegexpILike() if not node.args.get("flag"):
                return self._matches(node, partial(portable_regex, any_case=isinstance(node, exp.RegexpILike)))
            case exp.Escape() if isinstance(node.this, exp.Like | exp.ILike):
                matches = self._like(node.this, node.expression.name)
                return (
                    self._apply(node, TRUTH, operator.invert, matches.values)
                    if node.this.args.get("negate")
                    else matches
                )
            case exp.Coalesce() | exp.Greatest() | exp.Least() | exp.Nullif() | exp.Case() | exp.If():
                return self._choice(node)
            case exp.Cast():
                return self._cast(node)
            case exp.Trim():
                side = {"LEADING": "_start", "TRAILING": "_end"}.get(node.args.get("position") or "", "")
                strip = operator.methodcaller(
                    f"strip_chars{side}", self._quoted(node.expression) if node.expression else " "
                )
                return self._apply(node, TEXT, lambda text: strip(text.str), self._as(node.this, TEXT))
            case exp.Concat():
                parts = [self._as(part, TEXT) for part in node.expressions]
                return self._apply(node, TEXT, lambda *texts: pl.concat_str(texts, ignore_nulls=True), *parts)
            case exp.Extract() if node.name.lower() in DATE_PARTS:
                return self._apply(node, NUMBER, DATE_PARTS[node.name.lower()], self._as(node.expression, TIME))
            case exp.Add() | exp.Sub() if isinstance(node.expression, exp.Interval):
                return self._shifted(node, node.expression)
            case exp.Sub():
                return self._difference(node)
        return self._function(node)

    def _as(self, node: exp.Expr, kind: ValueKind) -> pl.Series:
        operand = self.evaluate(node)
        values = operand.converted(kind, self.period)
        return values.fill_null("") if self.missing_is_empty and kind == TEXT and not operand.kind else values

    def _comparable(self, nodes: Sequence[exp.Expr], *, ordered: bool) -> list[pl.Series]:
        inner = replace(self, missing_is_empty=not ordered and any(node.is_string and not node.name for node in nodes))
        return comparable([inner.evaluate(node) for node in nodes], self.period, self.setting, ordered=ordered)

    def _operand(self, node: exp.Expr, kind: ValueKind | None, values: pl.Series) -> Operand:
        """A computed value is named in a message by its SQL, at the row and with the decimal mark of its column."""
        if (first := node.find(exp.Column)) is None:
            return Operand(SourceColumn(node.sql(), values, lambda _: self.setting, "point"), kind)
        return Operand(replace(self.batch[first.name], name=node.sql()[:100], values=values), kind)

    def _apply(self, node: exp.Expr, kind: ValueKind | None, formula: Formula, *arguments: pl.Series | None) -> Operand:
        columns = [
            each if each is None else pl.lit(each).first() if len(each) == 1 else pl.lit(each) for each in arguments
        ]
        values = pl.select(formula(*columns)).to_series().alias("")
        if kind == NUMBER and values.dtype != pl.Int128:
            values = values.cast(pl.Float64).fill_nan(None)
        return self._operand(node, kind, values)

    def _constant(self, node: exp.Expr) -> Operand:
        if isinstance(node, exp.Null):
            return self._operand(node, None, pl.Series([None], dtype=pl.String))
        if isinstance(node, exp.Boolean):
            return self._operand(node, TRUTH, pl.Series([node.this]))
        if node.is_string:
            text = pl.Series([node.name]).str.normalize("NFC")
            return replace(self._operand(node, TEXT, text), quoted=node.name)
        is_long_id = node.name.isdecimal() and len(node.name) < 39 and int(node.name) >= EXACT_BELOW
        return self._operand(node, NUMBER, pl.Series([node.name]).cast(pl.Int128 if is_long_id else pl.Float64))

    def _quoted(self, node: exp.Expr) -> str:
        return node.name if node.is_string else self._refuse(node.parent or node)

    def _in(self, node: exp.In) -> Operand:
        value, *choices = self._comparable([node.this, *node.expressions], ordered=False)
        if any(len(choice) > 1 or choice.has_nulls() or choice.dtype != value.dtype for choice in choices):
            return self._apply(
                node, TRUTH, lambda first, *rest: pl.any_horizontal(first == each for each in rest), value, *choices
            )
        return self._operand(node, TRUTH, value.is_in(pl.concat(choices).implode()))

    def _is(self, node: exp.Is) -> Operand:
        if isinstance(node.expression, exp.Null):
            operand = self.evaluate(node.this)
            return self._operand(node, TRUTH, operand.values.is_null() if operand.kind else is_missing(operand.column))
        if not isinstance(node.expression, exp.Boolean):
            self._refuse(node)
        return self._operand(node, TRUTH, self._as(node.this, TRUTH).eq_missing(node.expression.this))

    def _like(self, node: exp.Like | exp.ILike, escape: str) -> Operand:
        return self._matches(node, partial(like_as_regex, escape=escape, any_case=isinstance(node, exp.ILike)))

    def _matches(self, node: exp.Expr, as_regex: Callable[[str], str]) -> Operand:
        try:
            regex = as_regex(self._quoted(node.expression))
        except ValueError as error:
            self._refuse(node, str(error))
        return self._operand(node, TRUTH, self._as(node.this, TEXT).str.contains(regex))

    def _choice(self, node: exp.Expr) -> Operand:
        """A function whose result is one of its arguments."""
        if isinstance(node, exp.Case | exp.If):
            return self._case(node)
        if isinstance(node, exp.Nullif):
            value, other = self._comparable([node.this, node.expression], ordered=False)
            kind = stored_kind(value) or _text_unless_columns([node.this, node.expression])
            return self._apply(node, kind, lambda a, b: pl.when(a.ne_missing(b)).then(a), value, other)
        if isinstance(node, exp.Coalesce):
            kind, values = self._alternatives([node.this, *node.expressions], blank_missing=True)
            return self._apply(node, kind, pl.coalesce, *values)
        values = self._comparable([node.this, *node.expressions], ordered=True)
        extreme = pl.max_horizontal if isinstance(node, exp.Greatest) else pl.min_horizontal
        kind = stored_kind(values[0]) or _text_unless_columns([node.this, *node.expressions])
        return self._apply(node, kind, extreme, *values)

    def _case(self, node: exp.Case | exp.If) -> Operand:
        branches: list[Any] = node.args["ifs"] if isinstance(node, exp.Case) else [node]
        subject = node.this if isinstance(node, exp.Case) else None
        tests = [self._as(subject.eq(each.this) if subject else each.this, TRUTH) for each in branches]
        otherwise = node.args.get("default") or node.args.get("false") or exp.Null()
        kind, (*results, chosen) = self._alternatives([*(each.args["true"] for each in branches), otherwise])
        for test, result in zip(reversed(tests), reversed(results), strict=True):
            chosen = self._apply(
                node, kind, lambda t, a, b: pl.when(t).then(a).otherwise(b), test, result, chosen
            ).values
        return self._operand(node, kind, chosen)

    def _alternatives(
        self, nodes: Sequence[exp.Expr], *, blank_missing: bool = False
    ) -> tuple[ValueKind | None, list[pl.Series]]:
        """The possible results as one kind. If they are all columns, its use may still ask for another kind."""
        operands = [self.evaluate(node) for node in nodes]
        kind = common_kind(operands, self.setting)
        stored = {stored_kind(operand.values) for operand in operands}
        read_as = kind or (stored.pop() if len(stored) == 1 else None) or TEXT
        values = [operand.converted(read_as, self.period) for operand in operands]
        if blank_missing and read_as == TEXT:
            values = [
                each if operand.kind else each.set(is_missing(operand.column), None)
                for operand, each in zip(operands, values, strict=True)
            ]
        return kind, values

    def _cast(self, node: exp.Cast) -> Operand:
        if not all(size.name.isdecimal() for size in node.to.expressions):
            self._refuse(node)
        match node.to.this, [int(size.name) for size in node.to.expressions]:
            case ((SqlType.DOUBLE | SqlType.DECIMAL), []):
                return self._cast_to_number(node, None, math.inf)
            case SqlType.DECIMAL, [digits, *scale] if len(scale) < 2 and digits <= 300:
                return self._cast_to_number(node, sum(scale), 10.0 ** (digits - sum(scale)))
            case target, [] if target in INTEGER_BITS:
                return self._cast_to_number(node, 0, 2.0 ** (INTEGER_BITS[target] - 1))
            case ((SqlType.TEXT | SqlType.VARCHAR), []):
                return self._operand(node, TEXT, self._as(node.this, TEXT))
            case SqlType.VARCHAR, [length]:
                return self._operand(node, TEXT, self._as(node.this, TEXT).str.head(length))
            case SqlType.BOOLEAN, []:
                return self._operand(node, TRUTH, self._as(node.this, TRUTH))
            case SqlType.DATE, []:
                return self._operand(node, TIME, self._as(node.this, TIME).dt.truncate("1d"))
            case ((SqlType.TIMESTAMP | SqlType.DATETIME), []):
                return self._operand(node, TIME, self._as(node.this, TIME))
        return self._refuse(node, REFUSED_CASTS.get(node.to.this))

    def _cast_to_number(self, node: exp.Cast, decimals: int | None, limit: float) -> Operand:
        """Round to `decimals`. A value of `limit` or more in size is refused, or with try_cast is null."""
        is_lenient = isinstance(node, exp.TryCast)
        numbers = (
            self._as(node.this, TEXT).cast(pl.Float64, strict=False) if is_lenient else self._as(node.this, NUMBER)
        )
        if decimals is None:
            return self._apply(node, NUMBER, lambda number: number, numbers)
        if numbers.dtype.is_float():  # and not long ids, which are whole already
            numbers = self._apply(node, NUMBER, partial(rounded, decimals=pl.lit(float(decimals))), numbers).values
        too_large = (numbers.cast(pl.Float64).abs() >= limit).fill_null(False)
        if not is_lenient:
            why = f"which {self.setting} cannot cast to {node.to.sql('postgres').lower()}. Use a wider type."
            self._operand(node.this, NUMBER, numbers).column.refuse(too_large, why)
        return self._apply(node, NUMBER, lambda number, drop: pl.when(~drop).then(number), numbers, too_large)

    def _shifted(self, node: exp.Expr, interval: exp.Interval) -> Operand:
        count, unit = interval.name, INTERVAL_UNITS.get(interval.text("unit").lower().removesuffix("s"))
        if not unit or not count.isdecimal():
            self._refuse(interval)
        sign = "-" if isinstance(node, exp.Sub) else ""
        return self._operand(node, TIME, self._as(node.this, TIME).dt.offset_by(f"{sign}{count}{unit}"))

    def _difference(self, node: exp.Sub) -> Operand:
        """The difference between two numbers, or the days between two times."""
        sides = [self.evaluate(node.this), self.evaluate(node.expression)]
        if any((stored_kind(side.values) or spelled_kind(side.values)) == TIME for side in sides):
            later, earlier = (side.converted(TIME, self.period) for side in sides)
            return self._apply(node, NUMBER, lambda a, b: (a - b).dt.total_days(fractional=True), later, earlier)
        return self._apply(node, NUMBER, operator.sub, *(side.converted(NUMBER, self.period) for side in sides))

    def _function(self, node: exp.Expr) -> Operand:
        function = FUNCTIONS.get(type(node))
        given = {name for name, argument in node.args.items() if argument} - SPELLING_ARGUMENTS
        if function is None or not given <= function.arguments.keys():
            self._refuse(node)
        arguments = [
            self._as(node.args[name], kind) if name in given else None for name, kind in function.arguments.items()
        ]
        return self._apply(node, function.result, function.apply, *arguments)

    def _refuse(self, node: exp.Expr, advice: str | None = None) -> NoReturn:
        advice = advice or "docs/inputs.md lists what it may use."
        raise InputError(f"{self.setting} cannot work out `{node.sql('postgres')[:100]}`. {advice}")


def _text_unless_columns(nodes: Sequence[exp.Expr]) -> ValueKind | None:
    """Text that is chosen among columns alone may still be used as another kind, as a column's may."""
    return None if all(isinstance(node, exp.Column) for node in nodes) else TEXT
