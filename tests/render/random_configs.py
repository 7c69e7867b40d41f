"""Results of random configs. A seed always gives the same one, so a new choice is drawn after those that are there."""

import numpy as np

from tests.support import results_of, synthetic

TERMS = {"case": ["policy", "policies"], "event": ["lapse", "lapses"], "non_event": ["renewal", "renewals"]}
OTHER_TERMS = {"case": ["hospital stay", "hospital stays"], "event": ["infection", "infections"]}
ACTIONS = (["leave", "call"], ["leave", "call", "visit"], ["leave", "write", "call", "visit"])
PRICES = {
    "write": {"cost": 0.5, "stops": 0.15},
    "call": {"cost": 6, "stops": 0.5, "harm": 1},
    "visit": {"cost": 20, "stops": 0.95, "harm": 15},
}
MONTHLY = {"period": {"column": "d", "every": "month"}}


def picker(rng):
    return lambda *choices: choices[rng.integers(len(choices))]


def of_thresholds(seed):
    """Up to three models, each with a threshold that flags or passes."""
    pick = picker(rng := np.random.default_rng(seed))
    rows = synthetic(pick(300, 1500, 6000), pick(0.08, 0.3), seed)
    if pick(True, False, False):  # the first model decays in the last month
        rows["s"] = np.where(rows["d"] == "2026-03", rng.permutation(rows["s"]), rows["s"])
    data = pick({}, MONTHLY) | pick({}, {}, {"segments": ["g"]})
    if pick(True, *[False] * 6):
        data["outcome_known_if"] = "s < 0.55"
    thresholds = [0.1, 0.2, 0.3, 0.45, "youden"]
    models = [
        {"name": name, "score": score, "threshold": pick(*thresholds), "probability": pick(True, False)}
        for name, score in [("old", "s"), ("new", "t"), ("third", "s")][: pick(1, 2, 2, 3)]
    ]
    scenarios = [
        {"name": name, "prevalence": pick(0.03, 0.1, 0.3), "population": pick(1000, 1000, 2_000_000)}
        | pick({}, {}, {"capacity": 250})
        for name in ["calm", "rough", "storm"][: pick(0, 1, 2, 3)]
    ]
    schemes = [
        {"name": name, "unit": "EUR", "false_positive": 10, "false_negative": pick(15, 50, 200, {"between": [30, 90]})}
        for name in ["low", "high"][: pick(0, 1, 1, 1, 2)]
    ]
    limits = pick([], [], [{"metric": "auc", "amber": 0.78, "red": 0.72}], [{"metric": "sensitivity", "red": 0.6}])
    report = {"title": "Lapses", "terms": TERMS} | pick({}, {"locale": "de_DE"})
    config = {"models": models, "scenarios": scenarios, "cost_schemes": schemes, "limits": limits, "report": report}
    return results_of(rows, data=data, **config, **pick({}, {"champion": "old"}, {"champion": "old"}))


def of_policies(seed):
    """Policies of every kind with two to four named actions, queues that fill, and rows with no outcome."""
    pick = picker(rng := np.random.default_rng(seed))
    actions, size = pick(*ACTIONS, ACTIONS[1]), pick(600, 2500, 6000)
    rows = synthetic(size, pick(0.08, 0.3), seed)
    rows["done"] = np.array(actions)[np.digitize(rows["t"], [0.25, 0.4, 0.6][: len(actions) - 1])]
    data = pick({}, MONTHLY) | pick({}, {}, {"segments": ["g"]})
    unknown = pick("none", "none", "none", "at random", "at random", "the riskiest")
    if unknown == "at random":
        rows["y"] = [None if rng.random() < 0.2 else int(label) for label in rows["y"]]
        data["unlabelled"] = "keep"
    elif unknown == "the riskiest":
        data["outcome_known_if"] = "s < 0.55"
    scenarios = [_scenario(name, actions, size, pick) for name in ["calm", "rough", "storm"][: pick(1, 1, 2, 3)]]
    schemes = [
        {
            "name": name,
            "unit": "EUR",
            "loss": pick(30, 80, 300, {"between": [50, 150]}, {"column": "amount", "times": 10}),
            "actions": {action: PRICES[action] for action in actions[1:]},
        }
        for name in ["low", "high"][: pick(1, 1, 2)]
    ]
    locale = pick({}, {"locale": "de_DE"}, {"locale": "fr_FR"}, {"locale": "en_IN"}, {"locale": "de_CH"})
    return results_of(
        rows,
        data=data,
        report={"title": "Retention", "terms": pick(TERMS, OTHER_TERMS)} | locale,
        actions=actions,
        models=[
            {"name": "first", "score": "s", "probability": True},
            {"name": "second", "score": "t", "probability": True},
        ],
        policies=[_policy(name, actions, pick) for name in ["old", "new", "third"][: pick(1, 2, 2, 3)]],
        scenarios=scenarios,
        cost_schemes=schemes,
        limits=pick([], [], [{"metric": "flag_rate", "action": actions[-1], "amber": 0.1, "red": 0.3}]),
        **pick({}, *[{"champion": "old"}] * 4),
    )


def _scenario(name, actions, size, pick):
    stated = {"prevalence": pick("observed", 0.03, 0.1, 0.3)} | pick({}, {"population": 1000}, {"population": 400_000})
    limited = pick([], actions[-1:], actions[1:2], actions[1:])
    capacity = {action: round(pick(0.02, 0.1, 0.3) * stated.get("population", size)) for action in limited}
    return {"name": name, **stated} | ({"capacity": capacity} if capacity else {})


def _policy(name, actions, pick):
    lowest = pick(0.08, 0.15, 0.3)
    thresholds = {action: round(lowest + 0.17 * step, 2) for step, action in enumerate(actions[1:])}
    steps = [{"action": action, "when": f"s >= {at} and amount > 3"} for action, at in reversed(thresholds.items())]
    kind = pick(
        *[{"thresholds": thresholds}] * 2,
        {"thresholds": thresholds, "by": "g", "group_thresholds": {"west": {actions[1]: 0.05}}},
        {"thresholds": {"min_cost": {"scenario": "calm", "cost_scheme": "low"}}},
        {"expected_cost": {"cost_scheme": "low"}},
        {"steps": steps},
        {"column": "done"},
    )
    return {"name": name, "model": pick("first", "second"), **kind}
