"""Each rule's `sql` gives the counts that the report prints, in SQLite and in PostgreSQL."""

from collections import Counter
from functools import cache

import polars as pl
import pytest

from rankcut.errors import InputError
from rankcut.sections.decision.analysis import tuning
from rankcut.sections.decision.exhibits.policy_tables import sql_lines
from tests.databases import DATABASES, table_of
from tests.decision.policy_rows import AMOUNT, CALL, CONFIG, DATA, REVIEW, policy_rows
from tests.support import SCHEME, one, results_of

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


@pytest.mark.slow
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


OTHER_ROWS = ROWS.with_columns(g=pl.col("g").replace("north", "east"), s=pl.col("s") * 0.97).reverse()[:900]
SETTINGS = {
    "choose_on": {"choose_on": "other.parquet"},
    "reference": {"reference": "other.parquet"},
    "clusters": {"cluster": "customer"},
    "sampling weights": {"weight": {"column": "u", "kind": "sampling"}},
    "frequency weights": {"weight": {"column": "w", "kind": "frequency"}},
    "unknown outcomes": {"outcome_known_if": "s < 0.7"},
}


def cost_of(action, is_event, amount):
    price = {"approve": (2 * amount, 0), CALL: (0.2 + 1.2 * amount, 0.7), REVIEW: (3 + 0.3 * amount, 3)}
    return price.get(action, (0, 12 + amount / 2))[not is_event]


@pytest.mark.slow
@pytest.mark.parametrize("name", SETTINGS)
def test_policies_give_the_counts_and_costs_of_their_sql_under_each_setting(name, tmp_path, request):
    OTHER_ROWS.write_parquet(tmp_path / "other.parquet")
    data = {key: str(tmp_path / v) if v == "other.parquet" else v for key, v in SETTINGS[name].items()}
    scenarios = [*CONFIG["scenarios"], {"name": "as it is", "prevalence": "observed"}]
    decision = results_of(ROWS, **CONFIG | {"scenarios": scenarios}, data=DATA | data).decision
    weights = ROWS[data["weight"]["column"]] if "weight" in data else [1] * ROWS.height
    labels = ROWS.select(pl.when((pl.col("s") < 0.7) | (name != "unknown outcomes")).then("y"))["y"]
    with table_of(ROWS, "sqlite", request) as select:
        for rule in decision.rules:
            found, cost = Counter(), 0
            for action, y, weight, amount in zip(select(rule.sql), labels, weights, ROWS[AMOUNT], strict=True):
                found[action, y] += weight
                cost += 0 if y is None else weight * cost_of(action, y, amount)
            for each in rule.actions:
                counts = [found[each.action, y] for y in (1, 0, None)]
                assert [each.events, each.non_events, each.no_outcome] == pytest.approx(counts, abs=1e-6), rule.name
            priced = one(decision.cells[1].costs, rule=rule.name)
            assert (priced.in_sample_cost or priced.cost) == pytest.approx(cost), rule.name


@pytest.mark.slow
def test_without_labels_each_policy_has_the_flag_rate_of_its_steps():
    policies = [policy for policy in CONFIG["policies"] if policy["name"] in ("steps", "recorded", "stated by group")]
    config = {key: CONFIG[key] for key in ("actions", "models", "champion")} | {"policies": policies}
    results = results_of(ROWS, **config, data={"label": None, "event": None})
    flagged = {
        rule.name: 1 - (rule.actions[0].events + rule.actions[0].non_events) / ROWS.height
        for rule in rules_of("policies")
    }
    assert {each.rule: each.share for each in results.stability.flags} == pytest.approx(
        {p["name"]: flagged[p["name"]] for p in policies}
    )


def test_a_stated_group_that_the_rows_lack_keeps_its_thresholds(request):
    policy = {
        "name": "p",
        "model": "m",
        "thresholds": {"flag": 0.5},
        "by": "g",
        "group_thresholds": {"new": {"flag": 0}},
    }
    results = results_of(ROWS, policies=[policy])
    assert one(results.notices, code="group_not_found").warning
    with table_of(pl.DataFrame({"g": ["new", "north"], "s": [0.1, 0.1]}), "sqlite", request) as select:
        assert select(one(results.decision.rules, name="p").sql) == ["flag", "pass"]


def test_a_policy_too_large_to_tune_is_refused_with_its_line(monkeypatch):
    monkeypatch.setattr(tuning, "BRANCHES", 0)
    monkeypatch.setattr(tuning, "MOST_VARIABLES", 1)
    config = CONFIG | {"champion": None, "policies": [p for p in CONFIG["policies"] if p["name"] == "tuned by group"]}
    with pytest.raises(InputError, match=r"^config:\d+: policies\[0\].by is too large to tune"):
        results_of(ROWS, **config)
