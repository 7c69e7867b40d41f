"""The page as tagged PDF/A-3a, with the results and the config inside it."""

import io
import re
import sys
import threading
import unicodedata
import warnings
from contextlib import redirect_stdout
from datetime import datetime, time
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from pipeline.errors import InputError, RankcutError
from pipeline.results import Results

if TYPE_CHECKING:
    from pipeline.render.drawings import Drawings

FONTS = {  # they come as Python packages, so that every machine breaks the pages alike
    "font:sans": ("font_source_sans_pro", "SourceSansPro-Regular.ttf"),
    "font:sans-bold": ("font_source_sans_pro", "SourceSansPro-Semibold.ttf"),
    "font:serif": ("font_source_serif_pro", "SourceSerifPro-Regular.ttf"),
    "font:serif-bold": ("font_source_serif_pro", "SourceSerifPro-Semibold.ttf"),
}
INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
}.get(sys.platform, "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0")
# When text fills a line exactly and only its last space overflows, WeasyPrint breaks after the line's first word.
SPACE_BEFORE_INLINE = re.compile(r"(?<=[^>\s])\s+(<(?:a|b|span|sup)\b[^>]*>)")
_loading = threading.Lock()  # two threads that both redirect stdout could leave it redirected


def load_weasyprint() -> Any:
    try:
        # Without Pango it prints a banner, and stdout is for the run folder.
        with _loading, redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        raise RankcutError(
            f"The PDF needs Pango, which could not be loaded. Run: {INSTALL_PANGO}\n"
            "The HTML report does not need it: use --format html."
        ) from None
    return weasyprint


def write(page: str, drawings: "Drawings", results: Results) -> bytes:
    weasyprint = load_weasyprint()
    urls = weasyprint.urls

    class Fetcher(urls.URLFetcher):  # type: ignore[misc,name-defined]
        """It serves the report's own charts and fonts, and data URIs. It opens no other file and no connection."""

        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("drawing:"):
                return urls.URLFetcherResponse(url, drawings.svg(url), {"Content-Type": "image/svg+xml"})
            if url in FONTS:
                package, name = FONTS[url]
                return urls.URLFetcherResponse(url, (files(package) / "files" / name).read_bytes())
            return super().fetch(url, headers)

    fetcher = Fetcher(allowed_protocols={"data"}, fail_on_errors=True)
    day = datetime.combine(results.report.as_of, time())
    attachments = [
        weasyprint.Attachment(
            string=content,
            name=name,
            description=about,
            relationship=role,
            created=day,
            modified=day,
            url_fetcher=fetcher,
        )
        for name, content, about, role in (
            ("results.json", results.to_json(), "Every number in this report", "Data"),
            ("config.yaml", results.provenance.config.encode(), "The config that made it", "Source"),
        )
    ]
    images: dict[str, Any] = {}  # WeasyPrint skips one that it cannot read, and leaves None here
    options = {"pdf_variant": "pdf/a-3a", "attachments": attachments, "cache": images}
    fonts = weasyprint.text.fonts.FontConfiguration()
    try:
        page = SPACE_BEFORE_INLINE.sub(r"\1 ", page)
        document = weasyprint.HTML(string=page, url_fetcher=fetcher).render(font_config=fonts, **options)
        with warnings.catch_warnings():  # WeasyPrint leaves its colour profile's file for Python to close
            warnings.filterwarnings("ignore", r"unclosed file .*\.icc", ResourceWarning)
            content = document.write_pdf(finisher=_mend_images, **options)
    except urls.FatalURLFetchingError as error:
        if isinstance(error.__cause__, RankcutError):
            raise error.__cause__ from None
        raise InputError(
            f"report.logo or report.templates: {str(error)[:200]}. A report fetches nothing: use a data URI."
        ) from None
    finally:
        fonts.__del__()  # it has no other way to remove its temporary folder, and a collection may never come
    if None in images.values():
        raise InputError("report.logo or report.templates: an image cannot be read. Save it again as PNG, JPEG or SVG.")
    if missing := sorted({chr(code) for font in document.fonts.values() for code in font.missing}):
        raise RankcutError(_no_font_for(missing))
    return content


def _mend_images(_document: Any, pdf: Any) -> None:
    """PDF/A forbids an image to ask for smoothing, or to use other inks than the file's colour profile."""
    for image in (entry for item in pdf.objects if "Interpolate" in (entry := getattr(item, "extra", {}))):
        image["Interpolate"] = "false"
        if image["ColorSpace"] == "/DeviceCMYK":
            raise InputError(
                "report.logo or report.templates: an image is CMYK, which this PDF/A cannot hold. Save it as RGB."
            )


def _no_font_for(characters: list[str]) -> str:
    names = [f"{c} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed').lower()})" for c in characters[:8]]
    more = f" and {len(characters) - 8} more" * (len(characters) > 8)
    return (
        f"No installed font has {', '.join(names)}{more}, so the PDF would print boxes and not be valid PDF/A. "
        "Install one that does, take the characters out of the text, or use --format html. "
        "On Debian or Ubuntu: sudo apt-get install fonts-noto-core fonts-noto-cjk fonts-symbola"
    )
