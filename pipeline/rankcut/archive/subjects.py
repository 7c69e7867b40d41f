"""What a config reports on: its rows, its outcome and its models. This tells an edited report from another one."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from rankcut.archive.manifest import CONFIG
from rankcut.config.dates import without_dates
from rankcut.config.document import parse
from rankcut.config.job import FRAME
from rankcut.errors import InputError

SOURCE_KEYS = ("path", "query", "table", "sheet")
SCORE_KEYS = ("score", "flag", "sensitivity", "specificity", "path", "sheet", "where")
WORD = re.compile(r"[^\W\d_]+|\d+|[<>=!]+")
NUMERIC_DATE = re.compile(
    r"(?<!\d)(\d\d?[-_./]){0,2}(19|20)\d\d([-_./]?[mw]?\d\d?){0,2}(?!\d)|(?<![a-z])[qh][1-4](?!\d)"
)
MONTH = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
)
ENDING = re.compile(r"(\.[a-z]\w*)+$", re.MULTILINE)


@dataclass(frozen=True)
class SubjectChanges:
    """How one subject differs from another. Each of the three is the setting that differs, or None."""

    rows: str | None = None
    outcome: str | None = None
    models: str | None = None
    only_adds_words: bool = False  # as `scores.csv` to `scores_fixed.csv` does, or a further condition in `where`
    has_no_rows: bool = False  # one of the two does not name its rows, so only the models identify it

    @property
    def settings(self) -> list[str]:
        return [setting for setting in (self.rows, self.outcome, self.models) if setting]

    def make_another_report(self, on_one_date: bool) -> bool:
        """An edit changes one thing at a time. On one date, it would displace the other run, so it may only refine."""
        if len(self.settings) > 1 or (self.models and self.has_no_rows):
            return True
        return on_one_date and bool(self.settings) and not self.only_adds_words


@dataclass(frozen=True)
class ReportSubject:
    """The settings are as written, with their date placeholders."""

    series: str | None  # `report.series`
    source: tuple[tuple[str, str], ...]  # each of SOURCE_KEYS that is set, with its text
    where: str
    label: str | None
    models: tuple[str, ...]
    scores: frozenset[str]  # where each model's predictions come from

    @property
    def data(self) -> tuple[object, ...]:
        """The data that it names. One with stated rates alone is known by its models."""
        return (self.source, self.where, self.label) if self.source else self.models

    @property
    def descriptions(self) -> list[str]:
        """Short ways to name it, the best first. None holds a query, or a folder of this machine."""
        files = [PurePosixPath(line).name for key, text in self.source if key != "query" for line in text.split("\n")]
        return [self.series or "", ", ".join(self.models), self.label or "", ", ".join(files), self.where]

    def changes_from(self, old: "ReportSubject", on_one_date: bool) -> SubjectChanges:
        """Dates in a source do not count. Nor do other numbers, such as that of a month, unless `on_one_date`."""
        has_no_rows = not (self._names_rows and old._names_rows)
        pairs = {"data.where": (_words(self.where), _words(old.where))}
        if not has_no_rows:
            key = next((key for key, text in self.source if (key, text) not in old.source), old.source[-1][0])
            pairs = {f"data.{key}": (self._source_words(on_one_date), old._source_words(on_one_date))} | pairs
        other_rows = [setting for setting, (now, then) in pairs.items() if now != then]
        # A column such as `score` identifies a renamed model only within the same rows.
        shares_model = set(self.models) & set(old.models) or (not other_rows and self.scores & old.scores)
        return SubjectChanges(
            rows=other_rows[0] if other_rows else None,
            outcome="data.label" if self.label and old.label and self.label != old.label else None,
            models=None if shares_model else "models",
            only_adds_words=bool(other_rows) and all(_is_refinement(*pair) for pair in pairs.values()),
            has_no_rows=has_no_rows,
        )

    def words_shared_with(self, other: "ReportSubject") -> int:
        return len(self._all_words & other._all_words)

    @property
    def _all_words(self) -> set[str]:
        return self._source_words(with_numbers=True) | _words(self.where) | {*self.models, self.label or ""}

    @property
    def _names_rows(self) -> bool:
        return bool(self.source) and self.source != (("path", FRAME),)

    def _source_words(self, with_numbers: bool) -> set[str]:
        words = _words(" ".join(ENDING.sub("", text) if key == "path" else text for key, text in self.source))
        return {word for word in words if with_numbers or not word.isdigit()}


@lru_cache(maxsize=256)
def subject_of(config: str) -> ReportSubject | None:
    """None if the text is not a config. It is not checked, so that a config of any release will do."""
    try:
        values = parse(config, CONFIG).values
        data, models = values.get("data") or {}, _several(values["models"])
        return ReportSubject(
            series=(values["report"].get("series") or "").strip() or None,
            source=tuple((key, "\n".join(_several(data[key]))) for key in SOURCE_KEYS if data.get(key)),
            where=data.get("where") or "",
            label=data.get("label"),
            models=tuple(model["name"] for model in models),
            scores=frozenset(repr([model.get(key) for key in SCORE_KEYS]) for model in models),
        )
    except (InputError, AttributeError, KeyError, TypeError):
        return None


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _words(text: str) -> set[str]:
    """Its words, numbers and comparisons, without its dates."""
    words = WORD.findall(NUMERIC_DATE.sub(" ", without_dates(text).casefold()))
    return {word for word in words if not MONTH.fullmatch(word)}


def _is_refinement(a: set[str], b: set[str]) -> bool:
    """Whether one has all the words of the other, and is not its negation."""
    return (a <= b or b <= a) and not (a and b and a ^ b == {"not"})
