"""Whether a rule still catches, wrongly flags and flags as much as it did: over the periods, and since the last report.

It lies in the summary because it draws on both the decision and the stability sections, which never see each other.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.table import cited
from rankcut.records.fitness import ALPHA_PER_RATE_TEST, CARRY_OVER, FitFinding, FitStatus
from rankcut.sections.comparison.records import ComparedMetric
from rankcut.sections.decision.records.rules import CarryOver
from rankcut.sections.results import Results
from rankcut.stats.changes import CLEAR, ChangeVerdict, SampledRate, either_side, flag_rate_change, rate_rise
from rankcut.text.messages import say
from rankcut.text.spelling import percent, percents_apart

RATES_OVER_PERIODS = MethodDeclaration(
    name="A change in a rule's rates over the periods",
    formula="At each date, the periods since are set against those before, with Newcombe's interval. The miss rate and "
    "the false-alarm rate are tested for a rise, and the flag rate of all rows for a change, each at 0.17% shared "
    "among the dates. A change is material at a ratio of 1.5 or, for the first two, at the material change. It is "
    "ruled out when the 95% intervals of the later half of the periods against the earlier exclude both.",
    reference="Newcombe (1998), Statistics in Medicine 17, 873–890.",
    limits="Withheld periods are left out, and periods are taken as independent.",
)
ERROR_METRICS: tuple[ComparedMetric, ...] = ("sensitivity", "specificity")
SINCE_LAST_REPORT = {
    "sensitivity": "It catches {now} of {events}, {way} from {before} in the last report.",
    "specificity": "It flags {now} of {non_events}, {way} from {before} in the last report.",
    "flag_rate": "It flags {now} of {cases}, {way} from {before} in the last report.",
}
OVER_PERIODS = {
    "sensitivity": "It caught {now} of {events} in {later}, {way} from {before} in {earlier}.",
    "specificity": "It flagged {now} of {non_events} in {later}, {way} from {before} in {earlier}.",
    "flag_rate": "It flagged {now} of {cases} in {later}, {way} from {before} in {earlier}.",
}


class _Change(NamedTuple):
    """One rate of the rule, then and now."""

    metric: ComparedMetric
    before: float
    now: float
    verdict: ChangeVerdict
    assumptions: list[str]
    earlier: str | None = None  # with `later`, the periods that were compared. None for the last report.
    later: str | None = None
    surety: float = 0.0  # among the dates of one rate, it orders as z² does

    def finding(self, covers: Sequence[str] = ()) -> FitFinding:
        before, now = (1 - rate if self.metric == "specificity" else rate for rate in (self.before, self.now))
        figures = dict(zip(("before", "now"), percents_apart(before, now), strict=True))
        message = (OVER_PERIODS if self.later else SINCE_LAST_REPORT)[self.metric]
        text = say(
            message, way=say("up" if now > before else "down"), earlier=self.earlier, later=self.later, **figures
        )
        is_material = self.verdict == "material"
        return FitFinding(
            assumptions=self.assumptions,
            code=f"{self.metric}_since_{'earlier_periods' if self.later else 'last_report'}",
            status="concern" if is_material else "watch",
            text=text if is_material else f"{text} {say('That is not material.')}",
            covers=list(covers),
        )


class _Period(NamedTuple):
    name: str
    rate: SampledRate
    weight: float


def findings(results: Results, rule: str | None) -> Iterator[FitFinding]:
    """Unknown or one-sided outcomes give no true rates, so the flag rate alone is then tested."""
    decision = results.decision
    has_outcomes = decision.costs_hold and not results.lacks_outcomes
    tests = [test for test in decision.carry_over if test.rule == rule and has_outcomes]
    contradicted = sorted((t for t in tests if t.status == "contradicted"), key=lambda test: -abs(test.change or 0))
    since_last = [
        _Change(change.metric, change.before, change.now, change.verdict, change.assumptions)
        for change in (results.comparison.changes if results.comparison else ())
        if change.subject == rule and change.metric != "auc"
    ]
    dates = [_error_rate_by_date(results, test) for test in tests if test.status != "contradicted"]
    dates.append(_flag_rate_by_date(results, rule))
    changes = [*since_last, *(_largest(found) for found in dates if found)]
    clear = [change for change in changes if change.verdict in CLEAR]
    yield from map(_contradiction, contradicted)
    yield from (change.finding() for change in sorted(clear, key=lambda change: change.metric == "flag_rate"))
    if not (contradicted or clear):
        halves = [found[(len(found) - 1) // 2] for found in dates if found]
        yield _main_comparison(results, rule, since_last, halves)


def _contradiction(test: CarryOver) -> FitFinding:
    """The decision section has found two periods, or two runs of them, that differ materially."""
    if test.earlier_rate is None or test.later_rate is None:
        text = say(
            "Its {rate} changed by {later}. The rates are withheld for privacy.", rate=test.rate, later=test.later
        )
        code = f"{test.rate}_since_earlier_periods"
        return FitFinding(assumptions=test.assumptions, code=code, status="concern", text=text, covers=[CARRY_OVER])
    rates = test.earlier_rate, test.later_rate
    return _Change(test.rate, *rates, "material", test.assumptions, test.earlier, test.later).finding([CARRY_OVER])


def _error_rate_by_date(results: Results, test: CarryOver) -> list[_Change]:
    periods = []
    for each in results.decision.slices:
        if each.is_period and each.rule == test.rule and (interval := getattr(each, f"{test.rate}_interval")):
            counts = (each.tp, each.fn) if test.rate == "sensitivity" else (each.tn, each.fp)
            rate = SampledRate.of(getattr(each, test.rate), interval)
            periods.append(_Period(each.value, rate, sum(count or 0 for count in counts)))
    return _by_date(test.rate, periods, test.assumptions, test.material_change)


def _flag_rate_by_date(results: Results, rule: str | None) -> list[_Change]:
    records = [flags for flags in results.stability.flags if flags.rule == rule and flags.period]
    periods = [
        _Period(flags.period, SampledRate.of(flags.share, flags.interval), flags.cases)
        for flags in records
        if flags.period and flags.cases and flags.share is not None and flags.interval
    ]
    return _by_date("flag_rate", periods, cited(records))


def _by_date(metric: ComparedMetric, periods: list[_Period], ids: list[str], material: float = 1.0) -> list[_Change]:
    """For each period but the first: it and those after it, against those before."""
    found, rates, weights = [], [period.rate for period in periods], [period.weight for period in periods]
    for start, (before, now) in enumerate(either_side(SampledRate.running_pools, rates, weights), 1):
        earlier, later = _span(periods[:start]), _span(periods[start:])
        alpha = ALPHA_PER_RATE_TEST / (len(periods) - 1)
        if metric == "flag_rate":
            verdict = flag_rate_change(before, now, alpha)
        else:
            verdict = rate_rise(before.complement, now.complement, alpha, material)
        surety = (now.share - before.share) ** 2 / (1 / before.size + 1 / now.size)
        found.append(_Change(metric, before.share, now.share, verdict, ids, earlier, later, surety))
    return found


def _span(periods: Sequence[_Period]) -> str:
    first, last = periods[0].name, periods[-1].name
    return first if first == last else say("{first} to {last}", first=first, last=last)


def _largest(by_date: list[_Change]) -> _Change:
    """The date with the surest change: of the material ones if there are any, and else of the slight ones."""
    return max(by_date, key=lambda change: (change.verdict == "material", change.verdict == "slight", change.surety))


def _main_comparison(
    results: Results, name: str | None, since_last: list[_Change], halves: list[_Change]
) -> FitFinding:
    """Where no change is clear: the rule's rates, and whether a material change in each is ruled out."""
    rule = next((rule for rule in results.decision.rules if rule.name == name), None)
    flags = next((flags for flags in results.stability.flags if flags.rule == name and flags.period is None), None)
    rates = rule.expected_rates if rule and results.decision.costs_hold else None
    if rule and rates and rates.sensitivity is not None and rates.specificity is not None:
        message = "It catches {caught} of {events}, and flags {alarms} of {non_events}."
        if rule.method == "stated":
            message = "It is stated to catch {caught} of {events}, and to flag {alarms} of {non_events}."
        last = next((change.before for change in since_last if change.metric == "sensitivity"), None)
        if last is not None:
            message = "It catches {caught} of {events} ({last} last time), and flags {alarms} of {non_events}."
        caught, alarms = percent(rates.sensitivity), percent(1 - rates.specificity)
        text = say(message, caught=caught, alarms=alarms, last=percent(last or 0))
        metrics, ids = set(ERROR_METRICS), rule.assumptions
    elif flags and flags.share is not None:
        text = say("It flags {share} of all {cases}.", share=percent(flags.share))
        metrics, ids = {"flag_rate"}, flags.assumptions
    else:
        text = say("It has no rule, and so no rates." if name is None else "Its rates were not measured.")
        return FitFinding(assumptions=[], code="rates", status="not_tested", text=text)
    tested = [change for change in since_last if change.metric in metrics]
    is_since_last, tested = bool(tested), tested or [change for change in halves if change.metric in metrics]
    status, remark = _held(results, metrics, tested, is_since_last)
    return FitFinding(
        assumptions=cited(tested) or ids, code="rates", status=status, text=f"{text} {say(remark)}".rstrip()
    )


def _held(
    results: Results, metrics: set[ComparedMetric], tested: list[_Change], is_since_last: bool
) -> tuple[FitStatus, str]:
    if not results.decision.costs_hold:
        remark = "Nobody knows what share of {events} it catches, because some outcomes are missing."
        return "cannot_tell" if tested else "not_tested", remark
    if not tested:
        return "not_tested", ""
    if not is_since_last and any(each.is_period and each.withheld for each in results.decision.slices):
        return "cannot_tell", "Withheld periods are not tested."
    if {change.metric for change in tested if change.verdict == "ruled_out"} != metrics:
        return "cannot_tell", "A material change is not ruled out."
    return "no_finding", "A material worsening is ruled out." if is_since_last else "That has held over time."
