"""The table of each rule's alerts, and the first page's line on them."""

from collections.abc import Iterator, Sequence

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.formats import COUNT, NUMBER, PERCENT
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.decision.records.alerts import RuleAlerts
from rankcut.text.messages import say
from rankcut.text.spelling import counted, percent, quoted, significant

DAYS_FROM_HOURS = 96  # a longer lead reads better in days


def alert_tables(alerts: Sequence[RuleAlerts]) -> Iterator[Table]:
    if not alerts:
        return
    interval, rate = say("95% interval"), say("Alerts per 100 {case}-days")
    in_time, lead = say("{Events} alerted in time"), say("Lead, in hours")
    notes = [say("{An_event} that is flagged only too early counts as caught elsewhere, but not as alerted in time.")]
    if any(each.is_chosen for each in alerts):
        notes.append(say("A threshold that was chosen on these rows is not cross-validated here."))
    yield Table(
        "alerts",
        say("How often each rule alerts, and how early"),
        alerts,
        [
            Column(say("Rule"), "rule"),
            Column(say("Alerts"), "alerts", COUNT),
            Column(say("{Case}-days"), "case_days", NUMBER, on_page=False),
            Column(say("Rate"), "per_100_case_days", NUMBER, over=rate),
            Column(interval, "per_100_case_days_interval", NUMBER.interval, over=rate),
            Column(say("Number"), "events_in_time", COUNT, over=in_time),
            Column(say("Share"), "share_in_time", PERCENT, over=in_time),
            Column(interval, "share_in_time_interval", PERCENT.interval, over=in_time),
            Column(say("Median"), "median_lead_hours", NUMBER, over=lead),
            Column(interval, "median_lead_hours_interval", NUMBER.interval, over=lead),
        ],
        notes=notes,
        abridge=Abridge(12),
    )


def timing_lines(alerts: Sequence[RuleAlerts], champion: str | None) -> Iterator[Alert]:
    """For the rule in use, or the only one. Its catch rate alone would count alerts that come too early to help."""
    for each in (each for each in alerts if each.rule == champion or len(alerts) == 1):
        about = {"rule": quoted(each.rule), "share": percent(each.share_in_time)}
        if (hours := each.median_lead_hours) is None:
            text = say("{rule} alerts in time for {share} of {events}.", **about)
        else:
            lead = counted(hours, "hour") if hours < DAYS_FROM_HOURS else counted(hours / 24, "day")
            text = say("{rule} alerts in time for {share} of {events}, a median {lead} ahead.", lead=lead, **about)
        if each.per_100_case_days is not None:
            text += " " + say("It raises {rate} alerts per 100 {case}-days.", rate=significant(each.per_100_case_days))
        yield Alert(say("Timing"), "plain", text)
