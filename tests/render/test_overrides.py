import re

import pytest

from rankcut.errors import InputError
from rankcut.report.documents import draw
from rankcut.report.page.overrides import PARTS, confined_css
from tests.render.reading import page, pdf_pages, review, section, stated, with_look, words


@pytest.fixture(scope="module")
def results():
    return stated()


def overridden(results, templates):
    return page(with_look(results, templates=templates))


def test_an_override_replaces_its_section_and_the_register_follows(results):
    markup = overridden(results, {"decision.html": '<p>{{ decision.rules | length }} rules</p>{{ show("costs") }}'})
    assert words(section(markup, "decision")).startswith("3 Decision 4 rules Table 1 Expected cost of every rule")
    assert "Table 1" in words(section(markup, "assumptions"))
    assert "Table 2" not in words(markup)


@pytest.mark.slow
def test_an_override_may_include_any_built_in_template():
    text = words(overridden(review(), {f"{name}.html": f'Ours. {{% include "{name}.html" %}}' for name in PARTS}))
    assert text.count("Ours. ") == len(PARTS) - 3  # there is no earlier report, finding or outlook
    same = {f"{name}.html": f'{{% include "{name}.html" %}}' for name in PARTS}
    assert text.replace("Ours. ", "") == words(overridden(review(), same))
    titles = [
        re.findall(r'class="number">.*?</span>(.*?)</p>', p) for p in (overridden(review(), same), page(review()))
    ]
    assert set(titles[1]) <= set(titles[0]) and len(titles[1]) > 10


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("rankng.html", "", "rankng.html: no template.*ranking.html"),
        ("assumptions.html", "", "assumptions.html.*cannot be overridden"),
        ("report.html", "", "report.html.*cannot be overridden"),
        ("data.html", "\n{% if %}", "data.html, line 2"),
        ("data.html", "\n\n{{ 1 / 0 }}", "data.html, line 3: ZeroDivisionError"),
        ("ranking.html", "{{ decision.cells }}", "'decision' is undefined"),
        ("ranking.html", "{{ show.__globals__.keys() }}", "SecurityError"),
        ("ranking.html", "{{ ranking.parse_file('x') }}", "SecurityError"),
        ("data.html", '<img src="logo.png">', "logo.png.*data URI"),
        ("data.html", '<div data-exhibit="7"></div>', "reserved"),
        ("style.css", "#assumptions { display: none }", "style.css, line 1.*display"),
        ("style.css", "p { position: fixed }", "position"),
        ("style.css", "p { margin-top: -900px }", "margin-top"),
        ("style.css", "p { background: url(a.png) }", "background"),
        ("style.css", ".assumes { color: white !important }", "important"),
        ("style.css", "~ div { color: white }", "selector"),
        ("style.css", "p::first-line { color: white }", "selector"),
        ("style.css", "p { .x & { color: white } }", "expected a property"),
        ("style.css", "@page { size: 1px }", "only plain rules"),
    ],
)
def test_a_bad_override_is_named(results, name, text, message):
    with pytest.raises(InputError, match=message):
        overridden(results, {name: text})


def test_a_stylesheet_reaches_only_the_open_sections():
    assert confined_css("body, h2 { color: red }") == ".open, .open h2 { color: red }"
    assert confined_css("@media print{ #assumptions { font-size: 0 } }").endswith(
        "{ .open #assumptions { font-size: 0 } }"
    )
    assert "<" not in confined_css('p { font-family: "</style>" }')


@pytest.mark.slow
def test_no_override_keeps_the_assumptions_out_of_the_pdf(results):
    templates = {
        "summary.html": "",
        "data.html": '</section></div><div class="open" hidden style="display: none"><template>',
        "ranking.html": "<style>#assumptions { display: none }</style><plaintext>",
        "decision.html": "<!--",
        "style.css": "* { font-size: 1px }",
    }
    text = "".join(pdf_pages(draw(with_look(results, templates=templates), ["pdf"])["report.pdf"])).replace(" ", "")
    assert [own.id for own in results.assumptions if own.statement.replace(" ", "") not in text] == []


@pytest.mark.parametrize("call", ['show("auc", "rocc")', 'has("costs")', 'numbered("auc-per-")'])
def test_a_name_that_the_section_never_has_is_refused_with_its_line(call):
    with pytest.raises(InputError, match=r"ranking.html, line 2: this section has no table or figure named"):
        overridden(review(), {"ranking.html": f"<p>Ours.</p>\n{{{{ {call} }}}}"})


def test_a_name_that_only_this_report_lacks_is_passed_over():
    assert "Ours." in overridden(stated(), {"ranking.html": 'Ours.{{ show("roc", "auc-by-3") }}'})


def test_a_run_of_format_1_is_still_drawn_with_a_mistyped_name():
    results = with_look(stated(), checks_exhibit_names=False)
    assert "Ours." in overridden(results, {"ranking.html": 'Ours.{{ show("rocc") }}'})
