"""What a section can do. Each folder's `section.py` overrides the steps that it needs.

That file is the only one in its folder that is shown everything. It hands the arithmetic, the tables and the figures
their own part alone, and imports each when it is first needed, so that checking a config stays quick.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rankcut.assumptions.declarations import SectionResult, TippingStatement
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.config.document import Problem
from rankcut.config.limits import LimitConfig
from rankcut.exhibits.alert import Alert
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.fitness import Evidence
from rankcut.exhibits.formats import PERCENT
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.table import Table
from rankcut.privacy.earlier import GroupName, PublishedGroup, Unquotable
from rankcut.privacy.stretches import BandTable
from rankcut.privacy.withheld import Withheld
from rankcut.records.base import Record, Slice
from rankcut.records.fitness import FitFinding, Role, Topic
from rankcut.sections.metric import Estimate, Metric, Place

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import AnalysisInputs
    from rankcut.tally.passes import Inquiry


class Headline(NamedTuple):
    """A number that "Since the last report" follows: all that must be the same for two values to be comparable."""

    section: str
    subject: str
    measure: str
    kind: Literal["count", "share", "number", "cost"]
    unit: str | None = None
    metric: str | None = None  # its key, if the measure is a declared metric


@dataclass(frozen=True)
class FitSubject:
    """A rule, or a model that has none, whose fitness is judged."""

    name: str
    rule: str | None
    model: str | None
    role: Role
    last_time: Mapping[str, float]  # its headline metrics in the last report, by key, where they differ from today's


@dataclass(frozen=True)
class ReviewInputs:
    """What a section is given when it works from the other sections' results and not from rows."""

    config: Config
    cites: Citations
    results: "Results"  # so far: it lacks this section, and the reviewing sections that come before it on the page
    tipping_points: list[TippingStatement]
    compare: bool  # whether to compare with an earlier report
    earlier: "Results | None"  # None on a report's first run
    bases: Mapping[str, Mapping[Any, Any]]  # each analysing section's `SectionResult.bases`, by its name
    withheld: Withheld = field(default_factory=Withheld)
    records_in_full: Mapping[str, Any] = field(default_factory=dict)  # by section, before anything was withheld

    @property
    def in_full(self) -> "ReviewInputs":
        """The same with nothing withheld. No figure that comes from it may be published unchecked."""
        return replace(self, results=self.results.model_copy(update=self.records_in_full))


class Section:
    name: str  # its field in results.json, and its template without ".html"
    title: str
    exhibit_names: tuple[str, ...] = ()  # what its template may `show`; "#" stands for a number
    fit_topic: Topic | None = None  # the line of "Is it still fit?" that its `fitness` feeds
    on_first_page = False  # otherwise it has a number and a heading

    def check(self, config: Config) -> Iterable[Problem]:
        """What is wrong with this section's config keys."""
        return ()

    def analyse(self, study: "AnalysisInputs") -> "Inquiry[SectionResult[Any] | None]":
        """Compute its record from the rows. All sections do this side by side, and share each pass."""
        yield from ()
        return None

    def bands(self, record: Any) -> Iterable[BandTable]:
        """The tables in its record that count cases down a model's order. Privacy looks in them for small counts."""
        return ()

    def withhold(self, result: SectionResult[Any], withheld: Withheld) -> SectionResult[Any]:
        """What `analyse` found, as it may be published.

        This takes the figures from each withheld `Slice`. Extend it for anything else about part of the rows.
        """
        return replace(result, record=withheld.applied_to_slices(result.record))

    def groups(self, results: "Results") -> Iterable[PublishedGroup]:
        """The segment values, periods and grades that its record names. By default, those in its list `slices`."""
        for each in getattr(getattr(results, self.name, None), "slices", ()):
            yield PublishedGroup(GroupName(each.by, each.value), each.rows, each.is_period, each.withheld)

    def quotable(self, earlier: "Results", today: "Results", unquotable: Unquotable) -> Any:
        """Its record in an earlier report, as today's may quote it. Override it if that would name a group."""
        return getattr(earlier, self.name)

    def review(self, review: ReviewInputs) -> SectionResult[Any] | None:
        """Compute its record from the sections that follow it on the page."""
        return None

    def headlines(self, results: "Results", other: "Results") -> Iterable[tuple[Headline, float | None]]:
        """Its numbers that are compared with those of the report `other`."""
        return ()

    def alerts(self, results: "Results") -> Iterable[Alert]:
        """Its few lines for the first page, the terminal and the email."""
        return ()

    def fitness(self, results: "Results", subject: FitSubject) -> Iterable[FitFinding]:
        """What it finds about this subject alone: at least one finding, and the most telling first among equals.

        It reads the published records of every section but the summary. They may be an older release's.
        """
        return ()

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        """What it offers the brief, given what it found. A key that this report lacks is passed over."""
        return ()

    def is_shown(self, results: "Results") -> bool:
        """Whether it has anything to say."""
        return True

    def variables(self, results: "Results") -> dict[str, Any]:
        """All that its template sees."""
        return {self.name: getattr(results, self.name)}

    def tables(self, results: "Results") -> Iterable[Table]:
        return ()

    def figures(self, results: "Results", palette: Palette) -> Iterable[Figure]:
        return ()


class Subject(NamedTuple):
    """What a metric is measured for: a model, one of its rules, or an input column."""

    model: str | None
    rule: str | None = None
    input: str | None = None
    action: str | None = None  # a rule's rates count this action or a stronger one. None stands for the second.

    @property
    def name(self) -> str:
        return self.input or self.rule or self.model or ""


class CostCell(NamedTuple):
    scenario: str
    cost_scheme: str
    unit: str


@dataclass(frozen=True)
class Reading:
    """A metric's estimate where a limit looks at it."""

    estimate: Estimate
    assumptions: list[str]
    by: str | None = None
    slice: str | None = None
    small: bool = False
    is_period: bool = False
    cross_validated: bool = False
    cell: CostCell | None = None
    amount: str | None = None  # the column, for a metric of amounts

    def title(self, metric: Metric[Any]) -> str:
        return f"{metric.title} ({self.amount})" if self.amount else metric.title

    @classmethod
    def of(cls, record: Record, estimate: Estimate) -> "Reading":
        """The reading at a record, which says what it assumes and which slice it is."""
        if isinstance(record, Slice):
            return cls(estimate, record.assumptions, record.by, record.value, record.small, record.is_period)
        return cls(estimate, record.assumptions)


def read(record: Record, metric: Metric[Any], subject: Subject, bases: Mapping[Any, Any]) -> Reading:
    """A metric of a record, estimated again from its basis. Only a record without a value may lack one."""
    place = Place(subject.name, record.by, record.value) if isinstance(record, Slice) else Place(subject.name)
    if place not in bases:
        return Reading.of(record, Estimate(None, reason=record.undefined[metric.key]))
    return Reading.of(record, metric.estimate(bases[place]))


class MeasuredSection(Section):
    """A section with metrics. The defaults suit a record with the lists `models` and `slices`."""

    metrics: Sequence[Metric[Any]]
    needs = "a scored model"  # what a limit on its metrics cannot do without
    measures_rules = False  # otherwise its metrics belong to models

    def subjects(self, config: Config) -> list[Subject]:
        return [Subject(model.name) for model in config.scored_models]

    def slice_columns(self, config: Config) -> Sequence[str]:
        """The columns that its metrics are broken down by."""
        return config.data.slice_columns if config.data else ()

    def why_unavailable(self, metric: Metric[Any], config: Config) -> str | None:
        """The setting that the metric needs and this config lacks."""
        return None

    def watched_by(self, limit: LimitConfig, config: Config) -> list[Subject]:
        """Everything that a limit on one of its metrics applies to."""
        others = (subject for subject in self.subjects(config) if subject.name != limit.versus)
        named = (s for s in others if limit.model in (None, s.model) and limit.rule in (None, s.rule))
        return [s._replace(action=None if limit.action == config.actions[1] else limit.action) for s in named]

    def readings(self, review: ReviewInputs, metric: Metric[Any], subject: Subject, by: str | None) -> list[Reading]:
        """The metric on the whole sample or, with `by`, in each slice of that column. Never empty."""
        found, bases = getattr(review.results, self.name), review.bases[self.name]
        if by:
            records = [s for s in found.slices if s.by == by and s.model == subject.model]
        else:
            records = [model for model in found.models if model.name == subject.model]
        return [read(record, metric, subject, bases) for record in records]

    def basis(self, review: ReviewInputs, subject: Subject, by: str | None, slice: str | None) -> Any:
        """What its metrics were computed from at one place, for a comparison on the same rows."""
        return review.bases[self.name][Place(subject.name, by, slice)]

    def differences(self, review: ReviewInputs, subject: Subject, other: Subject) -> list[Reading]:
        """The readings of its metric that has `only_versus`, if it has one."""
        return []

    def withholds(self, review: ReviewInputs, metric: Metric[Any]) -> Callable[[Subject, Reading], bool]:
        """A quick test of whether a limit must keep a reading's value to itself. It is put to every reading."""
        return lambda _, reading: (reading.by, reading.slice) in review.withheld.slices

    def headlines(self, results: "Results", other: "Results") -> Iterator[tuple[Headline, float | None]]:
        for model in getattr(results, self.name).models:
            yield from self.headline_metrics(model.name, model)

    def headline_metrics(self, subject: str, record: object) -> Iterator[tuple[Headline, float | None]]:
        for metric in sorted((m for m in self.metrics if m.headline), key=lambda metric: metric.title):
            kind: Literal["share", "number"] = "share" if metric.format is PERCENT else "number"
            headline = Headline(self.name, subject, metric.title, kind, metric=metric.key)
            yield headline, getattr(record, metric.key)
