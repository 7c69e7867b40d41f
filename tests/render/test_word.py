"""The Word document says what the HTML says, with Word's own structures."""

import base64
import io
import re

import docx
import lxml.html
import pytest

from rankcut.errors import InputError
from rankcut.report.documents import draw
from tests.render.reading import review, stated, with_look

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


@pytest.fixture(scope="module")
def both():
    files = draw(review(), ["html", "docx"])
    return lxml.html.fromstring(files["report.html"]).body, docx.Document(io.BytesIO(files["report.docx"]))


def squeezed(text):
    return re.sub(r"\s", "", text)


def styled(document, name):
    paragraphs = document.element.body.xpath(f".//w:p[w:pPr/w:pStyle/@w:val='{document.styles[name].style_id}']")
    return [squeezed("".join(text.text for text in paragraph.iter(f"{W}t"))) for paragraph in paragraphs]


def test_it_has_every_word_of_the_page_in_order(both):
    page, document = both
    on_page = "".join(part.text_content() for part in page if part.tag != "footer")
    assert squeezed("".join(text.text for text in document.element.body.iter(f"{W}t"))) == squeezed(on_page)


def test_headings_captions_and_tables_are_words_own(both):
    page, document = both
    assert {squeezed(h.text_content()) for h in page.find_class("section")} <= set(styled(document, "Heading 1"))
    assert styled(document, "Caption") == [squeezed(p.text_content()) for p in page.find_class("caption")]
    numbered = [field.get(f"{W}instr").split()[1] for field in document.element.body.iter(f"{W}fldSimple")]
    assert numbered.count("Figure") == len(page.findall(".//figure"))
    repeated = [table for table in document.tables if table._tbl.xpath("w:tr/w:trPr/w:tblHeader")]
    assert len(repeated) == len(page.findall(".//thead"))


def test_every_picture_has_its_alternative_text_and_every_link_a_bookmark(both):
    page, document = both
    pictures = [shape._inline.docPr.get("descr") for shape in document.inline_shapes]
    assert pictures == [image.get("alt") for image in page.iter("img")]
    assert all(pictures)
    links = {link.get(f"{W}anchor") for link in document.element.body.iter(f"{W}hyperlink")}
    assert len(links) > 10
    assert links <= {mark.get(f"{W}name") for mark in document.element.body.iter(f"{W}bookmarkStart")}


def test_the_bytes_do_not_depend_on_the_clock(monkeypatch):
    first = draw(stated(), ["docx"])
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert draw(stated(), ["docx"]) == first


def test_a_name_stays_text():
    name = '<w:p>&amp; {PAGE} "x"'
    document = docx.Document(io.BytesIO(draw(stated(name, "B"), ["docx"])["report.docx"]))
    assert any(cell.text == name for table in document.tables for row in table.rows for cell in row.cells)


@pytest.mark.parametrize(
    ("logo", "words"),
    [
        ('<svg xmlns="http://www.w3.org/2000/svg"><image href="other.png"/></svg>', "fetches nothing"),
        ("<svg", "cannot be read"),
    ],
)
def test_a_logo_that_is_broken_or_links_outside_is_refused(logo, words):
    results = with_look(stated(), logo=f"data:image/svg+xml;base64,{base64.b64encode(logo.encode()).decode()}")
    with pytest.raises(InputError, match=words):
        draw(results, ["docx"])
