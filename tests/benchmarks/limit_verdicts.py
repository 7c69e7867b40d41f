"""How often the limits' verdicts are wrong, in seeded simulations."""

import numpy as np
from scipy.stats import norm

from tests.benchmarks.coverage import DESIGNS, GRID, MISS, POPULATION, PREVALENCE, SHIFTS, THRESHOLD, draw
from tests.benchmarks.limit_coverage import MONTHLY, rates, true_values
from tests.support import results_of

MONTHS = 12


def monthly_reds(design, events, repeats, fall=0.0, seed=0):
    """A year of months with `events` each, under a limit on AUC that lies exactly at the truth.

    The share of years with any red, and with one that is not marked as possible noise. In the last month the events'
    scores drop by `fall`.
    """
    rng, found = np.random.default_rng([events, seed]), []
    limits = [{"metric": "auc", "by": "d", "red": float(true_values()["auc"])}]
    for _ in range(repeats):
        rows = draw(rng, design, MONTHS * events, fixed_classes=False)
        month = rows["customer"] % MONTHS + 1
        rows |= {"d": [f"2026-{number:02}" for number in month], "s": rows["s"] - fall * rows["y"] * (month == MONTHS)}
        reds = [m for m in results_of(rows, data=DESIGNS[design] | MONTHLY, limits=limits).limits if m.status == "red"]
        found.append((bool(reds), any(not limit.could_be_noise for limit in reds)))
    return tuple(np.mean(found, axis=0))


def gate_passes(design, events, repeats, chosen=False, seed=0):
    """How often a challenger passes a gate whose limit lies exactly at the true difference. It should be 2.5%.

    With `chosen`, the challenger's threshold is tuned on the same rows, and the truth is that of the threshold it got.
    """
    rng, passes = np.random.default_rng([events, seed]), []
    models = [{"name": "old", "score": "s", "threshold": THRESHOLD}]
    models += [{"name": "new", "score": "t", "threshold": "youden" if chosen else THRESHOLD}]
    limits = [{"metric": metric, "versus": "old", "red": 0} for metric in ("auc", "sensitivity", "specificity", "cost")]
    grid = GRID | {"cost_schemes": GRID["cost_schemes"][:1]}
    for _ in range(repeats):
        results = results_of(draw(rng, design, events), data=DESIGNS[design], models=models, limits=limits, **grid)
        old, new = rates(THRESHOLD), rates(results.decision.rules[1].threshold, SHIFTS[1])
        truth = {rate: new[rate] - old[rate] for rate in old}
        truth["auc"] = np.diff(norm.cdf(np.array(SHIFTS) / np.sqrt(2)))[0]
        truth["cost"] = -POPULATION * (
            PREVALENCE * MISS * truth["sensitivity"] + (1 - PREVALENCE) * truth["specificity"]
        )
        passes.append({limit.title: _passes(limit, truth[limit.metric]) for limit in results.limits})
    return {title: np.mean([found[title] for found in passes]) for title in passes[0]}


def _passes(limit, level):
    return bool(limit.interval) and (limit.interval[0] >= level if limit.bad == "low" else limit.interval[1] <= level)
