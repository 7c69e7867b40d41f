"""The report's typefaces. They come as Python packages, so that every machine sets the pages alike."""

from base64 import b64encode
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple


class Typeface(NamedTuple):
    family: str
    weight: int
    package: str
    file: str

    @property
    def address(self) -> str:
        """What the PDF's stylesheet calls it."""
        return f"font:{self.file}"

    @property
    def path(self) -> Path:
        return Path(str(files(self.package) / "files" / self.file))

    def rule(self, source: str) -> str:
        """The CSS that declares it."""
        return f'@font-face {{ font-family: "{self.family}"; font-weight: {self.weight}; src: url("{source}") }}\n'

    def data_uri(self, characters: Collection[str]) -> str:
        """For a page that must stand by itself."""
        return f"data:font/ttf;base64,{b64encode(self.subset(characters)).decode()}"

    def subset(self, characters: Collection[str]) -> bytes:
        """A font file with the glyphs for these characters alone."""
        import uharfbuzz

        wanted = uharfbuzz.SubsetInput()
        wanted.unicode_set.update(map(ord, characters))
        wanted.layout_feature_tag_set.add(int.from_bytes(b"tnum"))  # figures of equal width
        return uharfbuzz.subset(uharfbuzz.Face(self.path.read_bytes()), wanted).blob.data


TYPEFACES = (
    Typeface("Report Sans", 400, "font_source_sans_pro", "SourceSansPro-Regular.ttf"),
    Typeface("Report Sans", 600, "font_source_sans_pro", "SourceSansPro-Semibold.ttf"),
    Typeface("Report Serif", 400, "font_source_serif_pro", "SourceSerifPro-Regular.ttf"),
    Typeface("Report Serif", 600, "font_source_serif_pro", "SourceSerifPro-Semibold.ttf"),
)
