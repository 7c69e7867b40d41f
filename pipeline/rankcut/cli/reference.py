"""What `rankcut schema` prints: the JSON Schemas of a config and of the results, and the config's reference page."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from rankcut.config.schema import Config
from rankcut.sections.metric import Metric
from rankcut.sections.results import METRICS

Schema = dict[str, Any]
DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
PAGE_HEAD = """\
# Config reference

`make reference` writes this page and `configs/config.schema.json` from the same definitions that check a config.
[Writing a config](config.md) explains how the keys work together.
"""


def _allow_short_forms(node: Any) -> Any:
    if isinstance(node, list):
        return [_allow_short_forms(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _allow_short_forms(value) for key, value in node.items()}
    if node.pop("x-one-or-several", False):
        several = {key: node.pop(key) for key in ("type", "items", "minItems") if key in node}
        node["anyOf"] = [several["items"], several]
    if short := node.pop("x-short-form", None):
        node["type"] = ["object", *short]
    return node


def json_schema() -> Schema:
    schema = _allow_short_forms(described_schema(Config))
    schema["$defs"]["LimitConfig"]["properties"]["metric"]["enum"] = list(METRICS)
    return DIALECT | schema | {"title": "rankcut config"}


def _options(node: Schema) -> Iterator[Schema]:
    yield node
    for option in node.get("anyOf", []):
        yield from _options(option)


def _default(key: str, node: Schema, required: list[str]) -> str:
    value = node.get("default")
    if key in required:
        return "required"
    return f"`{str(value).lower()}`" if isinstance(value, str | int | float) else "`0`" if value else ""


def _tables(title: str, section: Schema, definitions: Schema, seen: set[str]) -> Iterator[str]:
    yield f"\n## {title or 'Top level'}\n"
    if title and "description" in section:
        yield f"{section['description']}\n"
    yield "| Key | Default | Meaning |\n| --- | --- | --- |"
    nested = {}
    for key, node in section["properties"].items():
        options = list(_options(node))
        choices = [f"`{choice}`" for option in options for choice in option.get("enum", []) if key != "metric"]
        meaning = node.get("description", "") + (f" One of {', '.join(choices)}." if choices else "")
        yield f"| `{key}` | {_default(key, node, section.get('required', []))} | {meaning} |"
        for name in (option["$ref"].rpartition("/")[2] for option in options if "$ref" in option):
            if name not in seen and "properties" in definitions[name]:
                seen.add(name)
                nested[f"{title}.{key}".lstrip(".")] = definitions[name]
    for name, definition in nested.items():
        yield from _tables(name, definition, definitions, seen)


def _versus(metric: Metric[Any]) -> str:
    return "required" if metric.only_versus else "optional" if metric.paired else ""


def reference_page() -> str:
    schema = json_schema()
    breaches = {"low": "below it", "high": "above it", "far": "further than it from {:g}"}
    breaches["ratio"] = "above it, or below 1 / it"
    metrics = [
        f"| `{name}` | {section.name} | {breaches[m.bad].format(m.ideal)} | {_versus(m)} |"
        for name, (m, section) in METRICS.items()
    ]
    head = "\n## Metrics for limits\n\n| Metric | Section | A value breaches a limit when it is | `versus` |\n"
    head += "| --- | --- | --- | --- |"
    return "\n".join([PAGE_HEAD.rstrip(), *_tables("", schema, schema["$defs"], set()), head, *metrics])


def described_schema(model: type[BaseModel]) -> Schema:
    """The model's JSON Schema, in which each field is described by the docstring under it.

    Pydantic's `use_attribute_docstrings` would do the same, but by parsing every class's source in every run.
    """
    return model.model_json_schema(schema_generator=_WithFieldDocstrings)


class _WithFieldDocstrings(GenerateJsonSchema):
    def model_schema(self, schema: ModelSchema) -> dict[str, Any]:
        described, model = super().model_schema(schema), schema["cls"]
        for name, field in model.model_fields.items():
            owner = next(base for base in model.__mro__ if name in inspect.get_annotations(base))
            if text := _docstring(owner, name):
                described["properties"][field.alias or name].setdefault("description", text)
        return described


def _docstring(owner: type, field: str) -> str | None:
    (definition,) = ast.parse(inspect.getsource(owner)).body
    assert isinstance(definition, ast.ClassDef)
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                if name == field:
                    return inspect.cleandoc(text)
    return None
