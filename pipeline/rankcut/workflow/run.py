"""The stages of a run, in order."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rankcut.archive.earlier import find_earlier
from rankcut.archive.filing import filing_of
from rankcut.archive.folders import check_destination, seal
from rankcut.archive.manifest import CONFIG, RESULTS, Manifest
from rankcut.config.job import Job
from rankcut.report.charts.converter import Converter
from rankcut.report.documents import draw, warmed_up
from rankcut.runtime.progress import Progress, quiet
from rankcut.sections.results import Results
from rankcut.workflow.evaluate import evaluate


@dataclass(frozen=True)
class Run:
    folder: Path
    results: Results
    remark: str | None  # on where it was filed


def run(
    job: Job,
    out: Path,
    formats: Collection[str],
    progress: Progress = quiet,
    frame: Any = None,
    running: Converter | None = None,
) -> Run:
    """Make the report and seal it in a new folder under `out`. results.json is written whatever the formats.

    A caller with several reports to make can spare each the start of a converter, by passing one that is `running`.
    """
    filing = filing_of(job, out)
    series = filing.series
    check_destination(series.folder)
    earlier = find_earlier(job, series.runs)
    with warmed_up(formats, running) as converter:
        compare = bool(job.config.report.compare_with)
        results = evaluate(job, frame=frame, compare=compare, earlier=earlier, progress=progress)
        to_draw = [name for name in formats if name != "json"]
        drawn = draw(results, to_draw, progress, converter) if to_draw else {}
    progress("Sealing the run")
    files = {**drawn, RESULTS: results.to_json(), CONFIG: job.text.encode()}
    manifest = Manifest.of(job, results, files, series.id, earlier.folder if earlier else None)
    return Run(seal(series.folder, manifest, files), results, filing.remark(manifest.inputs))
