"""A condition or expression of the config, written again so that SQLite and PostgreSQL both give rankcut's result.

Each part is written as the kind of value that its use asks for: `truth`, `number` or `text`. A form that is not listed
here has no such spelling: a regular expression, say, or an order of texts, which follows the database's collation.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce

from sqlglot import exp

from rankcut.sections.decision.sql import (
    as_double,
    as_text,
    first_of,
    float32_bound,
    has_value,
    identifier,
    is_empty,
    literal,
)
from rankcut.text.sql_syntax import parse_sql

LONGEST = 100_000  # characters; some forms repeat their arguments, so nesting them can double the length each time
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
COMPARISONS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
ORDERS = (exp.LT, exp.LTE, exp.GT, exp.GTE)
PLAIN_FUNCTIONS: dict[type[exp.Expr], str] = {
    exp.Abs: "ABS",
    exp.Sign: "SIGN",
    exp.Floor: "FLOOR",
    exp.Ceil: "CEIL",
    exp.Exp: "EXP",
}
DATE_PARTS = {"year": (1, 4), "month": (6, 2), "day": (9, 2), "hour": (12, 2), "minute": (15, 2)}  # in ISO text
TEXT_FORMS = (exp.Lower, exp.Upper, exp.Trim, exp.DPipe, exp.Concat, exp.Left, exp.Right, exp.Substring, exp.Replace)
TRUTH_FORMS = (exp.Predicate, exp.Connector, exp.Not, exp.Boolean, exp.Escape, exp.StartsWith, exp.EndsWith)
SqlType = exp.DataType.Type


class _NotPortableError(Exception):
    pass


class Binding(IntEnum):
    """How tightly the outermost operator binds."""

    OR, AND, NOT, COMPARISON, SUM, PRODUCT, ATOM = range(7)


@dataclass(frozen=True)
class Sql:
    text: str
    binding: Binding = Binding.ATOM
    is_double: bool = False

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST:
            raise _NotPortableError

    def __str__(self) -> str:
        return self.text

    def within(self, binding: int) -> str:
        """In brackets, unless it binds at least this tightly."""
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def double(self) -> "Sql":
        return self if self.is_double else Sql(as_double(self.text), is_double=True)


Writer = Callable[[exp.Expr], Sql]


def translated(sql: str, write: Writer, types: Mapping[str, str]) -> str | None:
    try:
        return write(_allowing_for(types, parse_sql(sql, "The rule"))).text
    except (_NotPortableError, RecursionError):
        return None


def _allowing_for(types: Mapping[str, str], tree: exp.Expr) -> exp.Expr:
    """The tree, changed where the type of a column matters."""
    for column in list(tree.find_all(exp.Column)):
        kind, parent = types.get(column.name), column.parent
        if kind == "date" and (use := column.find_ancestor(exp.Sub, exp.Predicate)):
            if not isinstance(use, exp.Is) and _writer(list(use.iter_expressions())) is None:
                raise _NotPortableError  # SQLite would subtract or compare two columns of dates as text
        elif kind == "truth":
            column.replace(exp.cast(column.copy(), SqlType.BOOLEAN))
        elif kind == "float32" and isinstance(parent, ORDERS):
            bound = parent.expression if parent.this is column else parent.this
            if bound.is_number:
                splits_below = isinstance(parent, exp.GTE | exp.LT) == (parent.this is column)
                bound.replace(exp.Literal.number(float32_bound(float(bound.to_py()), splits_below=splits_below)))
    return tree


def truth(node: exp.Expr) -> Sql:
    node = node.unnest()
    return _not(_truth(node)) if node.args.get("negate") else _truth(node)


def _not(sql: Sql) -> Sql:
    return Sql(f"NOT {sql.within(Binding.ATOM)}", Binding.NOT)


def _test(sql: str) -> Sql:
    return Sql(sql, Binding.COMPARISON)


def _joined(parts: Sequence[Sql], binding: Binding) -> Sql:
    return Sql(f" {binding.name} ".join(part.within(binding) for part in parts), binding)


def _truth(node: exp.Expr) -> Sql:
    match node:
        case exp.Column():
            is_true, is_false = (has_value(node.name, value) for value in ("true", "false"))
            return Sql(first_of([(is_true, "TRUE"), (is_false, "FALSE")], "NULL"))
        case exp.Cast() if _is_cast(node, SqlType.BOOLEAN):
            return truth(node.this)
        case exp.Boolean():
            return Sql("TRUE" if node.this else "FALSE")
        case exp.And() | exp.Or():
            return _joined(list(map(truth, node.flatten())), Binding.AND if isinstance(node, exp.And) else Binding.OR)
        case exp.Not():
            return _not(truth(node.this))
        case _ if type(node) in COMPARISONS:
            return _comparison(type(node), node.this, node.expression)
        case exp.Between():
            ends = [
                _comparison(exp.GTE, node.this, node.args["low"]),
                _comparison(exp.LTE, node.this, node.args["high"]),
            ]
            return _joined(ends, Binding.AND)
        case exp.In():
            return _membership(node.this, node.expressions)
        case exp.Is():
            return _is(node.this.unnest(), node.expression)
        case exp.Like() | exp.ILike():
            return _like(node, "\\")
        case exp.Escape():
            matches = _like(node.this, node.expression.name)
            return _not(matches) if node.this.args.get("negate") else matches
        case exp.StartsWith() | exp.EndsWith() if node.expression.is_string:
            return _has_part(text(node.this), node.expression.name, isinstance(node, exp.StartsWith))
    return _choice(node, truth)


def _writer(nodes: Sequence[exp.Expr]) -> Writer | None:
    """The kind as which these are compared. None if they are all columns, which are compared as they are stored."""
    asked = set()
    for node in (node.unnest() for node in nodes):
        if isinstance(node, exp.Case | exp.If):
            branches, otherwise = _branches(node)
            asked.add(_writer([*(result for _, result in branches), otherwise]))
        elif isinstance(node, exp.Coalesce | exp.Nullif | exp.Greatest | exp.Least):
            asked.add(_writer(list(node.iter_expressions())))
        elif _is_truth(node) or (node.is_string and node.name.lower() in ("true", "false")):
            asked.add(truth)
        elif node.is_string or isinstance(node, TEXT_FORMS) or _is_cast(node, *exp.DataType.TEXT_TYPES):
            asked.add(text)
        elif not isinstance(node, exp.Column | exp.Null):
            asked.add(number)
    return next((write for write in (number, truth, text) if write in asked), None)


def _is_cast(node: exp.Expr, *types: object) -> bool:
    return type(node) is exp.Cast and node.to.this in types


def _is_truth(node: exp.Expr) -> bool:
    return isinstance(node, TRUTH_FORMS) or _is_cast(node, SqlType.BOOLEAN)


def _day(node: exp.Expr) -> str | None:
    """The date that a constant starts with. One with a time too is not portable, since SQLite compares it as text."""
    node = node.this if _is_cast(node, SqlType.DATE) else node
    if not (node.is_string and ISO_DAY.match(node.name)):
        return None
    if not ISO_DAY.fullmatch(node.name):
        raise _NotPortableError
    return node.name


def _comparison(kind: type[exp.Expr], left: exp.Expr, right: exp.Expr) -> Sql:
    sides, operator = [left.unnest(), right.unnest()], COMPARISONS[kind]
    if day := _day(sides[1]):
        return _against_day(sides[0], operator, day)
    if day := _day(sides[0]):
        return _against_day(
            sides[1], operator.translate(str.maketrans("<>", "><")) if kind in ORDERS else operator, day
        )
    write = _writer(sides)
    if write is text and kind in ORDERS:
        raise _NotPortableError
    if write is truth and any(side.is_string for side in sides):  # a column of words, or of truth values
        column, word = sorted(sides, key=lambda side: side.is_string)
        column = column.this if _is_cast(column, SqlType.BOOLEAN) else column
        if not isinstance(column, exp.Column) or kind not in (exp.EQ, exp.NEQ):
            raise _NotPortableError
        is_word = _test(has_value(column.name, {"t": "true", "f": "false"}.get(word.name.lower(), word.name)))
        return is_word if kind is exp.EQ else _not(is_word)
    first, second = (write or number)(sides[0]), (write or number)(sides[1])
    if any(side.is_string and not side.name for side in sides):  # a missing value equals ''
        if any(side.find(exp.Nullif, exp.Case, exp.If, exp.DPipe, exp.Coalesce) for side in sides):
            raise _NotPortableError
        first, second = (sql if sql.text == "''" else Sql(f"COALESCE({sql}, '')") for sql in (first, second))
    return _test(f"{first.within(Binding.SUM)} {operator} {second.within(Binding.SUM)}")


def _against_day(node: exp.Expr, operator: str, day: str) -> Sql:
    """A date stands for its midnight. As text, every spelling of midnight lies from `day` to `midnight`."""
    is_cut_to_day = isinstance(node, exp.Date) or _is_cast(node, SqlType.DATE)
    column = (node.this if is_cut_to_day else node).unnest()
    if not isinstance(column, exp.Column) or "DISTINCT" in operator:
        raise _NotPortableError
    name, midnight = identifier(column.name), literal(f"{day} 00:00:00.000000")
    if is_cut_to_day:
        return _test(f"CAST(DATE({name}) AS TEXT) {operator} {literal(day)}")
    if operator in ("=", "<>"):
        return _test(f"{name} {'NOT ' if operator == '<>' else ''}BETWEEN {literal(day)} AND {midnight}")
    return _test(f"{name} {operator} {literal(day) if operator in ('<', '>=') else midnight}")


def _membership(value: exp.Expr, choices: Sequence[exp.Expr]) -> Sql:
    write = _writer([value, *choices])
    has_special = any(_day(choice) or (choice.is_string and not choice.name) for choice in choices)
    if write is None or write is truth or has_special:
        return _joined([_comparison(exp.EQ, value, choice) for choice in choices], Binding.OR)
    return _test(f"{write(value).within(Binding.SUM)} IN ({', '.join(write(choice).text for choice in choices)})")


def _is(value: exp.Expr, what: exp.Expr) -> Sql:
    if isinstance(what, exp.Boolean):
        return _test(f"{truth(value).within(Binding.ATOM)} IS {truth(what)}")
    if isinstance(value, exp.Column):
        return _test(is_empty(value.name))
    return _test(f"{(_writer([value]) or text)(value).within(Binding.ATOM)} IS NULL")


def _like(node: exp.Expr, escape: str) -> Sql:
    """SQLite's LIKE ignores the case of ASCII letters, so a pattern in which case matters is written another way."""
    value, pattern = text(node.this), unicodedata.normalize("NFC", node.expression.name)
    escaping = f" ESCAPE {literal(escape)}" if escape and (escape in pattern or "\\" in pattern) else ""
    if not escape and "\\" in pattern:
        raise _NotPortableError
    if isinstance(node, exp.ILike) and pattern.isascii() and not escape.isalpha():
        return _test(f"LOWER({value}) LIKE {literal(pattern.lower())}{escaping}")
    if pattern.lower() == pattern.upper():
        return _test(f"{value.within(Binding.ATOM)} LIKE {literal(pattern)}{escaping}")
    part = pattern.strip("%")
    if isinstance(node, exp.ILike) or set(part) & {"%", "_", escape}:
        raise _NotPortableError
    if pattern.startswith("%") and pattern.endswith("%"):
        return _test(f"REPLACE({value}, {literal(part)}, '') <> {value}")
    return _test(f"{value} = {literal(part)}") if part == pattern else _has_part(value, part, pattern.endswith("%"))


def _has_part(value: Sql, part: str, at_start: bool) -> Sql:
    place = f"1, {len(part)}" if at_start else f"LENGTH({value}) + 1 - {len(part)}"
    return _test(f"SUBSTR({value}, {place}) = {literal(part)}")


def number(node: exp.Expr) -> Sql:
    match node := node.unnest():
        case exp.Column():
            return Sql(identifier(node.name))
        case exp.Literal() if node.is_number:
            return Sql(node.name)
        case exp.Neg():
            value = number(node.this)
            return Sql(f"-{value.within(Binding.ATOM)}", Binding.SUM, value.is_double)
        case exp.Add() | exp.Sub():
            return _arithmetic(node, "+" if isinstance(node, exp.Add) else "-", Binding.SUM)
        case exp.Mul() | exp.Div():
            return _arithmetic(node, "*" if isinstance(node, exp.Mul) else "/", Binding.PRODUCT)
        case exp.Mod() if node.expression.is_int and node.expression.to_py():
            return Sql(f"ROUND(MOD(CAST({number(node.this)} AS NUMERIC), {number(node.expression)}), 9)").double
        case exp.Pow():
            return _power(node.this, node.expression)
        case _ if type(node) in PLAIN_FUNCTIONS:
            return Sql(f"{PLAIN_FUNCTIONS[type(node)]}({number(node.this).double})")  # SQLite's SIGN is an integer
        case exp.Sqrt():
            return _where_defined("SQRT", node.this, ">=")
        case exp.Ln():
            return _where_defined("LN", node.this, ">")
        case exp.Log() if not node.expression or (node.this.is_int and node.this.to_py() == 10):
            return _where_defined("LOG10", node.expression or node.this, ">")
        case exp.Round():
            return _rounded(node.this, _whole(node.args.get("decimals") or exp.Literal.number(0)))
        case exp.Cast() if _is_cast(node, SqlType.SMALLINT, SqlType.INT, SqlType.BIGINT):
            return _rounded(node.this, 0)
        case exp.Cast() if _is_cast(node, SqlType.DOUBLE, SqlType.DECIMAL) and not node.to.expressions:
            return number(node.this).double
        case exp.Greatest() | exp.Least():
            return _extreme(">=" if isinstance(node, exp.Greatest) else "<=", [node.this, *node.expressions])
        case exp.Length():
            return Sql(f"LENGTH({text(node.this)})")
        case exp.Extract():
            return _date_part(node.name.lower(), node.expression)
        case exp.Year() | exp.Month() | exp.Day():
            return _date_part(node.key, node.this)
        case _ if _is_truth(node):
            return Sql(f"CAST({truth(node)} AS INTEGER)")
    return _choice(node, number)


def _arithmetic(node: exp.Expr, operator: str, binding: Binding) -> Sql:
    """One side is a double, so that no database divides integers, overflows, or keeps digits that rankcut rounds."""
    left, right = number(node.this), number(node.expression)
    if not (left.is_double or right.is_double):
        left, right = (left, right.double) if node.this.is_number else (left.double, right)
    if operator == "/" and not (node.expression.is_number and node.expression.to_py()):
        right = Sql(f"NULLIF({right}, 0)")
    return Sql(f"{left.within(binding)} {operator} {right.within(binding + 1)}", binding, is_double=True)


def _where_defined(function: str, argument: exp.Expr, comparison: str) -> Sql:
    """Null elsewhere, where PostgreSQL would raise an error."""
    value = number(argument)
    return Sql(first_of([(f"{value} {comparison} 0", f"{function}({value.double})")], "NULL"), is_double=True)


def _power(base_node: exp.Expr, exponent_node: exp.Expr) -> Sql:
    base, exponent = number(base_node), number(exponent_node)
    power = f"POWER({base.double}, {exponent})"
    if exponent_node.is_int and exponent_node.to_py() >= 0:
        return Sql(power, is_double=True)
    is_defined = f"{base} > 0 OR {base} = 0 AND {exponent} >= 0 OR {base} < 0 AND {exponent} = FLOOR({exponent})"
    return Sql(first_of([(is_defined, power)], "NULL"), is_double=True)


def _whole(node: exp.Expr, least: int = 0) -> int:
    if not node.is_int or node.to_py() < least:
        raise _NotPortableError
    return int(node.to_py())


def _rounded(node: exp.Expr, decimals: int) -> Sql:
    """A half goes away from zero. The last factor lifts one that binary holds as just under, such as 2.675 * 100."""
    value, scale = number(node).double, literal(10.0 ** min(decimals, 300))
    size = f"FLOOR(ABS({value}) * {scale} * 1.000000000000001 + 0.5)"
    return Sql(f"SIGN({value}) * {size} / {scale}", Binding.PRODUCT, is_double=True)


def _extreme(comparison: str, arguments: Sequence[exp.Expr]) -> Sql:
    """The largest or the least of those that are not null. The databases share no function for it."""

    def of_two(a: Sql, b: Sql) -> Sql:
        return Sql(first_of([(f"{a} {comparison} {b} OR {b.within(Binding.ATOM)} IS NULL", a.text)], b.text))

    return reduce(of_two, map(number, arguments))


def _date_part(part: str, node: exp.Expr) -> Sql:
    column = node.this if isinstance(node, exp.TsOrDsToDate) else node
    if part not in DATE_PARTS or not isinstance(column, exp.Column):
        raise _NotPortableError
    start, length = DATE_PARTS[part]
    return Sql(f"CAST(SUBSTR(NULLIF({as_text(column.name)}, '') || ' 00:00', {start}, {length}) AS INTEGER)")


def text(node: exp.Expr) -> Sql:
    match node := node.unnest():
        case exp.Column():
            return Sql(as_text(node.name))
        case exp.Literal() if node.is_string:
            return Sql(literal(unicodedata.normalize("NFC", node.name)))
        case exp.Lower() | exp.Upper() if _is_compared_with_ascii(node):
            return Sql(f"{node.key.upper()}({text(node.this)})")
        case exp.Trim() if not node.expression and not node.args.get("position"):
            return Sql(f"TRIM({text(node.this)})")
        case exp.DPipe():
            return Sql(f"({text(node.this)} || {text(node.expression)})")
        case exp.Concat():
            return Sql("(" + " || ".join(f"COALESCE({text(part)}, '')" for part in node.expressions) + ")")
        case exp.Left():
            return Sql(f"SUBSTR({text(node.this)}, 1, {_whole(node.expression)})")
        case exp.Substring() if node.args.get("start"):
            length = f", {_whole(node.args['length'])}" if node.args.get("length") else ""
            return Sql(f"SUBSTR({text(node.this)}, {_whole(node.args['start'], 1)}{length})")
        case exp.Replace() if node.args.get("replacement"):
            return Sql(f"REPLACE({text(node.this)}, {text(node.expression)}, {text(node.args['replacement'])})")
        case exp.Cast() if _is_cast(node, SqlType.TEXT, SqlType.VARCHAR) and not node.to.expressions:
            return text(node.this)
        case exp.Coalesce():
            filled = (f"NULLIF({text(a)}, '')" if isinstance(a, exp.Column) else text(a).text for a in _arguments(node))
            return Sql(f"COALESCE({', '.join(filled)}, NULL)")
    return _choice(node, text)


def _is_compared_with_ascii(node: exp.Expr) -> bool:
    """SQLite changes the case of ASCII letters alone, which does no harm if no others could match."""
    comparison = node.find_ancestor(*TRUTH_FORMS)
    constants = [each.name for each in comparison.find_all(exp.Literal) if each.is_string] if comparison else []
    return bool(constants) and all(map(str.isascii, constants))


def _arguments(node: exp.Expr) -> list[exp.Expr]:
    return [argument.unnest() for argument in (node.this, *node.expressions)]


def _branches(node: exp.Case | exp.If) -> tuple[list[tuple[exp.Expr, exp.Expr]], exp.Expr]:
    """Each condition with its result, and the result when none holds."""
    subject = node.this if isinstance(node, exp.Case) else None
    whens = node.args["ifs"] if isinstance(node, exp.Case) else [node]
    pairs = [(subject.eq(when.this) if subject else when.this, when.args["true"]) for when in whens]
    return pairs, node.args.get("default") or node.args.get("false") or exp.Null()


def _choice(node: exp.Expr, write: Writer) -> Sql:
    """A form whose result is one of its arguments, and so of any kind."""
    match node:
        case exp.Null():
            return Sql("NULL")
        case exp.Coalesce() if node.expressions:
            return Sql(f"COALESCE({', '.join(write(argument).text for argument in _arguments(node))})")
        case exp.Nullif():
            return Sql(f"NULLIF({write(node.this)}, {write(node.expression)})")
        case exp.Case() | exp.If():
            branches, otherwise = _branches(node)
            written = [(truth(condition).text, write(result).text) for condition, result in branches]
            return Sql(first_of(written, write(otherwise).text))
    raise _NotPortableError
