"""The `data` section: where the rows are and what their columns mean."""

from typing import Any, Literal

from pydantic import model_validator

from rankcut.config.fields import Choice, ConfigModel, Duration, Encoding, Several, Share, Text, Variable
from rankcut.config.monitoring import InputConfig, OutcomeWindow, ReferenceSample
from rankcut.config.ranges import ValueRange
from rankcut.config.segments import SegmentConfig
from rankcut.config.timing import Timing

FileFormat = Literal["parquet", "arrow", "csv", "ndjson", "excel", "sas", "xpt", "stata", "spss"]


class Weight(ConfigModel):
    column: Text
    """The column of weights."""
    kind: Choice[Literal["frequency", "sampling"]]
    """`frequency`: a row stands for that many identical rows. `sampling`: inverse chances of selection."""


class Period(ConfigModel):
    column: Text
    """The column of dates."""
    every: Choice[Literal["week", "month", "quarter", "year"]]
    """The length of a period. Weeks are ISO weeks."""
    format: Text | None = None
    """How the dates are spelled, such as `%d/%m/%Y`. ISO dates and year-months need none."""
    reference: Text | None = None
    """The period that others are compared with, such as `2026-03`. Default: the first of a usual size."""


class ChoosingSample(ConfigModel, json_schema_extra={"x-short-form": ["string", "array"]}):
    path: Several[Text]
    """Files with the label, the scores of each model that has a threshold to choose, and any weights or amounts."""
    sheet: Text | None = None
    """The sheet of an Excel file."""
    where: Text | None = None
    """A SQL condition that selects its rows. `data.where` does not apply to them."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"path": value}


class UnknownEventRate(ValueRange):
    between: tuple[Share, Share]
    """The lowest and the highest that the rate can be."""

    @model_validator(mode="before")
    @classmethod
    def _is_a_range(cls, value: Any) -> Any:
        if not isinstance(value, dict | cls):
            raise ValueError("must be a range, since the rate is unknown. Write {between: [10%, 60%]}.")
        return value

    @property
    def low(self) -> float:
        return self.between[0]

    @property
    def high(self) -> float:
        return self.between[1]


class DataConfig(ConfigModel):
    path: Several[Text] = ()
    """A file, a list of files, a folder, a glob or a Delta table: relative to the config, or in cloud storage."""
    format: Choice[FileFormat] | None = None
    """The format of files whose ending does not say."""
    query: Text | None = None
    """A SQL query to read in place of `path`."""
    connection_env: Variable | None = None
    """The environment variable that holds the connection string for `query`."""
    query_timeout: Duration | None = None
    """How long `query` may take, such as `90 seconds`, `10 minutes` or `3 hours`. Default: 1 hour."""
    table: Text | None = None
    """A catalog table to read in place of `path`, with `engine: spark`."""
    label: Text | None = None
    """The column of outcomes. Without one, the report covers volumes, flags and drift alone."""
    event: Text | None = None
    """The label's value that marks an event. It is required with `label`, and never guessed."""
    unlabelled: Choice[Literal["keep"]] | None = None
    """`keep` counts a row with an empty label in volumes, flag rates and drift. Default: it follows `missing`."""
    outcome_known_if: Text | None = None
    """A SQL condition, such as `action <> 'decline'`. Other rows are kept with no outcome, whatever their label."""
    unknown_event_rate: UnknownEventRate | None = None
    """The share of events among the rows with no outcome, as `{between: [10%, 60%]}`. Default: 0 to 100%."""
    outcome_window: OutcomeWindow | None = None
    """A row whose window has not ended by the as-of date has no outcome yet, whatever its label says."""
    id: Text | None = None
    """A column that is unique to each row. It matches models' own files to the labels."""
    one_case_per: Text | None = None
    """A column whose rows make one case. It takes each model's riskiest score, and is an event if any row is."""
    timing: Timing | None = None
    """With `one_case_per`: when each row was scored and each event began. Only scores in time then count."""
    missing: Choice[Literal["refuse", "exclude"]] = "refuse"
    """`exclude` drops a row with a missing value from every model, and counts it."""
    where: Text | None = None
    """A SQL condition that selects the rows to use."""
    encoding: Encoding = "utf-8"
    """The encoding of text files."""
    decimal: Choice[Literal["point", "comma"]] | None = None
    """The decimal mark in text files. Needed only when numbers such as 1,234 could be read either way."""
    sheet: Text | None = None
    """The sheet of an Excel file. Default: the one sheet that holds the named columns."""
    weight: Weight | None = None
    """Row weights."""
    cluster: Text | None = None
    """A column, such as the customer, whose rows are not independent. Intervals then allow for it."""
    segments: Several[SegmentConfig] = ()
    """Columns to break the results down by. Each may be cut into bands, or crossed with others."""
    period: Period | None = None
    """Breaks the results down over time, and adds the stability section."""
    reference: ReferenceSample | None = None
    """Other rows, such as the development sample, to compare with in place of a period. A bare path will do."""
    inputs: Several[InputConfig] = ()
    """The model's inputs, to watch for drift."""
    choose_on: ChoosingSample | None = None
    """Other rows on which to choose thresholds, in place of cross-validation. A bare path will do."""
    max_age: Duration | None = None
    """Refuse an input file last changed longer ago than this, such as `7 days`. The reference sample may be older."""

    @property
    def keeps_unlabelled(self) -> bool:
        """Whether rows with no outcome are kept beside those that have one, apart from the immature."""
        return bool(self.unlabelled or self.outcome_known_if)

    @property
    def segment_names(self) -> tuple[str, ...]:
        return tuple(segment.name for segment in self.segments)

    @property
    def slice_columns(self) -> tuple[str, ...]:
        return (*self.segment_names, *([self.period.column] if self.period else []))
