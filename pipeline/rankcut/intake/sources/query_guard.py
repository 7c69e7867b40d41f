"""Refuse a query that is anything but one SELECT, before it is sent."""

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import ErrorLevel, SqlglotError

from rankcut.errors import InputError

DIALECTS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "awsathena": "athena"}  # sqlglot's names
HELD_TO_READING = ("postgresql", "sqlite")  # by a read-only transaction or file, whatever the query says
WRITES = (exp.DML, exp.DDL, exp.Into, exp.Drop, exp.Command, exp.Lock, exp.NextValueFor)
# SQL Server needs no semicolon between statements, so to a parser the start of a second one can look like an alias.
STATEMENT_WORDS = {
    "insert",
    "update",
    "delete",
    "merge",
    "drop",
    "alter",
    "create",
    "truncate",
    "grant",
    "commit",
    "exec",
    "execute",
}


def single_select(query: str, database: str, setting: str) -> str:
    """The query without any closing semicolon. `database` is SQLAlchemy's name for its kind.

    A query that sqlglot cannot parse is passed on only to a database that is held to reading anyway.
    """
    dialect = sqlglot.Dialect.get(DIALECTS.get(database, database)) or sqlglot.Dialect
    refusal = f"{setting} must be one SELECT statement, since rankcut only reads."
    try:
        tokens = dialect().tokenize(query)
        kinds = [token.token_type for token in tokens]
        while kinds and kinds[-1] == TokenType.SEMICOLON:
            kinds.pop()
        first = next((kind for kind in kinds if kind != TokenType.L_PAREN), None)
        if first not in (TokenType.SELECT, TokenType.WITH) or TokenType.SEMICOLON in kinds:
            raise InputError(refusal)
        query = query[: tokens[len(kinds)].start] if len(tokens) > len(kinds) else query
        # Text and quoted names keep their quotes here, so they match no such word.
        words = {query[token.start : token.end + 1].lower() for token in tokens}
        if database not in HELD_TO_READING and (found := sorted(words & STATEMENT_WORDS)):
            raise InputError(f"{refusal} If {found[0]!r} is a name, put it in quotes.")
        tree = dialect().parser(error_level=ErrorLevel.IMMEDIATE).parse(tokens[: len(kinds)], query)[0]
    except (SqlglotError, RecursionError):
        if database in HELD_TO_READING:
            return query
        raise InputError(
            f"{refusal} This one cannot be parsed to check that. Simplify it, or make it a view."
        ) from None
    if not isinstance(tree, exp.Query) or tree.find(*WRITES):
        raise InputError(refusal)
    return query
