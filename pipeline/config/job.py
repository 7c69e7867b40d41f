"""From a config file, or a mapping, to a checked job. Every error is reported at once, each with its line."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pipeline import bounds
from pipeline.config import consistency
from pipeline.config.dates import fill_dates, without_dates
from pipeline.config.document import Document, Location, Problem, parse
from pipeline.config.fields import shown
from pipeline.config.schema import Config
from pipeline.errors import InputError

DATED_KEYS = {"title", "purpose", "path", "choose_on", "sheet", "query", "table", "where", "reference", "compare_with"}
SHORT_FORM_KEYS = {"fixed", "times", "path", "[key]"}  # added by a validator, so absent from what the user wrote
DEMANDS = {
    "bool": "true or false",
    "int": "a whole number",
    "model": "a mapping of keys and values",
    "dict": "a mapping of keys and values",
    "string": "text",
}


@dataclass(frozen=True)
class Job:
    """A checked config, with its dates filled in."""

    config: Config
    as_of: date
    text: str  # the config as written
    folder: Path  # what its relative paths start from
    series: str  # the title without its dates: the same for every period's run
    document: Document

    def at(self, *location: str | int) -> str:
        """The start of a message about a setting, such as `fraud.yaml:4: data.label`."""
        return _place(self.document, location)

    def resolve(self, path: str) -> Path:
        return self.folder / Path(path).expanduser()


def load(path: Path, as_of: date | None = None) -> Job:
    try:
        with path.open("rb") as file:
            content = file.read(bounds.CONFIG_BYTES + 1)
        if len(content) > bounds.CONFIG_BYTES:
            raise InputError(f"{path}: the limit for a config is {bounds.CONFIG_BYTES:,} bytes. Is this a data file?")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: the config cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the config's encoding is not UTF-8. Save it as UTF-8.") from None
    return from_text(text, path.name, path.absolute().parent, as_of)


def from_mapping(values: Mapping[str, Any], folder: Path, as_of: date | None = None) -> Job:
    """A mapping goes through the same text as a file, so both get the same checks and the same record."""
    plain = json.loads(json.dumps(dict(values), default=str))
    return from_text(yaml.safe_dump(plain, sort_keys=False, allow_unicode=True), "config", folder, as_of)


def from_text(text: str, name: str, folder: Path, as_of: date | None = None) -> Job:
    as_of = as_of or date.today()
    document = parse(text, name)
    problems = list(document.problems)
    values = _with_dates(document.values, as_of)
    try:
        config = Config.model_validate(values)
    except ValidationError as failure:
        problems += map(_explain, failure.errors())
        raise _refusal(document, problems + _conflicts_in_the_rest(values, problems)) from None
    problems += consistency.problems(config)
    if problems:
        raise _refusal(document, problems)
    return Job(config, as_of, text, folder, without_dates(document.values["report"]["title"]), document)


def _with_dates(value: Any, as_of: date, dated: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _with_dates(item, as_of, key in DATED_KEYS) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_dates(item, as_of, dated) for item in value]
    return fill_dates(value, as_of) if dated and isinstance(value, str) else value


def _conflicts_in_the_rest(values: Any, problems: list[Problem]) -> list[Problem]:
    """Conflicts that hold however the broken sections are mended, so that one round of edits is enough."""
    broken = {location[0] for location, _ in problems if location}
    if not isinstance(values, dict) or broken & {"models", "data"}:
        return []
    rest = {key: value for key, value in values.items() if key not in broken} | {"report": {"title": "-"}}
    found = consistency.problems(Config.model_validate(rest))
    leans_on = {
        "cost_schemes": "scenarios",
        "min_cost": "scenarios cost_schemes",
        "on_red": "limits",
        "table": "engine",
    }
    unsure = {key for key, sections in leans_on.items() if broken & set(sections.split())}
    misspelt = broken - set(Config.model_fields)  # it may be the very section that a check looks for
    return [] if misspelt else [problem for problem in found if not unsure & set(problem[0])]


def _explain(error: ErrorDetails) -> Problem:
    kind, found = error["type"], shown(error["input"])
    if kind == "value_error":
        return error["loc"], str(error["ctx"]["error"])
    if kind == "missing":
        why = " Name the label's value that marks an event: it is never guessed." * (error["loc"][-1] == "event")
        return error["loc"], f"is required.{why}"
    if kind == "too_short":
        return error["loc"], "needs at least one valid entry."
    demand = DEMANDS.get(kind.split("_")[0]) or error["msg"].removeprefix("Input should be ")
    return error["loc"], f"is {found}, but must be {demand}."


def _place(document: Document, location: Location) -> str:
    written: Location = ()
    for index, step in enumerate(location):
        absent = (*written, step) not in document.lines
        is_scalar = not any(line[:-1] == written for line in document.lines if line) if absent else False
        if absent and (isinstance(step, int) or (is_scalar and step in SHORT_FORM_KEYS and index > 1)):
            continue  # one value stood for a list, or a short form for a mapping
        written = (*written, step)
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in written).lstrip(".")
    return f"{document.name}:{document.line(written)}: {path or 'the config'}"


def _refusal(document: Document, problems: list[Problem]) -> InputError:
    # A list whose entries all failed is also "too short"; the entries' own errors say more.
    parents = {location[:length] for location, _ in problems for length in range(len(location))}
    kept = [(at, text) for at, text in problems if not (at in parents and "at least one" in text)]
    kept.sort(key=lambda problem: document.line(problem[0]))
    lines = [f"{_place(document, location)} {text}" for location, text in kept[:50]]
    return InputError("\n".join(lines + [f"... and {len(kept) - 50} more."] * (len(kept) > 50)))
