import io
import json
import re
import subprocess
import sys
from base64 import b64encode
from contextlib import closing
from unittest.mock import patch

import pytest
import vl_convert
from PIL import Image
from pypdf import PdfReader

from rankcut.errors import InputError, RankcutError
from rankcut.report import contents
from rankcut.report.charts.converter import Converter
from rankcut.report.charts.vega_lite import plot_spec
from rankcut.report.documents import draw, warmed_up
from rankcut.report.page.compose import compose
from tests.render.reading import pdf_pages, review, stated, with_look
from tests.support import ROOT, results_of, synthetic

pytestmark = pytest.mark.slow

FORMATS = ["html", "pdf", "xlsx"]


def logo(mode="RGBA", kind="png"):
    content = io.BytesIO()
    Image.new(mode, (40, 20)).save(content, kind)
    return f"data:image/{kind};base64,{b64encode(content.getvalue()).decode()}"


@pytest.fixture(scope="module")
def full():
    return draw(review(), FORMATS)


def script(tmp_path, text, results):
    """Run a script with no main guard, as a user might write one."""
    (tmp_path / "results.json").write_bytes(results.to_json())
    start = (
        "from rankcut.report.documents import draw\nfrom rankcut.sections.results import Results\n"
        "from pathlib import Path\nimport sys\n"
    )
    load = "results = Results.model_validate_json(Path('results.json').read_bytes())\n"
    (tmp_path / "script.py").write_text(f"import sys\nsys.path.insert(0, {str(ROOT)!r})\n{start}{load}{text}")
    return subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True)


def test_the_pdf_holds_its_results_and_config(full):
    reader = PdfReader(io.BytesIO(full["report.pdf"]))
    assert reader.attachments["results.json"] == [review().to_json()]
    assert reader.attachments["config.yaml"] == [review().provenance.config.encode()]
    assert reader.metadata["/CreationDate"].startswith("D:20261231")
    assert {"Ranking", "Decision"} <= {item.title.split()[-1] for item in reader.outline if not isinstance(item, list)}
    assert len(full["report.pdf"]) < 1_000_000


def test_every_page_has_its_number_and_the_first_has_the_answer(full):
    pages = pdf_pages(full["report.pdf"])
    assert all(f"Page {n} of {len(pages)}" in text and "Confidential" in text for n, text in enumerate(pages, 1))
    summary = review().summary
    squeezed = pages[0].replace(" ", "")
    for sentence in (summary.ranking_lead, summary.agreement, summary.flips[0].statement):
        assert sentence.replace(" ", "") in squeezed


@pytest.mark.parametrize(("lines", "has_map", "ends_on"), [(1, True, 0), (22, False, 0), (50, True, 1)])
def test_a_commentary_takes_the_maps_place_only_if_that_keeps_the_first_page_whole(lines, has_map, ends_on):
    results = stated(report={"title": "T", "commentary": {"summary": "A line.\n" * lines + "The end."}})
    pages = pdf_pages(draw(results, ["pdf"])["report.pdf"])
    assert ("Event rate" in pages[0]) == has_map and "The end." in pages[ends_on]
    assert "The evidence in brief" in pages[1]


def test_the_html_is_one_file_without_scripts(full):
    markup = full["report.html"].decode()
    assert {source[:5] for source in re.findall(r'src="([^"]*)"', markup)} == {"data:"}
    assert not re.search(r"""<script|<link|url\((?!"data:font/)""", markup)
    assert all(re.search(r'alt="[^"]+"', image) for image in re.findall("<img[^>]*>", markup))


def test_a_chart_has_no_legend_of_its_own_beyond_its_edge():
    plots = [figure.plots[0] for figure in contents.figures(review())["ranking"]]
    svgs = [vl_convert.vegalite_to_svg(plot_spec(plot)) for plot in plots]
    assert all("role-axis" in svg and "role-legend" not in svg for svg in svgs)


def test_a_chart_takes_its_own_size_before_it_is_drawn():
    with patch("rankcut.report.pdf.weasy._LateSvg.draw") as paint:
        draw(stated(), ["pdf"])
    sizes = {(p.width, p.height) for own in contents.figures(stated()).values() for f in own for p in f.plots}
    charts = {(width, height) for _, width, height, _ in (call.args for call in paint.call_args_list) if height > 10}
    assert charts and charts <= sizes


def test_the_bytes_are_the_same_in_another_process_and_in_a_second_call(tmp_path, full):
    results = stated()
    script(tmp_path, f"for name, content in draw(results, {FORMATS}).items(): Path(name).write_bytes(content)", results)
    with warmed_up(FORMATS) as converter:
        here = draw(results, FORMATS, converter=converter)
    assert here == {name: (tmp_path / name).read_bytes() for name in full}


def test_without_pango_the_html_is_made_and_the_pdf_names_the_command(tmp_path):
    text = """
import cffi
def missing(*arguments): raise OSError("no such library")
cffi.FFI.dlopen = missing
assert draw(results, ["html"]) and "weasyprint" not in sys.modules
from rankcut.errors import RankcutError
try: draw(results, ["pdf"])
except RankcutError as error: print(error, file=sys.stderr)
"""
    done = script(tmp_path, text, stated())
    assert done.stdout == ""
    assert re.search("needs Pango.*Run: .*pango", done.stderr)


def test_a_missing_glyph_is_named():
    with pytest.raises(RankcutError, match=r"U\+0378.*Install"):
        draw(stated("A\u0378", "B"), ["pdf"])  # Unicode has not assigned it, so no font has it


def test_control_characters_greek_letter_paper_and_a_logo():
    results = with_look(stated("Άλφα\x07\x1a", "B"), page_size="letter", logo=logo())
    content = draw(results, ["pdf"])["report.pdf"]
    first = PdfReader(io.BytesIO(content)).pages[0]
    assert (first.mediabox.width, first.mediabox.height, len(first.images)) == (612, 792, 1)
    assert r"Άλφα\x07\x1a" in pdf_pages(content)[0]


@pytest.mark.parametrize(
    ("image", "message"),
    [(logo("CMYK", "jpeg"), "Save it as RGB"), ("data:image/png;base64,AAAA", "cannot be read")],
    ids=["cmyk", "broken"],
)
def test_a_logo_that_would_not_print_is_refused(image, message):
    with pytest.raises(InputError, match=message):
        draw(with_look(stated(), logo=image), ["pdf"])


def test_a_name_that_needs_shaping_is_set_by_the_page_and_not_the_chart():
    with closing(Converter()) as converter:
        page = compose(stated("نموذج", "B"), converter)
        assert '<p class="lifted-text middle">نموذج</p>' in page.for_print[0]
        assert "lifted-text middle" not in page.for_screen()  # a browser shapes the chart's own text


@pytest.mark.verapdf
@pytest.mark.parametrize("flavour", ["3a", "ua1"])
def test_it_is_valid_pdf_a_3a_and_pdf_ua_1(tmp_path, full, flavour):
    (tmp_path / "review.pdf").write_bytes(full["report.pdf"])
    (tmp_path / "names.pdf").write_bytes(
        draw(with_look(stated("Άλφα\x1b", "B\ue000\u200b"), logo=logo()), ["pdf"])["report.pdf"]
    )
    command = ["verapdf", "--flavour", flavour, "--format", "json", "review.pdf", "names.pdf"]
    jobs = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout)["report"]["jobs"]
    assert [job["validationResult"][0]["compliant"] for job in jobs] == [True, True], jobs


def test_the_locale_reaches_the_charts_axes_but_not_a_threshold():
    models, data = [{"name": "m", "score": "s", "threshold": 0.35}], {"period": {"column": "d", "every": "month"}}
    results = results_of(synthetic(3000), data=data, models=models, champion="m", report={"title": "T", "locale": "de"})
    first = pdf_pages(draw(results, ["pdf"])["report.pdf"])[0]
    assert "3.000 cases" in first and "AUC by period" in first and "31.12.2026" in first
    assert re.findall(r"\b0\.\d+", first) == ["0.35"]


def test_a_charts_text_is_painted():
    """WeasyPrint only logs a failure to paint an SVG, and leaves its place empty."""
    first = pdf_pages(draw(stated(), ["pdf"])["report.pdf"])[0]
    assert "Costofamiss,relativetoafalsealarm" in first.replace(" ", "")
