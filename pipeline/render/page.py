"""The report as one HTML page. Each section's template is handed its own results and no others."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, TemplateSyntaxError
from markupsafe import Markup

from pipeline import spelling
from pipeline.render import exhibits, first_page, overrides
from pipeline.render.drawings import Drawings
from pipeline.render.formats import runs
from pipeline.render.palette import tint
from pipeline.render.stage import Stage
from pipeline.render.table import sentence
from pipeline.results import Results

CONTENTS_FROM = 12  # tables and figures: a shorter report needs no contents
SPELLERS = ("fixed", "significant", "exact", "stated", "percent", "p_value", "counted", "listed", "quoted")


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    label: str  # its number or letter
    body: Markup


def compose(results: Results, drawings: Drawings) -> Callable[[str], str]:
    """A function that gives the page for "print" or for "screen". Only their stylesheets differ."""
    report = results.report
    theirs = report.look.templates
    overrides.check_names(theirs)
    numbers = {assumption.id: number for number, assumption in enumerate(results.assumptions, 1)}
    ours, sandbox = _environment(Environment, numbers), _environment(overrides.Sandbox, numbers)
    stage = Stage(drawings, ours.get_template("parts.html").module)
    tables, figures = exhibits.tables(results), exhibits.figures(results)
    helpers = {name: stage.helpers(tables.get(name, ()), own) for name, own in figures.items()}  # charts start first

    def body(name: str, own: dict[str, Any]) -> Markup:
        context = own | (helpers.get(name) or stage.helpers(tables.get(name, ()), ()))
        file = f"{name}.html"
        if file not in theirs:
            return stage.fill(ours.get_template(file).render(context))
        html = overrides.confined_html(file, _run(sandbox, file, theirs[file], context))
        try:
            return stage.fill(html)
        except IndexError:
            raise overrides.refusal(file, "data-exhibit is reserved. Place a table or figure with show().") from None

    masthead = body("masthead", {"report": report, "data": results.data})
    summary = body("summary", first_page.panels(results))
    sections = [
        Section(name, title, str(number), body(name, own))
        for number, (name, title, own) in enumerate(_sections(results), 1)
    ]
    register = {
        "assumptions": results.assumptions,
        "relying": stage.relying,
        "on_first_page": first_page.relied_on(results),
    }
    sections += [
        Section("assumptions", "Assumptions", str(len(sections) + 1), body("assumptions", register)),
        Section("methods", "Methods", "A", body("methods", {"methods": results.methods})),
        Section(
            "provenance",
            "Provenance and sign-off",
            "B",
            body("provenance", {"provenance": results.provenance, "report": report}),
        ),
    ]
    css = _run(sandbox, overrides.STYLESHEET, theirs.get(overrides.STYLESHEET, ""), {"accent": report.look.accent})
    context = {
        "report": report,
        "masthead": masthead,
        "summary": summary,
        "alerts": first_page.alerts(results),
        "room": first_page.room(results),
        "flips": results.summary.flips,
        "sections": sections,
        "notices": results.notices,
        "with_contents": stage.counts.total() >= CONTENTS_FROM,
        "accent": report.look.accent,
        "wash": tint(report.look.accent, 0.06),
        "their_css": Markup(overrides.confined_css(css)),
    }
    return lambda medium: ours.get_template("report.html").render(context, medium=medium)


def _sections(results: Results) -> list[tuple[str, str, dict[str, Any]]]:
    """A section with nothing to say is left out, unless the author has commented on it or it has a notice."""
    spoken_of = {*results.report.commentary, *(notice.section for notice in results.notices)}
    candidates = [
        ("comparison", "Since the last report", results.comparison),
        ("limits", "Limits", results.limits),
        ("data", "Data", True),
        ("ranking", "Ranking", True),
        ("decision", "Decision", True),
        ("calibration", "Calibration", results.calibration.models),
        ("stability", "Stability", results.stability.periods),
    ]
    return [
        (name, title, {name: getattr(results, name)})
        for name, title, needed in candidates
        if needed or name in spoken_of
    ]


def _environment(kind: type[Environment], numbers: dict[str, int]) -> Environment:
    loader = PackageLoader("pipeline.templates", ".")
    environment = kind(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {name: getattr(spelling, name) for name in SPELLERS}
    environment.filters |= {
        "runs": runs,
        "tint": tint,
        "sentence": sentence,
        "number": numbers.__getitem__,
        "day": lambda day: f"{day.day} {day:%B %Y}",
    }
    return environment


def _run(sandbox: Environment, name: str, text: str, context: dict[str, Any]) -> str:
    try:
        return sandbox.from_string(text).render(context)
    except TemplateSyntaxError as error:
        raise overrides.refusal(name, sentence(str(error.message)), error.lineno) from None
    except Exception as error:  # a template can raise anything, such as by dividing by zero
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        raise overrides.refusal(name, f"{type(error).__name__}: {error}.", lines[-1] if lines else None) from None
