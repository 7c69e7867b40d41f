"""Random decision problems, and their answers worked out row by row from the definitions."""

from copy import deepcopy
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.testing import assert_allclose

from tests.support import NO_PRIVACY, results_of

ACTIONS = ["approve", "call", "review", "decline"]
KINDS = ("bands", "by group", "steps", "recorded", "each")
TUNED = {"min_cost": {"scenario": "x", "cost_scheme": "c"}}


def assert_close(actual, expected, what=""):
    assert_allclose(actual, expected, rtol=1e-8, atol=1e-6, err_msg=str(what))


@dataclass
class Problem:
    """One scenario, `x`, and one cost scheme, `c`. The models `s` and `t` are probabilities, and `points` is not."""

    rows: dict
    data: dict
    config: dict

    def results(self, **changes):
        rows = self.rows | {"y": [None if np.isnan(y) else int(y) for y in self.rows["y"]]}
        return results_of(rows, data=self.data, **(self.config | changes))

    def copy(self):
        return deepcopy(self)

    def with_tuned_policies(self):
        tuned = {"name": "tuned", "model": "points", "thresholds": TUNED}
        policies = [*self.config["policies"], tuned, tuned | {"name": "tuned by group", "model": "s", "by": "g"}]
        return Problem(self.rows, self.data, self.config | {"policies": policies})

    def take(self, index):
        return Problem({name: column[index] for name, column in self.rows.items()}, self.data, self.config)

    @property
    def actions(self):
        return self.config["actions"]

    @property
    def scenario(self):
        return self.config["scenarios"][0]

    @property
    def scheme(self):
        return self.config["cost_schemes"][0]

    @property
    def weight(self):
        return self.rows["w"] * 1.0 if "weight" in self.data else np.ones(len(self.rows["y"]))

    def policy(self, name):
        return next(policy for policy in self.config["policies"] if policy["name"] == name)

    def risk(self, model):
        return -self.rows[model] if model == "points" else self.rows[model]

    def price(self, written):
        if not isinstance(written, dict):
            return np.full(len(self.weight), float(written))
        if "between" in written:
            return self.price(np.mean(written["between"]))
        return written.get("fixed", 0) + written.get("times", 1) * self.rows[written["column"]]

    def prices(self):
        """What each row would cost under each action: as an event, and as a non-event."""
        as_event, as_non_event = [], []
        for action in self.actions:
            stated = self.scheme["actions"].get(action, {})
            cost, stops, harm = (self.price(stated.get(key, 0)) for key in ("cost", "stops", "harm"))
            as_event.append(cost + (1 - stops) * self.price(self.scheme["loss"]))
            as_non_event.append(cost + harm)
        return np.transpose(as_event), np.transpose(as_non_event)

    def row_costs(self):
        """Each row's cost under each action, and 0 where it has no outcome."""
        as_event, as_non_event = self.prices()
        y = self.rows["y"][:, None]
        return as_event * (y == 1) + as_non_event * (y == 0)

    def expected_costs(self, model):
        as_event, as_non_event = self.prices()
        chance = self.rows[model][:, None]
        return chance * as_event + (1 - chance) * as_non_event

    def step_reached(self, policy):
        holds = [eval(step["when"], {}, self.rows) for step in policy["steps"]]
        return np.argmax([*holds, np.ones(len(self.weight), bool)], axis=0)

    def banded(self, model, thresholds):
        given = np.zeros(len(self.weight), int)
        for index, action in enumerate(self.actions):
            if action in thresholds:
                given[self.risk(model) >= thresholds[action] * (-1 if model == "points" else 1)] = index
        return given

    def given(self, policy):
        """The index of each row's action, before any capacity."""
        if "steps" in policy:
            by_step = [self.actions.index(step["action"]) for step in policy["steps"]]
            return np.array([*by_step, 0])[self.step_reached(policy)]
        if "column" in policy:
            return np.array([self.actions.index(action) for action in self.rows[policy["column"]]])
        if "expected_cost" in policy:
            return self.expected_costs(policy["model"]).round(10).argmin(axis=1)
        given = self.banded(policy["model"], policy["thresholds"])
        for group, thresholds in policy.get("group_thresholds", {}).items():
            given = np.where(self.rows["g"] == group, self.banded(policy["model"], thresholds), given)
        return given

    def used(self, policy):
        """The actions that a policy names, or else those that it gives."""
        if "steps" in policy:
            return {self.actions.index(step["action"]) for step in policy["steps"]}
        if "thresholds" in policy:
            sets = [policy["thresholds"], *policy.get("group_thresholds", {}).values()]
            return {self.actions.index(action) for thresholds in sets for action in thresholds}
        return set(self.given(policy).tolist())

    def places(self, policy):
        """Each row's place in any queue. Tied rows share one, and those that a stronger action turns away go first."""
        if "expected_cost" in policy:
            expected = self.expected_costs(policy["model"])
            given, rows = self.given(policy), np.arange(len(expected))
            milder = np.array([max([0, *given[given < action]]) for action in range(len(self.actions))])[given]
            keys = [-given, (expected[rows, given] - expected[rows, milder]).round(10)]
        else:
            keys = [*([self.step_reached(policy)] if "steps" in policy else []), -self.risk(policy["model"])]
        return reduce(lambda major, minor: major * len(minor) + minor, (np.unique_inverse(k)[1] for k in keys))

    def cases(self):
        """How many of the scenario's cases each row stands for."""
        y, weight, prevalence = self.rows["y"], self.weight, self.scenario["prevalence"]
        if prevalence == "observed":
            return self.scenario["population"] * weight / weight.sum()
        shares = prevalence * (y == 1) / weight[y == 1].sum() + (1 - prevalence) * (y == 0) / weight[y == 0].sum()
        return self.scenario["population"] * weight * shares

    def worked(self, policy):
        """The cases of each row that get each action in the end, and each action's load and overflow."""
        done = self.cases()[:, None] * np.eye(len(self.actions))[self.given(policy)]
        loads, overflows = np.zeros((2, len(self.actions)))
        for action in reversed(range(len(self.actions))):
            loads[action] = done[:, action].sum()
            capacity = self.scenario.get("capacity", {}).get(self.actions[action], np.inf)
            if loads[action] <= capacity * (1 + 1e-12):
                continue
            milder = max(other for other in {0, *self.used(policy)} if other < action)
            places = self.places(policy)
            waiting = np.bincount(places, done[:, action])
            served = np.clip(capacity - (waiting.cumsum() - waiting), 0, waiting) / np.where(waiting, waiting, 1)
            turned_away = done[:, action] * (1 - served[places])
            done[:, action] -= turned_away
            done[:, milder] += turned_away
            overflows[action] = turned_away.sum()
        return done, loads, overflows

    def cost(self, policy):
        return (self.worked(policy)[0] * self.row_costs()).sum()

    def usable_costs(self):
        """The cost of every rule that may be preferred: the policies, and the baselines within capacity."""
        costs = {policy["name"]: self.cost(policy) for policy in self.config["policies"]}
        for index, action in enumerate(self.actions):
            if self.scenario.get("capacity", {}).get(action, np.inf) >= self.scenario["population"]:
                costs[f"{action} all"] = self.cases() @ self.row_costs()[:, index]
        return costs


def random_policy(rng, kind, actions, name=None):
    model = str(rng.choice(["s", "t", "points"] if kind != "each" else ["s", "t"]))

    def some_thresholds():
        chosen = [action for action in actions[1:] if rng.random() < 0.8] or [actions[-1]]
        cuts = np.sort(rng.choice(np.arange(10, 70, 5), len(chosen), replace=False))
        return dict(zip(chosen, (600 - cuts if model == "points" else cuts / 100).tolist(), strict=True))

    policy = {"name": name or kind, "model": model}
    if kind == "steps":
        conditions = rng.permutation(["amount > 16", "s >= 0.5", "t * amount >= 3", "s >= 0.25"]).tolist()
        chosen = [*rng.choice(actions, 3).tolist(), actions[-1]]
        return policy | {"steps": [{"action": a, "when": when} for a, when in zip(chosen, conditions, strict=True)]}
    if kind == "recorded":
        return policy | {"column": "done"}
    if kind == "each":
        return policy | {"expected_cost": {"cost_scheme": "c"}}
    groups = {"by": "g", "group_thresholds": {"north": some_thresholds()}} if kind == "by group" else {}
    return policy | {"thresholds": some_thresholds()} | groups


def random_problem(seed, rows=120, kinds=KINDS, actions=None, capacities=None, design=None, observed=None):
    """Whatever is not given is drawn: the actions, capacities, ties, weights, clusters and prices."""
    rng = np.random.default_rng(seed)
    actions = [ACTIONS[0], *ACTIONS[-((actions or rng.integers(2, 5)) - 1) :]]
    y = rng.random(rows) < 0.3
    decimals = rng.choice([1, 2, 6])
    s, t = (1 / (1 + np.exp(1.6 - shift * y - rng.normal(size=rows))) for shift in (1.6, 1.3))
    s, t = np.round([s, t], decimals).clip(0.01, 0.99)
    design = design or rng.choice(["plain", "frequency", "sampling", "clusters"])
    columns = {
        "y": y * 1.0,
        "s": s,
        "t": t,
        "points": (600 - 50 * (s + t)).round(),
        "g": rng.choice(["north", "south"], rows),
        "w": rng.uniform(0.5, 4, rows) if design == "sampling" else rng.integers(1, 4, rows),
        "amount": rng.lognormal(2, 0.7, rows).round(2),
        "margin": rng.lognormal(0, 0.5, rows).round(2),
        "customer": rng.integers(0, rows // 2, rows),
        "done": np.array(actions)[
            np.clip((s + rng.normal(0, 0.2, rows)) * len(actions), 0, len(actions) - 1).astype(int)
        ],
    }
    designs = {"plain": {}, "clusters": {"cluster": "customer"}}
    data = {"segments": ["g"]} | designs.get(design, {"weight": {"column": "w", "kind": str(design)}})
    per_case = rng.random() < 0.7
    prices = {
        "call": {"cost": 0.2, "stops": 0.35, "harm": 0.4},
        "review": {"cost": {"fixed": 1, "column": "margin", "times": 0.3} if per_case else 1.4, "stops": 0.75},
        "decline": {"stops": 1, "harm": {"fixed": 2, "column": "margin", "times": 3} if per_case else 6.1},
    }
    limited = rng.permutation(actions[1:])[: rng.integers(3) if capacities is None else capacities]
    observed = rng.random() < 0.3 if observed is None else observed
    scenario = {"name": "x", "prevalence": "observed" if observed else rng.integers(10, 40) / 100, "population": 1000}
    if len(limited):
        scenario["capacity"] = {str(action): int(rng.integers(30, 300)) for action in limited}
    policies = [random_policy(rng, kind, actions) for kind in kinds]
    config = {
        "actions": actions,
        "models": [
            {"name": "s", "score": "s", "probability": True},
            {"name": "t", "score": "t", "probability": True},
            {"name": "points", "score": "points", "direction": "lower"},
        ],
        "policies": policies,
        "champion": policies[rng.integers(len(policies))]["name"],
        "scenarios": [scenario],
        "cost_schemes": [
            {
                "name": "c",
                "loss": {"column": "amount", "times": 1.1} if per_case else 10.3,
                "actions": {action: prices[action] for action in actions[1:]},
            }
        ],
        "privacy": NO_PRIVACY,
    }
    return Problem(columns, data, config)
