"""Checking a run folder against its manifest."""

from collections.abc import Iterator
from pathlib import Path

from rankcut.archive.manifest import CONFIG, MANIFEST, RESULTS
from rankcut.archive.stored import SealedRun, open_run
from rankcut.errors import VerificationError


def verified(folder: Path, digest: str | None = None) -> SealedRun:
    """The run, if it is as it was sealed. `digest` is the manifest's SHA-256 from a record kept elsewhere."""
    run = open_run(folder)
    differences = list(_file_differences(run)) or list(_record_differences(run))
    if digest and digest != run.digest:
        differences.insert(0, f"{folder / MANIFEST} is another manifest: its SHA-256 is {run.digest}, not {digest}.")
    if differences:
        raise VerificationError("\n".join(differences))
    return run


def _file_differences(run: SealedRun) -> Iterator[str]:
    sealed = {RESULTS, CONFIG, *run.manifest.outputs}
    for name in sorted(sealed):
        try:
            run.read(name)
        except VerificationError as difference:
            yield str(difference)
    for path in sorted(run.folder.iterdir()):
        if path.name not in sealed | {MANIFEST}:
            yield f"{path} is extra: the manifest does not list it."


def _record_differences(run: SealedRun) -> Iterator[str]:
    """What the manifest and config.yaml repeat from results.json must agree with it."""
    manifest, results = run.manifest, run.results()
    for name, what, here, there in [
        (MANIFEST, "title", manifest.title, results.report.title),
        (MANIFEST, "as-of date", manifest.as_of, results.report.as_of),
        (MANIFEST, "inputs", manifest.inputs, results.provenance.inputs),
        (MANIFEST, "versions", manifest.versions, results.provenance.versions),
        (CONFIG, "config", run.read(CONFIG), results.provenance.config.encode()),
    ]:
        if here != there:
            yield f"{run.folder / name} and {RESULTS} disagree about the {what}."
