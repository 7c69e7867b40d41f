"""The report as one HTML page. Each section's template is handed its own results and no others."""

import re
import string
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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
from rankcut.report.page.length import estimated_pages
from rankcut.report.page.placement import (
    DrawnFigure,
    Exhibit,
    ExhibitNameError,
    ExhibitRow,
    Numbering,
    PageBlock,
    PlacedFigure,
    PlacedTable,
    SectionExhibits,
)
from rankcut.report.page.room import MOST_PAGES, STEPS, Room, with_legend_that_fits
from rankcut.report.stable_keys import by_stable_key, sheet_name
from rankcut.report.typefaces import TYPEFACES
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Section
from rankcut.sections.summary.exhibits.first_page import first_page

EMPTY_HEADING = re.compile(r"<h3>[^<]*</h3>\s*(?=<h3>|\Z)")  # the brief has taken all that stood under it
CONTENTS_FROM = 12  # tables and figures: a shorter report needs no contents


@dataclass(frozen=True)
class PageSection:
    name: str
    title: str
    label: str  # its number or letter
    body: list[PageBlock]
    in_brief: Sequence[PlacedTable | PlacedFigure] = ()  # its exhibits that the brief has taken


@dataclass(frozen=True)
class Page:
    """The whole report, with every exhibit placed and numbered."""

    frame: Template
    variables: dict[str, Any]

    def for_print(self, images: ImageAddresses) -> str:
        typefaces = [(typeface, typeface.address) for typeface in TYPEFACES]
        return self.frame.render(self.variables, medium="print", address=images, typefaces=typefaces)

    def for_screen(self) -> str:
        """One file, with its images and with the glyphs that its text needs."""
        characters = set(self.without_typefaces + string.printable)
        typefaces = [(typeface, typeface.data_uri(characters)) for typeface in TYPEFACES]
        return self.frame.render(self.variables, medium="screen", address=DataUris(), typefaces=typefaces)

    @cached_property
    def without_typefaces(self) -> str:
        return self.frame.render(self.variables, medium="screen", address=DataUris(), typefaces=[])


def compose(results: Results, converter: Converter) -> Page:
    """The fullest page that is short enough."""
    present, drawn = _exhibits(results), dict[str, DrawnFigure]()
    for room in STEPS:
        page = _composed(results, present, Numbering(converter, drawn), room)
        if estimated_pages(page.for_print(ImageAddresses()), results.report.look.page_size) <= MOST_PAGES:
            break
    return page


def _composed(results: Results, present: dict[str, list[Exhibit]], numbering: Numbering, room: Room) -> Page:
    report, overriding = room.heading(results.report), results.report.look.templates
    overrides.check_names(overriding)
    numbers = {assumption.id: number for number, assumption in enumerate(results.assumptions, 1)}
    built_in, sandbox = (template_environment(kind, numbers) for kind in (Environment, overrides.Sandbox))
    if room.characters:
        print_through(built_in, room.text)
    offered = {
        name: [one for one in found if one.on_page or f"{name}.html" in overriding] for name, found in present.items()
    }
    exhibits = {s.name: _section_exhibits(results, offered[s.name], s.exhibit_names, room) for s in SECTIONS}
    on_first_page = exhibits["summary"].present.items()
    small_charts = {key: numbering.drawing(one) for key, one in on_first_page if isinstance(one, Figure)}

    def body(name: str, variables: dict[str, Any]) -> list[PageBlock]:
        file, offered = f"{name}.html", exhibits.get(name) or _section_exhibits(results, [], (), room)
        if file not in overriding:
            html = built_in.get_template(file).render(variables | offered.functions)
            return numbering.blocks(EMPTY_HEADING.sub("", html), offered)
        html = overrides.confined_html(file, _run(sandbox, file, overriding[file], variables | offered.functions))
        try:
            return numbering.blocks(html, offered)
        except ExhibitNameError as error:
            raise overrides.refusal(file, str(error)) from None

    masthead = body("masthead", {"report": report, "data": results.data})
    opening = [(s.name, body(s.name, s.variables(results))) for s in SECTIONS if s.on_first_page]
    front, is_brief = first_page(results), report.look.length == "brief"
    if front.with_map and "decision.html" not in overriding:
        exhibits["decision"].shown_earlier.add("preference-map")
    overridden = [] if is_brief else [section.name for section in SECTIONS if f"{section.name}.html" in overriding]
    brief = _brief(results, exhibits, numbering, overridden)
    sections = [
        PageSection(s.name, s.title, str(number), body(s.name, s.variables(results)), _placed(brief, s.name))
        for number, s in enumerate([] if is_brief else _numbered_sections(results), 1)
    ]
    register = {"assumptions": results.assumptions, "relying": numbering.relying, "on_first_page": front.assumptions}
    register["with_room"] = room.assumptions(results.assumptions, front.assumptions)
    sections.append(PageSection("assumptions", "Assumptions", str(len(sections) + 1), body("assumptions", register)))
    if not is_brief:
        sections.append(PageSection("methods", "Methods", "A", body("methods", {"methods": results.methods})))
    inputs = room.inputs(results.provenance.inputs)
    provenance = body("provenance", {"provenance": results.provenance, "inputs": inputs, "report": report})
    sections.append(PageSection("provenance", "Provenance and sign-off", "A" if is_brief else "B", provenance))
    css = _run(sandbox, overrides.STYLESHEET, overriding.get(overrides.STYLESHEET, ""), {"accent": report.look.accent})
    variables = {
        "report": report,
        "masthead": masthead,
        "opening": opening,
        "front": front,
        "small_charts": small_charts,
        "brief": brief,
        "is_brief": is_brief,
        "sections": sections,
        "notices": room.notices([notice for notice in results.notices if not notice.warning]),
        "further_alerts": room.alerts(front.further_alerts),
        "with_contents": not is_brief and numbering.counts.total() >= CONTENTS_FROM,
        "accent": report.look.accent,
        "wash": tint(report.look.accent, 0.06),
        "their_css": Markup(overrides.confined_css(css)),
    }
    return Page(built_in.get_template("report.html"), variables)


def _brief(
    results: Results, exhibits: dict[str, SectionExhibits], numbering: Numbering, left_alone: list[str]
) -> list[PageSection]:
    """The brief's exhibits, under the title of the section that each comes from."""
    parts = []
    for section, keys in chosen_evidence(results, exhibits, left_alone):
        offered = exhibits[section.name]
        parts.append(PageSection(section.name, section.title, "", numbering.blocks(offered.show(*keys), offered)))
        offered.shown_earlier.update(keys)
    return parts


def _placed(brief: list[PageSection], name: str) -> list[PlacedTable | PlacedFigure]:
    blocks = (block for part in brief if part.name == name for block in part.body)
    return [placed for block in blocks if isinstance(block, ExhibitRow) for placed in block.exhibits]


def _exhibits(results: Results) -> dict[str, list[Exhibit]]:
    """Each section's tables and figures."""
    tables, figures = contents.tables(results), contents.figures(results)
    sheets = {id(table): sheet_name(key) for key, table in by_stable_key(tables, results).items()}
    return {s.name: [*(replace(t, sheet=sheets[id(t)]) for t in tables[s.name]), *figures[s.name]] for s in SECTIONS}


def _section_exhibits(results: Results, present: list[Exhibit], names: Sequence[str], room: Room) -> SectionExhibits:
    fitted = {one.key: with_legend_that_fits(one) if isinstance(one, Figure) else room.table(one) for one in present}
    return SectionExhibits(fitted, names if results.report.look.checks_exhibit_names else None, room.breakdowns)


def _numbered_sections(results: Results) -> list[Section]:
    """A section with nothing to say is left out, unless the author has commented on it or it has a notice."""
    mentioned = {*results.report.commentary, *(notice.section for notice in results.notices if not notice.warning)}
    return [s for s in SECTIONS if not s.on_first_page and (s.is_shown(results) or s.name in mentioned)]


def _run(sandbox: Environment, name: str, text: str, context: dict[str, Any]) -> str:
    try:
        return sandbox.from_string(text).render(context)
    except TemplateSyntaxError as error:
        raise overrides.refusal(name, sentence(str(error.message)), error.lineno) from None
    except Exception as error:  # a template can raise anything, such as by dividing by zero
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        problem = str(error) if isinstance(error, ExhibitNameError) else f"{type(error).__name__}: {error}."
        raise overrides.refusal(name, problem, lines[-1] if lines else None) from None
