"""From a checked config to results.json's content: intake, the analyses, limits, register and summary."""

from typing import Any

from threadpoolctl import threadpool_limits

from pipeline import intake
from pipeline.analysis import analyse, analyse_stated_rates
from pipeline.assumptions.register import register
from pipeline.assumptions.settings import citations
from pipeline.assumptions.tipping import tips
from pipeline.config import Job
from pipeline.heading import heading, provenance
from pipeline.limits import Sections, assess
from pipeline.progress import Progress, quiet
from pipeline.results import Results
from pipeline.results.data import Data
from pipeline.results.report import Method
from pipeline.summary import summarise


def check(job: Job, progress: Progress = quiet) -> Data | None:
    """Every check of the config and the data, and nothing else."""
    heading(job)
    if not job.config.data:
        return None
    with intake.read(job, progress=progress) as rows:
        return rows.data


def evaluate(job: Job, *, frame: Any = None, progress: Progress = quiet) -> Results:
    config, report = job.config, heading(job)
    if config.data:
        # BLAS's own threads would compete with the blocks', and could change the order of float sums.
        with intake.read(job, frame=frame, progress=progress) as rows, threadpool_limits(1, "blas"):
            progress("Counting")
            cites = citations(config, rows.data)
            analyses = analyse(config, rows.sample, rows.choosing_sample, rows.data, cites)
        data, choosing_data, inputs, notices = rows.data, rows.choosing_data, rows.inputs, rows.notices
    else:
        cites = citations(config, None)
        analyses = analyse_stated_rates(config, cites)
        data, choosing_data, inputs, notices = None, None, [], []

    findings = vars(analyses)
    sections = Sections(**{name: found.section for name, found in findings.items()})
    limits = assess(config, sections, cites.limits)
    tipping = tips(sections.decision, cites)
    methods = [(name, method) for name, found in findings.items() for method in found.methods]
    cited = vars(sections) | {"limits": limits}
    return Results(
        report=report,
        data=data,
        choosing_data=choosing_data,
        summary=summarise(sections.ranking, sections.decision, tipping),
        **cited,
        notices=notices + [notice for found in findings.values() for notice in found.notices],
        assumptions=register(cited, [method for _, method in methods], cites, tipping, sections.decision.carry_over),
        methods=[
            Method.model_validate(
                {"section": name, "name": m.name, "formula": m.formula, "reference": m.reference, "limits": m.limits}
            )
            for name, m in methods
        ],
        provenance=provenance(job, inputs, from_frame=frame is not None),
    )
