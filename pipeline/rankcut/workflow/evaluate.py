"""From a checked config to the content of results.json."""

from typing import Any

from rankcut import intake
from rankcut.archive.earlier import Earlier, quotable
from rankcut.assumptions.settings import citations
from rankcut.config import Job
from rankcut.errors import InputError, SettingError
from rankcut.records.data import Data
from rankcut.records.report import Heading
from rankcut.runtime.progress import Progress, quiet
from rankcut.runtime.threads import one_blas_thread
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import ReviewInputs
from rankcut.sections.study import AnalysisInputs
from rankcut.workflow.analysis import analyse, study_of
from rankcut.workflow.draft import Draft
from rankcut.workflow.heading import heading, provenance
from rankcut.workflow.size import refuse_too_large
from rankcut.workflow.withholding import withholding_notices


def check(job: Job, progress: Progress = quiet) -> Data | None:
    """Every check of the config and the data, and nothing else."""
    heading(job)
    if not job.config.data:
        return None
    with intake.read(job, progress=progress) as rows:
        refuse_too_large(job, rows.sample.slices)
        return rows.data


def evaluate(
    job: Job,
    *,
    frame: Any = None,
    compare: bool = False,
    earlier: Earlier | None = None,
    progress: Progress = quiet,
    any_size: bool = False,
) -> Results:
    """Read the rows, let each section analyse them, then let each review the sections after it on the page.

    `frame` supplies the rows in place of `data.path`. With `compare`, the results say what has changed since
    `earlier`, or that there is no earlier report. `any_size` is for a stored run, which may predate a limit.
    """
    report = heading(job)
    with report.worded():
        try:
            return _results(job, report, frame, compare, earlier, progress, any_size)
        except SettingError as error:
            raise InputError(f"{job.at(*error.location)} {error}") from None


def _results(
    job: Job, report: Heading, frame: Any, compare: bool, earlier: Earlier | None, progress: Progress, any_size: bool
) -> Results:
    config = job.config
    if config.data:
        with intake.read(job, frame=frame, progress=progress) as rows, one_blas_thread():
            if not any_size:
                refuse_too_large(job, rows.sample.slices)
            progress("Counting")
            cites = citations(config, rows.data)
            study = study_of(config, rows.sample, rows.choosing_sample, rows.reference_sample, rows.data, cites)
            analysed = analyse(study)
        ledgers = {"data": rows.data, "choosing_data": rows.choosing_data, "reference_data": rows.reference_data}
        inputs, notices = rows.inputs, rows.notices
    else:
        cites = citations(config, None)
        analysed = analyse(AnalysisInputs(config, cites))
        ledgers, inputs, notices = {"data": None}, [], []

    origin = provenance(job, [*inputs, earlier.input] if earlier else inputs, from_frame=frame is not None)
    withheld = analysed.withheld
    notices = [*notices, *withholding_notices(withheld, config.privacy.min_group)]
    draft = Draft({"report": report, "provenance": origin, **ledgers}, notices, cites)
    for name, result in analysed.published.items():
        draft.add(name, result)
    bases = {name: result.bases for name, result in analysed.published.items()}
    for section in reversed([section for section in SECTIONS if section.name not in analysed.published]):
        so_far = draft.so_far()
        last = quotable(earlier.results, so_far, config.privacy.min_group) if earlier else None
        review = ReviewInputs(
            config, cites, so_far, draft.tipping_points, compare, last, bases, withheld, analysed.in_full
        )
        if reviewed := section.review(review):
            draft.add(section.name, reviewed)
    return draft.finished()
