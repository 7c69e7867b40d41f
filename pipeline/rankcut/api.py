"""The functions that notebooks and schedulers call."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from rankcut.archive.stored import open_results
from rankcut.config import Job
from rankcut.errors import InputError
from rankcut.report import documents, notebook
from rankcut.report.output_formats import Format, checked_formats
from rankcut.sections.results import Results
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.jobs import from_mapping, load
from rankcut.workflow.run import run

if TYPE_CHECKING:
    import altair as alt
    import pandas as pd

ConfigSource = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class Report:
    """Results, and the tables, charts and documents that can be made from them."""

    results: Results
    folder: Path | None = None  # the sealed run, if there is one

    def __repr__(self) -> str:
        summary = self.results.summary
        return f"Ranking:  {summary.ranking}\nDecision: {summary.decision}\n{summary.agreement}"

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        return notebook.tables(self.results)

    @cached_property
    def charts(self) -> "dict[str, alt.TopLevelMixin]":
        return notebook.charts(self.results)

    def html(self) -> str:
        return documents.draw(self.results, ["html"])["report.html"].decode()

    def pdf(self) -> bytes:
        return documents.draw(self.results, ["pdf"])["report.pdf"]

    def xlsx(self) -> bytes:
        return documents.draw(self.results, ["xlsx"])["report.xlsx"]


def run_config(
    config: ConfigSource,
    *,
    out: str | PathLike[str] = "reports",
    formats: Collection[Format] = ("html", "pdf"),
    as_of: date | str | None = None,
    send: bool = False,
) -> Report:
    """Do what `rankcut run` does. A red limit does not raise: read `report.results.red_limit_breached`."""
    names = checked_formats(formats.split(",") if isinstance(formats, str) else list(formats))
    job = _job(config, as_of)
    if send:
        from rankcut.delivery import sending

        sending.check_ready(job, has_pdf="pdf" in names)
    done = run(job, Path(out), names)
    if send:
        sending.deliver_new(done.folder)
    return Report(done.results, done.folder)


def evaluate_config(config: ConfigSource, *, as_of: date | str | None = None) -> Report:
    """Compute a config's results, and write nothing."""
    return Report(evaluate(_job(config, as_of)))


def evaluate_frame(
    frame: "pl.DataFrame | pl.LazyFrame | pd.DataFrame", config: Mapping[str, Any], *, as_of: date | str | None = None
) -> Report:
    """Compute the results for a frame, and write nothing. The config needs no `data.path` and no title."""
    data = config.get("data")
    if not isinstance(data, Mapping):
        raise InputError("The config needs a data section that names the label and the event.")
    for key in {"path", "query", "table"} & data.keys():
        raise InputError(f"data.{key} has no effect, since the frame supplies the rows. Remove it.")
    filled = {"report": {"title": "Model review"}, **config, "data": {"path": "frame", **data}}
    return Report(evaluate(_job(filled, as_of), frame=frame))


def open_run(folder: str | PathLike[str]) -> Report:
    """Open a stored run. Its results.json is checked against the manifest."""
    return Report(open_results(Path(folder)), Path(folder))


def _job(config: ConfigSource, as_of: date | str | None) -> Job:
    try:
        moment = datetime.fromisoformat(as_of) if isinstance(as_of, str) else as_of
    except ValueError:
        raise InputError(f"as_of is {as_of!r}, but must be a date such as 2026-12-31.") from None
    day = moment.date() if isinstance(moment, datetime) else moment
    return from_mapping(config, Path.cwd(), day) if isinstance(config, Mapping) else load(Path(config), day)
