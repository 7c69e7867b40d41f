"""Each rule's `sql` gives the counts that the report prints, in SQLite and in PostgreSQL."""

from collections import Counter
from functools import cache

import polars as pl
import pytest

from rankcut.sections.decision.exhibits.policy_tables import sql_lines
from tests.databases import DATABASES, table_of
from tests.decision.policy_rows import CONFIG, DATA, policy_rows
from tests.support import SCHEME, results_of

ROWS = policy_rows().with_columns(predicted=pl.col("s") > 0.4)
CONFIGS = {
    "policies": CONFIG | {"data": DATA},
    "flag or pass": {
        "models": [
            {"name": "m", "score": "s", "threshold": [0.3, "youden", {"max_flagged": 0}]},
            {"name": "narrow", "score": "order", "threshold": [0.7, 0.35, {"min_sensitivity": 0.5}]},
            {"name": "strict", "score": "order", "threshold": [0.1, 0.3], "inclusive": False},
            {"name": "low", "score": "order", "threshold": [0.1, "youden"], "direction": "lower"},
            {"name": "product", "score": {"sql": "s * w"}, "threshold": [1, "youden"]},
            {"name": "classes", "flag": "predicted"},
        ],
        "cost_schemes": [SCHEME],
    },
}


@cache
def rules_of(name):
    return results_of(ROWS, **CONFIGS[name]).decision.rules


@pytest.mark.parametrize("database", DATABASES)
@pytest.mark.parametrize("name", CONFIGS)
def test_every_rules_sql_gives_its_counts(name, database, request):
    with table_of(ROWS, database, request) as select:
        for rule in rules_of(name):
            reported = {
                (each.action, y): n for each in rule.actions for y, n in enumerate([each.non_events, each.events])
            }
            assert Counter(zip(select(rule.sql), ROWS["y"], strict=True)) == Counter(reported), rule.name


def test_the_lines_on_the_page_make_the_whole_expression():
    for rule in rules_of("policies"):
        assert " ".join(line.text for line in sql_lines(rule)) == rule.sql


def test_a_rule_that_cannot_be_written_portably_has_no_sql():
    policy = {"name": "p", "steps": [{"action": "flag", "when": "g ~ '^no'"}]}
    rules = results_of(ROWS.drop("g").with_columns(g=pl.lit("north")), policies=[policy]).decision.rules
    assert [rule.name for rule in rules if rule.sql is None] == ["p"]
