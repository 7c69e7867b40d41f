"""A method is declared once, beside its function. The appendix and the register are built from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from rankcut.records.base import Notice, Status
from rankcut.records.report import Assumption
from rankcut.text.messages import with_nouns

T = TypeVar("T")


@dataclass(frozen=True)
class MethodAssumption:
    """Something that a method takes for granted."""

    id: str
    title: str
    statement: str

    def entry(self) -> Assumption:
        title, statement = with_nouns(self.title), with_nouns(self.statement)
        return Assumption(id=self.id, title=title, statement=statement, origin="method", status="declared")


SAMPLE_PREVALENCE = MethodAssumption(
    id="sample-prevalence",
    title="The sample's {event} rate",
    statement="Figures that mix {events} with {non_events}, such as the precision or the share flagged in the sample, "
    "hold at the sample's {event} rate only.",
)


@dataclass(frozen=True)
class MethodDeclaration:
    """One entry of the methods appendix, with the assumptions that the method makes."""

    name: str
    formula: str
    limits: str
    reference: str | None = None
    assumptions: tuple[MethodAssumption, ...] = ()

    @property
    def ids(self) -> list[str]:
        return [assumption.id for assumption in self.assumptions]


@dataclass(frozen=True)
class TippingStatement:
    """A sentence on how far one assumption can move before the preferred rule changes."""

    assumption: str
    kind: str  # what moves, such as "prevalence". The first page gives the nearest of each kind.
    distance: float  # the log of the factor by which a value, or its odds, must move
    statement: str


@dataclass(frozen=True)
class AssumptionTest:
    """What the data says about one assumption."""

    status: Status
    evidence: str


@dataclass(frozen=True)
class SectionResult(Generic[T]):
    """What a section computes: its part of results.json, and what it adds to the appendix and the register."""

    record: T
    methods: list[MethodDeclaration] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    tipping_points: list[TippingStatement] = field(default_factory=list)
    tested: Mapping[str, AssumptionTest] = field(default_factory=dict)  # by the assumption's id
    # What its metrics were computed from, by `Place`, so that limits can ask for other intervals. It is never stored.
    bases: Mapping[Any, Any] = field(default_factory=dict)


def cite(*groups: list[str]) -> list[str]:
    """The ids of several groups, each once."""
    return list(dict.fromkeys(name for group in groups for name in group))
