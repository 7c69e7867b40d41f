"""Decides the five lines of "Is it still fit?" from the findings that the sections give for each subject."""

from collections.abc import Iterator, Mapping, Sequence

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.config import Config
from rankcut.records.base import Notice
from rankcut.records.fitness import TOPICS, FitFinding, FitnessLine, Role, Topic, gravity
from rankcut.sections.limits.fitness import breach_finding
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import FitSubject, MeasuredSection
from rankcut.sections.summary.fitness import rates
from rankcut.text.messages import say
from rankcut.text.spelling import quoted

NO_MODEL = "(inputs)"  # the subject of a report that only watches inputs
STATUSES = MethodDeclaration(
    name="Whether a model is still fit",
    formula="A line speaks of one rule or model, and takes the status of its gravest finding. Concern: a change or gap "
    "is clear and material, ranking cannot be told from chance, or a red limit is breached. Watch: it is clear but "
    "slight, or an amber limit is breached. No finding: the 95% interval of a main comparison rules out a material "
    "change. Cannot tell: it was tested, and none of these holds. The 5% chance of a false concern is shared out: 1.5% "
    "for ranking, 1% for rates, 2% for calibration and 0.5% for stability.",
    limits="The 5% is for each rule or model, and leaves out the limits, whose levels are the author's.",
)


def fitness_methods(results: Results) -> list[MethodDeclaration]:
    has_dates = len({flags.period for flags in results.stability.flags if flags.period}) > 1
    return [STATUSES, *([rates.RATES_OVER_PERIODS] if has_dates else [])] if results.data else []


def fitness_lines(results: Results, config: Config) -> list[FitnessLine]:
    rules = {rule.name: rule.model.name if rule.model else None for rule in config.rules}
    return _lines(results, config.champion_rule, rules, [model.name for model in config.models])


def expected_cost_notices(results: Results, config: Config) -> Iterator[Notice]:
    """Such a policy takes each probability at face value, whether or not it has lines of its own."""
    for policy in (policy for policy in config.policies if policy.expected_cost):
        subject = FitSubject(policy.name, policy.name, policy.model, "candidate", {})
        if _line(results, subject, "calibration").status == "concern":
            message = say(
                "{policy} takes the probabilities of {model} at face value, but their calibration is a concern. "
                "Recalibrated, it may cost less.",
                policy=quoted(policy.name),
                model=quoted(str(policy.model)),
            )
            yield Notice(code="expected_cost_miscalibrated", section="calibration", message=message, warning=True)


def with_fitness(results: Results) -> Results:
    """A stored run with its lines. Formats 1 and 2 hold none, so theirs come from the verdicts that they do hold."""
    if results.summary.fitness:
        return results
    rules = {flags.rule: flags.model for flags in results.stability.flags}
    rules |= {rule.name: rule.model for rule in results.decision.rules if rule.model}
    models = [*(model.name for model in results.ranking.models), *(psi.model for psi in results.stability.psi)]
    with results.report.worded():
        lines = _lines(results, results.decision.champion, rules, list(dict.fromkeys(models)))
    return results.model_copy(update={"summary": results.summary.model_copy(update={"fitness": lines})})


def _lines(
    results: Results, champion: str | None, rules: Mapping[str, str | None], models: Sequence[str]
) -> list[FitnessLine]:
    """`rules` gives each rule's model."""
    subjects = _subjects(results, champion, rules, models)
    return [_line(results, subject, topic) for subject in subjects for topic in TOPICS]


def _subjects(
    results: Results, champion: str | None, rules: Mapping[str, str | None], models: Sequence[str]
) -> list[FitSubject]:
    changes = results.comparison.numbers if results.comparison else []

    def subject(rule: str | None, model: str | None, role: Role) -> FitSubject:
        owner = {"ranking": model, "calibration": model, "decision": rule}
        last_time = {
            change.metric: change.before
            for change in changes
            if change.metric and change.before is not None and change.subject == owner.get(change.section)
        }
        return FitSubject(rule or model or NO_MODEL, rule, model, role, last_time)

    if champion is None:
        subjects = [subject(rule, model, "candidate") for rule, model in rules.items()]
        subjects += [subject(None, model, "candidate") for model in models if model not in rules.values()]
        return subjects or [subject(None, None, "candidate")]
    subjects = [subject(champion, rules.get(champion), "in_use")]
    advice = results.decision.recommendation
    if advice and advice.action == "switch" and advice.rule:  # a retune keeps the champion's model
        subjects.append(subject(advice.rule, rules.get(advice.rule), "recommended"))
    return subjects


def _line(results: Results, subject: FitSubject, topic: Topic) -> FitnessLine:
    own = sorted(_findings(results, subject, topic), key=lambda finding: gravity(finding.status))
    findings, text = own, own[0].text
    # A line is never calmer than the user's own limits on the metrics of its topic.
    breach = breach_finding(results.limits, subject, _metric_keys(topic))
    if breach and gravity(breach.status) < gravity(own[0].status):
        findings, text = [breach, *own], f"{text} {breach.text}"
    return FitnessLine(
        assumptions=cite(*(finding.assumptions for finding in findings)),
        subject=subject.name,
        model=subject.model,
        role=subject.role,
        topic=topic,
        status=findings[0].status,
        text=text,
        findings=findings,
    )


def _findings(results: Results, subject: FitSubject, topic: Topic) -> Iterator[FitFinding]:
    if topic == "rates":
        yield from rates.findings(results, subject.rule)
    for section in SECTIONS:
        if section.fit_topic == topic:
            yield from section.fitness(results, subject)


def _metric_keys(topic: Topic) -> set[str]:
    measured = (section for section in SECTIONS if isinstance(section, MeasuredSection) and section.fit_topic == topic)
    return {metric.key for section in measured for metric in section.metrics}
