"""What the Python API returns."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from rankcut.archive.stored import without_mail_settings
from rankcut.report import documents, notebook
from rankcut.runtime.process import refuse_forked_process
from rankcut.sections.results import Results

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True, repr=False)
class Report:
    """Results, and the tables, charts and documents that can be made from them.

    Printing it shows the verdicts, and a notebook displays its first page.

    Attributes:
        results: The content of results.json, as typed, frozen objects.
        folder: The sealed run, or None if nothing was written.

    Example:
        >>> report = rankcut.evaluate_config("configs/stated.yaml")
        >>> [cell.preferred for cell in report.results.decision.cells]
        ['B', 'A']
        >>> report.tables["preferred"]["too_close_to_call"].dtype
        Boolean
        >>> pathlib.Path("review.xlsx").write_bytes(report.xlsx()) > 0
        True
    """

    results: Results
    folder: Path | None = None

    def __repr__(self) -> str:
        summary = self.results.summary
        return "\n".join(summary.lines)

    def _repr_html_(self) -> str:
        return self._first_page

    @cached_property
    def _first_page(self) -> str:
        return notebook.first_page(self.html(), self.results.report.title)

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table by name, such as "auc-by-region", as a Polars frame with the fields of results.json."""
        refuse_forked_process()
        return notebook.tables(self.results)

    @cached_property
    def charts(self) -> "dict[str, alt.TopLevelMixin]":
        """Every figure by name, as an Altair chart with its title and legend."""
        return notebook.charts(self.results)

    def html(self) -> str:
        """Draw the report as one HTML page that needs no other file.

        Raises:
            InputError: A template in `report.templates` is wrong.
            RankcutError: The charts could not be drawn.
        """
        return documents.draw(self.results, ["html"])["report.html"].decode()

    def pdf(self) -> bytes:
        """Draw the report, and return the bytes of a PDF/A file.

        Raises:
            InputError: The logo or a template in `report.templates` is wrong.
            RankcutError: The charts could not be drawn, or Pango or a font is missing.
        """
        return documents.draw(without_mail_settings(self.results), ["pdf"])["report.pdf"]

    def docx(self) -> bytes:
        """Return the bytes of a Word document with the same text, tables and figures as the HTML."""
        return documents.draw(self.results, ["docx"])["report.docx"]

    def xlsx(self) -> bytes:
        """Return the bytes of an Excel workbook with every table in full, one to a sheet."""
        return documents.draw(self.results, ["xlsx"])["report.xlsx"]
