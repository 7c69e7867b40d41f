"""The report as one HTML page. Each section's template is handed its own results and no others."""

import re
import string
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from jinja2 import Environment, Template, TemplateSyntaxError
from markupsafe import Markup

from rankcut.exhibits.figure import Figure
from rankcut.exhibits.palette import tint
from rankcut.exhibits.table import sentence
from rankcut.report import contents
from rankcut.report.charts.converter import Converter
from rankcut.report.charts.drawings import DataUris, ImageAddresses
from rankcut.report.page import overrides
from rankcut.report.page.brief import chosen_evidence
from rankcut.report.page.environment import print_through, template_environment
from rankcut.report.page.length import chart_words, estimated_pages, word_count
from rankcut.report.page.placement import (
    FIRST_PAGE,
    DrawnFigure,
    Exhibit,
    ExhibitNameError,
    ExhibitRow,
    Numbering,
    PageBlock,
    SectionExhibits,
)
from rankcut.report.page.size_limits import MOST_PAGES, STEPS, SizeLimits, with_legend_that_fits
from rankcut.report.stable_keys import by_stable_key, sheet_name
from rankcut.report.typefaces import TYPEFACES
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Section
from rankcut.sections.summary.exhibits.first_page import FirstPage, first_pages

EMPTY_HEADING = re.compile(r"<h3>[^<]*</h3>\s*(?=<h3>|\Z)")  # the brief has taken all that stood under it
INTRODUCTION = re.compile(r'<p class="lead">.*?</p>|<h3>[^<]*</h3>', re.DOTALL)  # of no use without its exhibits
CONTENTS_FROM = 10  # tables and figures: a shorter report needs no contents
MOST_WORDS = 400  # on the first page, with its tables, charts and footer, but without the author's commentary
MASTHEAD_WORDS = 40  # a longer title and purpose do not crowd out the answers
FOOTER_WORDS = 10  # "Page 1 of 7", and a margin for bullets and ticks


@dataclass(frozen=True)
class PageSection:
    name: str
    title: str
    body: list[PageBlock]
    label: str = ""  # its number or letter
    is_whole: bool = False  # for a part of the brief: no section of this name follows


@dataclass(frozen=True)
class Page:
    """A whole document, with every exhibit placed and numbered."""

    frame: Template
    variables: dict[str, Any]
    shorter: Sequence[Callable[[], "Page"]] = ()  # the same with ever less on its first page

    @cached_property
    def for_print(self) -> tuple[str, ImageAddresses]:
        return self.printed()

    def printed(self, **changes: object) -> tuple[str, ImageAddresses]:
        images = ImageAddresses()
        markup = self.frame.render(self.variables | changes, medium="print", address=images)
        return _styled(markup, "".join(face.rule(face.address) for face in TYPEFACES)), images

    def for_screen(self) -> str:
        """One file, with its images and with the glyphs that its text needs."""
        characters = set(self.without_typefaces + string.printable)
        return _styled(self.without_typefaces, "".join(face.rule(face.data_uri(characters)) for face in TYPEFACES))

    @cached_property
    def without_typefaces(self) -> str:
        return self.frame.render(self.variables, medium="screen", address=DataUris())


def _styled(markup: str, rules: str) -> str:
    return markup.replace("<style>", f"<style>\n{rules}", 1)


def compose(results: Results, converter: Converter) -> Page:
    """The fullest report that is short enough."""
    overrides.check_names(results.report.look.templates)
    exhibits, drawn = _exhibits(results), dict[str, DrawnFigure]()
    for limits in STEPS:
        composer = _Composer(results, exhibits, limits, partial(Numbering, converter, drawn))
        fullest, *shorter = first_pages(results, composer.fits)
        page = replace(composer.page(fullest), shorter=[partial(composer.page, front) for front in shorter])
        if estimated_pages(page.for_print[0], results.report.look.page_size) <= MOST_PAGES:
            break
    return page


class _Composer:
    """Puts the report together within one set of size limits."""

    def __init__(
        self,
        results: Results,
        exhibits: dict[str, list[Exhibit]],
        limits: SizeLimits,
        numbering: Callable[[], Numbering],
    ) -> None:
        self.results, self.limits, self.new_numbering = results, limits, numbering
        self.report, self.overriding = limits.heading(results.report), results.report.look.templates
        self.is_brief = self.report.look.length == "brief"
        self.exhibits = {
            name: {
                one.key: with_legend_that_fits(one) if isinstance(one, Figure) else limits.table(one)
                for one in found
                if one.on_page or f"{name}.html" in self.overriding
            }
            for name, found in exhibits.items()
        }
        self.built_in = template_environment(Environment, results.assumptions)
        self.sandbox = template_environment(overrides.Sandbox, results.assumptions)
        if limits.characters:
            print_through(self.built_in, limits.text)

    def fits(self, front: FirstPage) -> bool:
        return self.words(front) <= MOST_WORDS

    def words(self, front: FirstPage) -> int:
        """How many a reader finds on this first page."""
        variables: dict[str, Any] = self._first_page(front, self._offered(), self.new_numbering()) | {"charts": {}}
        markup = self.built_in.get_template("first_page.html").render(
            variables, address=ImageAddresses(), medium="print"
        )
        masthead, _, rest = markup.partition("</header>")
        charts = (figure for key in front.charts if isinstance(figure := self.exhibits["summary"].get(key), Figure))
        footer = FOOTER_WORDS + word_count(self.report.look.classification or "")
        return min(word_count(masthead), MASTHEAD_WORDS) + word_count(rest) + sum(map(chart_words, charts)) + footer

    def page(self, front: FirstPage) -> Page:
        results, limits, offered, numbering = self.results, self.limits, self._offered(), self.new_numbering()
        opening = self._first_page(front, offered, numbering)
        small = ((key, self.exhibits["summary"].get(key)) for key in front.charts)
        charts = {key: numbering.drawing(figure) for key, figure in small if isinstance(figure, Figure)}
        if "first-page-map" in charts and "decision.html" not in self.overriding:
            offered["decision"].shown_earlier.add("preference-map")
        overridden = [] if self.is_brief else [s.name for s in SECTIONS if f"{s.name}.html" in self.overriding]
        evidence = chosen_evidence(results, offered, overridden)
        filling = [] if "first-page-map" in charts else self._filling(front, evidence, offered, numbering)
        brief = {s.name: PageSection(s.name, s.title, _shown(keys, offered[s.name], numbering)) for s, keys in evidence}
        sections = [] if self.is_brief else self._sections(offered, numbering, brief)
        sections += self._closing_sections(front, numbering, after=len(sections))
        names = {"summary", *(section.name for section in sections)}
        accent, style = self.report.look.accent, overrides.STYLESHEET
        css = _run(self.sandbox, style, self.overriding.get(style, ""), {"accent": accent})
        variables = {
            "charts": charts,
            "filling": filling,
            "only_first_page": False,
            "first_page_stands_alone": True,
            "brief": [
                replace(part, is_whole=part.name not in names) for part in brief.values() if _has_content(part.body)
            ],
            "is_brief": self.is_brief,
            "sections": sections,
            "notices": limits.notices([notice for notice in results.notices if not notice.warning]),
            "further_alerts": limits.alerts(front.further_alerts),
            "with_contents": not self.is_brief and numbering.counts.total() >= CONTENTS_FROM,
            "accent": accent,
            "wash": tint(accent, 0.06),
            "their_css": Markup(overrides.confined_css(css)),
        }
        return Page(self.built_in.get_template("report.html"), opening | variables)

    def _offered(self) -> dict[str, SectionExhibits]:
        checked = self.report.look.checks_exhibit_names
        return {
            s.name: SectionExhibits(self.exhibits[s.name], s.exhibit_names if checked else None, self.limits.breakdowns)
            for s in SECTIONS
        }

    def _first_page(
        self, front: FirstPage, offered: dict[str, SectionExhibits], numbering: Numbering
    ) -> dict[str, Any]:
        """What first_page.html sees, but for its charts."""
        return {
            "report": self.report,
            "front": front,
            "masthead": self._body("masthead", {"report": self.report, "data": self.results.data}, numbering),
            "panels": self._body("summary", front.panels, numbering, offered["summary"]),
            "basis": numbering.cite(FIRST_PAGE, 0, front.assumptions),
        }

    def _filling(
        self,
        front: FirstPage,
        evidence: list[tuple[Section, list[str]]],
        offered: dict[str, SectionExhibits],
        numbering: Numbering,
    ) -> list[PageBlock]:
        """A first page with little to say takes the brief's first figure, if there are words to spare."""
        for section, keys in evidence if not self.results.decision.cells else ():
            for figure in (offered[section.name].present[key] for key in keys):
                if isinstance(figure, Figure) and len(figure.plots) <= 2:
                    words = self.words(front) + chart_words(figure) + word_count(f"{figure.title} {figure.subtitle}")
                    return _shown([figure.key], offered[section.name], numbering) if words < MOST_WORDS - 50 else []
        return []

    def _sections(
        self, offered: dict[str, SectionExhibits], numbering: Numbering, brief: dict[str, PageSection]
    ) -> list[PageSection]:
        """The numbered sections. One that has no exhibit left hands its remarks to its part of the brief, and goes."""
        results, sections = self.results, list[PageSection]()
        mentioned = {*self.report.commentary, *(notice.section for notice in results.notices if not notice.warning)}
        for section in (s for s in SECTIONS if not s.on_first_page and (s.is_shown(results) or s.name in mentioned)):
            name = section.name
            body = self._body(name, section.variables(results), numbering, offered[name])
            if f"{name}.html" not in self.overriding and all(isinstance(block, str) for block in body):
                remarks: list[PageBlock] = [Markup(INTRODUCTION.sub("", str(block))) for block in body]
                if name in brief:
                    brief[name] = replace(brief[name], body=remarks + brief[name].body)
                if name in brief or not (name in mentioned or _has_content(remarks)):
                    continue
            sections.append(PageSection(name, section.title, body, str(len(sections) + 1)))
        return sections

    def _closing_sections(self, front: FirstPage, numbering: Numbering, after: int) -> list[PageSection]:
        results, limits = self.results, self.limits
        register = {
            "assumptions": results.assumptions,
            "printed": limits.assumptions(results.assumptions, front.assumptions),
            "bases": numbering.bases,
            "relying": numbering.relying,
        }
        origin = {"provenance": results.provenance, "inputs": limits.inputs(results.provenance.inputs)}
        parts: list[tuple[str, str, dict[str, Any]]] = [
            ("assumptions", "Assumptions", register),
            *([] if self.is_brief else [("methods", "Methods", {"methods": results.methods})]),
            ("provenance", "Provenance and sign-off", origin | {"report": self.report}),
        ]
        return [
            PageSection(name, title, self._body(name, variables, numbering), label)
            for (name, title, variables), label in zip(parts, [str(after + 1), "A", "B"], strict=False)
        ]

    def _body(
        self, name: str, variables: dict[str, Any], numbering: Numbering, offered: SectionExhibits | None = None
    ) -> list[PageBlock]:
        """The output of one part's template: the user's, or else the built-in one."""
        offered = offered or SectionExhibits({}, () if self.report.look.checks_exhibit_names else None, 0)
        file, context = f"{name}.html", variables | offered.functions
        if file not in self.overriding:
            return numbering.blocks(EMPTY_HEADING.sub("", self.built_in.get_template(file).render(context)), offered)
        html = overrides.confined_html(file, _run(self.sandbox, file, self.overriding[file], context))
        try:
            return numbering.blocks(html, offered)
        except ExhibitNameError as error:
            raise overrides.refusal(file, str(error)) from None


def _shown(keys: list[str], offered: SectionExhibits, numbering: Numbering) -> list[PageBlock]:
    """These exhibits, placed ahead of their section, which then passes them over."""
    blocks = numbering.blocks(offered.show(*keys), offered)
    offered.shown_earlier.update(keys)
    return blocks


def _has_content(body: list[PageBlock]) -> bool:
    return any(isinstance(block, ExhibitRow) or block.strip() for block in body)


def _exhibits(results: Results) -> dict[str, list[Exhibit]]:
    """Each section's tables and figures."""
    tables, figures = contents.tables(results), contents.figures(results)
    sheets = {id(table): sheet_name(key) for key, table in by_stable_key(tables, results).items()}
    return {s.name: [*(replace(t, sheet=sheets[id(t)]) for t in tables[s.name]), *figures[s.name]] for s in SECTIONS}


def _run(sandbox: Environment, name: str, text: str, context: dict[str, Any]) -> str:
    try:
        return sandbox.from_string(text).render(context)
    except TemplateSyntaxError as error:
        raise overrides.refusal(name, sentence(str(error.message)), error.lineno) from None
    except Exception as error:  # a template can raise anything, such as by dividing by zero
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        problem = str(error) if isinstance(error, ExhibitNameError) else f"{type(error).__name__}: {error}."
        raise overrides.refusal(name, problem, lines[-1] if lines else None) from None
