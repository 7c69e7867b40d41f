"""What the config asks of the rows, as plain values that can travel to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rankcut.config import Job
from rankcut.config.data import DataConfig
from rankcut.config.schema import ModelConfig
from rankcut.intake.request import ReadRequest
from rankcut.intake.where.condition import Condition, parse_condition


@dataclass(frozen=True)
class ReadPlan:
    """Which columns to read and how to check them. It can be pickled for Spark's executors."""

    data: DataConfig
    models: tuple[ModelConfig, ...]  # those that read a column
    amounts: dict[bool, list[str]]  # by class
    condition: Condition | None
    request: ReadRequest  # of the source that holds the labels
    choosing: bool = False


def column_of(model: ModelConfig) -> str:
    return model.score or model.flag or ""


def key_of(model: ModelConfig) -> str:
    """Where a batch holds the model's column. Columns of models' own files may share a name."""
    return f"\0{model.name}" if model.path else column_of(model)


def evaluation_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for the rows that the report evaluates."""
    return _plan(job, data, [model for model in job.config.models if column_of(model)], ("data",))


def choosing_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for `data.choose_on`: no slices or clusters, and only the models whose threshold is chosen."""
    assert data.choose_on
    chosen = {rule.model.name: rule.model.model_copy(update={"path": ()}) for rule in job.config.rules if rule.chosen}
    narrowed = data.model_copy(update={**dict(data.choose_on), "segments": (), "period": None, "cluster": None})
    plan = _plan(job, narrowed, list(chosen.values()), ("data", "choose_on"))
    return replace(plan, choosing=True, request=replace(plan.request, optional=frozenset(filter(None, [data.id]))))


def model_file_request(job: Job, plan: ReadPlan, models: Sequence[ModelConfig]) -> ReadRequest:
    """What is read from a file of scores that these models share."""
    columns = {str(plan.data.id): job.at("data", "id")} | {column_of(m): _setting(job, m) for m in models}
    numbers = frozenset(model.score for model in models if model.score) - {plan.data.id, *(m.flag for m in models)}
    setting = _setting(job, models[0], "sheet")
    return replace(plan.request, columns=columns, numbers=numbers, sheet=models[0].sheet, sheet_setting=setting)


def _setting(job: Job, model: ModelConfig, key: str | None = None) -> str:
    index = [other.name for other in job.config.models].index(model.name)
    return job.at("models", index, key or ("score" if model.score else "flag"))


def _plan(job: Job, data: DataConfig, models: list[ModelConfig], section: tuple[str, ...]) -> ReadPlan:
    config = job.config
    condition = parse_condition(data.where, job.at(*section, "where")) if data.where else None
    text = {data.label: job.at("data", "label")}
    text |= {name: job.at("data", key) for key in ("id", "cluster") if (name := getattr(data, key))}
    text |= {name: job.at("data", "segments", index) for index, name in enumerate(data.segments)}
    if data.period:
        text[data.period.column] = job.at("data", "period", "column")
    if condition:
        text = dict.fromkeys(condition.columns, condition.setting) | text
    text |= {model.flag: _setting(job, model) for model in models if model.flag and not model.path}

    numbers = {model.score: _setting(job, model) for model in models if model.score and not model.path}
    if data.weight:
        numbers[data.weight.column] = job.at("data", "weight", "column")
    for index, scheme in enumerate(config.cost_schemes):
        for name in (*scheme.amount_columns(True), *scheme.amount_columns(False)):
            numbers.setdefault(name, job.at("cost_schemes", index))

    request = ReadRequest(
        columns=text | numbers,
        numbers=frozenset(numbers.keys() - text.keys()),
        encoding=data.encoding,
        decimal=data.decimal,
        sheet=data.sheet,
        sheet_setting=job.at(*section, "sheet"),
    )
    amounts = {event: config.amount_columns(event) for event in (True, False)}
    return ReadPlan(data, tuple(models), amounts, condition, request)
