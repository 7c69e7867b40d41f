"""The pack as HTML and PDF, set with the report's own styles and writers."""

from collections.abc import Collection

from jinja2 import Environment

from rankcut.archive.manifest import PDF, RESULTS
from rankcut.exhibits.palette import tint
from rankcut.pack import overview
from rankcut.pack.concerns import concerns_found
from rankcut.pack.records import PackResults
from rankcut.pack.sparklines import sparklines
from rankcut.report.page.compose import Page
from rankcut.report.page.environment import template_environment
from rankcut.report.pdf.weasy import EmbeddedFile
from rankcut.report.pdf.writer import page_as_pdf
from rankcut.report.printable import printable
from rankcut.runtime.process import gc_paused
from rankcut.text.wording import worded


def draw_pack(pack: PackResults, formats: Collection[str]) -> dict[str, bytes]:
    """The content of each file, by name, for the formats among "html" and "pdf"."""
    files = {}
    with worded({}, pack.locale), gc_paused():
        page = _page(printable(pack))
        if "pdf" in formats:
            embedded = EmbeddedFile(RESULTS, pack.to_json(), "Everything that this pack says", "Data")
            files[PDF] = page_as_pdf(page, [embedded], pack.as_of)
        if "html" in formats:
            files["report.html"] = page.for_screen().encode()
    return files


def _page(pack: PackResults) -> Page:
    accent = pack.look.accent
    variables = {
        "report": pack,
        "concerns": concerns_found(pack.entries),
        "entries": [(entry, sparklines(entry, accent)) for entry in pack.entries],
        "overview": overview,
        "accent": accent,
        "wash": tint(accent, 0.06),
    }
    return Page(template_environment(Environment).get_template("pack.html"), variables)
