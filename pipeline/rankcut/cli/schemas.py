"""JSON Schemas in which each field is described by the docstring under it.

Pydantic's `use_attribute_docstrings` would do the same, but by parsing every class's source in every run.
"""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema


def described_schema(model: type[BaseModel]) -> dict[str, Any]:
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
