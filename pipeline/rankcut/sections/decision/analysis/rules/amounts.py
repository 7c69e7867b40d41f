"""What each rule catches of the amounts that price a miss."""

from dataclasses import replace

from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.metrics.amounts import AMOUNT_CAUGHT, CaughtAmount
from rankcut.sections.decision.records.rules import AmountCaught
from rankcut.tally.flags import Flags
from rankcut.tally.largest import UNSEEN_AMOUNT


def caught_amount(flags: Flags, rule: str, column: str, held_out: Shares | None = None) -> CaughtAmount:
    """The share r = Σ flagged amounts / Σ amounts, and how many events of equal amount it is worth.

    The variance of r is that of the mean of (flagged amount − r × amount), over the squared mean amount. See Cochran
    (1977), Sampling Techniques, chapter 6. The size is r (1 − r) / variance, and at most Kish's size of the amounts.
    As for costs, those include one unseen amount of twice the largest, since a sample usually lacks a heavy tail's end.
    """
    events, flagged, every = flags.side(True), flags.flagged(rule, True, column), flags.every(True, column)
    total = float(every @ events.sums)
    if total <= 0:
        return CaughtAmount(None)
    share = min(float(flagged @ events.sums) / total, 1.0)
    largest = flags.by_class.events.largest[flags.measures.event_amounts.index(column)].overall(
        total / float(events.sums[0])
    )
    squares = float(every @ events.products @ every)
    size = min((total + unseen) ** 2 / (squares + unseen**2) for unseen in (0.0, UNSEEN_AMOUNT * largest))
    deviation = (flagged - share * every) * events.sums[0] / total
    if 0 < share < 1 and (variance := flags.joint.variance_of_means(deviation, 0 * flags.every(False)).events):
        size = min(size, share * (1 - share) / variance)
    caught = CaughtAmount(share, share, max(size, 1.0))
    if held_out is None:
        return caught
    place = flags.measures.place(True, column)
    return replace(caught, share=held_out.flagged(place) / (held_out.flagged(place) + held_out.passed(place)))


def amounts_caught(flags: Flags, rule: str, columns: list[str], held_out: Shares | None = None) -> list[AmountCaught]:
    estimates = {column: AMOUNT_CAUGHT.estimate(caught_amount(flags, rule, column, held_out)) for column in columns}
    return [AmountCaught(column=name, share=found.value, interval=found.interval) for name, found in estimates.items()]
