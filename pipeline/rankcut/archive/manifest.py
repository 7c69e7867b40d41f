"""manifest.json: what a run was made from and what it wrote. Only this file holds the clock time and the host."""

import hashlib
import socket
from collections.abc import Mapping
from datetime import UTC, date, datetime
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field

from rankcut.archive.key_figures import KeyFigures, key_figures
from rankcut.config.job import Job
from rankcut.records.base import ResultModel
from rankcut.records.data import Input
from rankcut.sections.results import Results

MANIFEST, RESULTS, CONFIG, PDF = "manifest.json", "results.json", "config.yaml", "report.pdf"
EDITABLE = "report.docx"  # Word would open a read-only file, and every copy of it, for reading only
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]  # never a path out of the run folder


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def path_as_text(path: Path) -> str:
    """Bytes that are not UTF-8 are replaced, since JSON cannot hold them."""
    return bytes(path).decode(errors="replace")


def config_file(job: Job) -> str:
    """Links in it are kept, so that one which is pointed at each new deployment still names the same config."""
    return path_as_text(job.folder.absolute() / job.document.name)


class Output(ResultModel):
    sha256: str
    bytes: int


class Manifest(ResultModel):
    format_version: Literal[1, 2, 3] = 3
    kind: Literal["report", "pack"] = "report"
    """A pack has no config.yaml, and a results.json of another shape."""
    run_id: str
    created: AwareDatetime
    host: str
    title: str
    as_of: date
    reviewers: list[str] | None = None
    """The roles that are to sign. Null in format 1, where only results.json has them."""
    config_folder: str
    """What the config's relative paths started from."""
    config_file: str | None = None
    """Where the config lay. Null for a pack, and before format 3."""
    series_id: str | None = None
    """An id that every run of one report shares. Null for a pack, and before format 3."""
    compared_with: str | None
    """The folder of the earlier run that "Since the last report" refers to."""
    inputs: list[Input]
    outputs: dict[FileName, Output]
    versions: dict[str, str]
    key_figures: KeyFigures | None = None
    """Null for a pack, and in format 1."""

    @classmethod
    def of(
        cls, job: Job, results: Results, files: Mapping[str, bytes], series_id: str, compared_with: Path | None
    ) -> Self:
        return cls.sealing(
            files,
            title=results.report.title,
            as_of=results.report.as_of,
            reviewers=results.report.reviewers,
            config_folder=path_as_text(job.folder.resolve()),
            config_file=config_file(job),
            series_id=series_id,
            compared_with=path_as_text(compared_with.resolve()) if compared_with else None,
            inputs=results.provenance.inputs,
            versions=results.provenance.versions,
            key_figures=key_figures(files[RESULTS]),
        )

    @classmethod
    def sealing(cls, files: Mapping[str, bytes], **fields: Any) -> Self:
        """The manifest of these files, made here and now."""
        now = datetime.now(UTC)
        return cls(
            run_id=f"{now:%Y%m%dT%H%M%SZ}-{token_hex(3)}",
            created=now,
            host=socket.gethostname(),
            outputs={name: Output(sha256=sha256(files[name]), bytes=len(files[name])) for name in sorted(files)},
            **fields,
        )

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"
