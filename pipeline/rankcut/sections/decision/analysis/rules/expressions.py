"""Each rule as one SQL expression, which gives a row the name of its action."""

from collections.abc import Mapping, Sequence

from rankcut.config.policies import PolicyConfig
from rankcut.config.schema import ModelConfig
from rankcut.sections.decision import sql
from rankcut.sections.decision.analysis.rules.chosen import Thresholds
from rankcut.sections.decision.analysis.rules.settled import SettledRule, expected_costs
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.boundaries import ExpectedCosts, LinearPrice
from rankcut.tally.passes import Scope


def baseline_sql(action: str) -> str:
    return sql.literal(action)


def rule_sql(study: AnalysisInputs, rule: SettledRule, printed: Mapping[str | None, Thresholds]) -> str | None:
    """None if a step or the score has a form that SQLite and PostgreSQL would not agree on."""
    config, scope, model, policy = study.config, study.all_rows, rule.spec.model, rule.spec.policy
    assert scope and config.data
    actions, types = config.actions, scope.sample.column_types
    if policy and policy.steps:
        return _steps(policy, actions[0], types)
    if policy and policy.column:
        return sql.case_expression([(sql.has_value(policy.column, a), a) for a in actions[:0:-1]], actions[0])
    assert model
    if model.flag:
        return sql.case_expression([(sql.has_value(model.flag, str(config.data.event)), actions[1])], actions[0])
    score = sql.expression_sql(model.score_sql, types) if model.score_sql else sql.identifier(str(model.score))
    if score is None:
        return None
    if policy and policy.expected_cost:
        return _cheapest_action(score, expected_costs(config, model, policy.expected_cost.cost_scheme), actions)

    def bands(group: str | None) -> str:
        branches = [
            (f"{score} {rule.comparison} {_threshold(scope, model, rule, shown, found)}", action)
            for action, shown, found in zip(actions[1:], printed[group], rule.thresholds[group], strict=True)
            if shown is not None and found is not None
        ]
        return sql.case_expression(branches[::-1], actions[0])

    parts = config.grouping(policy) if policy and policy.by else []
    groups = [
        (sql.in_group(parts, str(group), types), bands(group)) for group in printed if bands(group) != bands(None)
    ]
    return sql.first_of(groups, bands(None))


def _steps(policy: PolicyConfig, mildest: str, types: Mapping[str, str]) -> str | None:
    branches = []
    for step in policy.steps:
        if (condition := sql.condition_sql(step.when, types)) is None:
            return None
        branches.append((condition, step.action))
    return sql.case_expression(branches, mildest)


def _threshold(scope: Scope, model: ModelConfig, rule: SettledRule, printed: float, found: float) -> str:
    """rankcut compares narrow floats at their own precision and a database does not, which matters at the threshold."""
    bits, stored = scope.sample.score_bits.get(model.name, 64), scope.as_stored(model.name, printed)
    if bits == 64 or stored != scope.as_stored(model.name, found):
        return sql.literal(printed)
    if bits == 16:
        return sql.literal(stored)
    return sql.float32_bound(scope.as_typed(model.name, stored), splits_below=rule.comparison in (">=", "<"))


def _cheapest_action(probability: str, costs: ExpectedCosts, actions: Sequence[str]) -> str:
    """The first action that is no dearer than any stronger one. The sums follow `ExpectedCosts`, step for step."""
    p, slack = sql.as_double(probability), sql.literal(costs.slack)

    def price(terms: LinearPrice) -> str:
        parts = [
            f"{sql.literal(factor)} * {sql.as_double(sql.identifier(column))}" if column else sql.literal(factor)
            for column, factor in terms
        ]
        return f"({' + '.join(parts)})"

    expected = [
        " + ".join(f"{chance} * {price(terms)}" for chance, terms in ((p, event), (f"(1 - {p})", other)) if terms)
        or "0"
        for event, other in zip(costs.if_event, costs.if_non_event, strict=True)
    ]
    branches = [
        (" AND ".join(f"{expected[place]} <= {stronger} + {slack}" for stronger in expected[place + 1 :]), action)
        for place, action in enumerate(actions[:-1])
    ]
    return sql.case_expression(branches, actions[-1])
