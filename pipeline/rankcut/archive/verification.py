"""Checking a run folder against its manifest."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from rankcut.archive.key_figures import key_figures
from rankcut.archive.manifest import CONFIG, EDITABLE, MANIFEST, RESULTS, sha256
from rankcut.archive.stored import SealedRun, open_run, reading
from rankcut.config.published import published_values
from rankcut.errors import InputError, VerificationError

# File managers and office programs leave these in a folder that somebody has only looked at.
DESKTOP_FILES = re.compile(
    r"\.DS_Store|(eh)?thumbs\.db|desktop\.ini|\.directory|\._.+|~\$.+|~WR.+\.tmp|\.~lock\..+#", re.IGNORECASE
)


def verified(folder: Path, digest: str | None = None) -> SealedRun:
    """The run, if it is as it was sealed. `digest` is the manifest's SHA-256 from a record kept elsewhere."""
    run = open_run(folder)
    check_run(run, digest)
    return run


def check_run(run: SealedRun, digest: str | None = None) -> None:
    """Raise unless the run is as it was sealed.

    The Word document is there to be edited, so edits pass. With a `digest`, which is the check against forgery, every
    byte must agree.
    """
    records = _record_differences if run.manifest.kind == "report" else _pack_differences
    edited = edited_documents(run)
    differences = list(_file_differences(run, passed_over=edited)) or list(records(run))
    if digest:
        differences += [
            f"{run.folder / name} was saved after the run, so the digest does not vouch for it." for name in edited
        ]
    if digest and digest != run.digest:
        path = run.folder / MANIFEST
        differences.insert(0, f"{path} is another manifest: its SHA-256 is {run.digest}, not {digest}.")
    if differences:
        raise VerificationError("\n".join(differences))


def edited_documents(run: SealedRun) -> list[str]:
    """The names of the Word documents that were saved over the run's own, or beside it. A broken one is no edit."""
    if not (sealed := run.manifest.outputs.get(EDITABLE)):
        return []
    with reading(run.folder):
        documents = [path for path in sorted(run.folder.glob("*.docx")) if _is_word_document(path)]
        return [path.name for path in documents if path.name != EDITABLE or sha256(path.read_bytes()) != sealed.sha256]


def _is_word_document(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as parts:
            return "word/document.xml" in parts.namelist() and parts.testzip() is None
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False


def has_its_files(run: SealedRun) -> bool:
    """Whether each file is there at its sealed size, or is the edited Word document. This reads no other."""
    try:
        resized = [
            name for name, sealed in run.manifest.outputs.items() if (run.folder / name).stat().st_size != sealed.bytes
        ]
    except OSError:
        return False
    return not resized or (resized == [EDITABLE] and _is_word_document(run.folder / EDITABLE))


def is_desktop_file(path: Path) -> bool:
    return bool(DESKTOP_FILES.fullmatch(path.name)) and path.is_file()


def _file_differences(run: SealedRun, passed_over: Collection[str]) -> Iterator[str]:
    sealed = {RESULTS, *run.manifest.outputs} | ({CONFIG} if run.manifest.kind == "report" else set())
    for name in sorted(sealed - {*passed_over}):
        try:
            run.read(name)
        except VerificationError as difference:
            yield str(difference)
    with reading(run.folder):
        present = sorted(run.folder.iterdir())
    for path in present:
        if path.name not in {*sealed, *passed_over, MANIFEST} and not is_desktop_file(path):
            yield f"{path} is extra: the manifest does not list it."


def _record_differences(run: SealedRun) -> Iterator[str]:
    """What the manifest and config.yaml repeat from results.json must agree with it."""
    manifest, results, config = run.manifest, run.results(), run.read(CONFIG)
    for name, what, here, there in [
        (MANIFEST, "title", manifest.title, results.report.title),
        (MANIFEST, "as-of date", manifest.as_of, results.report.as_of),
        (MANIFEST, "reviewers", run.reviewers(), results.report.reviewers),
        (MANIFEST, "inputs", manifest.inputs, results.provenance.inputs),
        (MANIFEST, "versions", manifest.versions, results.provenance.versions),
        (MANIFEST, "key figures", run.key_figures, key_figures(run.read(RESULTS))),
        (CONFIG, "config's SHA-256", sha256(config), results.provenance.config_sha256),
        (CONFIG, "config", _settings(config.decode(errors="replace")), _settings(results.provenance.config)),
    ]:
        if here != there:
            yield f"{run.folder / name} and {RESULTS} disagree about the {what}."


class _PackHeading(BaseModel, defer_build=True):
    """What a pack's manifest repeats from its results.json."""

    kind: Literal["pack"]
    title: str
    as_of: date
    reviewers: list[str]


def check_is_pack(run: SealedRun) -> None:
    """Raise unless results.json bears out a manifest that calls the folder a pack."""
    _pack_heading(run)


def _pack_heading(run: SealedRun) -> _PackHeading:
    try:
        return _PackHeading.model_validate_json(run.read(RESULTS))
    except ValidationError:
        raise VerificationError(f"{run.folder / MANIFEST} is that of a pack, but {RESULTS} is not.") from None


def _pack_differences(run: SealedRun) -> Iterator[str]:
    heading = _pack_heading(run)
    for key, what in [("title", "title"), ("as_of", "as-of date"), ("reviewers", "reviewers")]:
        if getattr(run.manifest, key) != getattr(heading, key):
            yield f"{run.folder / MANIFEST} and {RESULTS} disagree about the {what}."


def _settings(config: str) -> object:
    """What both copies of the config hold. Text that is not YAML can only be compared as it stands."""
    try:
        return published_values(config)
    except InputError:
        return config
