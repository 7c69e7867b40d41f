"""The page as a PDF, with its typefaces. The full report has the results and the config inside it."""

import unicodedata
from bisect import bisect_left
from contextlib import closing
from datetime import date, datetime, time

from rankcut.errors import RankcutError
from rankcut.report.charts.drawings import ImageAddresses
from rankcut.report.page.compose import Page
from rankcut.report.pdf.weasy import EmbeddedFile, Layout, Typesetter
from rankcut.report.typefaces import TYPEFACES
from rankcut.sections.results import Results

END_OF_FIRST_PAGE = "end-of-first-page"  # an id in report.html
FONTS = {typeface.address: typeface.path for typeface in TYPEFACES}


def write_pdf(page: Page, results: Results) -> bytes:
    if results.report.look.length == "brief":  # people choose it to send less, so it holds only what it shows
        return page_as_pdf(page, [], results.report.as_of)
    embedded = [
        EmbeddedFile("results.json", results.to_json(), "Every number in this report", "Data"),
        EmbeddedFile(
            "config.yaml", results.provenance.config.encode(), "The config, without its mail settings", "Source"
        ),
    ]
    return page_as_pdf(page, embedded, results.report.as_of)


def page_as_pdf(page: Page, embedded: list[EmbeddedFile], as_of: date) -> bytes:
    with closing(Typesetter(FONTS)) as typesetter:
        pdf = typesetter.write(_laid_out(page, typesetter), embedded, datetime.combine(as_of, time()))
    if pdf.missing_characters:
        raise RankcutError(_no_font_for(pdf.missing_characters), cause="missing_library")
    return pdf.content


def _laid_out(page: Page, typesetter: Typesetter) -> Layout:
    """The first page is chosen by its words. If long names or a commentary still make it run over, it gives up more."""

    def lay_out(markup: str, images: ImageAddresses) -> Layout:
        return typesetter.lay_out(markup, images.svgs())

    def fits(layout: Layout) -> bool:
        return layout.page_numbers.get(END_OF_FIRST_PAGE, 1) == 1

    if fits(layout := lay_out(*page.for_print)):
        return layout
    fitting = bisect_left(page.shorter, True, key=lambda make: fits(lay_out(*make().printed(only_first_page=True))))
    if fitting < len(page.shorter):
        return lay_out(*page.shorter[fitting]().for_print)
    return lay_out(*page.printed(first_page_stands_alone=False))


def _no_font_for(characters: list[str]) -> str:
    names = [f"{c} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed').lower()})" for c in characters[:8]]
    more = f" and {len(characters) - 8} more" if len(characters) > 8 else ""
    return (
        f"No installed font has {', '.join(names)}{more}, so the PDF would print boxes and not be valid PDF/A. "
        "Install one that does, take the characters out of the text, or use --format html. "
        "On Debian or Ubuntu: sudo apt-get install fonts-noto-core fonts-noto-cjk fonts-symbola"
    )
