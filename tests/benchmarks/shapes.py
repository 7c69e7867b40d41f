"""Time each feature through the command and the API: python -m tests.benchmarks.shapes ROWS [SHAPE ...]

Every shape runs as a whole process on synthetic rows, and is given as a ratio to the plain job in the same run.
The PostgreSQL shape runs when RANKCUT_BENCHMARK_DB holds the connection string of a scratch database.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import date
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

DATABASE = "RANKCUT_BENCHMARK_DB"
EXCEL_ROWS = 1_000_000


def table(rows, prevalence=0.05, models=3):
    rng = np.random.default_rng(7)
    y, shared = rng.random(rows) < prevalence, rng.normal(size=rows)
    scores = {f"m{k}": 1 / (1 + np.exp(3 - (2 + k / 10) * y - shared - rng.normal(size=rows))) for k in range(models)}
    return pl.DataFrame({"y": y.astype(np.int8), **scores})


def codes(rows, distinct):
    return pl.Series(np.random.default_rng(distinct).integers(0, distinct, rows))


def grid(scenarios, schemes):
    return {
        "scenarios": [{"name": f"s{k}", "prevalence": 0.01 + k / 80, "population": 100_000} for k in range(scenarios)],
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
    frame = table(rows).with_columns(id=pl.format("K-{}", pl.int_range(rows)))
    config = job(frame.select("id", "y", "m0"), id="id")
    for seed, model in enumerate(config["models"][1:]):
        model["path"] = f"{model['name']}.parquet"
        frame.select("id", model["score"]).sample(fraction=1, shuffle=True, seed=seed).write_parquet(model["path"])
    return config


def text_file(rows, **options):
    table(rows).write_csv("scores.csv", **options)
    return job(None, path="scores.csv")


def excel(rows):
    table(rows).write_excel("scores.xlsx")
    return job(None, path="scores.xlsx")


def postgres(rows):
    table(rows).write_csv("scores.csv")
    create = "drop table if exists scores; create table scores (y int, m0 float8, m1 float8, m2 float8)"
    load = r"\copy scores from scores.csv csv header"
    subprocess.run(["psql", "-q", os.environ[DATABASE], "-c", create, "-c", load], check=True, capture_output=True)
    return job(None, query="select * from scores", connection_env=DATABASE)


def months(rows):
    days = pl.date_range(date(2024, 1, 1), date(2026, 12, 31), eager=True)
    return job(
        table(rows).with_columns(d=days.gather(codes(rows, len(days)))), period={"column": "d", "every": "month"}
    )


def weighted(rows, kind):
    return job(table(rows).with_columns(w=codes(rows, 4) + 1), weight={"column": "w", "kind": kind})


PER_CASE = {"cost_schemes": [{"name": "c", "false_positive": 40, "false_negative": {"column": "amount"}}]}
SHAPES = {
    "plain": lambda n: job(table(n)),
    "20 by 10 cells": lambda n: job(table(n), config=grid(20, 10)),
    "heavy ties": lambda n: job(table(n).with_columns(pl.col("^m.$").round(2))),
    "0.1% events": lambda n: job(table(n, 0.001)),
    "90% events": lambda n: job(table(n, 0.9)),
    "sorted input": lambda n: job(table(n).sort("m0")),
    "Float32": lambda n: job(table(n).cast({pl.Float64: pl.Float32})),
    "12 models": lambda n: job(table(n, models=12), models=12),
    "chosen thresholds": lambda n: job(table(n), model={"threshold": ["youden", {"max_flagged": 0.05}]}),
    "per-case costs": lambda n: job(table(n).with_columns(amount=codes(n, 5000)), config=PER_CASE),
    "calibration": lambda n: job(table(n), model={"probability": True}),
    "frequency weights": lambda n: weighted(n, "frequency"),
    "sampling weights": lambda n: weighted(n, "sampling"),
    "clusters": lambda n: job(table(n).with_columns(c=codes(n, n // 4)), cluster="c"),
    "200 slices": lambda n: job(table(n).with_columns(g=codes(n, 200).cast(pl.String)), segments="g"),
    "36 months": months,
    "text ids in three files": three_files,
    "CSV": text_file,
    "semicolon CSV": lambda n: text_file(n, separator=";", decimal_comma=True),
    "Excel": excel,
    "PostgreSQL": postgres,
}


def prepare(shape, rows, folder):
    os.chdir(folder)
    Path("job.yaml").write_text(json.dumps(SHAPES[shape](rows)))


def timed(command, folder):
    """The best wall seconds of two runs, and the peak memory in GB."""
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - start)
        if status:
            sys.exit(errors.decode())
    return min(seconds), usage.ru_maxrss / 1e6


def main(rows, names):
    skipped = {"Excel": rows > EXCEL_ROWS, "PostgreSQL": DATABASE not in os.environ}
    command = [Path(sys.executable).with_name("rankcut"), "run", "job.yaml", "--format", "json"]
    api = [sys.executable, "-c", "import rankcut; rankcut.evaluate_config('job.yaml')"]
    print("| Shape | Command, s | Times the plain job | API, s | Peak GB |")
    for shape in ["plain", *(name for name in names or list(SHAPES)[1:] if not skipped.get(name))]:
        with tempfile.TemporaryDirectory() as folder:
            # A child's peak memory starts from its parent's, so this process never holds the rows.
            with get_context("spawn").Pool(1) as pool:
                pool.apply(prepare, (shape, rows, folder))
            (seconds, peak), (api_seconds, _) = timed(command, folder), timed(api, folder)
        if shape == "plain":
            plain = seconds
        print(f"| {shape} | {seconds:.2f} | {seconds / plain:.2f} | {api_seconds:.2f} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
