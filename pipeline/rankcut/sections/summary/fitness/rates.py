"""Whether a rule's rates have held."""

from collections.abc import Collection

from rankcut.exhibits.table import cited
from rankcut.records.fitness import FitFinding, FitStatus
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.rules import CarryOver
from rankcut.sections.results import Results
from rankcut.sections.section import FitSubject
from rankcut.text.spelling import apart, fixed, quoted


def findings(results: Results, subject: FitSubject) -> list[FitFinding]:
    found = fit_line(results.decision, subject, results.comparison.catch_rate_falls if results.comparison else ())
    return [found or FitFinding(assumptions=[], code="rates", status="not_tested", text="No rate was measured.")]


CARRY_OVER = "rates-carry-over"


def fit_line(decision: Decision, focus: FitSubject, fell_since_last: Collection[str]) -> FitFinding | None:
    """What the rule in use catches, and whether that has held. Without one, only a change is worth a line."""
    changed = [test for test in decision.carry_over if test.status == "contradicted" and test.rule == focus.rule]
    changed.sort(key=lambda test: (test.rule != focus.rule, -abs(test.change or 0)))
    rule = next((rule for rule in decision.rules if rule.name == focus.rule and rule.model), None)
    if changed:
        first = changed[0]
        text = _change(first) + (" Other rates changed too." if changed[1:] else "")
        text += " So these rates cannot be assumed to carry over."
        status: FitStatus = "concern" if focus.rule in (None, first.rule) else "watch"
        return FitFinding(assumptions=cited(changed), code="rates", status=status, text=text, covers=[CARRY_OVER])
    rates = rule.expected_rates if rule else None
    if not rule or not rates or rates.sensitivity is None or rates.specificity is None:
        return None
    caught, alarms = _of_100(rates.sensitivity), _of_100(1 - rates.specificity)
    text = f"It {'is stated to catch' if rule.method == 'stated' else 'catches'} {caught} of 100 events"
    if (before := focus.last_time.get("sensitivity")) is not None:
        text += f" ({_of_100(before)} last time)"
    text += f", and flags {alarms} of 100 non-events."
    if rule.name in fell_since_last:
        return FitFinding(
            assumptions=rule.assumptions,
            code="rates",
            status="concern",
            text=f"{text} It catches clearly fewer than last time.",
        )
    tests = [test for test in decision.carry_over if test.rule == rule.name]
    if tests and all(test.status == "checked" for test in tests):
        return FitFinding(
            assumptions=cited(tests), code="rates", status="no_finding", text=f"{text} Both held in every period."
        )
    if any(test.change is not None for test in tests):
        return FitFinding(
            assumptions=cited(tests),
            code="rates",
            status="cannot_tell",
            text=f"{text} No change is proven, nor ruled out.",
        )
    return FitFinding(assumptions=rule.assumptions, code="rates", status="not_tested", text=text)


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
