"""How often a rule alerts, and how early."""

from rankcut.records.base import Count, Interval, Record


class RuleAlerts(Record):
    """A rule's alerts among the cases with an outcome, at its own threshold and after the snooze."""

    rule: str
    is_chosen: bool
    """Its threshold was chosen on these rows, so the figures flatter it."""
    alerts: Count
    case_days: float
    per_100_case_days: float | None
    per_100_case_days_interval: Interval | None
    events: Count
    events_in_time: Count
    """Those with an alert in the useful time before the onset."""
    share_in_time: float
    share_in_time_interval: Interval
    median_lead_hours: float | None
    """From the first useful alert to the onset, among the events that are alerted in time."""
    median_lead_hours_interval: Interval | None
