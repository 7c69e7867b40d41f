"""The stages of a run, in order."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pipeline.archive.earlier import find_earlier
from pipeline.archive.folders import check_destination, seal, series_name
from pipeline.comparison import with_comparison
from pipeline.config.job import Job
from pipeline.evaluate import evaluate
from pipeline.progress import Progress, quiet
from pipeline.render import draw, warming_up
from pipeline.results import Results


@dataclass(frozen=True)
class Run:
    folder: Path
    results: Results


def run(job: Job, out: Path, formats: Collection[str], progress: Progress = quiet) -> Run:
    """Make the report and seal it in a new folder under `out`. results.json is written whatever the formats."""
    check_destination(out / series_name(job.series))
    earlier = find_earlier(job, out)
    with warming_up(formats):
        results = evaluate(job, progress=progress)
        if job.config.report.compare_with:
            results = with_comparison(results, earlier.results if earlier else None, earlier.input if earlier else None)
        to_draw = [name for name in formats if name != "json"]
        drawn = draw(results, to_draw, progress) if to_draw else {}
    progress("Sealing the run")
    return Run(seal(job, results, drawn, out, earlier.folder if earlier else None), results)
