"""Time rankcut and a peer in turns, and print a Markdown table: python -m tests.benchmarks.side_by_side [JOB ...]

Both sides are whole processes on synthetic rows. Each figure is the median of the turns, and wherever both sides
compute AUCs, those must agree. The job `postgres` runs when RANKCUT_BENCHMARK_DB holds the connection string of a
scratch database, in which it replaces the table `scores`.
"""

import argparse
import json
import math
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tests.benchmarks import shapes
from tests.benchmarks.processes import RANKCUT, timed, write_job

PEERS = Path(__file__).with_name("peers.py").resolve()
CONFIGS = 10
NUMBERS, REPORT = "json", "html,pdf"


def run(formats, *configs):
    return [RANKCUT, "run", *(configs or ["job.yaml"]), "--format", formats]


def script(name, source="scores.parquet"):
    return [[sys.executable, PEERS, name, source]]


@dataclass(frozen=True)
class Contest:
    title: str
    shape: str  # in shapes.py
    ours: list  # one command
    peer: str
    theirs: list  # commands, run one after another
    most_rows: float = math.inf


def contests():
    copies = [f"copy{k}.yaml" for k in range(CONFIGS)]
    review, standard = ("Polars script of the review", script("review")), ("Polars script", script("standard"))
    return {
        "wide": Contest("Wide, numbers", "wide", run(NUMBERS), *review),
        "wide-pdf": Contest("Wide, HTML and PDF", "wide", run(REPORT), *review),
        "wide-events": Contest("Wide, 42% events, numbers", "wide with 42% events", run(NUMBERS), *review),
        "standard": Contest("Standard, numbers", "plain", run(NUMBERS), *standard),
        "standard-pdf": Contest("Standard, HTML and PDF", "plain", run(REPORT), *standard),
        "standard-csv": Contest(
            "Standard, from CSV", "CSV", run(NUMBERS), "Polars script", script("standard", "scores.csv")
        ),
        "policies": Contest(
            "Policies, numbers", "policies", run(NUMBERS), "Polars script, which does less", script("standard")
        ),
        "ten-configs": Contest(
            "Ten configs in one command, HTML and PDF",
            "plain",
            run(REPORT, *copies),
            "Ten commands",
            [run(REPORT, copy) for copy in copies],
            most_rows=50_000,
        ),
        "postgres": Contest(
            "PostgreSQL, numbers",
            "PostgreSQL",
            run(NUMBERS),
            "A bare ADBC read",
            script("postgres", os.environ.get(shapes.DATABASE)),
        ),
        "excel": Contest(
            "Excel, numbers",
            "Excel",
            run(NUMBERS),
            "One fastexcel read",
            script("excel", "scores.xlsx"),
            shapes.EXCEL_ROWS,
        ),
        "text-ids": Contest(
            "Text ids in three files, numbers",
            "text ids in three files",
            run(NUMBERS),
            "The standard job",
            [run(NUMBERS, "../plain/job.yaml")],
        ),
    }


def prepared(scratch, shape, rows):
    """The folder with a shape's rows and config. Jobs that have the same ones share it."""
    folder = scratch / str(rows) / shape
    if not folder.exists():
        folder.mkdir(parents=True)
        write_job(folder, shapes.config_of, shape, rows)
        config = json.loads((folder / "job.yaml").read_text())
        for k in range(CONFIGS):
            (folder / f"copy{k}.yaml").write_text(json.dumps(config | {"report": {"title": f"Benchmark {k}"}}))
    return folder


def aucs(output, folder):
    """From a script's JSON, or from the first run folder that rankcut printed. None if the script only reads."""
    if output.startswith("{"):
        return json.loads(output).get("auc")
    results = json.loads((folder / output.splitlines()[0] / "results.json").read_text())
    return [model["auc"] for model in results["ranking"]["models"]]


def check_agreement(ours, theirs, folder, rows):
    found, expected = aucs(ours.output, folder), aucs(theirs.output, folder)
    if expected is None:
        if (read := json.loads(theirs.output)["rows"]) != rows:
            sys.exit(f"The peer read {read} rows of {rows}.")
    elif any(abs(a - b) > 1e-10 for a, b in zip(found, expected, strict=True)):
        sys.exit(f"rankcut's AUCs are {found}, but the peer's are {expected}.")


def table_row(contest, scratch, rows, turns):
    rows = min(rows, contest.most_rows)
    folder = prepared(scratch, contest.shape, rows)
    if contest.shape == "text ids in three files":
        prepared(scratch, "plain", rows)
    ours, theirs = [], []
    for _ in range(turns):
        of_peer = [timed(command, folder) for command in contest.theirs]
        ours.append(timed(contest.ours, folder))
        theirs.append(sum(timing.seconds for timing in of_peer))
        check_agreement(ours[-1], of_peer[0], folder, rows)
    ratio = median(peer / timing.seconds for timing, peer in zip(ours, theirs, strict=True))
    verdict = f"{ratio:.1f} times as fast" if ratio >= 1 else f"{1 / ratio:.1f} times as long"
    seconds, peak = median(timing.seconds for timing in ours), max(timing.gigabytes for timing in ours)
    cells = [contest.title, f"{rows:,}", f"{seconds:.1f} s", f"{peak:.2f} GB", contest.peer, f"{median(theirs):.1f} s"]
    return f"| {' | '.join(cells)} | {verdict} |"


def main():
    known = contests()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(known)}; by default, all")
    parser.add_argument(
        "--rows", type=int, default=10_000_000, help="`excel` and `ten-configs` have limits of their own"
    )
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    available = [name for name in known if name != "postgres" or shapes.DATABASE in os.environ]
    if unknown := [name for name in options.jobs if name not in available]:
        parser.error(f"{unknown[0]} is not among {', '.join(available)}. For postgres, set {shapes.DATABASE}.")
    print("| Job | Rows | rankcut | Peak memory | Peer | Its time | rankcut is |\n" + "| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.jobs or available:
            print(table_row(known[name], Path(scratch), options.rows, options.turns), flush=True)


if __name__ == "__main__":
    main()
