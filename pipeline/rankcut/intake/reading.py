"""One run's reading: open each source that the config names, check its rows, and record what was read."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import polars as pl

from rankcut.config import Job
from rankcut.config.policies import PolicyConfig
from rankcut.config.schema import ModelConfig
from rankcut.errors import InputError
from rankcut.intake import local, plan
from rankcut.intake.batch import TableReader, row_count, row_locator
from rankcut.intake.cases import as_cases
from rankcut.intake.plan import ReadPlan
from rankcut.intake.readers import frames
from rankcut.intake.request import ReadRequest, name_key
from rankcut.intake.sources.files import InputFile
from rankcut.intake.sources.matching import matched
from rankcut.intake.sources.monitor import FileMonitor
from rankcut.intake.sources.source import Source, open_file, source_of, with_small_ones_joined
from rankcut.intake.values import ids
from rankcut.intake.values.slices import column_name
from rankcut.records.base import Notice
from rankcut.records.data import DATA_FRAME, Data, Input
from rankcut.runtime.progress import Progress, quiet
from rankcut.tally.rows import Sample
from rankcut.text.messages import say
from rankcut.text.spelling import listed, quoted

if TYPE_CHECKING:
    from rankcut.intake.spark.source import SparkRows

CHOOSING = "rows for choosing thresholds"
REFERENCE = "reference sample"


@dataclass
class Intake:
    """The checked rows of a run, and the records of where they came from."""

    sample: Sample
    data: Data
    records: list[Callable[[], Input]]
    policies: Sequence[PolicyConfig]
    choosing_sample: Sample | None = None
    choosing_data: Data | None = None
    reference_sample: Sample | None = None
    reference_data: Data | None = None
    of_cases: Sequence[Notice] = ()  # from combining several rows into one case

    @cached_property
    def inputs(self) -> list[Input]:
        """This waits for the hashes, so ask for it after the tally."""
        return [record() for record in self.records]

    @property
    def notices(self) -> list[Notice]:
        return [*self.of_cases, *self._spelled_alike(), *self._absent_groups()]

    def _absent_groups(self) -> Iterator[Notice]:
        """A group with thresholds of its own and no rows may be misspelt, or may only be absent this time."""
        for policy in self.policies:
            if absent := [g for g in policy.group_thresholds if g not in self.sample.slices[policy.group_key]]:
                message = say(
                    "No row has {groups} as its {column}, so {policy} never uses the thresholds stated for that. "
                    "Check the spelling.",
                    groups=listed(list(map(quoted, absent))),
                    column=policy.by,
                    policy=quoted(policy.name),
                )
                yield Notice(code="group_not_found", section="data", message=message, warning=True)

    def _spelled_alike(self) -> list[Notice]:
        unpooled = {policy.group_key for policy in self.policies}  # their small groups may not be named
        alike: dict[tuple[str, str], list[str]] = {}
        for column, values in self.sample.slices.items():
            for value in () if column in unpooled else values:
                alike.setdefault((column, name_key(value)), []).append(quoted(value))
        return [
            Notice(
                code="segments_spelled_alike",
                section="data",
                message=f"In {quoted(column_name(column))}, {listed(values)} differ only in case or spacing. "
                "Each is its own slice.",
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
        monitor = FileMonitor(job, data.max_age)
        stack.callback(monitor.stop)
        reading = _SourceOpener(job, monitor, plan.evaluation_plan(job, data))
        try:
            progress("Reading the rows")
            intake = (
                reading.on_spark(frame, stack) if job.config.engine == "spark" else reading.locally(frame, progress)
            )
            yield intake
        except Exception:
            monitor.refuse_changes()  # a file that is being written also looks damaged
            raise
        _ = intake.inputs
        monitor.refuse_changes()


class _SourceOpener:
    """Opens the sources that a config names for either engine, and keeps a record of each."""

    def __init__(self, job: Job, monitor: FileMonitor, read_plan: ReadPlan) -> None:
        self.job, self.monitor, self.plan = job, monitor, read_plan
        self.records: list[Callable[[], Input]] = []
        self.role = "labels and scores" if any(not model.path for model in read_plan.models) else "labels"
        if not read_plan.data.label:
            self.role = "cases" if self.role == "labels" else "scores"
        self.files: dict[str, list[tuple[InputFile, str]]] = {}  # by role, each with how it was read
        self.frames: dict[str, pl.DataFrame] = {}  # by role

    def locally(self, frame: Any, progress: Progress) -> Intake:
        source, by_case = as_cases(self.job, self._matched(self._labelled(frame)), self.plan)
        judged = local.gather(source, by_case)
        intake = Intake(judged.sample, judged.data, self.records, self.job.config.policies)
        intake.of_cases = source.notices
        if self.plan.data.choose_on:
            progress("Reading the rows for choosing thresholds")
            choosing = self._other_rows(plan.choosing_plan(self.job, self.plan.data), CHOOSING, judged)
            intake.choosing_sample, intake.choosing_data = choosing.sample, choosing.data
        if self.plan.data.reference:
            progress("Reading the reference sample")
            reference = self._other_rows(plan.reference_plan(self.job, self.plan.data), REFERENCE, judged)
            intake.reference_sample, intake.reference_data = reference.sample, reference.data
        return intake

    def _other_rows(self, other_plan: ReadPlan, role: str, judged: local.LocalRows) -> local.LocalRows:
        """The rows of `data.choose_on` or `data.reference`, none of which may be among the judged ones."""
        setting = self.job.at(*other_plan.setting.split("."))
        if (frame := self.job.other_frames.get(other_plan.setting)) is not None:
            source = self._frame(frame, other_plan.request, role, f"the frame for {other_plan.setting}")
        else:
            source = self._files(other_plan.data.path, setting, other_plan.request, role)
        self._refuse_same_rows(role, other_plan.data.where, setting)
        other = local.gather(*as_cases(self.job, source, other_plan))
        ids.refuse_shared(judged.keys, judged.reload_ids, other.keys, other.reload_ids, other_plan.setting)
        return other

    def on_spark(self, frame: Any, stack: ExitStack) -> Intake:
        from rankcut.intake.spark import engine as spark_engine
        from rankcut.intake.spark import source as spark_source

        data = self.plan.data
        spark_source.refuse_unsupported(self.job, self.plan, frame is not None)
        judged = self._spark_rows(self.plan, self.role, stack)
        intake = Intake(*spark_engine.gather(judged, self.plan), self.records, self.job.config.policies)
        if data.reference:
            other_plan = plan.reference_plan(self.job, data)
            spark_source.refuse_unsupported(self.job, other_plan, False)
            reference = self._spark_rows(other_plan, REFERENCE, stack)
            self._refuse_same_rows(REFERENCE, data.reference.where, self.job.at("data", "reference"))
            intake.reference_sample, intake.reference_data = spark_engine.gather(reference, other_plan)
            spark_engine.refuse_shared_ids(judged, self.plan, reference, other_plan)
        return intake

    def _spark_rows(self, read_plan: ReadPlan, role: str, stack: ExitStack) -> "SparkRows":
        from rankcut.intake.spark import source as spark_source
        from rankcut.intake.spark.session import session as spark_session

        data, request = read_plan.data, read_plan.request
        if data.table or all("://" in path for path in data.path):
            name = data.table or ", ".join(data.path)
            if data.max_age and read_plan.is_judged:
                raise InputError(f"{self.job.at('data', 'max_age')} works only for local files. Remove it.")
            session = stack.enter_context(spark_session(with_catalog=bool(data.table)))
            rows, digest = stack.enter_context(spark_source.watched(session, data, request, name))
            record = Input(role=role, name=name, sha256=digest, reading="the columns used, on Spark")
            self.records.append(lambda: record)
            return rows
        setting = self.job.at(*read_plan.setting.split("."), "path")
        files = self.monitor.files(data.path, setting, may_be_old=role == REFERENCE)
        schema = spark_source.parquet_schema(files, request)
        session = stack.enter_context(spark_session(with_catalog=False))
        self.files[role] = [(file, "Parquet") for file in files]
        self.records += [partial(self._record, role, file, None) for file in files]
        return spark_source.from_files(session, files, schema, request, listed(data.path))

    def _labelled(self, frame: Any) -> Source:
        data, request = self.plan.data, self.plan.request
        if frame is not None:
            return self._frame(frame, request, self.role, frames.FRAME)
        if not data.query:
            return self._files(data.path, self.job.at("data", "path"), request, self.role)
        from rankcut.intake.sources import database

        rows, place, kind = database.fetch(self.job, data, request)
        table = frames.table_of(rows, place, "point", "the columns used, with rows sorted")
        self._record_rows(rows, role=self.role, name=f"{kind} database", query=data.query, reading=table.reading)
        return source_of([table], database.QUERY)

    def _frame(self, frame: Any, request: ReadRequest, role: str, origin: str) -> Source:
        rows = self.frames[role] = frames.requested_columns(frame, request, origin)
        table = frames.table_of(rows, row_locator(1, origin), request.decimal, "the columns used, in row order")
        self._record_rows(rows, role=role, name=DATA_FRAME, reading=table.reading)
        return source_of([table], origin)

    def _record_rows(self, rows: pl.DataFrame, **about: Any) -> None:
        self.records.append(lambda: Input(sha256=frames.digest(rows), **about))

    def _matched(self, labelled: Source) -> Source:
        sharing: dict[object, list[ModelConfig]] = {}
        for model in self.plan.models:
            if model.path:
                sharing.setdefault((model.path, model.sheet, model.where), []).append(model)
        model_sources = []
        for models in sharing.values():
            setting = self.job.at("models", self.job.config.models.index(models[0]), "path")
            role = f"scores of {listed([model.name for model in models], len(models))}"
            request = plan.model_file_request(self.job, self.plan, models)
            model_sources.append((self._files(models[0].path, setting, request, role), models))
        return matched(labelled, model_sources, self.plan) if model_sources else labelled

    def _files(self, paths: Sequence[str], setting: str, request: ReadRequest, role: str) -> Source:
        files = self.monitor.files(paths, setting, may_be_old=role == REFERENCE)
        if request.sheet and not any(file.format == "excel" for file in files):
            raise InputError(
                f"{request.sheet_setting} has no effect, since {files[0].name} is not a workbook. Remove it."
            )
        tables = [open_file(file, request) for file in files]
        self._refuse_copies(files, tables, setting)
        self.files[role] = [(file, table.reading) for file, table in zip(files, tables, strict=True)]
        self.records += [partial(self._record, role, file, table) for file, table in zip(files, tables, strict=True)]
        return source_of(with_small_ones_joined(tables, list(map(self.monitor.size, files))), listed(paths))

    def _record(self, role: str, file: InputFile, table: TableReader | None) -> Input:
        """`table` is None when Spark reads the file."""
        version = f", in version {file.delta.version} of a Delta table" if file.delta else ""
        return Input(
            role=role,
            name=file.name,
            sha256=self.monitor.sha256(file),
            bytes=self.monitor.size(file),
            reading=(table.reading if table else "Parquet") + version,
            table=file.delta.table if file.delta else None,
            version=file.delta.version if file.delta else None,
        )

    def _refuse_copies(self, files: list[InputFile], tables: list[TableReader], setting: str) -> None:
        """A stray copy in a folder would count its rows twice. Only files of equal size wait for their hashes."""
        sizes = Counter((self.monitor.size(file), *file.partition.items()) for file in files)
        seen: dict[object, InputFile] = {}
        for file, table in zip(files, tables, strict=True):
            if sizes[key := (self.monitor.size(file), *file.partition.items())] > 1 and not file.delta:
                first = seen.setdefault((key, self.monitor.sha256(file)), file)
                if first is not file and any(row_count(load_batch()) for load_batch in table.loaders()):
                    raise InputError(f"{setting}: {file.name} is a copy of {first.name}. Leave one of them out.")

    def _refuse_same_rows(self, role: str, where: str | None, setting: str) -> None:
        """One file or frame may serve both purposes only if each takes its own sheet, or has its own condition."""
        judged_where = self.plan.data.where
        if where and judged_where and name_key(where) != name_key(judged_where):
            return
        remedy = f"Give it other rows{', or remove it to cross-validate instead' if role == CHOOSING else ''}."
        if role in self.frames:
            rows, judged = self.frames[role], self.frames[self.role]
            shared = [name for name in rows.columns if name in judged.columns]
            if shared and rows.select(shared).equals(judged.select(shared)):
                raise InputError(f"{setting}: its frame has the very rows that the report judges. {remedy}")
        for file, reading in self.files.get(role, []):
            for other, other_reading in self.files.get(self.role, []):
                same_sheet = file.format != "excel" or reading == other_reading
                alike = same_sheet and self.monitor.size(file) == self.monitor.size(other)
                if alike and self.monitor.sha256(file) == self.monitor.sha256(other):
                    raise InputError(
                        f"{setting}: {file.name} has the same bytes as {other.name}, whose rows the report judges. "
                        f"{remedy}"
                    )
