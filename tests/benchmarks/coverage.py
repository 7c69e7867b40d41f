"""How often the 95% intervals hold the truth, in seeded simulations: python -m tests.benchmarks.coverage [REPEATS]

Scores are normal, so every true value has a closed form. It prints the tables of docs/methods.md.
"""

import sys

import numpy as np
from scipy.stats import norm

from tests.support import results_of

SHIFTS, THRESHOLD = (1.5, 1.2), 1.0
EVENT_RATE = 0.2
PREVALENCE, MISS, POPULATION = 0.1, 9, 1000
DESIGNS = {
    "independent rows": {},
    "sampling weights": {"weight": {"column": "u", "kind": "sampling"}},
    "clusters of 4": {"cluster": "customer"},
}
MEAN_AMOUNT = np.exp(0.5)
GRID = {
    "scenarios": [{"name": "s", "prevalence": PREVALENCE, "population": POPULATION}],
    "cost_schemes": [
        {"name": "fixed", "false_positive": 1, "false_negative": MISS},
        {"name": "per case", "false_positive": 1, "false_negative": {"column": "amount", "times": MISS / MEAN_AMOUNT}},
    ],
}


def draw(rng, design, events, fixed_classes=True):
    """About `events` events, and four times as many non-events."""
    scale = 2 if design == "sampling weights" else 1
    y = np.arange(5 * events * scale) < events * scale
    if not fixed_classes:
        y = rng.random(len(y)) < EVENT_RATE
    customer = rng.permutation(len(y)) // 4
    noise = rng.normal(size=(3, len(y)))
    if design == "clusters of 4":  # half of the noise belongs to the customer, and so do most outcomes
        customer = np.argsort(np.argsort(y + rng.normal(0, 0.4, len(y)))) // 4
        noise = (noise + rng.normal(size=(3, len(y)))[:, customer]) / np.sqrt(2)
    s, t = (shift * y + 0.8 * noise[0] + 0.6 * own for shift, own in zip(SHIFTS, noise[1:], strict=True))
    chance = np.where(noise[0] > 0, 0.75, 0.25) if design == "sampling weights" else np.ones(len(y))
    rows = {"y": y.astype(int), "s": s, "t": t, "u": 1 / chance, "customer": customer}
    rows["amount"] = rng.lognormal(0, 1, len(y))
    kept = rng.random(len(y)) < chance
    return {name: column[kept] for name, column in rows.items()}


def coverage(design, events, repeats):
    rng, hits = np.random.default_rng(events), []
    auc = [norm.cdf(shift / np.sqrt(2)) for shift in SHIFTS]
    sensitivity = [norm.sf(THRESHOLD - shift) for shift in SHIFTS]
    costs = [POPULATION * (PREVALENCE * MISS * (1 - s) + (1 - PREVALENCE) * norm.sf(THRESHOLD)) for s in sensitivity]
    cost = {"a": costs[0], "b": costs[1], "flag nobody": 900, "flag everybody": 900}
    models = [{"name": name, "score": column, "threshold": THRESHOLD} for name, column in ("as", "bt")]
    for _ in range(repeats):
        results = results_of(draw(rng, design, events), data=DESIGNS[design], models=models, **GRID)
        fixed, per_case = results.decision.cells
        rival = fixed.costs[1 if fixed.preferred == "a" else 0]
        truths = {
            "AUC difference": (results.ranking.pairs[0].interval, auc[0] - auc[1]),
            "Sensitivity": (results.decision.rules[0].sensitivity_interval, sensitivity[0]),
            "Cost": (fixed.costs[0].interval, cost["a"]),
            "Cost difference": (rival.excess_interval, cost[rival.rule] - cost[fixed.preferred]),
            "Per-case cost": (per_case.costs[0].interval, cost["a"]),
        }
        hits.append([bool(ends and ends[0] <= truth <= ends[1]) for ends, truth in truths.values()])
    return dict(zip(truths, np.mean(hits, axis=0), strict=True))


def false_wins(events, values, repeats):
    """How often a threshold tuned on noise is a clear winner, at costs where every rule is truly as good."""
    rng, wins = np.random.default_rng(events), 0
    model = {"name": "m", "score": "s", "threshold": {"min_cost": {"scenario": "s", "cost_scheme": "fixed"}}}
    for _ in range(repeats):
        rows = {"y": (np.arange(5 * events) < events).astype(int), "s": rng.integers(0, values, 5 * events)}
        grid = GRID | {"cost_schemes": GRID["cost_schemes"][:1]}
        (cell,) = results_of(rows, models=[model], **grid).decision.cells
        wins += cell.preferred == "m" and not cell.too_close_to_call
    return wins / repeats


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    for design in DESIGNS:
        for events in (20, 2000):
            shares = coverage(design, events, repeats)
            if (design, events) == ("independent rows", 20):
                print("| Design | Events |", " | ".join(shares), "|")
            print(
                f"| {design} | {events:,} |", " | ".join(f"{share:.1%}" for share in shares.values()), "|", flush=True
            )
    print("\n| Events | 10 distinct scores | 100 | No ties |")
    for events in (20, 200, 2000):
        print(f"| {events:,} |", " | ".join(f"{false_wins(events, n, repeats):.1%}" for n in (10, 100, 10**12)), "|")
