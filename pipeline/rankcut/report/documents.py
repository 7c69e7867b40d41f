"""From results to the files of a report. Each library loads when a format first needs it, or under `warmed_up`."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from importlib import import_module

from rankcut.report.charts.converter import Converter
from rankcut.report.output_formats import WITH_CHARTS
from rankcut.report.printable import isolated, printable, shortened
from rankcut.runtime.process import gc_paused
from rankcut.runtime.progress import Progress, quiet
from rankcut.sections.results import Results


def draw(
    results: Results, formats: Collection[str], progress: Progress = quiet, converter: Converter | None = None
) -> dict[str, bytes]:
    """The content of each file, by name, for the formats among "html", "pdf", "docx" and "xlsx".

    Without a `converter`, such as that of `warmed_up`, it starts one of its own.
    """
    shown = printable(results)
    with shown.report.worded():
        return _files(results, shown, formats, progress, converter)


def _files(
    results: Results, shown: Results, formats: Collection[str], progress: Progress, converter: Converter | None
) -> dict[str, bytes]:
    files = {}
    if WITH_CHARTS.intersection(formats):
        with _given_or_new(converter) as charts, gc_paused():
            from rankcut.report.page.compose import compose
            from rankcut.report.pdf.writer import write_pdf

            progress("Drawing the charts")
            groups = (part.value for part in (*shown.ranking.slices, *shown.decision.slices))
            page = compose(isolated(shortened(shown, groups)), charts)
            if "pdf" in formats:
                progress("Laying out the PDF")
                files["report.pdf"] = write_pdf(page, results)
            if "html" in formats:
                files["report.html"] = page.for_screen().encode()
            if "docx" in formats:
                from rankcut.report.word.writer import write_docx

                progress("Writing the Word document")
                files["report.docx"] = write_docx(page.without_typefaces, shown.report)
    if "xlsx" in formats:
        from rankcut.report import workbook

        progress("Writing the workbook")
        files["report.xlsx"] = workbook.write(shown)
    return files


@contextmanager
def warmed_up(formats: Collection[str], running: Converter | None = None) -> Iterator[Converter | None]:
    """Start what `draw` will need in the background. Compute the numbers inside the block, and pass its value on."""
    if not WITH_CHARTS.intersection(formats):
        yield None
        return
    with _given_or_new(running) as converter, ThreadPoolExecutor(1) as loader:
        loader.submit(_load, "pdf" in formats)  # a failure here comes up again in `draw`
        yield converter


def _given_or_new(converter: Converter | None) -> AbstractContextManager[Converter]:
    return nullcontext(converter) if converter else closing(Converter())


def _load(pdf: bool) -> None:
    import_module("rankcut.report.page.environment").compile_ahead()
    if pdf:
        import_module("rankcut.report.pdf.weasy").load_weasyprint()
