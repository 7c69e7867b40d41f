"""What the decision section gives the first page's lines on fitness, and the brief."""

from collections.abc import Collection, Iterator

from rankcut.exhibits import slices
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_ADVICE, BEHIND_FINDING, Evidence, FitLine, FitStatus, Focus
from rankcut.exhibits.table import cited
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.rules import CarryOver
from rankcut.text.spelling import apart, fixed, quoted

LABEL, CARRY_OVER = "Catch rate", "rates-carry-over"


def fit_line(decision: Decision, focus: Focus, fell_since_last: Collection[str]) -> FitLine | None:
    """What the rule in use catches, and whether that has held. Without one, only a change is worth a line."""
    changed = [test for test in decision.carry_over if test.status == "contradicted"]
    changed.sort(key=lambda test: (test.rule != focus.rule, -abs(test.change or 0)))
    rule = next((rule for rule in decision.rules if rule.name == focus.rule and rule.model), None)
    if changed:
        first = changed[0]
        text = _change(first) + (" Other rates changed too." if changed[1:] else "")
        text += " So these rates cannot be assumed to carry over."
        status: FitStatus = "concern" if focus.rule in (None, first.rule) else "watch"
        return FitLine(LABEL, status, text, cited(changed), [CARRY_OVER])
    rates = rule.expected_rates if rule else None
    if not rule or not rates or rates.sensitivity is None or rates.specificity is None:
        return None
    caught, alarms = _of_100(rates.sensitivity), _of_100(1 - rates.specificity)
    text = f"It {'is stated to catch' if rule.method == 'stated' else 'catches'} {caught} of 100 events"
    if (before := focus.last_time.get((rule.name, "Sensitivity"))) is not None:
        text += f" ({_of_100(before)} last time)"
    text += f", and flags {alarms} of 100 non-events."
    if rule.name in fell_since_last:
        return FitLine(LABEL, "concern", f"{text} It catches clearly fewer than last time.", rule.assumptions)
    tests = [test for test in decision.carry_over if test.rule == rule.name]
    if tests and all(test.status == "checked" for test in tests):
        return FitLine(LABEL, "no_finding", f"{text} Both held in every period.", cited(tests))
    if any(test.change is not None for test in tests):
        return FitLine(LABEL, "unsettled", f"{text} No change is proven, nor ruled out.", cited(tests))
    return FitLine(LABEL, "not_tested", text, rule.assumptions)


def _of_100(share: float, other: float = -1.0) -> str:
    """With the decimals that tell it from none, from all and from the `other` share."""
    return fixed(100 * share, min(max(apart(100 * share, bound, 0) for bound in (0, 100, 100 * other)), 4))


def _change(test: CarryOver) -> str:
    if test.withheld:
        return f"The {test.rate} of {quoted(test.rule)} changed by {test.later}. The rates are withheld for privacy."
    assert test.earlier_rate is not None and test.later_rate is not None
    verb, noun, earlier, later = "caught", "events", test.earlier_rate, test.later_rate
    if test.rate == "specificity":
        verb, noun, earlier, later = "flagged", "non-events", 1 - earlier, 1 - later
    return (
        f"{quoted(test.rule)} {verb} {_of_100(later, earlier)} of 100 {noun} in {test.later}, "
        f"{'down' if later < earlier else 'up'} from {_of_100(earlier, later)} in {test.earlier}."
    )


def evidence(decision: Decision) -> Iterator[Evidence]:
    action = decision.recommendation.action if decision.recommendation else None
    yield Evidence("rates", BACKGROUND if decision.cells else BEHIND_ADVICE)
    yield Evidence("savings" if decision.savings else "costs", BEHIND_ADVICE)
    yield Evidence(
        "savings-since-change",
        BEHIND_FINDING if decision.since_change and decision.since_change.differs else BACKGROUND,
    )
    yield Evidence("swaps", BEHIND_FINDING if action in ("switch", "depends") else BACKGROUND)
    yield Evidence("close-calls", BEHIND_ADVICE if action in (None, "undecided") else BACKGROUND)
    yield Evidence("ranges", BEHIND_ADVICE)
    yield Evidence("tipping-points", BACKGROUND)
    yield Evidence("preference-map", BEHIND_FINDING)
    yield Evidence("cutoffs-chart", BEHIND_FINDING if decision.threshold_moves else BACKGROUND)
    if any(test.status == "contradicted" for test in decision.carry_over):
        yield Evidence(f"rates-chart-by-{slices.number_of(decision.slices)}", BEHIND_FINDING)
