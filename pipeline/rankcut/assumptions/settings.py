"""Every config value that moves a number is an assumption. This words them and gives out their ids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from rankcut.assumptions.declarations import cite
from rankcut.config.costs import CostSchemeConfig, ScenarioConfig
from rankcut.config.data import DataConfig
from rankcut.config.policies import PolicyConfig
from rankcut.config.prices import FOUR_PRICES, PriceName, price_in_words
from rankcut.config.privacy import PrivacyConfig
from rankcut.config.schema import Config, ModelConfig, RuleSpec
from rankcut.config.timing import Timing
from rankcut.records.base import POOL
from rankcut.records.data import MISSING_LABEL, ONLY_SCORED
from rankcut.records.data import Data as Ledger
from rankcut.records.report import Assumption
from rankcut.text.messages import how_many, places_for, say, sentences
from rankcut.text.spelling import counted, duration, listed, percent, quoted, slug, stated, stated_percent, whole


@dataclass
class Citations:
    """The ids that a record must cite, by what it relies on. It holds none of the settings' values."""

    entries: dict[str, Assumption] = field(default_factory=dict)
    sample: list[str] = field(default_factory=list)
    variance: list[str] = field(default_factory=list)
    scores: dict[str, list[str]] = field(default_factory=dict)  # by model
    rules: dict[str, list[str]] = field(default_factory=dict)  # by model
    policies: dict[str, list[str]] = field(default_factory=dict)
    grades: dict[str, list[str]] = field(default_factory=dict)  # by model
    correlations: dict[str, list[str]] = field(default_factory=dict)  # by model
    baseline_aucs: dict[str, list[str]] = field(default_factory=dict)
    scenarios: dict[str, list[str]] = field(default_factory=dict)
    schemes: dict[str, list[str]] = field(default_factory=dict)
    slices: dict[str, list[str]] = field(default_factory=dict)  # by column
    pooling: list[str] = field(default_factory=list)  # that small groups are pooled
    partial_auc: list[str] = field(default_factory=list)
    folds: list[str] = field(default_factory=list)  # of cross-validation
    choosing: list[str] = field(default_factory=list)
    unknown_event_rate: list[str] = field(default_factory=list)
    material_change: list[str] = field(default_factory=list)
    champion: list[str] = field(default_factory=list)
    typical: list[str] = field(default_factory=list)  # that the rows with an outcome are typical of all
    reference: list[str] = field(default_factory=list)
    material_psi: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)  # the useful time and the snooze
    text_inputs: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)

    def of_rule(self, rule: RuleSpec) -> list[str]:
        """What a rule's threshold rests on."""
        cell, expected = rule.min_cost, rule.policy and rule.policy.expected_cost
        priced = self.scenarios[cell.scenario] + self.schemes[cell.cost_scheme] if cell else []
        priced += self.schemes[expected.cost_scheme] if expected else []
        own = self.policies[rule.name] if rule.policy else self.rules[rule.model_name or ""]
        return cite(own, self.choosing + self.variance if rule.chosen else [], priced)

    def state(self, key: str, title: str, statement: str, given: bool = True, source: str | None = None) -> list[str]:
        """Add an assumption, and return its id in a list. `given` is false for a value left at its default."""
        name = slug(key)
        while name in self.entries:  # names that differ only in punctuation
            name += "-again"
        origin = "config" if given else "default"
        fields = {"id": name, "title": title, "statement": statement, "origin": origin, "source": source}
        self.entries[name] = Assumption.model_validate(fields | {"status": "declared"})
        return [name]


def citations(config: Config, ledger: Ledger | None) -> Citations:
    cites = Citations()
    if config.data and ledger:
        _state_sample(cites, config.data, ledger)
        _state_groups(cites, config.data, config.privacy)
        _state_comparisons(cites, config.data, config.analysis.material_psi, _given(config.analysis, "material_psi"))
    for model in config.models:
        _state_model(cites, model)
    for policy in config.policies:
        _state_policy(cites, policy)
    if champion := config.champion_rule:
        cites.champion = cites.state("champion", "The rule in use", f"The rule in use is {quoted(champion)}.")
    _state_analysis(cites, config)
    for scenario in config.scenarios_or_default:
        text, title = _scenario(scenario, ledger, config.actions), f"Scenario {quoted(scenario.name)}"
        ids = cites.state(f"scenario {scenario.name}", title, text, bool(config.scenarios), scenario.source)
        if ends := scenario.prevalence_range:
            low, high = map(stated_percent, ends)
            text = say("The {event} rate lies between {low} and {high}.", low=low, high=high)
            subject = say("the {event} rate in {scenario}", scenario=quoted(scenario.name))
            ids += _state_range(cites, f"prevalence {scenario.name}", subject, text, scenario.source)
        observed = scenario.prevalence is None or scenario.population is None
        cites.scenarios[scenario.name] = ids + (cites.sample if observed else [])
    for scheme in config.cost_schemes:
        title = f"Cost scheme {quoted(scheme.name)}"
        ids = cites.state(f"costs {scheme.name}", title, _scheme(scheme), source=scheme.source)
        for typed in scheme.ranges:
            low, high = (typed.spelt(end, unit=scheme.unit) for end in typed.between or ())
            text = say(
                "In {scheme}, {what} lies between {low} and {high}.",
                scheme=quoted(scheme.name),
                what=typed.title,
                low=low,
                high=high,
            )
            ids += _state_range(cites, f"{typed.key} {scheme.name}", typed.title, text, scheme.source)
        cites.schemes[scheme.name] = ids + (cites.sample if scheme.per_case else [])
    text = "The amber and red limits are the author's own. Each applies to the estimate, unless it says otherwise."
    cites.limits = cites.state("limits", "Limits", text)
    for number, text in enumerate(config.assumptions, 1):
        cites.authors += cites.state(f"author {number}", "The author's own", text)
    return cites


def _state_range(cites: Citations, key: str, subject: str, text: str, source: str | None) -> list[str]:
    use = "Costs and the recommendation use the midpoint; the choice is checked across the whole range."
    return cites.state(f"range {key}", say("Range of {subject}", subject=subject), sentences(text, use), source=source)


def _given(section: BaseModel, key: str) -> bool:
    return key in section.model_fields_set


def _state_sample(cites: Citations, data: DataConfig, ledger: Ledger) -> None:
    if data.event:
        text = say(
            "{A_case} is {an_event} when {label} is {value}. The recorded outcomes are right and final.",
            label=quoted(data.label or ""),
            value=quoted(data.event),
        )
        cites.sample += cites.state("event", say("What counts as {an_event}"), text)
    _state_outcomes(cites, data, ledger)
    unlabelled = sum(each.rows for each in ledger.unlabelled)
    if data.missing == "exclude":
        text = (
            "A row that lacks a required value is left out for every model, and such rows do not differ from the rest."
        )
    elif unlabelled:
        text = "No score or other required value is missing: one would have stopped the run."
    else:
        text = "No label, score or other required value is missing: one would have stopped the run."
    text = sentences("Every model is judged on the same rows.", text)
    (rows,) = cites.state("matched cases", say("Matched {cases}"), text)
    evidence = say(
        "{used} of {read} read were used, {unlabelled} of them with no outcome."
        if unlabelled and data.label
        else "{used} of {read} read were used.",
        used=whole(ledger.rows_used + unlabelled),
        read=counted(ledger.rows_read, "row"),
        unlabelled=whole(unlabelled),
    )
    cites.sample.append(rows)
    cites.entries[rows] = cites.entries[rows].model_copy(
        update={
            "origin": "config" if _given(data, "missing") else "default",
            "status": "checked" if data.missing == "refuse" or not ledger.excluded else "declared",
            "evidence": evidence,
        }
    )
    if data.where:
        cites.sample += cites.state("row filter", "Row filter", f"Only rows where {data.where} are used.")
    if data.one_case_per:
        text = say(
            "Rows with the same {column} make one {case}, which then counts as one row. It takes each model's riskiest "
            "score, is {an_event} if any of its rows is, and falls in the period of its earliest row.",
            column=data.one_case_per,
        )
        text = sentences(text, not data.timing and "A score counts even if it came after the outcome.")
        cites.sample += cites.state("one case per", say("Several rows for {a_case}"), text)
    if data.timing:
        _state_timing(cites, data.timing)
    if data.weight:
        meaning = {
            "frequency": say("Each row stands for that many identical, independent {cases}."),
            "sampling": "They are inverse chances of selection, taken as known, with rows drawn independently.",
        }[data.weight.kind]
        cites.sample += cites.state("weights", "Weights", f"Rows are weighted by {data.weight.column}. {meaning}")
    if data.cluster:
        text = f"Rows with the same {data.cluster} may be related; rows that differ in it are independent."
    else:
        text = "Rows are independent draws. If one customer has several rows, the intervals may be too narrow."
    cites.variance = cites.state("independence", "Independence", text, bool(data.cluster))
    if period := data.period:
        text = sentences(
            say(
                "Rows fall into {periods} by {column}, read as {format}."
                if period.format
                else "Rows fall into {periods} by {column}.",
                periods="ISO weeks" if period.every == "week" else f"{period.every}s",
                column=quoted(period.column),
                format=period.format,
            ),
            not data.reference
            and say(
                "The reference period is {period}."
                if period.reference
                else "The reference period is the first that is not tiny.",
                period=period.reference,
            ),
            data.label and not unlabelled and "Outcomes are equally complete in each.",
        )
        cites.slices[period.column] = cites.state("periods", "Periods", text)


def _state_timing(cites: Citations, timing: Timing) -> None:
    text = sentences(
        say("Each row was scored at {at}, and {an_event} began at {onset}.", at=timing.at, onset=timing.onset),
        timing.unit and say("Numbers there are {unit}.", unit=timing.unit),
        say("Its scores count up to {lead} before its onset.", lead=duration(timing.shortest_lead))
        if timing.shortest_lead
        else "Its scores count up to its onset.",
        "With none by then, it counts as the least risky.",
    )
    cites.sample += cites.state("timing", "Timing", text)
    text = say("An alert helps at any time up to the onset.")
    if timing.useful:
        shortest, longest = map(duration, timing.useful.between)
        text = say("An alert helps from {longest} to {shortest} before the onset.", longest=longest, shortest=shortest)
    snooze = "It silences its {case} for {snooze}." if timing.snooze else "Every flagged row alerts."
    text = sentences(text, say(snooze, snooze=duration(timing.snooze)))
    cites.alerts = cites.state("alerts", "Useful alerts", text, _given(timing, "useful") or _given(timing, "snooze"))


def _state_outcomes(cites: Citations, data: DataConfig, ledger: Ledger) -> None:
    """What the report takes for granted about the rows whose outcome it does not know."""
    if window := data.outcome_window:
        start = window.start or (data.period and data.period.column)
        text = say(
            "An outcome is final {length} after the date in {start}. A row whose window has not ended by the as-of "
            "date has no outcome yet, whatever its label says.",
            length=window.length,
            start=quoted(start or ""),
        )
        cites.sample += cites.state("outcome window", "Outcome window", text)
    if data.outcome_known_if:
        text = say(
            "An outcome is known only where {condition}. The other rows have none, whatever their label says.",
            condition=data.outcome_known_if,
        )
        cites.sample += cites.state("outcome known if", "Known outcomes", text)
    rates = data.unknown_event_rate
    low, high = map(stated_percent, rates.between if rates else (0, 1))
    text = say("Among the {cases} with no outcome, the {event} rate lies between {low} and {high}.", low=low, high=high)
    cites.unknown_event_rate = cites.state("unknown event rate", "Unknown outcomes", text, rates is not None)
    if data.label and (
        ledger.unlabelled or any(each.reason.startswith((MISSING_LABEL, ONLY_SCORED)) for each in ledger.excluded)
    ):
        text = (
            "The rows with an outcome are typical of all the rows. Ranking, calibration, error rates and costs are "
            "measured on them alone."
        )
        cites.typical = cites.state("labelled rows typical", "Known outcomes are typical", text)
        cites.sample += cites.typical


def _source(paths: Sequence[str], where: str | None) -> str:
    return say("{files}, where {condition}" if where else "{files}", files=listed(paths), condition=where)


def _state_comparisons(cites: Citations, data: DataConfig, material_psi: float, is_given: bool) -> None:
    """What today's rows are compared with, and what counts as drift."""
    if other := data.reference:
        text = sentences(
            say(
                "The reference, {name}, is {source}.", name=quoted(other.name), source=_source(other.path, other.where)
            ),
            "Its columns mean what today's do, and it is independent of today's rows.",
            other.label
            and other.event
            and say(
                "There {a_case} is {an_event} when {label} is {value}.",
                label=quoted(other.label),
                value=quoted(other.event),
            ),
        )
        cites.reference = cites.state("reference sample", "Reference sample", text)
    text = (
        f"A clear change in a score or an input matters from a PSI of {stated(material_psi)}, beyond what chance adds."
    )
    cites.material_psi = cites.state("material psi", "Material drift", text, is_given)
    if codes := [watched.column for watched in data.inputs if watched.kind]:
        text = f"The values of {listed(codes)} are codes: each has a bin, even if it reads as a number or as NA."
        cites.text_inputs = cites.state("text inputs", "Inputs read as text", text)
    if dates := [f"{watched.column} as {watched.format}" for watched in data.inputs if watched.format]:
        text = f"These inputs are read as dates: {listed(dates, len(dates))}."
        cites.text_inputs += cites.state("date inputs", "Inputs read as dates", text)


def _state_groups(cites: Citations, data: DataConfig, privacy: PrivacyConfig) -> None:
    if privacy.min_group > 1:
        is_given = "min_group" in privacy.model_fields_set
        text = say(
            "A value with fewer than {least} {cases} is not named. It is pooled as {pool}, with as many of the next "
            "smallest as it takes to hide it. A curve's points lie at least as many {cases} apart.",
            least=whole(privacy.min_group),
            pool=quoted(POOL),
        )
        cites.pooling = cites.state("small groups", "Small groups", text, is_given)
        if data.period and data.label:
            text = say(
                "The outcomes of a period with fewer than {least} {cases} are withheld.", least=whole(privacy.min_group)
            )
            cites.slices[data.period.column] += cites.state("small periods", "Small periods", text, is_given)
    if privacy.min_cell > 1:
        text = f"A slice, grade or band with a count from 1 to {whole(privacy.min_cell - 1)} is withheld."
        cites.sample += cites.state("small counts", "Small counts", text)
    for segment in data.segments:
        parts = [
            f"A new band of {part.column} starts at {listed([stated(edge) for edge in part.edges], len(part.edges))}."
            for part in segment.parts(data.segments)
            if part.edges
        ]
        if segment.reference:
            parts.append(f"The reference group is {quoted(segment.reference)}.")
        title = f"Groups by {segment.name}"
        own = cites.state(f"groups {segment.name}", title, sentences(*parts)) if parts else []
        cites.slices[segment.name] = own + cites.pooling


def _state_model(cites: Citations, model: ModelConfig) -> None:
    name = quoted(model.name)
    version = model.version and say("It is version {version}.", version=model.version)
    sample = cites.sample
    if model.where:
        text = say(
            "Its predictions are in the rows where {where}. Rows with one id describe the same {case}.",
            where=model.where,
        )
        sample = sample + cites.state(f"rows {model.name}", f"Rows of {name}", text)
    if model.score:
        text = say(
            "Its score is {score}: the probability of {an_event}."
            if model.probability
            else "Its score is {score}: {direction} means more risk.",
            score=model.score,
            direction=model.direction,
        )
        text = sentences(version, text, "The model was not fitted on these rows.")
        cites.scores[model.name] = sample + cites.state(f"score {model.name}", f"Score of {name}", text)
        labels = [threshold.label for threshold in model.threshold]
        text = say("Thresholds: {all}." if labels[1:] else "Threshold: {all}.", all=listed(labels, len(labels)))
        if any(threshold.fixed is not None for threshold in model.threshold):
            text = sentences(
                text,
                "A score equal to a stated threshold is flagged."
                if model.inclusive
                else "A score equal to a stated threshold is not flagged.",
                "Stated thresholds were set without looking at these rows.",
            )
        ids = cites.state(f"threshold {model.name}", f"Threshold of {name}", text, source=model.source)
        cites.rules[model.name] = cites.scores[model.name] + ids
    elif model.flag:
        text = say("It flags {a_case} when {column} holds the label of {an_event}.", column=model.flag)
        cites.rules[model.name] = sample + cites.state(
            f"flags {model.name}", f"Flags of {name}", sentences(version, text), source=model.source
        )
    elif model.sensitivity is not None and model.specificity is not None:
        text = say(
            "Its sensitivity of {sensitivity} and specificity of {specificity} are taken as exact, with no interval.",
            sensitivity=stated_percent(model.sensitivity),
            specificity=stated_percent(model.specificity),
        )
        cites.rules[model.name] = cites.state(
            f"rates {model.name}", f"Stated rates of {name}", sentences(version, text), True, model.source
        )
    if model.grade:
        text = say(
            "Its grades are those in {column}, assigned before the outcome was known.", column=quoted(model.grade)
        )
        cites.grades[model.name] = cites.state(f"grades {model.name}", f"Grades of {name}", text) + cites.pooling
    if model.asset_correlation is not None:
        text = say(
            "{Events} move together with an asset correlation of {correlation}. Its probabilities are long-run "
            "averages over good years and bad.",
            correlation=stated_percent(model.asset_correlation),
        )
        cites.correlations[model.name] = cites.state(
            f"correlation {model.name}", f"Good and bad years for {name}", text
        )
    if model.baseline_auc is not None:
        text = say(
            "Its AUC at initial validation was {auc}. The first page takes that to be as precise as today's.",
            auc=stated(model.baseline_auc),
        )
        cites.baseline_aucs[model.name] = cites.state(f"baseline {model.name}", f"Baseline of {name}", text)


def _state_analysis(cites: Citations, config: Config) -> None:
    analysis = config.analysis
    text = f"Partial AUC covers false-positive rates from 0 to {stated_percent(analysis.partial_auc_up_to)}."
    cites.partial_auc = cites.state("partial auc", "Partial AUC range", text, _given(analysis, "partial_auc_up_to"))
    text = say(
        "What is fitted to these rows is judged by cross-validation, with up to {folds} folds and seed {seed}.",
        folds=analysis.folds,
        seed=analysis.seed,
    )
    given = _given(analysis, "folds") or _given(analysis, "seed")
    cites.folds = cites.state("cross validation", "Cross-validation", text, given)
    if other := config.data and config.data.choose_on:
        text = say(
            "Thresholds are chosen on {source}, which shares no {case} with the rows judged.",
            source=_source(other.path, other.where),
        )
        cites.choosing = cites.state("choosing sample", "Choosing thresholds", text)
    else:
        cites.choosing = cites.folds
    text = say(
        "A change in sensitivity or specificity over time matters from {points} percentage points, and so does a miss "
        "rate or false-alarm rate that moves by a factor of {factor}.",
        points=stated(100 * analysis.material_change),
        factor=stated(1.5),
    )
    cites.material_change = cites.state("material change", "Material change", text, _given(analysis, "material_change"))


def _scenario(scenario: ScenarioConfig, ledger: Ledger | None, actions: Sequence[str]) -> str:
    if scenario.prevalence is not None:
        rate = say("The {event} rate is {rate}.", rate=stated_percent(scenario.prevalence))
    else:
        assert ledger and ledger.prevalence
        message = "The {event} rate is the sample's own, {rate}, with its sampling error."
        rate = say(message, rate=percent(ledger.prevalence))
    places = [places_for(action, size) for action, size in scenario.capacities(actions).items()]
    return sentences(
        rate,
        say("Figures are for as many {cases} as the sample stands for.")
        if scenario.population is None
        else say("Figures are for {number}.", number=how_many(scenario.population, "case")),
        say("Capacity is {places}.", places=listed(places, len(places))) if places else "There is no capacity limit.",
    )


def _scheme(scheme: CostSchemeConfig) -> str:
    def price(name: PriceName, action: str | None = None) -> str:
        typed = [replace(each, between=None) for each in scheme.inputs if (each.price, each.action) == (name, action)]
        return price_in_words(typed) if typed else say("0 (not stated)")

    if not scheme.loss:
        message = (
            "In {unit}, a false alarm costs {fp}, a missed {event} {fn}, a caught one {tp} and a correct pass {tn}."
        )
        fn, fp, tp, tn = map(price, FOUR_PRICES)
        return say(message, unit=scheme.unit, fp=fp, fn=fn, tp=tp, tn=tn)
    of_actions = (
        say(
            "“{action}” costs {cost}, stops {stops} of the loss, and does {a_non_event} a harm of {harm}.",
            action=action,
            cost=price("cost", action),
            stops=price("stops", action),
            harm=price("harm", action),
        )
        for action in scheme.actions
    )
    return sentences(
        say("In {unit}, the loss from {an_event} is {loss}.", unit=scheme.unit, loss=price("loss")), *of_actions
    )


def _state_policy(cites: Citations, policy: PolicyConfig) -> None:
    text = {
        "steps": "Its steps were set without looking at these rows, and the first that holds decides.",
        "recorded": "Its actions are those recorded in {column}, and did not change the recorded outcomes.",
        "thresholds": "Its thresholds were set without looking at these rows.",
        "min_cost": "Its thresholds are tuned to cost the least.",
        "expected_cost": "It takes its model's probabilities at face value.",
    }[policy.kind]
    text = sentences(say(text, column=policy.column), policy.by and say("They differ by {by}.", by=policy.by))
    title = say("Policy {name}", name=quoted(policy.name))
    ids = cites.state(f"policy {policy.name}", title, text, source=policy.source)
    cites.policies[policy.name] = cites.scores.get(policy.model or "", cites.sample) + ids
