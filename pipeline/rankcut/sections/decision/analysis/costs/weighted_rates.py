"""Each rule's two rates, with every case counted by what an error on it costs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rankcut.config.costs import CostSchemeConfig
from rankcut.config.schema import EVERYBODY, NOBODY
from rankcut.sections.decision.analysis.costs.cost import class_cost, cost_ratio
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule


@dataclass(frozen=True)
class CostWeightedRates:
    """With the cost ratio r and prevalence p, a rule's cost rises with r × p × (1 − first) + (1 − p) × second."""

    cost_scheme: str | None  # None for all fixed costs, where the rates are the plain ones
    by_rule: Mapping[str, tuple[float, float]]  # sensitivity and false-positive rate

    @classmethod
    def plain(cls, rules: Mapping[str, EvaluatedRule]) -> "CostWeightedRates":
        return cls(None, {name: (r.point.sensitivity, r.point.false_positive_rate) for name, r in rules.items()})

    @classmethod
    def under(cls, scheme: CostSchemeConfig, rules: Mapping[str, EvaluatedRule]) -> "CostWeightedRates | None":
        """None for per-case costs without a cost ratio above 0, since there is then no ratio to move."""
        if not scheme.per_case:
            return cls.plain(rules)
        nobody, everybody = rules[NOBODY].point, rules[EVERYBODY].point
        if (cost_ratio(scheme, nobody, everybody) or 0) <= 0:
            return None

        def rate(rule: EvaluatedRule, event: bool) -> float:
            """How far the rule's cost lies along the way from flagging nobody to flagging everybody."""
            start, end = class_cost(nobody, scheme, event), class_cost(everybody, scheme, event)
            return (class_cost(rule.point, scheme, event) - start) / (end - start) + 0.0

        return cls(scheme.name, {name: (rate(rule, True), rate(rule, False)) for name, rule in rules.items()})

    def is_close_to(self, other: "CostWeightedRates") -> bool:
        return np.allclose(list(self.by_rule.values()), list(other.by_rule.values()), rtol=0, atol=1e-9)
