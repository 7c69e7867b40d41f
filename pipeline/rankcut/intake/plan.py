"""What the config asks of the rows, as plain values that can travel to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from rankcut.config import Job
from rankcut.config.data import DataConfig, Period
from rankcut.config.schema import ModelConfig
from rankcut.intake.batch import Batch, SourceColumn
from rankcut.intake.request import ReadRequest
from rankcut.intake.values.maturity import MaturityRule
from rankcut.intake.where import parse_condition
from rankcut.tally.rows import RowKind

if TYPE_CHECKING:
    from rankcut.intake.where.condition import Condition

UNSLICED = {"segments": (), "period": None}


@dataclass(frozen=True)
class ReadPlan:
    """Which columns to read and how to check them. It can be pickled for Spark's executors."""

    data: DataConfig
    models: tuple[ModelConfig, ...]  # those that read a column
    amounts: dict[bool, list[str]]  # by class
    condition: "Condition | None"
    request: ReadRequest  # of the source that holds the labels
    setting: str = "data"  # the one that names these rows: data, data.choose_on or data.reference
    maturity: MaturityRule | None = None
    dates: Period | None = None  # how the condition reads the period's column, even where there are no periods
    min_group: int = 0  # segment values with fewer cases are pooled
    model_conditions: dict[str, "Condition"] = field(default_factory=dict)  # by model: the rows that hold its column
    grades: dict[str, str] = field(default_factory=dict)  # each graded model's `grade_key`, and its setting

    @property
    def is_judged(self) -> bool:
        """Whether these are the rows that the report evaluates."""
        return self.setting == "data"

    @property
    def graded_models(self) -> list[ModelConfig]:
        return [model for model in self.models if model.grade_key in self.grades]

    @property
    def kinds(self) -> list[RowKind]:
        """The kinds of row that these settings can give."""
        data, has_rule = self.data, any(model.threshold or model.flag for model in self.models)
        possible: dict[RowKind, object] = {
            "no_outcome": data.unlabelled or not data.label or data.label in self.request.optional,
            "immature": self.maturity,
            "excluded": self.is_judged
            and has_rule
            and data.label
            and data.missing == "exclude"
            and not data.unlabelled,
        }
        return [True, False, *(kind for kind, occurs in possible.items() if occurs)]


def column_of(model: ModelConfig) -> str:
    return model.score or model.flag or ""


def key_of(model: ModelConfig) -> str:
    """Where a batch holds a column that was lined up for this model alone, since such columns may share a name."""
    return f"\0{model.name}"


def column_in(batch: Batch, model: ModelConfig) -> SourceColumn:
    return batch.get(key_of(model)) or batch[column_of(model)]


def grades_in(batch: Batch, model: ModelConfig) -> SourceColumn:
    return batch.get(model.grade_key) or batch[str(model.grade)]


def evaluation_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for the rows that the report evaluates."""
    return _plan(job, data, [model for model in job.config.models if column_of(model)], ("data",))


def choosing_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for `data.choose_on`: no slices or clusters, and only the models whose threshold is chosen."""
    assert data.choose_on
    chosen = {rule.model.name: rule.model.model_copy(update={"path": ()}) for rule in job.config.rules if rule.chosen}
    narrowed = data.model_copy(update={**dict(data.choose_on), **UNSLICED, "cluster": None, "inputs": ()})
    return _with_optional(_plan(job, narrowed, list(chosen.values()), ("data", "choose_on")), data.id)


def reference_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for `data.reference`: no slices or amounts, every scored model, and the label only if it is there."""
    assert data.reference
    models = [model.model_copy(update={"path": ()}) for model in job.config.scored_models]
    narrowed = data.model_copy(update={**data.reference.model_dump(exclude={"name"}), **UNSLICED, "table": None})
    return _with_optional(_plan(job, narrowed, models, ("data", "reference"), priced=False), data.id, data.label)


def _with_optional(plan: ReadPlan, *names: str | None) -> ReadPlan:
    """Other rows than the judged ones may lack these columns. Without the window's dates, they count as mature."""
    selecting = plan.condition.columns if plan.condition else ()
    if plan.model_conditions:  # the id lines up a long file's rows
        selecting = (*selecting, str(plan.data.id))
    optional = {name for name in (*names, plan.maturity and plan.maturity.column) if name and name not in selecting}
    return replace(plan, request=replace(plan.request, optional=frozenset(optional)))


def shared_columns(job: Job, plan: ReadPlan) -> list[str]:
    """The columns of a long file that describe the case: all but those that only select rows or hold their scores."""
    unselected, models = plan.data.model_copy(update={"where": None}), [m for m in plan.models if not m.where]
    return list(_plan(job, unselected, models, ("data",), priced=any(plan.amounts.values())).request.columns)


def _maturity(job: Job, data: DataConfig) -> MaturityRule | None:
    if not (window := data.outcome_window):
        return None
    period = data.period if data.period and window.start in (None, data.period.column) else None
    column = period.column if period else str(window.start)
    return MaturityRule(column, window.format or (period.format if period else None), window.length, job.as_of)


def model_file_request(job: Job, plan: ReadPlan, models: Sequence[ModelConfig]) -> ReadRequest:
    """What is read from a file of scores that these models share."""
    columns = {str(plan.data.id): job.at("data", "id")} | {column_of(m): _setting(job, m) for m in models}
    columns |= {model.grade: _setting(job, model, "grade") for model in models if model.grade}
    text = {plan.data.id, *(model.flag for model in models), *(model.grade for model in models)}
    numbers = frozenset(model.score for model in models if model.score) - text
    if condition := plan.model_conditions.get(models[0].name):
        columns = dict.fromkeys(condition.columns, condition.setting) | columns
        numbers -= set(condition.columns)
    setting = _setting(job, models[0], "sheet")
    return replace(plan.request, columns=columns, numbers=numbers, sheet=models[0].sheet, sheet_setting=setting)


def _setting(job: Job, model: ModelConfig, key: str | None = None) -> str:
    index = [other.name for other in job.config.models].index(model.name)
    return job.at("models", index, key or ("score" if model.score else "flag"))


def _plan(
    job: Job, data: DataConfig, models: list[ModelConfig], section: tuple[str, ...], priced: bool = True
) -> ReadPlan:
    config = job.config
    assert config.data
    maturity = _maturity(job, config.data)
    condition = parse_condition(data.where, job.at(*section, "where")) if data.where else None
    selections = {m.name: parse_condition(m.where, _setting(job, m, "where")) for m in models if m.where}
    text = {
        name: job.at("data", key) for key in ("label", "id", "cluster", "one_case_per") if (name := getattr(data, key))
    }
    if maturity:
        text[maturity.column] = job.at("data", "outcome_window")
    text |= {
        name: job.at("data", "segments", index) for index, each in enumerate(data.segments) for name in each.columns
    }
    if data.period:
        text[data.period.column] = job.at("data", "period", "column")
    for each in filter(None, [condition, *(selections.get(model.name) for model in models if not model.path)]):
        text = dict.fromkeys(each.columns, each.setting) | text
    text |= {model.flag: _setting(job, model) for model in models if model.flag and not model.path}
    graded = [model for model in models if model.grade and section == ("data",)]
    text |= {str(model.grade): _setting(job, model, "grade") for model in graded if not model.path}

    numbers = {model.score: _setting(job, model) for model in models if model.score and not model.path}
    if data.weight:
        numbers[data.weight.column] = job.at("data", "weight", "column")
    for index, scheme in enumerate(config.cost_schemes if priced else ()):
        for name in (*scheme.amount_columns(True), *scheme.amount_columns(False)):
            numbers.setdefault(name, job.at("cost_schemes", index))
    for index, watched in enumerate(data.inputs):
        if watched.column not in numbers:
            text.setdefault(watched.column, job.at("data", "inputs", index))

    request = ReadRequest(
        columns=text | numbers,
        numbers=frozenset(numbers.keys() - text.keys()),
        encoding=data.encoding,
        decimal=data.decimal,
        sheet=data.sheet,
        sheet_setting=job.at(*section, "sheet"),
    )
    amounts = {event: config.amount_columns(event) if priced else [] for event in (True, False)}
    setting, dates, least = ".".join(section), config.data.period, config.privacy.min_group
    plan = ReadPlan(data, tuple(models), amounts, condition, request, setting, maturity, dates, least, selections)
    return replace(plan, grades={model.grade_key: _setting(job, model, "grade") for model in graded})
