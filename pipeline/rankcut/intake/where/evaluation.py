"""Work out a parsed condition on a batch of rows. No SQL text is passed on, so nothing parses it a second time."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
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


@dataclass(frozen=True)
class Evaluator:
    batch: Batch
    period: Period | None
    setting: str

    def selects(self, tree: exp.Expr) -> pl.Series:
        result = self.evaluate(tree)
        if result.kind not in (TRUTH, None):
            raise InputError(f"{self.setting} cannot be applied: it is not true or false for each row.")
        holds = result.converted(TRUTH, None).fill_null(False)
        return holds if len(holds) == row_count(self.batch) else holds.new_from_index(0, row_count(self.batch))

    def evaluate(self, node: exp.Expr) -> Operand:
        result = self._evaluate(node.unnest())
        return self._apply(node, TRUTH, operator.invert, result.values) if node.unnest().args.get("negate") else result

    def _evaluate(self, node: exp.Expr) -> Operand:
        match node:
            case exp.Column():
                return Operand(self.batch[node.name])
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
                return self._like(node, None)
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
                strip = operator.methodcaller(f"strip_chars{side}", node.expression and self._quoted(node.expression))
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
        return self.evaluate(node).converted(kind, self.period)

    def _comparable(self, nodes: Sequence[exp.Expr], *, ordered: bool) -> list[pl.Series]:
        return comparable([self.evaluate(node) for node in nodes], self.period, self.setting, ordered=ordered)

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
            return self._operand(node, TRUTH, is_missing(self.evaluate(node.this).column))
        if not isinstance(node.expression, exp.Boolean):
            self._refuse(node)
        return self._operand(node, TRUTH, self._as(node.this, TRUTH).eq_missing(node.expression.this))

    def _like(self, node: exp.Like | exp.ILike, escape: str | None) -> Operand:
        pattern = like_as_regex(self._quoted(node.expression), escape, any_case=isinstance(node, exp.ILike))
        return self._operand(node, TRUTH, self._as(node.this, TEXT).str.contains(pattern))

    def _choice(self, node: exp.Expr) -> Operand:
        """A function whose result is one of its arguments."""
        if isinstance(node, exp.Case | exp.If):
            return self._case(node)
        if isinstance(node, exp.Nullif):
            value, other = self._comparable([node.this, node.expression], ordered=False)
            return self._apply(node, stored_kind(value), lambda a, b: pl.when(a.ne_missing(b)).then(a), value, other)
        if isinstance(node, exp.Coalesce):
            kind, values = self._alternatives([node.this, *node.expressions], blank_missing=True)
            return self._apply(node, kind, pl.coalesce, *values)
        values = self._comparable([node.this, *node.expressions], ordered=True)
        extreme = pl.max_horizontal if isinstance(node, exp.Greatest) else pl.min_horizontal
        return self._apply(node, stored_kind(values[0]), extreme, *values)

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
        target, types = node.to, exp.DataType
        if isinstance(node, exp.TryCast) and target.is_type(*types.NUMERIC_TYPES):
            numbers = self._as(node.this, TEXT).cast(pl.Float64, strict=False)
        elif target.is_type(*types.NUMERIC_TYPES):
            numbers = self._as(node.this, NUMBER)
        elif target.is_type(*types.TEXT_TYPES):
            return self._operand(node, TEXT, self._as(node.this, TEXT))
        elif target.is_type("boolean"):
            return self._operand(node, TRUTH, self._as(node.this, TRUTH))
        elif target.is_type("date"):
            return self._operand(node, TIME, self._as(node.this, TIME).dt.truncate("1d"))
        elif target.is_type("timestamp", "datetime"):
            return self._operand(node, TIME, self._as(node.this, TIME))
        else:
            self._refuse(node)
        if target.is_type(*types.INTEGER_TYPES):
            return self._apply(node, NUMBER, lambda number: number.sign() * number.abs().floor(), numbers)
        decimals = int(target.expressions[1].name) if len(target.expressions) == 2 else None
        return self._apply(node, NUMBER, lambda number: number if decimals is None else number.round(decimals), numbers)

    def _shifted(self, node: exp.Expr, interval: exp.Interval) -> Operand:
        count, unit = interval.name, INTERVAL_UNITS.get(interval.text("unit").lower().removesuffix("s"))
        if not unit or not count.isdecimal():
            self._refuse(interval)
        sign = "-" if isinstance(node, exp.Sub) else ""
        return self._operand(node, TIME, self._as(node.this, TIME).dt.offset_by(f"{sign}{count}{unit}"))

    def _difference(self, node: exp.Sub) -> Operand:
        """Of two numbers, or of two times in days."""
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

    def _refuse(self, node: exp.Expr) -> NoReturn:
        raise InputError(f"{self.setting} cannot work out `{node.sql()[:100]}`. docs/inputs.md lists what it may use.")
