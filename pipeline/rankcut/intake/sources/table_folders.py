"""Folders of Delta, Iceberg and Hudi tables, whose files also hold replaced and deleted rows."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from rankcut.errors import InputError
from rankcut.intake.sources.files import InputFile

DELTA_LOG = "_delta_log"
MARKER_FOLDERS = {  # for each kind of table, its folder of metadata and a pattern that some name in there matches
    "Delta": (DELTA_LOG, r""),
    "Iceberg": ("metadata", r"(v\d+|\d+-[\w-]+)(\.gz)?\.metadata\.json"),
    "Hudi": (".hoodie", r"hoodie\.properties"),
}


def table_kind(names_in: Callable[[str], Iterable[str]]) -> str | None:
    """The kind of table that a folder is, if any. `names_in` lists one of its subfolders, or gives nothing."""
    for kind, (subfolder, pattern) in MARKER_FOLDERS.items():
        if any(re.match(pattern, name) for name in names_in(subfolder)):
            return kind
    return None


def is_delta(folder: Path) -> bool:
    return _local_kind(folder) == "Delta"


def inside_table_error(setting: str, name: str, kind: str, advice: str | None = None) -> InputError:
    if kind == "Delta":
        advice = advice or "Name the table's own folder, which is read through its log, and select rows with data.where"
    else:
        advice = advice or "Name it in data.table with `engine: spark`, or export its rows"
    return InputError(
        f"{setting}: {name} belongs to {'an' if kind == 'Iceberg' else 'a'} {kind} table, "
        f"whose files also hold replaced and deleted rows. {advice}."
    )


def refuse_table(folder: Path, name: str, setting: str) -> None:
    if kind := _local_kind(folder):
        raise inside_table_error(setting, name, kind)


def refuse_files_of_tables(files: Mapping[Path, InputFile], setting: str) -> None:
    """Refuse a file that lies anywhere below a table's folder, even if a link leads to it. The keys are real paths."""
    seen: set[Path] = set()
    for real, file in files.items():
        for folder in real.parents:
            if folder in seen:
                break
            seen.add(folder)
            refuse_table(folder, file.name, setting)


def _local_kind(folder: Path) -> str | None:
    def names_in(subfolder: str) -> list[str]:
        path = folder / subfolder
        return [child.name for child in path.iterdir()] if path.is_dir() else []

    try:
        return table_kind(names_in)
    except PermissionError:  # a log that cannot be read is still a log
        return "Delta" if os.path.lexists(folder / DELTA_LOG) else None
