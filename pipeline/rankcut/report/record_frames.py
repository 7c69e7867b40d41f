"""A table's records as a Polars frame, with the field names and types of results.json."""

from dataclasses import fields as fields_of
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import polars as pl
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from rankcut.exhibits.table import Table
from rankcut.records.base import Count, Points

SCALARS = {bool: pl.Boolean(), int: pl.Int64(), float: pl.Float64()}
LAST = ("assumptions", "undefined")


def frame_of(table: Table) -> pl.DataFrame:
    """One row for each record. The types come from the records' classes, so a column of nulls keeps its own."""
    kinds = dict.fromkeys(type(getattr(record, "joined_from", record)) for record in table.records)
    models = [kind for kind in kinds if issubclass(kind, BaseModel)]
    declared = {name: field.annotation for model in models for name, field in model.model_fields.items()}
    rows = list(map(_fields, table.records))
    found = dict.fromkeys(name for row in rows for name in row if declared.get(name) not in (Points, Points | None))
    naming = [column.source for column in table.columns if column.format.is_text]
    names = sorted(found, key=lambda name: (name in LAST, name not in naming))
    frame = pl.DataFrame([_series(name, declared.get(name), [row.get(name) for row in rows]) for name in names])
    untyped = [name for name, dtype in frame.schema.items() if dtype == pl.Null]  # of no record, and with no value
    return frame.cast({name: pl.String() if name in naming else pl.Float64() for name in untyped})


def _fields(record: Any) -> dict[str, Any]:
    fields = dict(vars(record))
    if reasons := fields.get("undefined"):  # a table may hold a reason ready for a value that turned out to be defined
        fields["undefined"] = {name: why for name, why in reasons.items() if fields.get(name) is None}
    return fields


def _series(name: str, annotation: Any, values: list[Any]) -> pl.Series:
    """`annotation` is None for a field that the table took from the record's parent."""
    plain = to_jsonable_python(values)
    if annotation is None:
        return pl.Series(name, plain, strict=False)
    is_count = annotation in (Count, Count | None)
    is_whole = is_count and all(isinstance(value, int) and abs(value) < 2**63 for value in plain if value is not None)
    return pl.Series(name, plain, pl.Int64() if is_whole else _dtype(annotation))


def _dtype(annotation: Any) -> pl.DataType:
    origin, parts = get_origin(annotation), [part for part in get_args(annotation) if part is not NoneType]
    if origin in (Union, UnionType):
        return _dtype(float if float in parts else parts[0])
    if origin is Annotated:
        return _dtype(parts[0])
    if origin is Literal:
        return _dtype(type(parts[0]))
    if origin in (list, tuple):
        return pl.List(_dtype(parts[0]))
    if origin is dict:
        return pl.Map(pl.String(), _dtype(parts[1]))
    if issubclass(annotation, BaseModel):
        return pl.Struct({name: _dtype(field.annotation) for name, field in annotation.model_fields.items()})
    if is_dataclass(annotation):
        return pl.Struct({field.name: _dtype(field.type) for field in fields_of(annotation)})
    return SCALARS.get(annotation, pl.String())
