"""The config as a whole. Attribute docstrings feed the JSON Schema and the config reference."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from rankcut.config.costs import CostSchemeConfig, ScenarioConfig
from rankcut.config.data import DataConfig
from rankcut.config.email import Email
from rankcut.config.fields import (
    Choice,
    ConfigModel,
    Correlation,
    Name,
    OpenShare,
    Positive,
    ReportPart,
    Several,
    Share,
    Text,
    matching,
)
from rankcut.config.findings import FindingConfig
from rankcut.config.limits import LimitConfig
from rankcut.config.policies import DEFAULT_ACTIONS, Actions, PolicyConfig
from rankcut.config.privacy import PrivacyConfig
from rankcut.config.segments import SegmentColumn, SegmentConfig
from rankcut.config.thresholds import CellName, Threshold
from rankcut.config.wording import LocaleName, TermsConfig

NOBODY, EVERYBODY = "flag nobody", "flag everybody"
OBSERVED = ScenarioConfig.model_construct(name="observed", stated_prevalence=None)


class ReportConfig(ConfigModel):
    title: Text
    """The report's title. It also names the folder of its runs."""
    series: Name | None = None
    """Settles which runs of this title are one report: a name of your own, or the id of a series to carry on."""
    purpose: Text | None = None
    """What the committee is asked to decide."""
    owner: Text | None = None
    """Who answers for the report."""
    tier: Name | None = None
    """The model's risk tier, in your own words, such as `high`. The first page and the pack show it."""
    reviewers: Several[Text] = ()
    """One line each on the sign-off page."""
    compare_with: Text | None = None
    """A run folder, or `previous` for the latest run with an earlier as-of date. Adds "Since the last report"."""
    length: Choice[Literal["full", "brief"]] = "full"
    """`brief` keeps the first page, the evidence for it, the assumptions and the sign-off."""
    terms: TermsConfig = TermsConfig.model_construct()
    """Your own nouns, for every page, the terminal, the email and the pack."""
    locale: LocaleName | None = None
    """How numbers and dates are written, such as `de_DE`. The text stays English."""
    logo: Text | None = None
    """A PNG, JPEG or SVG file for the first page."""
    accent: Annotated[Text, matching(r"#[0-9a-fA-F]{6}", "a colour such as '#1f3a5f', in quotes")] = "#1f3a5f"
    """The colour of headings and rules. Put it in quotes, or YAML takes it for a comment."""
    page_size: Choice[Literal["a4", "letter"]] = "a4"
    """The PDF's paper."""
    classification: Name | None = None
    """A line for each page's footer, such as "Confidential"."""
    commentary: dict[ReportPart, Text] = Field(default_factory=dict)
    """Your own plain text, under `summary`, `assumptions` or a section's name, such as `ranking`."""
    templates: Text | None = None
    """A folder of templates that override the built-in ones of the same name."""
    word_template: Text | None = None
    """A `.docx` or `.dotx` file. The Word report takes its paper, styles, headers and footers, and drops its text."""


class ScoreConfig(ConfigModel, json_schema_extra={"x-short-form": ["string"]}):
    column: Text | None = None
    """The column of scores. A bare name will do."""
    sql: Text | None = None
    """In place of a column: an expression in the language of `data.where`, such as `p_new * amount`."""

    @model_validator(mode="before")
    @classmethod
    def _from_column(cls, value: Any) -> Any:
        if isinstance(value, dict) and sum(setting is not None for setting in value.values()) != 1:
            raise ValueError("must be a column's name, or an expression such as {sql: p * amount}.")
        return value if isinstance(value, dict) else {"column": value}


class ModelConfig(ConfigModel):
    name: Name
    """Its name in the report."""
    version: Name | None = None
    """The model's version, such as `3.1`. It is printed with the model's rules and assumptions."""
    written_score: Annotated[ScoreConfig | None, Field(alias="score")] = None
    """The column of scores, or an expression such as `{sql: p_new * amount}`."""
    flag: Text | None = None
    """In place of `score`: a column of predicted classes, in the label's values."""
    sensitivity: Share | None = None
    """In place of `score`: the stated share of events that it flags."""
    specificity: Share | None = None
    """With `sensitivity`: the stated share of non-events that it passes."""
    path: Several[Text] = ()
    """Files of its own, matched to the labels by `data.id`."""
    sheet: Text | None = None
    """The sheet of its own Excel file."""
    where: Text | None = None
    """For a long file: a SQL condition that selects this model's rows. They are matched by `data.id`."""
    direction: Choice[Literal["higher", "lower"]] = "higher"
    """Whether higher or lower scores mean more risk."""
    probability: bool = False
    """The score is the probability of the event. Adds calibration and net benefit."""
    grade: Text | None = None
    """With `probability`: the column of rating grades, in the same file as the score. Each grade is back-tested."""
    asset_correlation: Correlation | None = None
    """With `probability`: how far events move together, such as 5%. The level of risk then gets the one-factor test."""
    threshold: Several[Threshold] = ()
    """One threshold or a list. Each makes a rule. There is no default."""
    inclusive: bool = True
    """Whether a score equal to a stated threshold is flagged."""
    baseline_auc: Share | None = None
    """The AUC at initial validation, to test for a decline."""
    source: Text | None = None
    """Where its thresholds or stated rates come from."""

    @property
    def score(self) -> str | None:
        """The name of its column of scores, or the text of its expression."""
        return (self.written_score.column or self.written_score.sql) if self.written_score else None

    @property
    def score_sql(self) -> str | None:
        """The expression that gives its scores, unless they are a column."""
        return self.written_score.sql if self.written_score else None

    @property
    def grade_key(self) -> str:
        """What its grades are filed under among the rows' slices. No column's name can clash with it."""
        return f"\0{self.name}\0{self.grade}"

    @property
    def sign(self) -> int:
        """1 or -1. Multiplying the score by it gives a value for which higher always means riskier."""
        return 1 if self.direction == "higher" else -1


class AnalysisConfig(ConfigModel):
    partial_auc_up_to: OpenShare = 0.1
    """The false-positive rate at which partial AUC stops."""
    folds: Annotated[int, Field(ge=2, le=20)] = 5
    """Folds for cross-validating a chosen threshold or a recalibration."""
    seed: Annotated[int, Field(ge=0)] = 0
    """The seed that deals rows into folds."""
    material_change: OpenShare = 0.05
    """How far sensitivity or specificity must move, between periods or reports, for the change to matter."""
    material_psi: Positive = 0.25
    """The PSI from which a score or an input that has clearly moved is shown on the first page."""


@dataclass(frozen=True)
class RuleSpec:
    """A rule that the config asks for: a model with a threshold, stated rates or predicted classes, or a policy."""

    name: str
    model: ModelConfig | None  # a policy of steps or recorded actions may have none
    threshold: Threshold | None = None
    policy: PolicyConfig | None = None

    @property
    def model_name(self) -> str | None:
        return self.model.name if self.model else None

    @property
    def method(self) -> str:
        """Its `method` in results.json."""
        if self.policy:
            return "fixed" if self.policy.kind == "thresholds" else self.policy.kind
        if self.threshold:
            return self.threshold.kind
        return "flag" if self.model and self.model.flag else "stated"

    @property
    def min_cost(self) -> CellName | None:
        """The cell in which its thresholds cost the least."""
        return self.policy.min_cost if self.policy else self.threshold.min_cost if self.threshold else None

    @property
    def chosen(self) -> bool:
        """Whether its thresholds are found from the rows, and not stated."""
        return bool(self.min_cost) or (self.threshold is not None and self.threshold.fixed is None)


class Config(ConfigModel):
    report: ReportConfig
    """The title page and the look of the report."""
    data: DataConfig | None = None
    """The rows. Leave it out when every model is given by its rates."""
    models: Annotated[Several[ModelConfig], Field(min_length=1)]
    """The models to compare."""
    actions: Actions = DEFAULT_ACTIONS
    """What can be done with a case: two to six names, mildest first."""
    policies: Several[PolicyConfig] = ()
    """Rules that give each case one of the actions."""
    champion: Name | None = None
    """The rule in use, a model with one rule, or a baseline such as `flag nobody`. Adds savings and advice."""
    scenarios: Several[ScenarioConfig] = ()
    """The conditions to project to. Default: the sample itself, named "observed"."""
    cost_schemes: Several[CostSchemeConfig] = ()
    """What each action costs. Without one, no rule is preferred."""
    assumptions: Several[Text] = ()
    """Your own assumptions, printed with the generated ones."""
    limits: Several[LimitConfig] = ()
    """Your amber and red limits. None is built in."""
    findings: Several[FindingConfig] = ()
    """What reviews have asked to have put right. Overdue findings reach the first page."""
    analysis: AnalysisConfig = Field(default_factory=AnalysisConfig)
    """Settings of the methods. Each is stated in the report."""
    privacy: PrivacyConfig = Field(default_factory=PrivacyConfig)
    """What is too small to be published."""
    engine: Choice[Literal["local", "spark"]] = "local"
    """Where the rows are counted."""
    email: Email | None = None
    """Who gets the report from `--send`."""
    schedule: Text | None = None
    """Five cron fields, for `rankcut schedule`."""

    @cached_property
    def scored_models(self) -> list[ModelConfig]:
        return [model for model in self.models if model.score]

    @cached_property
    def probability_models(self) -> list[ModelConfig]:
        """Those whose score is a case's probability. The highest of several rows' probabilities is not."""
        is_combined = self.data and self.data.one_case_per
        return [model for model in self.scored_models if model.probability and not is_combined]

    def grouping(self, policy: PolicyConfig) -> list[SegmentColumn]:
        """The columns that make the groups of a policy's `by`. A segment of that name lends its bands or its cross."""
        segments = self.data.segments if self.data else ()
        named = next((segment for segment in segments if segment.name == policy.by), None)
        return (named or SegmentConfig(column=policy.by)).parts(segments)

    @cached_property
    def scenarios_or_default(self) -> tuple[ScenarioConfig, ...]:
        return self.scenarios or ((OBSERVED,) if self.data and self.data.label else ())

    @cached_property
    def rules(self) -> list[RuleSpec]:
        """The models' rules in config order, then the policies. The baselines are not among them."""
        rules = []
        for model in self.models:
            for threshold in model.threshold if model.score else (None,):
                named_apart = threshold and len(model.threshold) > 1
                name = f"{model.name} ({threshold.label})" if threshold and named_apart else model.name
                name = threshold.name if threshold and threshold.name else name
                rules.append(RuleSpec(name, model, threshold))
        models = {model.name: model for model in self.models}
        return rules + [RuleSpec(each.name, models.get(each.model or ""), policy=each) for each in self.policies]

    @cached_property
    def baselines(self) -> list[str]:
        """For each action, the name of the rule that gives it to every case."""
        if self.actions == DEFAULT_ACTIONS:
            return [NOBODY, EVERYBODY]
        return [f"{action} all" for action in self.actions]

    @property
    def unknown_rates(self) -> tuple[float, float]:
        """The lowest and highest event rate that the rows with no outcome can have."""
        stated = self.data and self.data.unknown_event_rate
        return stated.between if stated else (0.0, 1.0)

    @cached_property
    def champion_rule(self) -> str | None:
        """The name of the rule in use. It may be a rule with stated rates, or a baseline."""
        if self.champion in [*self.baselines, *(rule.name for rule in self.rules)]:
            return self.champion
        of_model = [rule.name for rule in self.rules if self.champion and rule.model_name == self.champion]
        return of_model[0] if len(of_model) == 1 else None

    @cached_property
    def retunable_champion(self) -> RuleSpec | None:
        """The champion, if it has one set of stated thresholds and there are costs by which to look for better ones."""
        champion = next((rule for rule in self.rules if rule.name == self.champion_rule), None)
        is_plain = champion and champion.method == "fixed" and not (champion.policy and champion.policy.by)
        return champion if is_plain and self.cost_schemes else None

    @cached_property
    def miss_columns(self) -> list[str]:
        """The columns that price a miss."""
        return list(dict.fromkeys(filter(None, (scheme.miss_column for scheme in self.cost_schemes))))

    @cached_property
    def deciding_amounts(self) -> list[str]:
        """The amount columns that an `expected_cost` policy decides by, so that every row needs them."""
        names = {policy.expected_cost.cost_scheme for policy in self.policies if policy.expected_cost}
        schemes = [scheme for scheme in self.cost_schemes if scheme.name in names]
        columns = (name for scheme in schemes for event in (True, False) for name in scheme.amount_columns(event))
        return list(dict.fromkeys(columns))

    def amount_columns(self, event: bool) -> list[str]:
        """The amount columns that the rows of one class need. The other class may leave them empty."""
        priced = (name for scheme in self.cost_schemes for name in scheme.amount_columns(event))
        return list(dict.fromkeys([*priced, *self.deciding_amounts]))
