import os

import numpy as np
import polars as pl
import pytest

from tests.cli.harness import finish, project, start

REPORTS = ["report.html", "report.pdf", "report.xlsx"]
ALL_FORMATS = ["--format", "html,pdf,xlsx"]


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_folder_threads_time_zone_or_hash_seed(tmp_path):
    random, rows = np.random.default_rng(6), 20_000
    events = random.random(rows) < 0.2
    pl.DataFrame(
        {
            "y": events.astype(int),
            "a": 1 / (1 + np.exp(2 - events - random.normal(size=rows))),
            "b": events + random.normal(size=rows).round(1),
            "w": random.uniform(0.5, 2, rows),
            "region": random.choice(["north", "south", "east"], rows),
            "day": random.choice(["2026-01-01", "2026-02-01", "2026-03-31"], rows),
        }
    ).write_parquet(tmp_path / "scores.parquet", row_group_size=3000)
    data = {"path": "scores.parquet", "label": "y", "event": 1, "weight": {"column": "w", "kind": "sampling"}}
    config = project(
        tmp_path,
        data=data | {"segments": ["region"], "period": {"column": "day", "every": "month"}},
        models=[
            {"name": "A", "score": "a", "probability": True, "threshold": 0.2},
            {"name": "B", "score": "b", "threshold": "youden"},
        ],
    )
    processes = []
    for threads, zone, path, cwd in [("1", "AAA+11", config, "/"), ("4", "BBB-13", config.name, tmp_path)]:
        settings = dict.fromkeys(["POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED"], threads)
        options = ["--out", tmp_path / f"out{threads}", "--as-of", "2026-04-01", *ALL_FORMATS]
        processes.append(start("run", path, *options, cwd=cwd, env=os.environ | settings | {"TZ": zone}))
    first, second = (finish(process) for process in processes)
    assert (first.code, second.code) == (0, 0)
    for name in ["results.json", *REPORTS]:
        assert (first.folder / name).read_bytes() == (second.folder / name).read_bytes(), name

    # Drawn again, without the data, it is still the same report.
    (tmp_path / "scores.parquet").unlink()
    assert finish(start("render", first.folder, "--out", tmp_path / "again", *ALL_FORMATS)).code == 0
    for name in REPORTS:
        assert (tmp_path / "again" / name).read_bytes() == (first.folder / name).read_bytes(), name
