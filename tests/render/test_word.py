"""The Word document says what the HTML says, with Word's own structures."""

import base64
import io
import re
import shutil
import subprocess
import zipfile

import docx
import lxml.html
import pytest
from docx.shared import Mm, Pt

import rankcut
from rankcut.errors import InputError
from rankcut.report.documents import draw
from tests.render.reading import pdf_pages, review, stated, with_look

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


pytestmark = pytest.mark.slow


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
    assert squeezed("".join(text.text or "" for text in document.element.body.iter(f"{W}t"))) == squeezed(on_page)


def test_headings_captions_and_tables_are_words_own(both):
    page, document = both
    assert {squeezed(h.text_content()) for h in page.find_class("section")} <= set(styled(document, "Heading 1"))
    assert styled(document, "Caption") == [squeezed(p.text_content()) for p in page.find_class("caption")]
    numbered = [field.get(f"{W}instr").split()[1] for field in document.element.body.iter(f"{W}fldSimple")]
    assert numbered.count("Figure") == len(page.findall(".//figure"))
    repeated = document.element.body.xpath(".//w:tbl[w:tr/w:trPr/w:tblHeader]")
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


def test_the_settings_are_valid_and_lock_nothing(both):
    settings = both[1].settings.element
    assert [child.tag.removeprefix(W) for child in settings] == ["zoom", "updateFields", "compat"]  # the schema's order
    assert settings[0].get(f"{W}percent") == "100"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_laid_out_the_first_page_is_one_page_and_the_contents_give_true_pages(both, tmp_path):
    both[1].save(tmp_path / "report.docx")
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless", "--convert-to", "pdf"]
    subprocess.run([*command, "report.docx"], cwd=tmp_path, check=True, capture_output=True)
    pages = pdf_pages((tmp_path / "report.pdf").read_bytes())
    assert "What would change the answer" in pages[0] and "assumptions behind this page" in pages[0]
    assert "Contents" not in pages[0]
    listed = int(re.search(r"Contents.*?Methods\.+ ?(\d+)", pages[1])[1])
    assert "Appendix A Methods" in pages[listed - 1]
    assert both[1].styles["Advice"].element.xpath("w:pPr/w:shd") and styled(both[1], "Advice")


def run_with_template(folder, name):
    models = [{"name": "A", "sensitivity": 0.8, "specificity": 0.9}]
    report = {"title": "T", "classification": "Secret", "word_template": str(folder / name)}
    return rankcut.run_config({"report": report, "models": models}, out=folder / "runs", formats=["docx"])


@pytest.mark.parametrize("kind", ["document", "template"])
def test_a_template_gives_its_look_but_not_its_text_or_its_lock(tmp_path, kind):
    house, saved = docx.Document(), io.BytesIO()
    house.add_paragraph("Old minutes")
    house.styles["Title"].font.size, house.sections[0].left_margin = Pt(31), Mm(40)
    house.styles["Caption"].delete()
    house.sections[0].footer.paragraphs[0].text = "The House"
    house.settings.element.append(house.settings.element.makeelement(f"{W}documentProtection"))
    house.save(saved)
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(tmp_path / "house", "w", zipfile.ZIP_DEFLATED) as copy:
        for name in parts.namelist():
            copy.writestr(name, parts.read(name).replace(b".document.main", f".{kind}.main".encode()))
    run = run_with_template(tmp_path, "house")
    path = run.folder / "report.docx"
    document, paper = docx.Document(path), house.sections[0]
    assert path.stat().st_mode & 0o200 and "Protection" not in document.settings.element.xml
    assert (document.styles["Title"].font.size, document.sections[0].left_margin) == (Pt(31), paper.left_margin)
    assert [line.text for line in document.sections[0].footer.paragraphs] == ["The House", "Secret"]
    assert "Old minutes" not in document.element.xml and styled(document, "Caption")
    room = paper.page_width - paper.left_margin - paper.right_margin
    assert all(sum(column.width for column in table.columns) <= 1.002 * room for table in document.tables)
    (tmp_path / "house").unlink()
    assert rankcut.open_run(run.folder).docx() == path.read_bytes()


@pytest.mark.parametrize("parts", [None, {"a.txt": b"x"}, {"[Content_Types].xml": b"<"}, {"a": bytes(20_000_001)}])
def test_a_template_that_word_could_not_open_is_refused(tmp_path, parts):
    (tmp_path / "house.docx").write_text("Not a zip file")
    if parts:
        with zipfile.ZipFile(tmp_path / "house.docx", "w", zipfile.ZIP_DEFLATED) as file:
            for name, content in parts.items():
                file.writestr(name, content)
    with pytest.raises(InputError, match=r"report.word_template (must be a .docx|unpacks to over)"):
        run_with_template(tmp_path, "house.docx")
