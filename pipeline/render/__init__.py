"""From results to the report: HTML, PDF and a workbook. Nothing here computes a statistic.

Importing this package is cheap. Each library loads when a format first needs it, or earlier under `warming_up`.
"""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING

from pipeline import garbage
from pipeline.progress import Progress, quiet

if TYPE_CHECKING:
    import altair as alt
    import polars as pl

    from pipeline.render.converter import Converter
    from pipeline.results import Results

__all__ = ["charts", "draw", "tables", "warming_up"]

_started: "ContextVar[list[Converter]]" = ContextVar("started")


def draw(results: "Results", formats: Collection[str], progress: Progress = quiet) -> dict[str, bytes]:
    """The content of each file, by name, for the formats among "html", "pdf" and "xlsx"."""
    from pipeline.render import exhibits
    from pipeline.render.printable import printable

    shown, files = printable(results), {}
    if "html" in formats or "pdf" in formats:
        with closing(_converter()) as converter, garbage.uncollected():
            from pipeline.render import pdf
            from pipeline.render.drawings import Drawings
            from pipeline.render.page import compose

            progress("Drawing the charts")
            drawings = Drawings(converter)
            sheet = compose(shown, drawings)
            if "pdf" in formats:
                progress("Laying out the PDF")
                files["report.pdf"] = pdf.write(sheet("print"), drawings, results)
            if "html" in formats:
                files["report.html"] = drawings.embedded_in(sheet("screen")).encode()
    if "xlsx" in formats:
        from pipeline.render import workbook

        progress("Writing the workbook")
        files["report.xlsx"] = workbook.write(shown, [t for own in exhibits.tables(shown).values() for t in own])
    return files


@contextmanager
def warming_up(formats: Collection[str]) -> Iterator[None]:
    """Load what `draw` will need in the background. Compute the numbers and call `draw` inside the block."""
    if "html" not in formats and "pdf" not in formats:
        yield
        return
    from pipeline.render.converter import Converter

    with closing(Converter()) as converter, ThreadPoolExecutor(1) as loader:
        token = _started.set([converter])
        loader.submit(_load, "pdf" in formats)  # a failure here comes up again in `draw`
        try:
            yield
        finally:
            _started.reset(token)


def tables(results: "Results") -> "dict[str, pl.DataFrame]":
    """Every table in full, under the name of its sheet in the workbook."""
    import polars as pl

    from pipeline.render import exhibits

    def series(name: str, is_text: bool, values: list[object]) -> pl.Series:
        whole = any(isinstance(value, int) for value in values) and not any(isinstance(v, float) for v in values)
        fits = whole and all(abs(value) < 2**63 for value in values if isinstance(value, int))
        return pl.Series(name, values, pl.String if is_text else pl.Int64 if fits else pl.Float64, strict=False)

    return {
        table.key: pl.DataFrame([series(name, kind.is_text, values) for name, kind, values in table.flat()])
        for own in exhibits.tables(results).values()
        for table in own
    }


def charts(results: "Results") -> "dict[str, alt.TopLevelMixin]":
    """Every figure, as an Altair chart with its title and legend."""
    from pipeline.render import exhibits
    from pipeline.render.printable import printable

    return {figure.key: figure.chart() for own in exhibits.figures(printable(results)).values() for figure in own}


def _converter() -> "Converter":
    from pipeline.render.converter import Converter

    started = _started.get([])
    return started.pop() if started else Converter()


def _load(pdf: bool) -> None:
    import_module("altair")
    if pdf:
        import_module("pipeline.render.pdf").load_weasyprint()
