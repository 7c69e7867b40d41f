"""What the config asks of the rows, as plain values that can travel to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from rankcut.config import Job
from rankcut.config.data import DataConfig, Period
from rankcut.config.policies import PolicyConfig
from rankcut.config.schema import ModelConfig
from rankcut.config.segments import SegmentColumn
from rankcut.intake.batch import Batch, SourceColumn
from rankcut.intake.request import ReadRequest
from rankcut.intake.values.maturity import MaturityRule
from rankcut.intake.where import parse_condition
from rankcut.tally.rows import RowKind

if TYPE_CHECKING:
    from rankcut.intake.where.condition import Condition

UNSLICED = {"segments": (), "period": None}


@dataclass(frozen=True)
class PolicyPlan:
    """What one policy reads of each row, beside its model's score."""

    config: PolicyConfig
    setting: str  # its `steps`, `column` or `by`
    steps: tuple["Condition", ...]
    grouping: tuple[SegmentColumn, ...]  # the columns of `by`
    matched_scores: dict[str, str]  # the steps' columns that are scores lined up by id, each with its `key_of`

    @property
    def columns(self) -> dict[str, str]:
        """The columns that it needs from the source that holds the labels, and the setting that names each."""
        named = [*(part.column for part in self.grouping), *filter(None, [self.config.column])]
        read = {name: step.setting for step in self.steps for name in step.columns if name not in self.matched_scores}
        return read | dict.fromkeys(named, self.setting)

    def columns_in(self, batch: Batch) -> Batch:
        """The batch as its steps see it."""
        return batch | {name: batch[key] for name, key in self.matched_scores.items()}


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
    expressions: dict[str, "Condition"] = field(default_factory=dict)  # by model, where its score is one
    outcome_known_if: "Condition | None" = None
    actions: tuple[str, ...] = ()
    policies: tuple[PolicyPlan, ...] = ()
    deciding_amounts: tuple[str, ...] = ()  # those that every row needs, with an outcome or not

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
        data, has_rule = self.data, self.policies or any(model.threshold or model.flag for model in self.models)
        possible: dict[RowKind, object] = {
            "no_outcome": data.keeps_unlabelled or not data.label or data.label in self.request.optional,
            "immature": self.maturity,
            "excluded": self.is_judged
            and has_rule
            and data.label
            and data.missing == "exclude"
            and not data.unlabelled,
        }
        return [True, False, *(kind for kind, occurs in possible.items() if occurs)]

    @property
    def grouped_policies(self) -> dict[str, PolicyPlan]:
        """The policies that have `by`, by their `group_key`."""
        return {policy.config.group_key: policy for policy in self.policies if policy.grouping}

    def setting_of_slices(self, key: str) -> str:
        """The setting that asks for the slices that are filed under this key."""
        if policy := self.grouped_policies.get(key):
            return policy.setting
        column = next((segment.columns[0] for segment in self.data.segments if segment.name == key), key)
        return self.grades.get(key) or self.request.columns[column]

    def column_in(self, batch: Batch, model: ModelConfig) -> SourceColumn:
        """The model's scores or predicted classes."""
        if lined_up := batch.get(key_of(model)):
            return lined_up
        expression = self.expressions.get(model.name)
        return expression.scores(batch, self.dates) if expression else batch[column_of(model)]


def column_of(model: ModelConfig) -> str:
    return model.score or model.flag or ""


def key_of(model: ModelConfig) -> str:
    """Where a batch holds a column that was lined up for this model alone, since such columns may share a name."""
    return f"\0{model.name}"


def grades_in(batch: Batch, model: ModelConfig) -> SourceColumn:
    return batch.get(model.grade_key) or batch[str(model.grade)]


def evaluation_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for the rows that the report evaluates."""
    return _plan(job, data, [model for model in job.config.models if column_of(model)], ("data",), job.config.policies)


def choosing_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for `data.choose_on`: no slices or clusters, and only the models whose threshold is chosen."""
    assert data.choose_on
    tuned = [policy for policy in job.config.policies if policy.min_cost]
    models = [
        model.model_copy(update={"path": ()})
        for model in job.config.models
        if any(threshold.fixed is None for threshold in model.threshold) or any(p.model == model.name for p in tuned)
    ]
    narrowed = data.model_copy(update={**dict(data.choose_on), **UNSLICED, "cluster": None, "inputs": ()})
    return _with_optional(_plan(job, narrowed, models, ("data", "choose_on"), tuned), data.id)


def reference_plan(job: Job, data: DataConfig) -> ReadPlan:
    """The plan for `data.reference`: every scored model, and no slices, amounts or policies.

    The label, and `outcome_known_if`, apply only if their columns are there.
    """
    assert data.reference
    models = [model.model_copy(update={"path": ()}) for model in job.config.scored_models]
    own = data.reference.model_dump(exclude={"name"} if data.reference.label else {"name", "label", "event"})
    narrowed = data.model_copy(update={**own, **UNSLICED, "table": None})
    plan = _plan(job, narrowed, models, ("data", "reference"), priced=False)
    unconditional = narrowed.model_copy(update={"outcome_known_if": None})
    needed = _plan(job, unconditional, models, ("data", "reference"), priced=False).request.columns
    outcomes = [] if data.reference.label else [data.label, data.timing.onset if data.timing else None]
    return _with_optional(plan, data.id, *outcomes, *(plan.request.columns.keys() - needed.keys()))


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
    policies, priced = [policy.config for policy in plan.policies], any(plan.amounts.values())
    return list(_plan(job, unselected, models, ("data",), policies, priced=priced).request.columns)


def _maturity(job: Job, data: DataConfig) -> MaturityRule | None:
    if not (window := data.outcome_window):
        return None
    period = data.period if data.period and window.start in (None, data.period.column) else None
    column = period.column if period else str(window.start)
    return MaturityRule(column, window.format or (period.format if period else None), window.length, job.as_of)


def model_file_request(job: Job, plan: ReadPlan, models: Sequence[ModelConfig]) -> ReadRequest:
    """What is read from a file of scores that these models share."""
    plain = [model for model in models if not model.score_sql]
    columns = {str(plan.data.id): job.at("data", "id")} | {column_of(m): _setting(job, m) for m in plain}
    columns |= {model.grade: _setting(job, model, "grade") for model in models if model.grade}
    text = {plan.data.id, *(model.flag for model in models), *(model.grade for model in models)}
    numbers = frozenset(model.score for model in plain if model.score) - text
    for condition in filter(
        None, [plan.model_conditions.get(models[0].name), *(plan.expressions.get(m.name) for m in models)]
    ):
        columns = dict.fromkeys(condition.columns, condition.setting) | columns
        numbers -= set(condition.columns)
    setting = _setting(job, models[0], "sheet")
    return replace(plan.request, columns=columns, numbers=numbers, sheet=models[0].sheet, sheet_setting=setting)


def _setting(job: Job, model: ModelConfig, key: str | None = None) -> str:
    index = [other.name for other in job.config.models].index(model.name)
    return job.at("models", index, key or ("score" if model.score else "flag"))


def _policy_plan(job: Job, policy: PolicyConfig) -> PolicyPlan:
    at = ("policies", job.config.policies.index(policy))
    steps = tuple(parse_condition(s.when, job.at(*at, "steps", n, "when")) for n, s in enumerate(policy.steps))
    matched_scores = {}
    for name in (name for step in steps for name in step.columns):
        owners = [model for model in job.config.models if model.score == name and not model.score_sql]
        owners = [model for model in owners if model.name == policy.model] or owners
        if len(owners) == 1 and (owners[0].path or owners[0].where):
            matched_scores[name] = key_of(owners[0])
    setting = job.at(*at, "by" if policy.by else "column" if policy.column else "steps")
    grouping = tuple(job.config.grouping(policy)) if policy.by else ()
    return PolicyPlan(policy, setting, steps, grouping, matched_scores)


def _plan(
    job: Job,
    data: DataConfig,
    models: list[ModelConfig],
    section: tuple[str, ...],
    policies: Sequence[PolicyConfig] = (),
    *,
    priced: bool = True,
) -> ReadPlan:
    config = job.config
    assert config.data
    maturity = _maturity(job, config.data)
    condition = parse_condition(data.where, job.at(*section, "where")) if data.where else None
    selections = {m.name: parse_condition(m.where, _setting(job, m, "where")) for m in models if m.where}
    expressions = {m.name: parse_condition(m.score_sql, _setting(job, m), is_score=True) for m in models if m.score_sql}
    known_if = parse_condition(sql, job.at("data", "outcome_known_if")) if (sql := data.outcome_known_if) else None
    policy_plans = tuple(_policy_plan(job, policy) for policy in policies)
    text = {
        name: job.at("data", key) for key in ("label", "id", "cluster", "one_case_per") if (name := getattr(data, key))
    }
    if section == ("data", "reference") and data.reference and data.reference.label:
        text[data.reference.label] = job.at(*section, "label")
    if data.timing:
        text |= {getattr(data.timing, key): job.at("data", "timing", key) for key in ("at", "onset")}
    if maturity:
        text[maturity.column] = job.at("data", "outcome_window")
    text |= {
        name: job.at("data", "segments", index) for index, each in enumerate(data.segments) for name in each.columns
    }
    if data.period:
        text[data.period.column] = job.at("data", "period", "column")
    of_models = (by_model.get(m.name) for by_model in (selections, expressions) for m in models if not m.path)
    for each in filter(None, [condition, known_if, *of_models]):
        text = dict.fromkeys(each.columns, each.setting) | text
    for policy in policy_plans:
        text = policy.columns | text
    text |= {model.flag: _setting(job, model) for model in models if model.flag and not model.path}
    graded = [model for model in models if model.grade and section == ("data",) and not data.one_case_per]
    text |= {str(model.grade): _setting(job, model, "grade") for model in graded if not model.path}

    numbers = {
        model.score: _setting(job, model) for model in models if model.score and not (model.path or model.score_sql)
    }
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
        id=data.id,
    )
    return ReadPlan(
        data=data,
        models=tuple(models),
        amounts={event: config.amount_columns(event) if priced else [] for event in (True, False)},
        condition=condition,
        request=request,
        setting=".".join(section),
        maturity=maturity,
        dates=config.data.period,
        min_group=config.privacy.min_group,
        model_conditions=selections,
        grades={model.grade_key: _setting(job, model, "grade") for model in graded},
        expressions=expressions,
        outcome_known_if=known_if,
        actions=config.actions,
        policies=policy_plans,
        deciding_amounts=tuple(config.deciding_amounts if priced else ()),
    )
