"""From a config's text to a checked job. Every error is reported at once, each with its line."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rankcut.config import consistency
from rankcut.config.dates import fill_dates, without_dates
from rankcut.config.document import Document, Location, Problem, parse
from rankcut.config.fields import IS_STORED, shown
from rankcut.config.schema import Config
from rankcut.errors import InputError

MAPPING = "config"  # the file name of a config that was given as a mapping
FRAME = "frame"  # the `data.path` of a job whose rows come from a data frame
DATED_KEYS = {"title", "purpose", "path", "choose_on", "sheet", "query", "table", "where", "reference", "compare_with"}
DATED_KEYS |= {"outcome_known_if"}
SHORT_FORM_KEYS = {
    "fixed",
    "times",
    "path",
    "length",
    "column",
    "[key]",
}  # added by a validator, so absent from what the user wrote
NO_VALID_ENTRY = "needs at least one valid entry."
EXPECTED_TYPES = {
    "bool": "true or false",
    "int": "a whole number",
    "model": "a mapping of keys and values",
    "dict": "a mapping of keys and values",
    "string": "text",
}


@dataclass(frozen=True)
class SectionChecks:
    """What the report's sections add to the checks of a config. `workflow/jobs.py` gathers them."""

    metrics: Collection[str] = ()
    checks: Sequence[Callable[[Config], Iterable[Problem]]] = ()

    def problems(self, config: Config) -> list[Problem]:
        return [problem for check in (consistency.problems, *self.checks) for problem in check(config)]


@dataclass(frozen=True)
class Job:
    """A checked config, with its dates filled in."""

    config: Config
    as_of: date
    text: str  # the config as written
    folder: Path  # what its relative paths start from
    series: str  # the title without its dates: the same for every period's run
    document: Document
    table_versions: Mapping[str, int] = field(default_factory=dict)  # of Delta tables, in place of their latest
    other_frames: Mapping[str, Any] = field(default_factory=dict)  # in place of data.choose_on and data.reference

    def at(self, *location: str | int) -> str:
        """The start of a message about a setting, such as `fraud.yaml:4: data.label`."""
        return _place(self.document, location)

    def resolve(self, path: str) -> Path:
        return self.folder / Path(path).expanduser()


class ConfigError(InputError):
    """A config that is valid YAML was refused. Its parts that are right may still say whom to tell."""

    def __init__(self, message: str, document: Document, folder: Path, as_of: date) -> None:
        super().__init__(message)
        self.document, self.folder, self.as_of = document, folder, as_of

    def __reduce__(self) -> tuple[Any, ...]:
        """Schedulers pickle an exception to pass it between processes."""
        return ConfigError, (str(self), self.document, self.folder, self.as_of)


def checked_job(
    text: str, name: str, folder: Path, as_of: date, sections: SectionChecks, original: Document | None = None
) -> Job:
    """`name` is what messages call the config, and `folder` is what its relative paths start from.

    If `text` was made from an `original`, messages cite the original's lines.
    """
    document = parse(text, name)
    if original:
        document = replace(original, values=document.values)
    problems = list(document.problems)
    values = _with_dates(document.values, as_of)
    try:
        config = Config.model_validate(values, context={"metrics": sections.metrics})
    except ValidationError as failure:
        problems += map(_explain, failure.errors())
        problems += _conflicts_in_the_rest(values, problems, sections)
        raise ConfigError(_refusal(document, problems), document, folder, as_of) from None
    problems += [] if IS_STORED.get() else sections.problems(config)
    if problems:
        raise ConfigError(_refusal(document, problems), document, folder, as_of)
    return Job(config, as_of, text, folder, without_dates(document.values["report"]["title"]), document)


def stored_job(text: str, name: str, folder: Path, as_of: date) -> Job:
    """The job of a sealed run, read as the release that ran it did."""
    token = IS_STORED.set(True)
    try:
        return checked_job(text, name, folder, as_of, SectionChecks())
    finally:
        IS_STORED.reset(token)


def _with_dates(value: Any, as_of: date, dated: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _with_dates(item, as_of, key in DATED_KEYS) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_dates(item, as_of, dated) for item in value]
    return fill_dates(value, as_of) if dated and isinstance(value, str) else value


def _conflicts_in_the_rest(values: Any, problems: list[Problem], sections: SectionChecks) -> list[Problem]:
    """Conflicts among the sections that are valid. They are reported too, so that one round of edits is enough."""
    broken = {location[0] for location, _ in problems if location}
    if not isinstance(values, dict) or broken & {"models", "data", "actions", "policies"}:
        return []
    rest = {key: value for key, value in values.items() if key not in broken} | {"report": {"title": "-"}}
    found = sections.problems(Config.model_validate(rest))
    depends_on = {
        "cost_schemes": "scenarios",
        "min_cost": "scenarios cost_schemes",
        "expected_cost": "cost_schemes",
        "on_red": "limits",
        "table": "engine",
    }
    unsure = {key for key, sections in depends_on.items() if broken & set(sections.split())}
    misspelt = broken - set(Config.model_fields)  # it may be the very section that a check looks for
    return [] if misspelt else [problem for problem in found if not unsure & set(problem[0])]


def _explain(error: ErrorDetails) -> Problem:
    kind, found = error["type"], shown(error["input"])
    if kind == "value_error":
        return error["loc"], str(error["ctx"]["error"])
    if kind == "missing":
        return error["loc"], "is required."
    if kind == "too_short":
        return error["loc"], NO_VALID_ENTRY
    if kind == "too_long":
        return error["loc"], f"has too many entries. The limit is {error['ctx']['max_length']:,}."
    demand = EXPECTED_TYPES.get(kind.split("_")[0]) or error["msg"].removeprefix("Input should be ")
    return error["loc"], f"is {found}, but must be {demand}."


def _place(document: Document, location: Location) -> str:
    written: Location = ()
    for index, step in enumerate(location):
        absent = (*written, step) not in document.lines
        is_scalar = not any(line[:-1] == written for line in document.lines if line) if absent else False
        is_short = is_scalar or (*written, "between") in document.lines
        if absent and (isinstance(step, int) or (is_short and step in SHORT_FORM_KEYS and index > 1)):
            continue  # one value stood for a list, or a short form for a mapping
        written = (*written, step)
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in written).lstrip(".")
    return f"{document.name}:{document.line(written)}: {path or 'the config'}"


def _refusal(document: Document, problems: list[Problem]) -> str:
    # A list whose entries all failed is also "too short"; the entries' own errors say more.
    parents = {location[:length] for location, _ in problems for length in range(len(location))}
    kept = [(at, text) for at, text in problems if not (at in parents and text == NO_VALID_ENTRY)]
    kept.sort(key=lambda problem: document.line(problem[0]))
    lines = [f"{_place(document, location)} {text}" for location, text in kept[:50]]
    return "\n".join([*lines, f"... and {len(kept) - 50} more."] if len(kept) > 50 else lines)
