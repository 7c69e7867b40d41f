"""What a report says of itself: its title page, its look and how to make it again."""

import base64
import hashlib
import platform
import shlex
from functools import cache
from importlib.metadata import version
from pathlib import Path

from rankcut.config import Job, bounds
from rankcut.config.published import published_config
from rankcut.errors import InputError
from rankcut.records.data import Input
from rankcut.records.report import Appearance, Heading, Provenance

LIBRARIES = ("rankcut", "polars", "numpy", "scipy", "altair", "vl-convert-python", "weasyprint")
LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
TEMPLATE_TYPES = (".html", ".css")


def heading(job: Job) -> Heading:
    report = job.config.report
    return Heading(
        title=report.title,
        series=job.series,
        purpose=report.purpose,
        owner=report.owner,
        tier=report.tier,
        reviewers=list(report.reviewers),
        as_of=job.as_of,
        commentary={str(part): text for part, text in report.commentary.items()},
        terms=report.terms.stated,
        locale=report.locale,
        look=Appearance(
            accent=report.accent,
            page_size=report.page_size,
            length=report.length,
            classification=report.classification,
            logo=_logo(job, job.resolve(report.logo)) if report.logo else None,
            templates=_templates(job, job.resolve(report.templates)) if report.templates else {},
            word_template=_word_template(job, job.resolve(report.word_template)) if report.word_template else None,
        ),
    )


def _read(job: Job, key: str, path: Path) -> bytes:
    try:
        if path.stat().st_size > bounds.DESIGN_FILE_BYTES:
            raise InputError(
                f"{job.at('report', key)}: {path.name} is over {bounds.DESIGN_FILE_BYTES:,} bytes.", cause="design_file"
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{job.at('report', key)}: {path.name} cannot be read: {error.strerror}.", cause="design_file"
        ) from None


def _logo(job: Job, path: Path) -> str:
    if not (kind := LOGO_TYPES.get(path.suffix.lower())):
        raise InputError(
            f"{job.at('report', 'logo')} is {path.name}, but must be a PNG, JPEG or SVG file.", cause="design_file"
        )
    return f"data:{kind};base64,{base64.b64encode(_read(job, 'logo', path)).decode()}"


def _word_template(job: Job, path: Path) -> str:
    from rankcut.report.word.document import opened_template

    content = _read(job, "word_template", path)
    opened_template(content, job.at("report", "word_template"))
    return f"data:application/zip;base64,{base64.b64encode(content).decode()}"


def _templates(job: Job, folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.glob("*") if path.suffix in TEMPLATE_TYPES and path.name[0] != ".")
    if not paths:
        raise InputError(
            f"{job.at('report', 'templates')} must be a folder that holds .html or .css templates.", cause="design_file"
        )
    try:
        return {path.name: _read(job, "templates", path).decode("utf-8-sig") for path in paths}
    except UnicodeDecodeError:
        raise InputError(
            f"{job.at('report', 'templates')} holds a file that is not UTF-8. Save it as UTF-8.", cause="design_file"
        ) from None


def provenance(job: Job, inputs: list[Input], from_frame: bool) -> Provenance:
    command = shlex.join(["rankcut", "run", job.document.name, "--as-of", job.as_of.isoformat()])
    others = "".join(f", {key}={key}" for key in (setting.removeprefix("data.") for setting in job.other_frames))
    call = f"rankcut.evaluate_frame(frame, config{others}, as_of={job.as_of.isoformat()!r})"
    return Provenance(
        inputs=inputs,
        config=published_config(job.text),
        config_sha256=hashlib.sha256(job.text.encode()).hexdigest(),
        command=call if from_frame else command,
        versions=versions(),
    )


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
