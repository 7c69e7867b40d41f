"""How often calibration is called into doubt, in seeded simulations.

`python -m tests.benchmarks.bands [REPEATS [SEED]]` prints the table of docs/methods.md. The rows are synthetic.
"""

import sys

import numpy as np
from scipy.special import expit

from tests.support import results_of

SAMPLING = {"weight": {"column": "w", "kind": "sampling"}}
CLUSTERS = {"cluster": "c"}


def _cases(rng, size, centre=-2.5):
    risk = expit(rng.normal(centre, 1, size))
    return {"y": (rng.random(size) < risk).astype(int), "s": risk}


def _sampled(rng, rows, chance):
    kept = rng.random(len(chance)) < chance
    return {name: column[kept] for name, column in (rows | {"w": 1 / chance}).items()}


def _repeated(rng, rows):
    """Each case becomes a cluster with one outcome and, on average, five rows."""
    cluster = np.repeat(np.arange(len(rows["y"])), rng.geometric(0.2, len(rows["y"])))
    return {name: column[cluster] for name, column in rows.items()} | {"c": cluster}


def independent(rng):
    return _cases(rng, 2000), {}


def case_control(rng):
    rows = _cases(rng, 20_000, centre=-5)
    return _sampled(rng, rows, np.where(rows["y"], 1, 0.05)), SAMPLING


def sampled_by_score(rng):
    rows = _cases(rng, 8000)
    return _sampled(rng, rows, np.where(rows["s"] > 0.1, 0.5, 0.1)), SAMPLING


def shared_outcomes(rng):
    return _repeated(rng, _cases(rng, 2000)), CLUSTERS


def large_clusters(rng):
    """Thirty sites of 400 rows. Each site's risk is up to 30% off, in a way that averages out."""
    site = np.repeat(np.arange(30), 400)
    risk = expit(rng.normal(-2.5, 1, len(site))).clip(max=0.7)
    y = rng.random(len(site)) < risk * rng.uniform(0.7, 1.3, 30)[site]
    return {"y": y.astype(int), "s": risk, "c": site}, CLUSTERS


def case_control_clusters(rng):
    return _repeated(rng, case_control(rng)[0]), SAMPLING | CLUSTERS


DESIGNS = {
    "2,000 independent rows": independent,
    "Case-control: all of about 220 events, and one non-event in 20": case_control,
    "About 2,000 rows, sampled five times as often above a risk of 10%": sampled_by_score,
    "2,000 clusters of about 5 rows that share an outcome": shared_outcomes,
    "30 clusters of 400 rows, each with its own level of risk": large_clusters,
    "Case-control clusters that share an outcome": case_control_clusters,
}


def shares(design, understated, repeats, seed=0):
    """The shares of samples with a band marked, and with a finding in the whole sample or one of four segments.

    The true risk is `understated` times the predicted.
    """
    rng, outcomes = np.random.default_rng(seed), []
    for _ in range(repeats):
        rows, data = DESIGNS[design](rng)
        models = [{"name": "m", "score": "s", "probability": True}]
        rows |= {"s": rows["s"] / understated, "g": rows.get("c", np.arange(len(rows["y"]))) % 4}
        calibration = results_of(rows, data=data | {"segments": ["g"]}, models=models).calibration
        outcomes.append([any(band.finding for band in calibration.models[0].bins), bool(calibration.findings)])
    return np.mean(outcomes, axis=0)


if __name__ == "__main__":
    repeats, seed = (int(sys.argv[i]) if len(sys.argv) > i else default for i, default in [(1, 1000), (2, 1)])
    print("| Design | Calibrated: band | Calibrated: finding | Twice the risk: band | Twice the risk: finding |")
    for design in DESIGNS:
        found = *shares(design, 1, repeats, seed), *shares(design, 2, repeats // 5, seed)
        print(f"| {design} |", " | ".join(f"{share:.1%}" for share in found), "|", flush=True)
