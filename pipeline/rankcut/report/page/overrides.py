"""The user's own templates. They run in a sandbox, and nothing that they emit can reach the assumptions.

A section's HTML is parsed and written out again, so an unclosed tag or comment ends with its section. A stylesheet's
rules are confined to the sections that may be overridden, and to properties that cannot cover their neighbours.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import nh3
import tinycss2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel

from rankcut.errors import InputError
from rankcut.sections.results import SECTIONS

PARTS = ("masthead", *(section.name for section in SECTIONS), "methods", "provenance")
STYLESHEET = "style.css"
OPEN = [*(f"{part}.html" for part in PARTS), STYLESHEET]
CLOSED = ("assumptions.html", "report.html", "first_page.html", "parts.html", "base.css", "print.css", "screen.css")
PROPERTIES = re.compile(
    r"color|background(-color)?|font(-.+)?|line-height|letter-spacing|text-(align|transform|decoration)"
    r"|(border|margin|padding|list-style)(-.+)?|break-(before|after|inside)"
)
ATTRIBUTES = {
    "*": {"class", "lang", "dir"},
    "a": {"href"},
    "img": {"src", "alt", "width", "height"},
    "div": {"data-exhibit"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
}


class Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """A record offers its fields only: some of pydantic's methods read files."""
        if isinstance(obj, BaseModel) and attr not in type(obj).model_fields:
            return False
        return super().is_safe_attribute(obj, attr, value)


def refusal(name: str, problem: str, line: int | None = None) -> InputError:
    return InputError(f"report.templates: {name}{f', line {line}' if line else ''}: {problem}", cause="design_file")


def check_names(templates: Mapping[str, str]) -> None:
    for name in templates:
        if name not in OPEN:
            why = (
                "it carries the assumptions, so it cannot be overridden"
                if name in CLOSED
                else "no template has this name"
            )
            raise refusal(name, f"{why}. Choose from {', '.join(OPEN)}.")


def confined_html(name: str, html: str) -> str:
    outside = []

    def attribute(_tag: str, key: str, value: str) -> str:
        if key == "src" and not value.startswith("data:image/"):
            outside.append(value)
        return value

    schemes = {"data", "http", "https", "mailto"}
    cleaned = nh3.clean(html, attributes=ATTRIBUTES, attribute_filter=attribute, url_schemes=schemes)
    if outside:
        raise refusal(name, f"the image {outside[0]!r} is outside the report, which fetches nothing. Use a data URI.")
    return cleaned


def confined_css(css: str) -> str:
    rules = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
    return "\n".join(_rules(rules)).replace("<", r"\3c ")  # so that it cannot close its own element


def _rules(rules: list[Any]) -> Iterator[str]:
    for rule in rules:
        if rule.type == "qualified-rule":
            selectors = ", ".join(_scoped(text.strip(), rule) for text in tinycss2.serialize(rule.prelude).split(","))
            declarations = tinycss2.parse_blocks_contents(rule.content, skip_comments=True, skip_whitespace=True)
            yield f"{selectors} {{ {'; '.join(map(_declaration, declarations))} }}"
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content is not None:
            inner = tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True)
            yield f"@media {tinycss2.serialize(rule.prelude)} {{ {' '.join(_rules(inner))} }}"
        else:
            raise refusal(STYLESHEET, "only plain rules and @media are allowed.", rule.source_line)


def _scoped(selector: str, rule: Any) -> str:
    if not re.fullmatch(r"[\w.#*]([\w\s.#*>+~()-]|:(?!:|first-l|before|after))*", selector, re.IGNORECASE):
        problem = f"the selector {selector!r} is not allowed. Use tags, classes, ids and pseudo-classes."
        raise refusal(STYLESHEET, problem, rule.source_line)
    return ".open" if selector in ("html", "body") else f".open {selector}"


def _declaration(declaration: Any) -> str:
    if declaration.type != "declaration":
        raise refusal(STYLESHEET, "expected a property and its value.", declaration.source_line)
    name, value = declaration.lower_name, tinycss2.serialize(declaration.value).strip()
    negative = any(getattr(token, "representation", "").startswith("-") for token in declaration.value)
    computed = any(
        t.type == "url" or (t.type == "function" and t.lower_name[:3] not in ("rgb", "hsl")) for t in declaration.value
    )
    reaches_out = name.startswith("border-image") or computed or (negative and name != "letter-spacing")
    if not PROPERTIES.fullmatch(name) or declaration.important or reaches_out:
        important = " !important" if declaration.important else ""
        problem = (
            f"“{name}: {value}{important}” is not allowed, as it could hide an assumption. "
            "Set colours, fonts, borders, spacing and page breaks, with plain values."
        )
        raise refusal(STYLESHEET, problem, declaration.source_line)
    return f"{name}: {value}"
