"""Refuse a Spark source that takes the files of a Delta, Iceberg or Hudi table for plain files."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from rankcut.intake.sources.table_folders import inside_table_error, table_kind

PLAIN_LISTINGS = ("InMemoryFileIndex", "CatalogFileIndex")  # a table's own connector has another kind of listing


def refuse_plain_reads(frame: Any, origin: str) -> None:
    """Look at each folder that the frame lists, and at those above it, through Spark's own file systems."""
    from py4j.protocol import Py4JJavaError

    context = frame.sparkSession.sparkContext
    hadoop_path = context._jvm.org.apache.hadoop.fs.Path
    settings = frame.sparkSession._jsparkSession.sessionState().newHadoopConf()

    def names_in(folder: Any, subfolder: str) -> Iterator[str]:
        path = hadoop_path(folder, subfolder)
        with suppress(Py4JJavaError):  # it does not exist, or the credentials reach only the source itself
            yield from (status.getPath().getName() for status in path.getFileSystem(settings).listStatus(path))

    seen: set[str] = set()
    for address in sorted(set(_listed_folders(frame))):
        folder = hadoop_path(context._jvm.java.net.URI(address))
        while folder is not None and folder.toString() not in seen:
            seen.add(folder.toString())
            if kind := table_kind(partial(names_in, folder)):
                advice = "Name the table in data.table, in a session with its connector"
                raise inside_table_error(origin, "a file that it reads", kind, advice)
            folder = folder.getParent()


def _listed_folders(frame: Any) -> Iterator[str]:
    leaves = frame._jdf.queryExecution().analyzed().collectLeaves()
    for leaf in map(leaves.apply, range(leaves.size())):
        if _class_of(leaf) == "HiveTableRelation":
            yield leaf.tableMeta().location().toString()
        elif _class_of(leaf) == "LogicalRelation" and _class_of(leaf.relation()) == "HadoopFsRelation":
            listing = leaf.relation().location()
            if _class_of(listing) in PLAIN_LISTINGS:
                yield from (file.rpartition("/")[0] + "/" for file in listing.inputFiles())


def _class_of(java_object: Any) -> str:
    return java_object.getClass().getSimpleName()
