"""The page's images as Word pictures, with their alternative text."""

import io
import re
from base64 import b64decode
from functools import cache
from typing import Any
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import vl_convert
from docx.image.exceptions import InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError
from docx.shared import Emu

from rankcut.errors import InputError
from rankcut.exhibits.figure import FULL
from rankcut.report.typefaces import TYPEFACES
from rankcut.report.word.document import PIXEL

SHARPNESS = 3  # picture pixels to a CSS pixel
LARGEST = {"logo": (160, 44), "swatch": (24, 10)}  # in CSS pixels, by the image's class
UNREADABLE = (
    ValueError,
    ElementTree.ParseError,
    InvalidImageStreamError,
    UnexpectedEndOfFileError,
    UnrecognizedImageError,
)


def add_picture(run: Any, image: Any, room: int) -> None:
    """`image` is an img element whose source is a data URI. It is made no wider than `room`, in Word's units."""
    header, _, data = image.get("src", "").partition(",")
    try:
        content = b64decode(data) if header.endswith(";base64") else unquote_to_bytes(data)
        picture = run.add_picture(io.BytesIO(_png(content.decode()) if "svg" in header else content))
    except UNREADABLE:
        raise InputError(
            "report.logo or report.templates: an image cannot be read. Save it again as PNG, JPEG or SVG.",
            cause="design_file",
        ) from None
    stated = image.get("width", "")
    width, height = LARGEST.get(image.get("class"), (min(int(stated), FULL) if stated.isdecimal() else FULL, 800))
    scale = min(min(width * PIXEL, room) / picture.width, height * PIXEL / picture.height)
    picture.width, picture.height = Emu(round(picture.width * scale)), Emu(round(picture.height * scale))
    picture._inline.docPr.set("descr", image.get("alt", ""))


def _png(svg: str) -> bytes:
    """vl-convert would fetch whatever an SVG links to, so one with such a link is refused."""
    for part in ElementTree.fromstring(svg).iter():
        for link in (value for name, value in part.items() if name.endswith("href")):
            if not link.startswith(("#", "data:image/png", "data:image/jpeg")):
                raise InputError(
                    f"report.logo or report.templates: an image links to {link[:200]!r}. "
                    "A report fetches nothing: use a data URI.",
                    cause="design_file",
                )
    _register_typefaces()
    # Some programs darken thin lines when they shrink a transparent picture.
    on_white = re.sub(r"(<svg\b[^>]*[^/]>)", r'\1<rect width="100%" height="100%" fill="white"/>', svg, count=1)
    return vl_convert.svg_to_png(on_white, scale=SHARPNESS)


@cache
def _register_typefaces() -> None:
    vl_convert.register_font_directory(str(TYPEFACES[0].path.parent))
