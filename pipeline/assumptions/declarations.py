"""A method is declared once, beside its function. The appendix and the register are built from these."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pipeline.results.base import Notice
from pipeline.results.report import Assumption

T = TypeVar("T")


@dataclass(frozen=True)
class Premise:
    """Something that a method takes for granted."""

    id: str
    title: str
    statement: str

    def entry(self) -> Assumption:
        return Assumption(id=self.id, title=self.title, statement=self.statement, origin="method", status="declared")


SAMPLE_PREVALENCE = Premise(
    id="sample-prevalence",
    title="The sample's prevalence",
    statement="Figures that mix events with non-events, such as the precision or the share flagged in the sample, "
    "hold at the sample's prevalence only.",
)


@dataclass(frozen=True)
class Declaration:
    name: str
    formula: str
    limits: str
    reference: str | None = None
    premises: tuple[Premise, ...] = ()

    @property
    def ids(self) -> list[str]:
        return [premise.id for premise in self.premises]


@dataclass(frozen=True)
class Findings(Generic[T]):
    """What an analysis returns: its part of results.json, and the methods that it used."""

    section: T
    methods: list[Declaration] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def cite(*groups: list[str]) -> list[str]:
    """The ids of several groups, each once."""
    return list(dict.fromkeys(name for group in groups for name in group))
