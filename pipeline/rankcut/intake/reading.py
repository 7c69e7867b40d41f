"""One run's reading: open each source that the config names, check its rows, and record what was read."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from rankcut.config import Job
from rankcut.config.schema import ModelConfig
from rankcut.errors import InputError
from rankcut.intake import ids, local, plan
from rankcut.intake.column import Table, counted_from, size_of
from rankcut.intake.files import File, Watch
from rankcut.intake.plan import Plan
from rankcut.intake.sources import Source, open_file, source_of
from rankcut.intake.wanted import Wanted, folded
from rankcut.records.base import Notice
from rankcut.records.data import Data, Input
from rankcut.runtime.progress import Progress, quiet
from rankcut.tally.rows import Sample
from rankcut.text.spelling import listed, quoted

CHOOSING = "rows for choosing thresholds"


@dataclass
class Intake:
    sample: Sample
    data: Data
    records: list[Callable[[], Input]]
    choosing_sample: Sample | None = None
    choosing_data: Data | None = None

    @cached_property
    def inputs(self) -> list[Input]:
        """This waits for the hashes, so ask for it after the tally."""
        return [record() for record in self.records]

    @property
    def notices(self) -> list[Notice]:
        alike: dict[tuple[str, str], list[str]] = {}
        for column, values in self.sample.slices.items():
            for value in values:
                alike.setdefault((column, folded(value)), []).append(quoted(value))
        return [
            Notice(
                code="segments_spelled_alike",
                section="data",
                message=f"In {quoted(column)}, {listed(values)} differ only in case or spacing. Each is its own slice.",
            )
            for (column, _), values in alike.items()
            if len(values) > 1
        ]


@contextmanager
def read(job: Job, *, frame: Any = None, progress: Progress = quiet) -> Iterator[Intake]:
    """The checked rows. `frame` takes the place of data.path. Leaving the block fails if an input has changed."""
    data = job.config.data
    assert data, "a config without data has no rows to read"
    with ExitStack() as stack:
        watch = Watch(job, data.max_age)
        stack.callback(watch.stop)
        reading = _Reading(job, watch, plan.judging(job, data))
        try:
            progress("Reading the rows")
            intake = (
                reading.on_spark(frame, stack) if job.config.engine == "spark" else reading.locally(frame, progress)
            )
            yield intake
        except Exception:
            watch.refuse_changes()  # a file that is being written also looks damaged
            raise
        _ = intake.inputs
        watch.refuse_changes()


class _Reading:
    def __init__(self, job: Job, watch: Watch, judging: Plan) -> None:
        self.job, self.watch, self.plan = job, watch, judging
        self.records: list[Callable[[], Input]] = []
        self.role = "labels and scores" if any(not model.path for model in judging.models) else "labels"
        self.files: dict[str, list[tuple[File, str]]] = {}  # by role, each with how it was read

    def locally(self, frame: Any, progress: Progress) -> Intake:
        judged = local.gather(self._matched(self._labelled(frame)), self.plan)
        intake = Intake(judged.sample, judged.data, self.records)
        if chooser := self.plan.data.choose_on:
            progress("Reading the rows for choosing thresholds")
            narrowed, setting = plan.choosing(self.job, self.plan.data), self.job.at("data", "choose_on")
            source = self._files(chooser.path, setting, narrowed.wanted, CHOOSING)
            self._refuse_same_bytes(chooser.where, setting)
            choosing = local.gather(source, narrowed)
            ids.refuse_shared(judged.keys, judged.reload_ids, choosing.keys, choosing.reload_ids)
            intake.choosing_sample, intake.choosing_data = choosing.sample, choosing.data
        return intake

    def on_spark(self, frame: Any, stack: ExitStack) -> Intake:
        from rankcut.intake import spark, spark_source

        data, wanted = self.plan.data, self.plan.wanted
        spark_source.refuse_unsupported(self.job, self.plan, frame is not None)
        if data.table or all("://" in path for path in data.path):
            name = data.table or ", ".join(data.path)
            if data.max_age:
                raise InputError(f"{self.job.at('data', 'max_age')} works only for local files. Remove it.")
            session = stack.enter_context(spark_source.session())
            rows, digest = stack.enter_context(spark_source.watched(session, data, wanted, name))
            record = Input(role=self.role, name=name, sha256=digest, reading="the columns used, on Spark")
            self.records.append(lambda: record)
        else:
            files = self.watch.files(data.path, self.job.at("data", "path"))
            schema = spark_source.parquet_schema(files, wanted)
            session = stack.enter_context(spark_source.session())
            rows = spark_source.from_files(session, files, schema, wanted, listed(data.path))
            self.records += [
                partial(self._record, self.role, file, Table(lambda: iter(()), "Parquet")) for file in files
            ]
        return Intake(*spark.gather(rows, self.plan), self.records)

    def _labelled(self, frame: Any) -> Source:
        data, wanted = self.plan.data, self.plan.wanted
        if frame is None and not data.query:
            return self._files(data.path, self.job.at("data", "path"), wanted, self.role)
        from rankcut.intake import frames

        if frame is not None:
            rows, origin, name = frames.wanted_columns(frame, wanted), frames.FRAME, "data frame"
            table = frames.table_of(rows, counted_from(1, origin), wanted.decimal, "the columns used, in row order")
        else:
            from rankcut.intake import database

            rows, place, kind = database.fetch(self.job, data, wanted)
            origin, name = database.QUERY, f"{kind} database"
            table = frames.table_of(rows, place, "point", "the columns used, with rows sorted")
        query = data.query if frame is None else None
        self.records.append(
            lambda: Input(role=self.role, name=name, sha256=frames.digest(rows), query=query, reading=table.reading)
        )
        return source_of([table], origin)

    def _matched(self, labelled: Source) -> Source:
        sharing: dict[tuple[tuple[str, ...], str | None], list[ModelConfig]] = {}
        for model in self.plan.models:
            if model.path:
                sharing.setdefault((model.path, model.sheet), []).append(model)
        if not sharing:
            return labelled
        from rankcut.intake.matching import matched

        own = []
        for (paths, _), models in sharing.items():
            setting = self.job.at("models", self.job.config.models.index(models[0]), "path")
            role = f"scores of {listed([model.name for model in models], len(models))}"
            own.append((self._files(paths, setting, plan.own_file(self.job, self.plan, models), role), models))
        return matched(labelled, own, self.plan)

    def _files(self, paths: Sequence[str], setting: str, wanted: Wanted, role: str) -> Source:
        files = self.watch.files(paths, setting)
        if wanted.sheet and not any(file.format == "excel" for file in files):
            raise InputError(
                f"{wanted.sheet_setting} has no effect, since {files[0].name} is not a workbook. Remove it."
            )
        tables = [open_file(file, wanted) for file in files]
        self._refuse_copies(files, tables, setting)
        self.files[role] = [(file, table.reading) for file, table in zip(files, tables, strict=True)]
        self.records += [partial(self._record, role, file, table) for file, table in zip(files, tables, strict=True)]
        return source_of(tables, listed(paths))

    def _record(self, role: str, file: File, table: Table) -> Input:
        return Input(
            role=role,
            name=file.name,
            sha256=self.watch.sha256(file),
            bytes=self.watch.size(file),
            reading=table.reading,
        )

    def _refuse_copies(self, files: list[File], tables: list[Table], setting: str) -> None:
        """A stray copy in a folder would count its rows twice. Only files of equal size wait for their hashes."""
        sizes = Counter((self.watch.size(file), *file.partition.items()) for file in files)
        seen: dict[object, File] = {}
        for file, table in zip(files, tables, strict=True):
            if sizes[key := (self.watch.size(file), *file.partition.items())] > 1:
                first = seen.setdefault((key, self.watch.sha256(file)), file)
                if first is not file and any(size_of(piece()) for piece in table.pieces()):
                    raise InputError(f"{setting}: {file.name} is a copy of {first.name}. Leave one of them out.")

    def _refuse_same_bytes(self, where: str | None, setting: str) -> None:
        """One file may serve both purposes only if each takes its own sheet, or has its own condition."""
        own = self.plan.data.where
        if where and own and folded(where) != folded(own):
            return
        for file, reading in self.files[CHOOSING]:
            for other, other_reading in self.files.get(self.role, []):
                same_sheet = file.format != "excel" or reading == other_reading
                alike = same_sheet and self.watch.size(file) == self.watch.size(other)
                if alike and self.watch.sha256(file) == self.watch.sha256(other):
                    raise InputError(
                        f"{setting}: {file.name} has the same bytes as {other.name}, whose rows judge the thresholds. "
                        "Give it other rows, or remove it to cross-validate instead."
                    )
