"""Jinja, set up for the report's templates."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from rankcut.exhibits.formats import runs
from rankcut.exhibits.palette import tint
from rankcut.exhibits.table import in_workbook, sentence
from rankcut.records.report import Assumption
from rankcut.text import spelling
from rankcut.text.messages import how_many, say

PERIOD = re.compile(r"\b\d{4}-[QW]?\d\d?(-\d\d)?\b|--format")
SPELLERS = ("fixed", "whole", "significant", "exact", "stated", "percent", "p_value", "counted", "listed", "quoted")


class _CompiledTemplates(BytecodeCache):
    """Each report has an environment of its own, but a process compiles each template once."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._code:
            bucket.bytecode_from_string(self._code[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _CompiledTemplates()


def template_environment(kind: type[Environment], assumptions: Sequence[Assumption] = ()) -> Environment:
    numbers = {assumption.id: number for number, assumption in enumerate(assumptions, 1)}
    contradicted = {assumption.id for assumption in assumptions if assumption.status == "contradicted"}
    loader = PackageLoader("rankcut.templates", ".")
    environment = kind(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    if kind is Environment:  # the sandbox compiles a template to other code
        environment.bytecode_cache = _COMPILED
    environment.filters |= {name: getattr(spelling, name) for name in SPELLERS}
    environment.filters |= {
        "runs": runs,
        "whole_periods": _whole_periods,
        "named": lambda number, prefix: f"{prefix}{number}",
        "tint": tint,
        "sentence": sentence,
        "number": numbers.__getitem__,
        "contradicted": lambda ids: len(contradicted.intersection(ids)),
        "day": spelling.day,
    }
    environment.globals |= {"say": say, "how_many": how_many, "in_workbook": in_workbook}
    return environment


def print_through(environment: Environment, change: Callable[[Any], Any]) -> None:
    """Pass every value that a template prints through `change`. Call it before any template is loaded."""
    environment.finalize, environment.bytecode_cache = change, None  # templates now compile to other code
    environment.filters["whole_periods"] = lambda text: _whole_periods(change(text))


def _whole_periods(text: str) -> Markup:
    """A line must not break at the hyphen of 2026-12, or of --format."""
    return Markup(PERIOD.sub(r'<span class="word">\g<0></span>', str(escape(text))))


def compile_ahead() -> None:
    """Compile the report's templates now, so that drawing need not."""
    environment = template_environment(Environment)
    for name in environment.list_templates(extensions=["html", "css"]):
        if not name.startswith("pack"):
            environment.get_template(name)
