"""The syntax of a config's conditions and expressions. sqlglot is slow to load, so import this only when needed."""

from sqlglot import TokenType, exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import ParseError, SqlglotError

from rankcut.errors import InputError


class _ConditionDialect(Postgres):
    """PostgreSQL's syntax, with Spark's backticks round a name as well."""

    class Tokenizer(Postgres.Tokenizer):
        IDENTIFIERS = ['"', "`"]  # noqa: RUF012


def parse_sql(sql: str, setting: str) -> exp.Expr:
    """The tree of one expression. `setting` names it in messages."""
    dialect = _ConditionDialect()
    bracketed = f"({sql}\n)"  # so that a first word such as `set` is a column, and not the start of a statement
    try:
        tokens = dialect.tokenize(bracketed)
        if any(token.comments or token.token_type == TokenType.SEMICOLON for token in tokens):
            raise InputError(f"{setting} must be one condition, with no comment or semicolon.")
        (tree,) = dialect.parser().parse(tokens, bracketed)
    except (SqlglotError, RecursionError) as error:
        near = error.errors[0]["highlight"] if isinstance(error, ParseError) and error.errors else None
        reason = (
            f"look near {near!r}" if near and near != ")" else "it is incomplete, or a quote or bracket is left open"
        )
        raise InputError(f"{setting} is not a SQL condition such as `region = 'north'`: {reason}.") from None
    assert tree
    return tree
