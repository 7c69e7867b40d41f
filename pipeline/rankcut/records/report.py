"""The records that speak of the report itself: its heading, assumptions, methods and provenance."""

from contextlib import AbstractContextManager
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from rankcut.records.base import ResultModel, Status
from rankcut.records.data import Input
from rankcut.text import wording
from rankcut.text.messages import Term


class Appearance(ResultModel):
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
    page_size: Literal["a4", "letter"]
    classification: str | None
    logo: Annotated[str, Field(pattern=r"^data:image/")] | None
    """A data URI."""
    templates: dict[str, str]
    """The text of each overriding template, by name."""
    word_template: Annotated[str, Field(pattern=r"^data:application/")] | None = None
    """A data URI."""
    length: Literal["full", "brief"] = "full"
    """Whether the whole report is drawn, or only its brief."""
    checks_exhibit_names: bool = True
    """Whether an unknown name in `show()` is an error. It is false for a run of format 1, which must still be drawn."""


class Heading(ResultModel):
    title: str
    series: str
    """The title without its dates. It names the folder that holds every period's run."""
    purpose: str | None
    owner: str | None
    tier: str | None = None
    reviewers: list[str]
    as_of: date
    commentary: dict[str, str]
    look: Appearance
    terms: dict[Term, Annotated[list[str], Field(min_length=2, max_length=2)]] = Field(default_factory=dict)
    """The singular and plural of each noun that the config names."""
    locale: Annotated[str, Field(pattern=r"^\w+$")] | None = None
    """How the numbers and dates in its sentences are written."""

    def worded(self) -> AbstractContextManager[None]:
        """Whatever is worded inside the block has this report's nouns and locale."""
        return wording.worded({str(term): forms for term, forms in self.terms.items()}, self.locale)


class Assumption(ResultModel):
    id: str
    title: str
    statement: str
    origin: Literal["config", "default", "method"]
    status: Status
    source: str | None = None
    evidence: str | None = None
    tipping_points: list[str] = Field(default_factory=list)
    used_by: list[str] = Field(default_factory=list)
    """The lists in results.json whose records cite it, such as `decision.cells`."""


class Method(ResultModel):
    section: str
    name: str
    formula: str
    reference: str | None
    limits: str


class Provenance(ResultModel):
    inputs: list[Input]
    config: str
    """The config without its comments and its `email` section. In format 1, the config as written."""
    config_sha256: str
    """Of the config as written, which is config.yaml in the run folder."""
    command: str
    """The command that makes this report again."""
    versions: dict[str, str]

    @property
    def release(self) -> str | None:
        """The version of rankcut that made the report."""
        return self.versions.get("rankcut")
