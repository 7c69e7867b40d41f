"""The data files that make up one version of a Delta table, according to its log."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import as_text
from rankcut.intake.sources.files import DeltaColumn, DeltaEntry, InputFile, missing_extra_error, partition_of
from rankcut.intake.sources.table_folders import DELTA_LOG

# The protocol tells a reader to refuse a table with a feature that it does not know.
KNOWN_FEATURES = {
    *("columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"),
    *("typeWidening", "typeWidening-preview", "variantType", "variantType-preview"),
}
PHYSICAL_NAME = "delta.columnMapping.physicalName"
FIELD_ID = "delta.columnMapping.id"


def live_files(name: str, folder: Path, versions: Mapping[str, int]) -> list[InputFile]:
    """The files of the latest version, or of the one that `versions` gives for this table, in order of name."""
    try:
        import deltalake
    except ImportError:
        raise missing_extra_error(f"The Delta table {name}", "delta") from None
    # A table that has moved may be known by the end of its old name.
    moved = (version for table, version in versions.items() if table.endswith(f"/{name}"))
    version = versions.get(name, next(moved, None))
    try:
        table = deltalake.DeltaTable(folder.resolve(), version=version)
        if unknown := sorted(set(table.protocol().reader_features or ()) - KNOWN_FEATURES):
            raise InputError(
                f"{name} uses the Delta feature {unknown[0]}, which cannot be read. Export its rows.",
                cause="unreadable_file",
            )
        files = _files(table, name, folder)
    except InputError:
        raise
    except Exception as error:  # deltalake raises several unrelated types, the plain Exception among them
        reason = str(error).strip().partition("\n")[0].replace(str(folder.resolve()), name)
        which = name if version is None else f"Version {version} of {name}"
        raise InputError(f"{which} cannot be read as a Delta table: {reason}", cause="unreadable_file") from None
    if not files:
        raise InputError(f"{name} is empty: version {table.version()} of the Delta table has no rows.", cause="no_rows")
    return files


def _files(table: Any, name: str, folder: Path) -> list[InputFile]:
    version, metadata = table.version(), table.metadata()
    mapping = metadata.configuration.get("delta.columnMapping.mode", "none").lower()
    columns = {
        field.name: DeltaColumn(
            field.name if mapping == "none" else field.metadata[PHYSICAL_NAME],
            int(field.metadata[FIELD_ID]) if mapping == "id" else None,
            field.type.type,
        )
        for field in table.schema().fields
        if field.name not in metadata.partition_columns
    }
    commit = folder / DELTA_LOG / f"{version:020}.json"
    committed = (commit if commit.exists() else commit.parent).stat().st_mtime
    actions = pl.DataFrame(table.get_add_actions())
    if actions.is_empty():
        return []
    partitions = {key: as_text(actions["partition"].struct.field(key)) for key in metadata.partition_columns}
    live_rows = _live_rows(table)
    files = []
    for index, logged in enumerate(actions["path"]):
        relative = Path(unquote(logged))
        if urlsplit(logged).scheme or relative.is_absolute() or ".." in relative.parts:
            raise InputError(f"{name} keeps its rows in another folder, as a shallow clone does. Name the original.")
        # Partition values come from the log, since a writer need not put them in the folders' names.
        partition = partition_of(f"{name}/file") | {key: values[index] for key, values in partitions.items()}
        entry = DeltaEntry(name, version, committed, columns, live_rows.pop((folder / relative).resolve(), None))
        files.append(InputFile(f"{name}/{relative.as_posix()}", folder / relative, partition, "parquet", entry))
    if live_rows:
        raise InputError(f"{name} has a deletion vector that belongs to none of its files. Export its rows.")
    return sorted(files, key=lambda file: file.name)


def _live_rows(table: Any) -> dict[Path, pl.Series]:
    """For each file with a deletion vector, which of its rows remain."""
    if "deletionVectors" not in (table.protocol().reader_features or ()):
        return {}
    vectors = pl.DataFrame(table.deletion_vectors())
    paths = (Path(unquote(urlsplit(address).path)).resolve() for address in vectors["filepath"])
    return dict(zip(paths, vectors["selection_vector"], strict=True))
