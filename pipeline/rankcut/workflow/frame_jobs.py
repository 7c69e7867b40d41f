"""A job whose rows come from data frames, in place of the sources that its config names."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from rankcut.config.document import parse
from rankcut.config.job import FRAME, Job, checked_job
from rankcut.errors import InputError
from rankcut.workflow.jobs import CHECKS, as_yaml

SOURCE_KEYS = ("path", "query", "table", "connection_env", "query_timeout", "sheet")
TITLE = "Model review"


def frame_job(text: str, name: str, folder: Path, as_of: date | None, other_frames: Mapping[str, Any]) -> Job:
    """`other_frames` may hold "choose_on" and "reference".

    The job's text, which a run keeps, names no source that was not read. Its messages cite the lines as written.
    """
    written = parse(text, name)
    values = written.values
    if not (isinstance(values, dict) and isinstance(values.get("data"), dict)):
        raise InputError("The config needs a data section that names the label and the event.")
    data = _from_frame(values["data"], FRAME)
    data |= {key: _from_frame(data.get(key), f"the frame passed as {key}") for key in other_frames}
    report = values.get("report") or {}
    titled = {"title": TITLE} | report if isinstance(report, dict) else report
    filled = as_yaml({"report": None} | values | {"report": titled, "data": data})
    job = checked_job(filled, name, folder, as_of or date.today(), CHECKS, written)
    return replace(job, other_frames={f"data.{key}": frame for key, frame in other_frames.items()})


def _from_frame(settings: Any, placeholder: str) -> dict[str, Any]:
    """A source's settings, such as `where`, with a placeholder for its path. A bare path has no others."""
    given = settings if isinstance(settings, dict) else {}
    return {"path": placeholder} | {key: value for key, value in given.items() if key not in SOURCE_KEYS}
