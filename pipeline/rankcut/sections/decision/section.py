"""The entry points of the decision section."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.config import Config
from rankcut.config.document import Problem
from rankcut.exhibits.alert import Alert
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.fitness import BEHIND_ADVICE, Evidence
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slices import breached_slices
from rankcut.exhibits.table import Table
from rankcut.privacy.stretches import BandTable
from rankcut.privacy.withheld import Withheld
from rankcut.sections.decision.exhibits.alerts import alert_tables, timing_lines
from rankcut.sections.decision.metrics import COST_READINGS, RULE_READINGS
from rankcut.sections.decision.metrics.amounts import AMOUNT_CAUGHT
from rankcut.sections.decision.metrics.cost import COST_DIFFERENCE
from rankcut.sections.decision.metrics.ratios import RATIOS, ratio_limit_problems
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.rules import Confusion
from rankcut.sections.metric import Metric, metrics_of
from rankcut.sections.section import Headline, MeasuredSection, Reading, ReviewInputs, Subject
from rankcut.text.messages import how_many, say

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import AnalysisInputs
    from rankcut.tally.passes import Inquiry


COMMON_CASES = 1000


class DecisionSection(MeasuredSection):
    name, title = "decision", "Decision"
    fit_topic = "rates"
    metrics = (*metrics_of(Confusion), AMOUNT_CAUGHT, *RATIOS.values(), COST_DIFFERENCE)
    needs, measures_rules = "a rule", True
    exhibit_names = (
        *("rules", "confusion", "rates", "scenarios", "projections", "net-benefit"),
        *("rates-by-#", "ratios-by-#", "rates-chart-by-#", "carry-over"),
        *("cost-schemes", "grid", "preferred", "costs", "cheapest-thresholds"),
        *("tipping-points", "tipping-inputs", "regrets", "break-even-cost-ratios", "break-even-prevalences"),
        *("preference-map", "cost-curves", "operating-points", "decision-curves"),
        *("savings", "savings-since-change", "unknown-outcomes", "moves", "close-calls", "ranges"),
        *("actions", "actions-in-sample", "group-thresholds", "sql", "costs-by-#", "capacity-chart"),
        *("alerts", "measures", "swaps", "cutoffs", "cutoffs-chart"),
    )

    def analyse(self, study: "AnalysisInputs") -> "Inquiry[SectionResult[Decision]]":
        from rankcut.sections.decision.analysis import analyse
        from rankcut.sections.decision.analysis.alerts import with_alerts

        return with_alerts(study, analyse(study))

    def check(self, config: Config) -> Iterator[Problem]:
        yield from ratio_limit_problems(config)
        for index, limit in enumerate(config.limits):
            if limit.metric == AMOUNT_CAUGHT.key and limit.by:
                yield (
                    ("limits", index, "by"),
                    "does not apply: amount_caught is measured on the whole sample. Remove it.",
                )

    def why_unavailable(self, metric: Metric[Any], config: Config) -> str | None:
        if metric is COST_DIFFERENCE and not config.cost_schemes:
            return "a cost scheme"
        lacking = metric is AMOUNT_CAUGHT and not config.miss_columns
        return "a cost scheme whose loss or false_negative names a column" if lacking else None

    def subjects(self, config: Config) -> list[Subject]:
        return [Subject(rule.model_name, rule.name) for rule in config.rules]

    def readings(self, review: ReviewInputs, metric: Metric[Any], subject: Subject, by: str | None) -> list[Reading]:
        return review.bases[self.name][RULE_READINGS].of(metric, subject.name, subject.action, by)

    def basis(self, review: ReviewInputs, subject: Subject, by: str | None, slice: str | None) -> Any:
        return review.bases[self.name][RULE_READINGS].outcomes(subject.name, subject.action, by)[slice]

    def differences(self, review: ReviewInputs, subject: Subject, other: Subject) -> list[Reading]:
        return review.bases[self.name][COST_READINGS].of(subject.name, other.name)

    def bands(self, record: Decision) -> Iterable[BandTable]:
        from rankcut.sections.decision.withholding import bands

        return bands(record)

    def withhold(self, result: SectionResult[Decision], withheld: Withheld) -> SectionResult[Decision]:
        from rankcut.sections.decision.withholding import withhold

        return withhold(super().withhold(result, withheld), withheld)

    def withholds(self, review: ReviewInputs, metric: Metric[Any]) -> Callable[[Subject, Reading], bool]:
        of_slices, slices = super().withholds(review, metric), review.results.decision.slices
        against_withheld = {
            each.by for each in slices if each.is_reference and each.withheld and metric in RATIOS.values()
        }
        return lambda subject, reading: reading.by in against_withheld or of_slices(subject, reading)

    def headlines(self, results: "Results", other: "Results") -> Iterator[tuple[Headline, float | None]]:
        for rule in results.decision.rules:
            if not rule.baseline:
                yield from self.headline_metrics(rule.name, rule.expected_rates)
        populations = {scenario.name: scenario.population for scenario in other.decision.scenarios}
        for cell in results.decision.cells if results.decision.costs_hold else ():
            # Costs in other units are never set side by side, and those for other populations only on a common one.
            same_population = populations.get(cell.scenario, cell.population) == cell.population
            cases = cell.population if same_population else COMMON_CASES
            subject = f"{cell.scenario}, {cell.cost_scheme}"
            measure = say("Cost of the preferred rule for {number}", number=how_many(cases, "case"))
            yield Headline(self.name, subject, measure, "cost", cell.unit), cell.cost * (cases / cell.population)

    def alerts(self, results: "Results") -> Iterable[Alert]:
        return timing_lines(results.decision.alerts, results.decision.champion)

    def is_shown(self, results: "Results") -> bool:
        return not results.lacks_outcomes

    def variables(self, results: "Results") -> dict[str, Any]:
        return super().variables(results) | {"has_model_without_rule": results.decision.has_model_without_rule}

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        from rankcut.sections.decision.exhibits.front import evidence

        return [*evidence(results.decision), Evidence("alerts", BEHIND_ADVICE)]

    def tables(self, results: "Results") -> Iterator[Table]:
        from rankcut.sections.decision.exhibits import (
            champion_tables,
            cost_tables,
            cutoffs,
            doubt_tables,
            policy_tables,
            rule_tables,
            tipping_tables,
        )

        yield from rule_tables.tables(results.decision, breached_slices(results.limits, of_rules=True))
        yield from cost_tables.tables(results.decision)
        yield from tipping_tables.tables(results.decision)
        yield from doubt_tables.tables(results.decision)
        yield from champion_tables.tables(results.decision)
        yield from alert_tables(results.decision.alerts)
        yield from policy_tables.tables(results.decision)
        yield from cutoffs.tables(results.decision)

    def figures(self, results: "Results", palette: Palette) -> Iterable[Figure]:
        from rankcut.sections.decision.exhibits import cutoffs
        from rankcut.sections.decision.exhibits.figures import figures

        yield from figures(results.decision, palette, results.has_finding("rates"))
        yield from cutoffs.figures(results.decision, palette)
