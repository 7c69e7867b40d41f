"""How often the interval of each metric that a limit can name holds the truth."""

from functools import cache

import numpy as np
from scipy.optimize import fsolve
from scipy.special import expit, logit
from scipy.stats import norm

from tests.benchmarks.coverage import DESIGNS, EVENT_RATE, SHIFTS, THRESHOLD, draw
from tests.support import results_of

SHIFT = SHIFTS[0]
DRIFT = 0.35  # of the second month's scores: a PSI of about 0.09
MONTHLY = {"period": {"column": "d", "every": "month"}}


def probability(score):
    """A miscalibrated model: its log odds are too low, too extreme and slightly bent."""
    true_odds = logit(EVENT_RATE) + SHIFT * score - SHIFT**2 / 2
    return expit(-0.2 + 1.2 * true_odds + 0.3 * np.tanh(true_odds))


def rates(threshold, shift=SHIFT):
    tp, fp = EVENT_RATE * norm.sf(threshold - shift), (1 - EVENT_RATE) * norm.sf(threshold)
    return {
        "sensitivity": tp / EVENT_RATE,
        "specificity": 1 - fp / (1 - EVENT_RATE),
        "precision": tp / (tp + fp),
        "accuracy": tp + 1 - EVENT_RATE - fp,
        "flag_rate": tp + fp,
    }


@cache
def true_values():
    """In closed form, or by summing over a fine grid of scores."""
    score, step = np.linspace(-7, 8, 30_001, retstep=True)
    events, non_events = EVENT_RATE * norm.pdf(score - SHIFT) * step, (1 - EVENT_RATE) * norm.pdf(score) * step
    p, auc = probability(score), norm.cdf(SHIFT / np.sqrt(2))

    def residuals(intercept, slope):
        return events - (events + non_events) * expit(intercept + slope * logit(p))

    return {
        "auc": auc,
        "gini": 2 * auc - 1,
        "ks": 2 * norm.cdf(SHIFT / 2) - 1,
        "average_precision": events @ rates(score)["precision"] / EVENT_RATE,
        "brier": events @ (1 - p) ** 2 + non_events @ p**2,
        "log_loss": -events @ np.log(p) - non_events @ np.log1p(-p),
        "observed_to_expected": EVENT_RATE / ((events + non_events) @ p),
        "intercept": fsolve(lambda a: residuals(a[0], 1).sum(), [0])[0],
        "slope": fsolve(lambda line: [residuals(*line).sum(), residuals(*line) @ logit(p)], [0, 1])[1],
    } | rates(THRESHOLD)


def holds(limit, truth):
    return bool(limit.interval and limit.interval[0] <= truth <= limit.interval[1])


def metric_coverage(design, events, repeats, seed=0):
    rng, hits, truth = np.random.default_rng([events, seed]), [], true_values()
    models = [{"name": "m", "score": "p", "probability": True, "threshold": float(probability(THRESHOLD))}]
    limits = [{"metric": metric, "amber": 0.5} for metric in truth]
    for _ in range(repeats):
        rows = draw(rng, design, events, fixed_classes=False)
        found = results_of(rows | {"p": probability(rows["s"])}, data=DESIGNS[design], models=models, limits=limits)
        hits.append({limit.title: holds(limit, truth[limit.metric]) for limit in found.limits})
    return {title: np.mean([found[title] for found in hits]) for title in hits[0]}


def true_psi(edges):
    def shares(drift):
        ends = np.array([-np.inf, *edges, np.inf]) - drift
        return np.diff(EVENT_RATE * norm.cdf(ends - SHIFT) + (1 - EVENT_RATE) * norm.cdf(ends))

    return (shares(DRIFT) - shares(0)) @ np.log(shares(DRIFT) / shares(0))


def drift_and_choice_coverage(design, events, repeats, seed=0):
    """PSI between two months of this size, and the rates of a threshold that is chosen on the first month's rows."""
    rng, hits = np.random.default_rng([events, seed]), []
    chosen = {"models": [{"name": "m", "score": "s", "threshold": "youden"}]}
    chosen["limits"] = [{"metric": metric, "amber": 0.5} for metric in ("sensitivity", "specificity")]
    for _ in range(repeats):
        first, second = (draw(rng, design, events, fixed_classes=False) for _ in range(2))
        second |= {"s": second["s"] + DRIFT, "customer": -1 - second["customer"]}
        rows = {name: np.concatenate([first[name], second[name]]) for name in first}
        rows["d"] = np.repeat(["2026-01", "2026-02"], [len(first["y"]), len(second["y"])])
        drifted = results_of(rows, data=DESIGNS[design] | MONTHLY, limits=[{"metric": "psi", "amber": 0.1}])
        tuned = results_of(first, data=DESIGNS[design], **chosen)
        truth = rates(tuned.decision.rules[0].threshold)
        found = {f"{limit.title}, threshold chosen": holds(limit, truth[limit.metric]) for limit in tuned.limits}
        hits.append(found | {"PSI": holds(drifted.limits[0], true_psi(drifted.stability.bins[0].edges))})
    return {title: np.mean([found[title] for found in hits]) for title in hits[0]}
