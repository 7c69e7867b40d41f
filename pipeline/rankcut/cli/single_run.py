"""`rankcut run` for one config: make the report, print its folder, and send it if asked."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from rankcut.cli.terminal import emit, say, stages
from rankcut.config.job import Job
from rankcut.runtime.progress import Progress
from rankcut.workflow.jobs import load

if TYPE_CHECKING:
    from rankcut.report.charts.converter import Converter

RED_LIMIT = 3


@dataclass(frozen=True)
class RunOptions:
    out: Path
    formats: list[str]
    as_of: date | None
    send: bool


def print_folder(folder: Path) -> None:
    """The run is sealed by now, so an output that nobody reads must not stop its email or change its exit code."""
    try:
        emit(folder)
    except OSError as error:
        say(f"Standard output cannot be written: {error.strerror}. The run is in {folder}")


def run_one(
    config: Path,
    options: RunOptions,
    tell: Callable[..., None] = say,
    on_sealed: Callable[[Path], None] = print_folder,
    progress_display: Callable[[], AbstractContextManager[Progress]] = stages,
    converter: "Converter | None" = None,
) -> int:
    """The exit code, 0 or 3. Any failure is raised."""
    with loaded_job(config, options, tell) as job:
        if options.send:
            from rankcut.delivery.sending import check_ready

            check_ready(job, has_pdf="pdf" in options.formats)
        with progress_display() as progress:
            from rankcut.delivery.highlights import highlights
            from rankcut.workflow.run import run

            done = run(job, options.out, options.formats, progress, running=converter)
        tell(*highlights(done.results))
        if done.remark:
            tell(done.remark)
        on_sealed(done.folder)
        if options.send:
            from rankcut.delivery.sending import deliver_new

            deliver_new(done.folder, tell)
    return RED_LIMIT if done.results.red_limit_breached else 0


def loaded_job(config: Path, options: RunOptions, tell: Callable[[str], None]) -> AbstractContextManager[Job]:
    """With `--send`, a failure to load the config, or a failure inside the block, is mailed to `email.on_failure`."""
    if not options.send:
        return nullcontext(load(config, options.as_of))
    from rankcut.delivery.failure_mail import job_with_failure_mail

    return job_with_failure_mail(lambda: load(config, options.as_of), tell)
