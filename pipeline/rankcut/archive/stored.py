"""Opening what an earlier run wrote, which may be damaged or come from a newer release."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from rankcut.archive.key_figures import KeyFigures, key_figures
from rankcut.archive.manifest import CONFIG, MANIFEST, RESULTS, Manifest, sha256
from rankcut.archive.migrations import upgraded
from rankcut.config.job import MAPPING, Job, stored_job
from rankcut.config.published import published_config
from rankcut.errors import InputError, RankcutError, VerificationError
from rankcut.sections.results import Results
from rankcut.sections.summary.fitness import with_fitness

Stored = TypeVar("Stored", Results, Manifest)


@dataclass(frozen=True)
class SealedRun:
    folder: Path
    manifest: Manifest
    digest: str  # the SHA-256 of manifest.json, which vouches for every other file

    def read(self, name: str) -> bytes:
        """A file's bytes, if they are those that were sealed."""
        path, output = self.folder / name, self.manifest.outputs.get(name)
        if output is None:
            raise VerificationError(f"{path} is not in the manifest.")
        if not _is_file(path):
            raise VerificationError(f"{path} is missing.")
        content = _content(path)
        if sha256(content) != output.sha256:
            raise VerificationError(f"{path} has changed: its SHA-256 is {sha256(content)}, not {output.sha256}.")
        return content

    def results(self) -> Results:
        return self._results

    @cached_property
    def _results(self) -> Results:
        self._refuse_pack()
        results = read_results(self.folder / RESULTS)  # first, since "a newer format" says more than "changed"
        self.read(RESULTS)
        return results

    def job(self) -> Job:
        """The job as it was run, whatever the date and the working directory are now."""
        self._refuse_pack()
        text, folder = self.read(CONFIG).decode(), Path(self.manifest.config_folder)
        return stored_job(text, CONFIG, folder, self.manifest.as_of)

    def reviewers(self) -> list[str]:
        """The roles that are to sign. A manifest of format 1 does not name them, so they come from its results."""
        return self.results().report.reviewers if self.manifest.reviewers is None else self.manifest.reviewers

    @cached_property
    def key_figures(self) -> KeyFigures:
        """A manifest of format 1 does not hold them, so they come from its results."""
        try:
            return self.manifest.key_figures or key_figures(self.read(RESULTS))
        except ValidationError:
            raise VerificationError(f"{self.folder / RESULTS} is damaged: it lacks a key figure.") from None

    @property
    def config_file(self) -> str:
        """Where the config lay. Before format 3, only the command in results.json gave its name."""
        if self.manifest.config_file:
            return self.manifest.config_file
        try:
            command = _StoredCommand.model_validate_json(self.read(RESULTS)).provenance["command"]
            name = shlex.split(command)[2] if command.startswith("rankcut run ") else MAPPING
        except (ValueError, LookupError):
            raise VerificationError(f"{self.folder / RESULTS} is damaged: it lacks its command.") from None
        return str(PurePath(self.manifest.config_folder, name))

    def _refuse_pack(self) -> None:
        if self.manifest.kind == "pack":
            raise InputError(f"{self.folder} is a committee pack, but this needs the run of one report.")


class _StoredCommand(BaseModel, defer_build=True):
    """The one part of results.json that `config_file` needs. Skipping the rest is far quicker than opening it."""

    provenance: dict[str, Any]


def open_run(folder: Path) -> SealedRun:
    path = folder / MANIFEST
    if not _is_file(path):
        if folder.is_symlink() and not folder.exists():
            raise VerificationError(f"{folder} is a link that leads nowhere.")
        if (folder / RESULTS).is_file():
            raise VerificationError(f"{path} is missing, so nothing vouches for this run.")
        runs = runs_in(folder)
        hint = f"Did you mean {runs[-1]}?" if runs else "Give the folder that `rankcut run` printed."
        raise InputError(f"{folder} is not a run folder: it holds no {MANIFEST}. {hint}")
    content = _content(path)
    return SealedRun(folder, _parse(Manifest, content, path, VerificationError), sha256(content))


def runs_in(series: Path) -> list[Path]:
    """The finished runs of one report."""
    return sorted(path.parent for path in series.glob(f"*/{MANIFEST}") if not path.parent.name.startswith("."))


def open_results(run: Path) -> Results:
    """Read a results.json, given the file or its folder. If the folder has a manifest, the two must agree."""
    if run.is_file() or ((run / RESULTS).is_file() and not (run / MANIFEST).exists()):
        return read_results(run if run.is_file() else run / RESULTS)
    return open_run(run).results()


def without_mail_settings(results: Results) -> Results:
    """The results as a new document may embed them. Those of format 1 hold the config with its `email` section."""
    provenance = results.provenance.model_copy(update={"config": published_config(results.provenance.config)})
    return results.model_copy(update={"provenance": provenance})


def read_results(path: Path) -> Results:
    return with_fitness(_parse(Results, _content(path), path, InputError))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's refusal into an error that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None


def _is_file(path: Path) -> bool:
    with reading(path):
        return path.is_file()


def _content(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()


def _parse(shape: type[Stored], content: bytes, path: Path, damaged: type[RankcutError]) -> Stored:
    advice = "Restore it from a copy, or make the report again."
    try:
        values = from_json(content)
    except ValueError as error:
        raise damaged(f"{path} is damaged: it is not valid JSON ({error}). {advice}") from None
    version = values.get("format_version") if isinstance(values, dict) else None
    known = shape.model_fields["format_version"].default
    if not isinstance(version, int) or version < 1:
        raise damaged(f"{path} is damaged, or was not written by rankcut: it has no format_version. {advice}")
    if version > known:
        raise InputError(f"{path} has the newer format {version}; this release reads format {known}. Upgrade rankcut.")
    try:
        if version < known and shape is Results:  # an older manifest only lacks fields that have defaults
            content = to_json(upgraded(values))
        return shape.model_validate_json(content)
    except (KeyError, TypeError) as gap:
        raise damaged(f"{path} is damaged: it is not whole in format {version} ({gap}). {advice}") from None
    except ValidationError as failure:
        first = failure.errors()[0]
        raise damaged(f"{path} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}. {advice}") from None
