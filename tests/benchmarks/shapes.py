"""Time each feature through the command and the API: python -m tests.benchmarks.shapes ROWS [SHAPE ...]

Every shape runs as a whole process on synthetic rows, and is given as a ratio to the plain job in the same run.
The PostgreSQL shape runs when RANKCUT_BENCHMARK_DB holds the connection string of a scratch database.
"""

import os
import subprocess
import sys
import tempfile
from datetime import date

import numpy as np
import polars as pl

from tests.benchmarks.processes import RANKCUT, timed, write_job
from tests.benchmarks.synthetic import codes, portfolio, scores

DATABASE = "RANKCUT_BENCHMARK_DB"
EXCEL_ROWS = 1_000_000


def grid(scenarios, schemes):
    return {
        "scenarios": [
            {"name": f"s{k}", "prevalence": 0.02 + 0.27 * k / scenarios, "population": 100_000}
            for k in range(scenarios)
        ],
        "cost_schemes": [{"name": f"c{k}", "false_positive": 1, "false_negative": 4 + 3 * k} for k in range(schemes)],
    }


def job(frame, models=3, model=None, config=None, **data):
    """Write a Parquet file, unless `frame` is None, and return the config that reads it."""
    if frame is not None:
        frame.write_parquet("scores.parquet")
    source = {} if "query" in data else {"path": "scores.parquet"}
    return {
        "report": {"title": "Benchmark"},
        "data": {**source, "label": "y", "event": 1, **data},
        "models": [{"name": f"m{k}", "score": f"m{k}", "threshold": 0.1, **(model or {})} for k in range(models)],
        **grid(3, 2),
        **(config or {}),
    }


def three_files(rows):
    frame = scores(rows).with_columns(id=pl.format("K-{}", pl.int_range(rows)))
    config = job(frame.select("id", "y", "m0"), id="id")
    for seed, model in enumerate(config["models"][1:]):
        model["path"] = f"{model['name']}.parquet"
        frame.select("id", model["score"]).sample(fraction=1, shuffle=True, seed=seed).write_parquet(model["path"])
    return config


def text_file(rows, **options):
    scores(rows).write_csv("scores.csv", **options)
    return job(None, path="scores.csv")


def excel(rows):
    scores(rows).write_excel("scores.xlsx")
    return job(None, path="scores.xlsx")


def postgres(rows):
    scores(rows).write_csv("scores.csv")
    create = "drop table if exists scores; create table scores (y int, m0 float8, m1 float8, m2 float8)"
    load = r"\copy scores from scores.csv csv header"
    subprocess.run(["psql", "-q", os.environ[DATABASE], "-c", create, "-c", load], check=True, capture_output=True)
    return job(None, query="select * from scores", connection_env=DATABASE)


def months(rows):
    days = pl.date_range(date(2024, 1, 1), date(2026, 12, 31), eager=True)
    return job(
        scores(rows).with_columns(d=days.gather(codes(rows, len(days)))), period={"column": "d", "every": "month"}
    )


def weighted(rows, kind):
    return job(scores(rows).with_columns(w=codes(rows, 4) + 1), weight={"column": "w", "kind": kind})


def wide(frame, config=None, **data):
    """A whole periodic review: ids, a segment, months, calibration, a chosen threshold, a capacity and amounts."""
    period, schemes = {"column": "month", "every": "month"}, [*grid(0, 1)["cost_schemes"], PER_CASE]
    config = {"cost_schemes": schemes, **(config or {})}
    made = job(frame, model={"probability": True}, config=config, id="id", segments="region", period=period, **data)
    made["models"][-1]["threshold"] = {"max_flagged": 0.1}
    made["scenarios"][0]["capacity"] = 12_000
    return made


def with_inputs(rows, count=20):
    rng = np.random.default_rng(9)
    inputs = {f"x{k}": rng.standard_normal(rows).round(3) for k in range(count)}
    return wide(portfolio(rows).with_columns(**inputs), inputs=list(inputs))


def with_reference(rows):
    portfolio(rows // 4).with_columns(pl.col("id") + rows).write_parquet("reference.parquet")
    return wide(portfolio(rows), reference={"name": "development", "path": "reference.parquet"})


def partly_labelled(rows):
    return wide(portfolio(rows).with_columns(pl.when(codes(rows, 2) == 1).then("y")), unlabelled="keep")


def graded(rows):
    grade = (pl.col("m0").rank("ordinal").cast(pl.Int64) - 1) * 20 // rows
    made = job(scores(rows).with_columns(grade=grade), model={"probability": True})
    made["models"][0]["grade"] = "grade"
    return made


def with_policies(frame, policies, actions, scenarios=2, **config):
    """Every action but the strongest costs something and stops part of the loss. The last but one has a capacity."""
    middle = actions[1:-1]
    prices = {name: {"cost": 6 * (k + 1) ** 2, "stops": 0.8 * (k + 1) / len(middle)} for k, name in enumerate(middle)}
    prices[actions[-1]] = {"stops": 1, "harm": {"fixed": 15, "column": "amount", "times": 0.1}}
    limited = [each | {"capacity": {middle[-1]: 3000}} for each in grid(scenarios, 0)["scenarios"]]
    made = job(frame, config={"actions": actions, "policies": policies, "champion": policies[0]["name"], **config})
    made["models"] = [{"name": f"m{k}", "score": f"m{k}", "probability": k == 2} for k in range(3)]
    return made | {
        "scenarios": limited,
        "cost_schemes": [{"name": "c", "loss": {"column": "amount"}, "actions": prices}],
    }


def policies(rows, actions=("approve", "review", "decline"), groups=0, **options):
    """A live policy of steps, a tuned one and one of least expected cost."""
    frame = portfolio(rows).with_columns(group=codes(rows, groups or 1).cast(pl.String))
    steps = [{"action": actions[-1], "when": "m0 >= 0.6"}, {"action": actions[-2], "when": "m0 * amount >= 30"}]
    tuned = {"thresholds": {"min_cost": {"scenario": "s0", "cost_scheme": "c"}}, **({"by": "group"} if groups else {})}
    listed = [
        {"name": "live", "model": "m0", "steps": steps},
        {"name": "tuned", "model": "m1", **tuned},
        {"name": "each", "model": "m2", "expected_cost": {"cost_scheme": "c"}},
    ]
    return with_policies(frame, listed, list(actions), **options)


def hourly(rows):
    """Stays of 40 hours. An event's onset is at hour 35."""
    stay = pl.int_range(rows) // 40
    frame = scores(rows).with_columns(stay=stay, hour=pl.int_range(rows) % 40, y=(stay % 12 == 0).cast(pl.Int8))
    timing = {"at": "hour", "onset": "onset", "unit": "hours", "snooze": "8 hours"}
    return job(frame.with_columns(onset=pl.when(y=1).then(35)), one_case_per="stay", timing=timing)


PER_CASE = {"name": "by amount", "false_positive": 40, "false_negative": {"column": "amount"}}
RANGES = {
    "champion": "m0",
    "scenarios": [{"name": "s", "prevalence": {"between": [0.02, 0.08]}, "population": 100_000}],
    "cost_schemes": [{"name": "c", "false_positive": 1, "false_negative": {"between": [4, 12]}}],
}
SHAPES = {
    "plain": lambda n: job(scores(n)),
    "20 by 10 cells": lambda n: job(scores(n), config=grid(20, 10)),
    "heavy ties": lambda n: job(scores(n).with_columns(pl.col("^m.$").round(2))),
    "0.1% events": lambda n: job(scores(n, 0.001)),
    "90% events": lambda n: job(scores(n, 0.9)),
    "sorted input": lambda n: job(scores(n).sort("m0")),
    "Float32": lambda n: job(scores(n).cast({pl.Float64: pl.Float32})),
    "12 models": lambda n: job(scores(n, models=12), models=12),
    "chosen thresholds": lambda n: job(scores(n), model={"threshold": ["youden", {"max_flagged": 0.05}]}),
    "per-case costs": lambda n: job(scores(n).with_columns(amount=codes(n, 5000)), config={"cost_schemes": [PER_CASE]}),
    "calibration": lambda n: job(scores(n), model={"probability": True}),
    "frequency weights": lambda n: weighted(n, "frequency"),
    "sampling weights": lambda n: weighted(n, "sampling"),
    "clusters": lambda n: job(scores(n).with_columns(c=codes(n, n // 4)), cluster="c"),
    "200 slices": lambda n: job(scores(n).with_columns(g=codes(n, 200).cast(pl.String)), segments="g"),
    "36 months": months,
    "grades": graded,
    "champion with ranges": lambda n: job(scores(n), config=RANGES),
    "policies": policies,
    "policies with six actions": lambda n: policies(n, actions=list("abcdef")),
    "policies tuned by 250 groups": lambda n: policies(n, groups=250),
    "policies with full queues in 20 scenarios": lambda n: policies(n, scenarios=20),
    "hourly rows with a snooze": hourly,
    "wide": lambda n: wide(portfolio(n)),
    "wide with 42% events": lambda n: wide(portfolio(n, 0.42)),
    "wide with 20 inputs": with_inputs,
    "wide with half unlabelled": partly_labelled,
    "wide with a reference sample": with_reference,
    "wide with min_cell": lambda n: wide(portfolio(n), config={"privacy": {"min_cell": 10}}),
    "text ids in three files": three_files,
    "CSV": text_file,
    "semicolon CSV": lambda n: text_file(n, separator=";", decimal_comma=True),
    "Excel": excel,
    "PostgreSQL": postgres,
}


def config_of(shape, rows):
    """Write the shape's rows in the working folder, and return its config."""
    return SHAPES[shape](rows)


def best_of_two(command, folder):
    return min(timed(command, folder) for _ in range(2))


def main(rows, names):
    skipped = {"Excel": rows > EXCEL_ROWS, "PostgreSQL": DATABASE not in os.environ}
    command = [RANKCUT, "run", "job.yaml", "--format", "json"]
    api = [sys.executable, "-c", "import rankcut; rankcut.evaluate_config('job.yaml')"]
    print("| Shape | Command, s | Times the plain job | API, s | Peak GB |\n" + "| --- " * 5 + "|")
    for shape in ["plain", *(name for name in names or list(SHAPES)[1:] if not skipped.get(name))]:
        with tempfile.TemporaryDirectory() as folder:
            write_job(folder, config_of, shape, rows)
            (seconds, peak, _), api_seconds = best_of_two(command, folder), best_of_two(api, folder).seconds
        if shape == "plain":
            plain = seconds
        print(f"| {shape} | {seconds:.2f} | {seconds / plain:.2f} | {api_seconds:.2f} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
