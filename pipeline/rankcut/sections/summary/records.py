"""The verdicts that the first page, the terminal and the email share."""

from pydantic import Field

from rankcut.records.base import ResultModel
from rankcut.records.fitness import FitnessLine
from rankcut.sections.decision.records.champion import Recommendation


class Flip(ResultModel):
    """An assumption that could change the answer."""

    assumption: str
    statement: str


class Extreme(ResultModel):
    """Which of two rules is cheaper at one end of the event rates assumed for the unknown outcomes, in words."""

    supposing: str
    rule: str
    lead: str


class Impact(ResultModel):
    """Whom a change of rule flags and gives the strongest of several actions, as a small table."""

    in_words: str
    """The entry of the advice that says the same."""
    heading: str
    rows: list[tuple[str, str, str]]
    """What is counted, its number today, and its number after the change."""


class Summary(ResultModel):
    """The sentences that the first page, the terminal and the email share."""

    best_ranked: str | None
    lead_is_clear: bool | None
    """Whether the best ranker beats every other model at 5%, after Holm's adjustment."""
    disagree: bool | None
    agreement_is_clear: bool | None = None
    """False while a lead behind `disagree` could be noise. Null with `disagree`, and in a run that did not test it."""
    recommendation: Recommendation | None = None
    """A copy of the decision section's. It needs a champion and a cost scheme."""
    advice: list[str] = Field(default_factory=list)
    """The recommendation in words, and then what qualifies it."""
    impact: Impact | None = None
    """Only where a change is advised, and there are more than two actions."""
    fitness: list[FitnessLine] = Field(default_factory=list)
    """Five lines for the champion and five for a rule to switch to. With no champion, five for each rule or model."""
    ranking: str
    ranking_lead: str | None = None
    """What `ranking` says beyond the AUC itself, for a page that has the AUC in a table. Null in an older run."""
    decision: str
    extremes: list[Extreme] = Field(default_factory=list)
    """The bounds in `decision` as two rows of a table, if each is that of one event rate and has another winner."""
    agreement: str
    flips: list[Flip]
    """At most four, nearest tipping point first."""
    flags: str | None = None
    """Only in a report with no outcomes, where it and `drift` take the place of ranking and decision."""
    drift: str | None = None
    in_use: str | None = None
    """Only in a report with no outcomes: the champion, with its version."""

    @property
    def panels(self) -> list[tuple[str, str]]:
        """The title and the answer of each of the first page's two panels."""
        if self.flags and self.drift:
            return [("Flags", self.flags), ("Drift", self.drift)]
        return [("Ranking", self.ranking), ("Decision", self.decision)]

    @property
    def verdicts(self) -> list[tuple[str, str]]:
        """The answers, each under its heading."""
        return [*([("Recommendation", " ".join(self.advice))] if self.advice else []), *self.panels]

    @property
    def lines(self) -> list[str]:
        """The verdicts as plain text."""
        return [*(f"{heading + ':':<9} {text}" for heading, text in self.verdicts), self.agreement]
