"""Checking a run folder against its manifest."""

import re
from collections.abc import Iterator
from pathlib import Path

from rankcut.archive.manifest import CONFIG, MANIFEST, RESULTS, sha256
from rankcut.archive.stored import SealedRun, open_run
from rankcut.config.published import published_values
from rankcut.errors import InputError, VerificationError

# File managers and spreadsheet programs leave these in a folder that somebody has only looked at.
DESKTOP_FILES = re.compile(
    r"\.DS_Store|(eh)?thumbs\.db|desktop\.ini|\.directory|\._.+|~\$.+|\.~lock\..+#", re.IGNORECASE
)


def verified(folder: Path, digest: str | None = None) -> SealedRun:
    """The run, if it is as it was sealed. `digest` is the manifest's SHA-256 from a record kept elsewhere."""
    run = open_run(folder)
    differences = list(_file_differences(run))
    if not differences and run.manifest.kind == "report":
        differences = list(_record_differences(run))
    if digest and digest != run.digest:
        differences.insert(0, f"{folder / MANIFEST} is another manifest: its SHA-256 is {run.digest}, not {digest}.")
    if differences:
        raise VerificationError("\n".join(differences))
    return run


def is_desktop_file(path: Path) -> bool:
    return bool(DESKTOP_FILES.fullmatch(path.name)) and path.is_file()


def _file_differences(run: SealedRun) -> Iterator[str]:
    sealed = {RESULTS, *run.manifest.outputs} | ({CONFIG} if run.manifest.kind == "report" else set())
    for name in sorted(sealed):
        try:
            run.read(name)
        except VerificationError as difference:
            yield str(difference)
    for path in sorted(run.folder.iterdir()):
        if path.name not in sealed | {MANIFEST} and not is_desktop_file(path):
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
        (CONFIG, "config's SHA-256", sha256(config), results.provenance.config_sha256),
        (CONFIG, "config", _settings(config.decode(errors="replace")), _settings(results.provenance.config)),
    ]:
        if here != there:
            yield f"{run.folder / name} and {RESULTS} disagree about the {what}."


def _settings(config: str) -> object:
    """What both copies of the config hold. Text that is not YAML can only be compared as it stands."""
    try:
        return published_values(config)
    except InputError:
        return config
