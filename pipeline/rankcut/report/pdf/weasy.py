"""Every use of WeasyPrint, including its internals: missing glyphs, unreadable images and the PDF's objects.

pyproject.toml caps its version for their sake. Check each of them before raising the cap.
"""

import io
import re
import sys
import threading
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal
from xml.etree import ElementTree

from rankcut.errors import InputError, RankcutError

VARIANT = "pdf/a-3a"
INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
}.get(sys.platform, "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0")
# When text fills a line exactly and only its last space overflows, WeasyPrint breaks after the line's first word.
SPACE_BEFORE_INLINE = re.compile(r"(?<=[^>\s])\s+(<(?:a|b|span|sup)\b[^>]*>)")
# PDF/A allows a property of another standard only with a schema that describes it.
PDF_UA_IDENTIFIER = b"""\
<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/" pdfuaid:part="1"/>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name><pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file follows</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property></rdf:li></rdf:Bag></pdfaExtension:schemas></rdf:Description>"""
_loading = threading.Lock()  # two threads that both redirect stdout could leave it redirected


def load_weasyprint() -> Any:
    try:
        # Without Pango it prints a banner, and stdout is for the run folder.
        with _loading, redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        raise RankcutError(
            f"The PDF needs Pango, which could not be loaded. Run: {INSTALL_PANGO}\n"
            "The HTML report does not need it: use --format html.",
            cause="missing_library",
        ) from None
    return weasyprint


@dataclass(frozen=True)
class EmbeddedFile:
    name: str
    content: bytes
    description: str
    relationship: Literal["Data", "Source"]


@dataclass(frozen=True)
class Layout:
    document: Any
    images: dict[str, Any]

    @property
    def page_numbers(self) -> dict[str, int]:
        """The page on which each element with an id begins."""
        last_first = reversed(list(enumerate(self.document.pages, 1)))
        return {name: number for number, page in last_first for name in page.anchors}


@dataclass(frozen=True)
class Written:
    content: bytes
    missing_characters: list[str]  # those that no font has


@dataclass(frozen=True)
class _LateSvg:
    """An image that is not needed until it is painted, so the pages are laid out while it is drawn.

    The page must give it a width and a height in CSS.
    """

    svg: Callable[[], str]
    fonts: Any
    fetcher: Any

    def get_intrinsic_size(self, *_: Any) -> tuple[None, None, None]:
        return None, None, None

    def draw(self, *arguments: Any) -> None:
        tree, context = ElementTree.fromstring(self.svg()), SimpleNamespace(font_config=self.fonts)
        load_weasyprint().images.SVGImage(tree, "", self.fetcher, context).draw(*arguments)


class Typesetter:
    """Lays out pages and writes them, with one set of typefaces. Close it afterwards."""

    def __init__(self, typefaces: Mapping[str, Path]) -> None:
        """`typefaces` go by the addresses that a page gives them."""
        self._weasyprint = load_weasyprint()
        urls = self._weasyprint.urls

        class Fetcher(urls.URLFetcher):  # type: ignore[misc,name-defined]
            """It serves the report's own typefaces, and data URIs. It opens no other file and no connection."""

            def fetch(self, url: str, headers: Any = None) -> Any:
                if url in typefaces:
                    return urls.URLFetcherResponse(url, typefaces[url].read_bytes(), {"Content-Type": "font/ttf"})
                return super().fetch(url, headers)

        self._fetcher = Fetcher(allowed_protocols={"data"}, fail_on_errors=True)
        self._fonts = self._weasyprint.text.fonts.FontConfiguration()

    def close(self) -> None:
        self._fonts.__del__()  # it has no other way to remove its temporary folder, and a collection may never come

    def lay_out(self, page: str, svgs: Mapping[str, Callable[[], str]]) -> Layout:
        """`svgs` go by the addresses that the page gives them."""
        # WeasyPrint looks for an image here first. It skips one that it cannot read, and leaves None.
        images: dict[str, Any] = {name: _LateSvg(svg, self._fonts, self._fetcher) for name, svg in svgs.items()}
        with self._fetching_nothing():
            html = self._weasyprint.HTML(string=SPACE_BEFORE_INLINE.sub(r"\1 ", page), url_fetcher=self._fetcher)
            document = html.render(font_config=self._fonts, pdf_variant=VARIANT, cache=images)
        if None in images.values():
            raise InputError(
                "report.logo or report.templates: an image cannot be read. Save it again as PNG, JPEG or SVG.",
                cause="design_file",
            )
        return Layout(document, images)

    def write(self, layout: Layout, files: list[EmbeddedFile], day: datetime) -> Written:
        """The pages as PDF/A-3a and PDF/UA-1."""
        attachments = [
            self._weasyprint.Attachment(
                string=file.content,
                name=file.name,
                description=file.description,
                relationship=file.relationship,
                created=day,
                modified=day,
                url_fetcher=self._fetcher,
            )
            for file in files
        ]
        document, options = (
            layout.document,
            {"pdf_variant": VARIANT, "attachments": attachments, "cache": layout.images},
        )
        with self._fetching_nothing(), warnings.catch_warnings():
            # WeasyPrint leaves its colour profile's file for Python to close.
            warnings.filterwarnings("ignore", r"unclosed file .*\.icc", ResourceWarning)
            content = document.write_pdf(finisher=_finish, **options)
        return Written(content, sorted({chr(code) for font in document.fonts.values() for code in font.missing}))

    @contextmanager
    def _fetching_nothing(self) -> Iterator[None]:
        try:
            yield
        except self._weasyprint.urls.FatalURLFetchingError as error:
            raise InputError(
                f"report.logo or report.templates: {str(error)[:200]}. A report fetches nothing: use a data URI.",
                cause="design_file",
            ) from None


def _finish(_document: Any, pdf: Any) -> None:
    _mend_images(pdf)
    _declare_pdf_ua(pdf)
    _compress(pdf)


def _compress(pdf: Any) -> None:
    """pydyf would use zlib's slowest level, on one thread. The default level is a few percent larger."""
    to_bytes = load_weasyprint().pdf.pydyf._to_bytes
    streams = [item for item in pdf.objects if getattr(item, "compress", False)]
    contents = [b"\n".join(map(to_bytes, stream.stream)) for stream in streams]
    with ThreadPoolExecutor(2) as pool:
        for stream, packed in zip(streams, pool.map(zlib.compress, contents), strict=True):
            stream.stream, stream.compress, stream.extra["Filter"] = [packed], False, "/FlateDecode"


def _declare_pdf_ua(pdf: Any) -> None:
    """WeasyPrint writes one standard at a time. Its PDF/A-3a lacks only two things that PDF/UA-1 asks for."""
    metadata = pdf.objects[int(pdf.catalog["Metadata"].split()[0])]
    metadata.stream[0] = metadata.stream[0].replace(b"</rdf:RDF>", PDF_UA_IDENTIFIER + b"</rdf:RDF>", 1)
    # A box inside a link gets a link annotation of its own, and must then be tagged as a link too.
    elements = [item for item in pdf.objects if isinstance(item, dict)]
    annotated = {item.reference for item in elements if item.get("Type") == "/OBJR"}  # type: ignore[attr-defined]
    for element in elements:
        if element.get("Type") == "/StructElem" and annotated.intersection(element["K"][:1]):
            element["S"] = "/Link"


def _mend_images(pdf: Any) -> None:
    """PDF/A forbids an image to ask for smoothing, or to use other inks than the file's colour profile."""
    for image in (entry for item in pdf.objects if "Interpolate" in (entry := getattr(item, "extra", {}))):
        image["Interpolate"] = "false"
        if image["ColorSpace"] == "/DeviceCMYK":
            raise InputError(
                "report.logo or report.templates: an image is CMYK, which this PDF/A cannot hold. Save it as RGB.",
                cause="design_file",
            )
