"""The results while the sections are still adding to them."""

from dataclasses import dataclass, field
from typing import Any

from rankcut.assumptions.declarations import SectionResult, TippingStatement
from rankcut.assumptions.register import citations_in, register
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Notice
from rankcut.records.report import Method
from rankcut.sections.results import Results
from rankcut.text.messages import with_nouns


@dataclass
class Draft:
    fields: dict[str, Any]  # of Results: those that no section computes
    notices: list[Notice]  # intake's
    cites: Citations
    _found: dict[str, SectionResult[Any]] = field(default_factory=dict)
    _cited: list[tuple[str, str]] = field(default_factory=list)

    def add(self, name: str, result: SectionResult[Any]) -> None:
        self._found[name] = result
        self._cited += citations_in(name, result.record)

    @property
    def tipping_points(self) -> list[TippingStatement]:
        return [tip for result in self._found.values() for tip in result.tipping_points]

    def so_far(self) -> Results:
        """Without the sections that have not been added."""
        return Results.model_construct(**self._values())

    def finished(self) -> Results:
        return Results(**self._values())

    def _values(self) -> dict[str, Any]:
        found = self._found
        return {
            **self.fields,
            **{name: result.record for name, result in found.items()},
            "notices": self.notices + [notice for result in found.values() for notice in result.notices],
            "assumptions": register(self._cited, list(found.values()), self.cites),
            "methods": [
                Method(
                    section=name,
                    name=with_nouns(m.name),
                    formula=with_nouns(m.formula),
                    reference=m.reference,
                    limits=with_nouns(m.limits),
                )
                for name, result in found.items()
                for m in result.methods
            ],
        }
