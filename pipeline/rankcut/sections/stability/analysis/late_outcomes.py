"""The sign that outcomes are still arriving: an event rate that falls away in the latest periods."""

from collections.abc import Iterator, Mapping, Sequence

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Notice
from rankcut.sections.stability.records import EventRateFall
from rankcut.stats.intervals import LEVEL, critical_value
from rankcut.stats.two_rates import ratio_ends
from rankcut.tally.volumes import LABELLED, Volume
from rankcut.text.messages import say
from rankcut.text.spelling import percent

HALF = 0.5
METHOD = MethodDeclaration(
    name="A falling {event} rate",
    formula="Outcomes may be immature when, for some split into earlier and latest periods, the interval of the ratio "
    "of their {event} rates lies wholly below one half. It is widened for the number of splits.",
    reference="Donner and Zou (2012), Statistical Methods in Medical Research 21, 347–359.",
    limits="It cannot tell late outcomes from a real fall in risk, and it misses a shortfall of less than half.",
)

PeriodRate = tuple[float, float, float]  # the event rate, its effective sample size, and the period's weight


def event_rate_fall(periods: Mapping[str, Volume], period_ids: list[str], cites: Citations) -> EventRateFall | None:
    """The clearest fall to under half, if there is one. Periods with no outcome are passed over."""
    found = {name: (*rate, v.pooled(LABELLED).weight) for name, v in periods.items() if (rate := v.event_rate)}
    names, rates = list(found), list(found.values())
    splits = [(_pooled(rates[start:]), _pooled(rates[:start]), names[start]) for start in range(1, len(rates))]
    if not splits:
        return None
    z = critical_value(LEVEL / len(splits))
    highest = [float(ratio_ends(latest, earlier, z)[1]) for latest, earlier, _ in splits]
    if min(highest) >= HALF:
        return None
    latest, earlier, since = splits[highest.index(min(highest))]
    ids = cite(cites.sample, cites.variance, period_ids)
    return EventRateFall(assumptions=ids, since=since, event_rate=latest[0], earlier_event_rate=earlier[0])


def _pooled(periods: Sequence[PeriodRate]) -> tuple[float, float]:
    """Their event rate together, and its effective size: 1 / Σ (the period's share of the weight)² / its size."""
    total = sum(weight for _, _, weight in periods)
    rate = sum(rate * weight for rate, _, weight in periods) / total
    return min(rate, 1.0), 1 / sum((weight / total) ** 2 / size for _, size, weight in periods)


def notices(fall: EventRateFall | None) -> Iterator[Notice]:
    if fall:
        now, then = fall.event_rate, fall.earlier_event_rate
        rates = say("The {event} rate from {since} on is under half of what it was before.", since=fall.since)
        if now is not None and then is not None:
            message = "The {event} rate is {now} from {since} on, against {then} before."
            rates = say(message, now=percent(now), since=fall.since, then=percent(then))
        message = say("{rates} If outcomes are still to come, set data.outcome_window.", rates=rates)
        yield Notice(code="outcomes_may_be_immature", section="stability", message=message, warning=True)
