"""The stages of a committee pack, in order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import mode

from rankcut.archive.folders import check_destination, seal
from rankcut.archive.manifest import RESULTS, Manifest
from rankcut.config.schema import ReportConfig
from rankcut.pack.concerns import worst_first
from rankcut.pack.documents import draw_pack
from rankcut.pack.entries import pack_entry
from rankcut.pack.inventory import PACKS, find_reports
from rankcut.pack.records import PackResults
from rankcut.records.data import Input
from rankcut.records.report import Appearance
from rankcut.runtime.progress import Progress, quiet
from rankcut.workflow.heading import versions


@dataclass(frozen=True)
class PackOptions:
    out: Path
    formats: Collection[str]
    as_of: date
    title: str
    reviewers: Sequence[str]


def make_pack(folders: Sequence[Path], options: PackOptions, progress: Progress = quiet) -> tuple[Path, PackResults]:
    """Report on the latest run of every report under `folders`, and seal that in a new folder, which is returned."""
    check_destination(options.out / PACKS)
    progress("Checking the runs")
    entries, looks = zip(*(pack_entry(report, options.as_of) for report in find_reports(folders)), strict=True)
    pack = PackResults(
        title=options.title,
        as_of=options.as_of,
        reviewers=list(options.reviewers),
        look=_shared_look([look for look in looks if look]),
        locale=mode([entry.latest.locale for entry in entries if entry.latest] or [None]),
        entries=worst_first(entries),
    )
    progress("Laying out the pack")
    files = draw_pack(pack, options.formats) | {RESULTS: pack.to_json()}
    inputs = [Input(role="report", name=e.folder, sha256=e.digest) for e in pack.entries if e.digest]
    manifest = Manifest.sealing(
        files,
        kind="pack",
        title=pack.title,
        as_of=pack.as_of,
        reviewers=pack.reviewers,
        config_folder="",
        compared_with=None,
        inputs=inputs,
        versions=versions(),
    )
    return seal(options.out / PACKS, manifest, files), pack


def _shared_look(looks: list[Appearance]) -> Appearance:
    """The commonest paper and colour among the reports. The pack repeats them all, so it bears every classification."""
    common = {
        key: mode([getattr(look, key) for look in looks] or [ReportConfig.model_fields[key].default])
        for key in ("accent", "page_size")
    }
    classifications = sorted({look.classification for look in looks if look.classification})
    return Appearance(**common, classification=" · ".join(classifications) or None, logo=None, templates={})
