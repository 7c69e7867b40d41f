"""What rankcut is timed against: python tests/benchmarks/peers.py {standard,review,postgres,excel} SOURCE

The first two compute a job's main numbers with Polars and NumPy, and print them as JSON. They check no input, hash
nothing, and leave out rankcut's other intervals, its cross-validation and its calibration by slice. The last two only
read the rows.
"""

import json
import sys
from itertools import combinations

import numpy as np
import polars as pl

MODELS = ("m0", "m1", "m2")
CUT = 0.1
PREVALENCES, COSTS_OF_A_MISS = (0.02, 0.1, 0.2), (4, 10)
TENTHS = [k / 10 for k in range(1, 10)]
EVENT = pl.col("y") == 1


def placement(model):
    """The share of the other class that scores lower, ties at one half: a mid-rank less that within the class."""
    score = pl.col(model)
    others = pl.when(EVENT).then((~EVENT).sum()).otherwise(EVENT.sum())
    return (score.rank() - score.rank().over("y")) / others


def auc_and_covariance(rows):
    """DeLong's estimates, for all the models at once."""
    placed = rows.select("y", *map(placement, MODELS))
    events, non_events = (placed.filter(kept).select(MODELS).to_numpy().T for kept in (EVENT, ~EVENT))
    return events.mean(axis=1), sum(np.cov(side) / side.shape[1] for side in (events, non_events))


def flagged(rows, model, cut):
    flags = pl.col(model) >= cut
    return rows.select(tp=(flags & EVENT).sum(), fp=(flags & ~EVENT).sum()).row(0, named=True)


def along_the_curve(rows, model):
    """Average precision, KS and the lowest cost in each cell, over every distinct score."""
    ranked = rows.select(model, event=EVENT).sort(model, descending=True)
    ends_a_tie = (pl.col(model) != pl.col(model).shift(-1)).fill_null(True)
    counts = ranked.with_columns(tp=pl.col("event").cum_sum(), cases=pl.int_range(1, pl.len() + 1)).filter(ends_a_tie)
    tp, cases = counts["tp"].to_numpy(), counts["cases"].to_numpy()
    recall, fall_out = tp / tp[-1], (cases - tp) / (cases[-1] - tp[-1])
    missed = 1 - recall
    return {
        "average_precision": np.diff(recall, prepend=0) @ (tp / cases),
        "ks": abs(recall - fall_out).max(),
        "lowest_costs": [
            (p * miss * missed + (1 - p) * fall_out).min() for p in PREVALENCES for miss in COSTS_OF_A_MISS
        ],
    }


def ranking_and_decision(rows):
    auc, covariance = auc_and_covariance(rows)
    contrasts = [a - b for a, b in combinations(np.eye(len(MODELS)), 2)]
    return {
        "auc": auc.tolist(),
        "standard_errors": np.sqrt(covariance.diagonal()).tolist(),
        "z": [contrast @ auc / np.sqrt(contrast @ covariance @ contrast) for contrast in contrasts],
        "models": {model: along_the_curve(rows, model) | flagged(rows, model, CUT) for model in MODELS},
    }


def standard(path):
    read = pl.read_csv if path.endswith(".csv") else pl.read_parquet
    return ranking_and_decision(read(path, columns=["y", *MODELS]))


def calibration_line(logit, outcome):
    """A logistic regression of the outcome on the logit, by iteratively reweighted least squares."""
    line, step = np.array([0.0, 1.0]), np.ones(2)
    while np.linalg.norm(step) > 1e-8:
        risk = 1 / (1 + np.exp(-line[0] - line[1] * logit))
        error, variance = outcome - risk, risk - risk * risk
        tilted = variance * logit
        information = [[variance.sum(), tilted.sum()], [tilted.sum(), tilted @ logit]]
        step = np.linalg.inv(information) @ [error.sum(), error @ logit]
        line = line + step
    return line.tolist()


def decile_counts(values, edges, weights=None):
    return np.bincount(np.digitize(values, edges), weights, minlength=10)


def calibration(rows, model):
    p = pl.col(model)
    of_outcome = pl.when(EVENT).then(p).otherwise(1 - p)
    losses = rows.select(brier=(1 - of_outcome).pow(2).mean(), log_loss=-of_outcome.log().mean()).row(0, named=True)
    risk, outcome = rows[model].to_numpy(), rows["y"].cast(pl.Float64).to_numpy()
    return losses | {
        "line": calibration_line(np.log(risk / (1 - risk)), outcome),
        "events_by_decile": decile_counts(risk, np.quantile(risk, TENTHS), outcome).tolist(),
    }


def psi(months, model):
    """Of each month against the first, in the first one's deciles."""
    edges = np.quantile(months[0][model].to_numpy(), TENTHS)
    first, *later = (decile_counts(month[model].to_numpy(), edges) / month.height for month in months)
    return [(shares - first) @ np.log(shares / first) for shares in later]


def review(path):
    rows = pl.read_parquet(path, columns=["id", "y", *MODELS, "region", "month", "amount"])
    if rows["id"].n_unique() < rows.height:
        sys.exit("An id is repeated.")
    found = ranking_and_decision(rows)
    cuts = dict.fromkeys(MODELS, CUT) | {"m2": rows["m2"].quantile(0.9)}
    regions, months = (
        [part for _, part in sorted(rows.select(by, "y", *MODELS).partition_by(by, as_dict=True).items())]
        for by in ("region", "month")
    )
    found["slices"] = []
    for part in regions + months:
        auc, covariance = auc_and_covariance(part)
        counts = [flagged(part, model, cut) for model, cut in cuts.items()]
        found["slices"].append({"auc": auc.tolist(), "variances": covariance.diagonal().tolist(), "counts": counts})
    for model, cut in cuts.items():
        missed = rows.select(pl.col("amount").filter(EVENT & (pl.col(model) < cut)).sum()).item()
        found["models"][model] |= calibration(rows, model) | {"psi": psi(months, model), "amount_missed": missed}
    return found


def postgres(uri):
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(uri) as connection, connection.cursor() as cursor:
        cursor.execute("select * from scores")
        return {"rows": cursor.fetch_polars().height}


def excel(path):
    import fastexcel

    return {"rows": fastexcel.read_excel(path).load_sheet(0).to_polars().height}


if __name__ == "__main__":
    peer = {work.__name__: work for work in (standard, review, postgres, excel)}[sys.argv[1]]
    print(json.dumps(peer(sys.argv[2])))
