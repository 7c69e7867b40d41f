"""The report as one HTML page. Each section's template is handed its own results and no others."""

import string
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, TemplateSyntaxError
from markupsafe import Markup

from rankcut.exhibits.formats import runs
from rankcut.exhibits.palette import tint
from rankcut.exhibits.table import sentence
from rankcut.report import contents
from rankcut.report.charts.converter import Converter
from rankcut.report.charts.drawings import DataUris, ImageAddresses, start_drawing
from rankcut.report.page import first_page, overrides
from rankcut.report.page.placement import DrawnFigure, Exhibit, ExhibitNameError, Numbering, PageBlock, SectionExhibits
from rankcut.report.typefaces import TYPEFACES
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Section
from rankcut.text import spelling

CONTENTS_FROM = 12  # tables and figures: a shorter report needs no contents
SPELLERS = ("fixed", "significant", "exact", "stated", "percent", "p_value", "counted", "listed", "quoted")


@dataclass(frozen=True)
class PageSection:
    name: str
    title: str
    label: str  # its number or letter
    body: list[PageBlock]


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
    report, overriding = results.report, results.report.look.templates
    overrides.check_names(overriding)
    numbers = {assumption.id: number for number, assumption in enumerate(results.assumptions, 1)}
    built_in, sandbox = (template_environment(kind, numbers) for kind in (Environment, overrides.Sandbox))
    exhibits, numbering = _exhibits(results, converter), Numbering()

    def body(name: str, variables: dict[str, Any]) -> list[PageBlock]:
        file, offered = f"{name}.html", exhibits.get(name) or _section_exhibits(results, {}, ())
        if file not in overriding:
            return numbering.blocks(built_in.get_template(file).render(variables | offered.functions), offered)
        html = overrides.confined_html(file, _run(sandbox, file, overriding[file], variables | offered.functions))
        try:
            return numbering.blocks(html, offered)
        except ExhibitNameError as error:
            raise overrides.refusal(file, str(error)) from None

    masthead = body("masthead", {"report": report, "data": results.data})
    opening = [(s.name, body(s.name, s.variables(results))) for s in SECTIONS if s.on_first_page]
    sections = [
        PageSection(section.name, section.title, str(number), body(section.name, section.variables(results)))
        for number, section in enumerate(_numbered_sections(results), 1)
    ]
    register = {
        "assumptions": results.assumptions,
        "relying": numbering.relying,
        "on_first_page": first_page.relied_on(results),
    }
    provenance = {"provenance": results.provenance, "report": report}
    sections += [
        PageSection("assumptions", "Assumptions", str(len(sections) + 1), body("assumptions", register)),
        PageSection("methods", "Methods", "A", body("methods", {"methods": results.methods})),
        PageSection("provenance", "Provenance and sign-off", "B", body("provenance", provenance)),
    ]
    css = _run(sandbox, overrides.STYLESHEET, overriding.get(overrides.STYLESHEET, ""), {"accent": report.look.accent})
    variables = {
        "report": report,
        "masthead": masthead,
        "opening": opening,
        "alerts": first_page.alerts(results),
        "room": first_page.room(results),
        "flips": results.summary.flips,
        "sections": sections,
        "notices": results.notices,
        "with_contents": numbering.counts.total() >= CONTENTS_FROM,
        "accent": report.look.accent,
        "wash": tint(report.look.accent, 0.06),
        "their_css": Markup(overrides.confined_css(css)),
    }
    return Page(built_in.get_template("report.html"), variables)


def _exhibits(results: Results, converter: Converter) -> dict[str, SectionExhibits]:
    """Each section's tables and figures. The charts start first, since another process draws them."""
    drawn = {
        name: {f.key: DrawnFigure(f, [start_drawing(plot, converter) for plot in f.plots]) for f in figures}
        for name, figures in contents.figures(results).items()
    }
    tables = {name: {table.key: table for table in listed} for name, listed in contents.tables(results).items()}
    return {s.name: _section_exhibits(results, {**tables[s.name], **drawn[s.name]}, s.exhibit_names) for s in SECTIONS}


def _section_exhibits(results: Results, present: dict[str, Exhibit], names: Sequence[str]) -> SectionExhibits:
    return SectionExhibits(present, names if results.report.look.checks_exhibit_names else None)


def _numbered_sections(results: Results) -> list[Section]:
    """A section with nothing to say is left out, unless the author has commented on it or it has a notice."""
    mentioned = {*results.report.commentary, *(notice.section for notice in results.notices)}
    return [s for s in SECTIONS if not s.on_first_page and (s.is_shown(results) or s.name in mentioned)]


def template_environment(kind: type[Environment], numbers: dict[str, int]) -> Environment:
    loader = PackageLoader("rankcut.templates", ".")
    environment = kind(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {name: getattr(spelling, name) for name in SPELLERS}
    environment.filters |= {
        "runs": runs,
        "tint": tint,
        "sentence": sentence,
        "number": numbers.__getitem__,
        "day": spelling.day,
    }
    return environment


def _run(sandbox: Environment, name: str, text: str, context: dict[str, Any]) -> str:
    try:
        return sandbox.from_string(text).render(context)
    except TemplateSyntaxError as error:
        raise overrides.refusal(name, sentence(str(error.message)), error.lineno) from None
    except Exception as error:  # a template can raise anything, such as by dividing by zero
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        problem = str(error) if isinstance(error, ExhibitNameError) else f"{type(error).__name__}: {error}."
        raise overrides.refusal(name, problem, lines[-1] if lines else None) from None
