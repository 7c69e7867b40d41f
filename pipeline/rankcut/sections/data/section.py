"""The entry points of the data section."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rankcut.exhibits.table import Table
from rankcut.sections.section import Headline, Section
from rankcut.text.messages import say

if TYPE_CHECKING:
    from rankcut.sections.results import Results


class DataSection(Section):
    name, title = "data", "Data"
    exhibit_names = ("sources", "rows", "choosing-rows", "reference-rows")

    def headlines(self, results: "Results", other: "Results") -> Iterator[tuple[Headline, float | None]]:
        data = results.data
        if data and (data.unlabelled or (other.data and other.data.unlabelled)):
            yield Headline(self.name, "Sample", "Rows with no outcome", "count"), sum(u.rows for u in data.unlabelled)
        if data and data.label:
            yield Headline(self.name, "Sample", "Rows used", "count"), data.rows_used
            yield Headline(self.name, "Sample", say("{Events}"), "count"), data.events
            yield Headline(self.name, "Sample", say("{Event} rate"), "share"), data.prevalence

    def variables(self, results: "Results") -> dict[str, Any]:
        return {"data": results.data, "inputs": results.provenance.inputs}

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.data.exhibits import data_tables

        return data_tables(results.data, results.choosing_data, results.reference_data, results.provenance.inputs)
