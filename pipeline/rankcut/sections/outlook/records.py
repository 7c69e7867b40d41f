"""The outlook's part of results.json."""

from typing import Literal

from rankcut.records.base import Count, Interval, Record, ResultModel

BackTestVerdict = Literal["contradicted", "checked", "too_few", "not_tested"]


class PeriodOutlook(Record):
    """What a period should show for one model once its outcomes are in. No threshold enters it."""

    model: str
    period: str | None
    """Null when the data has no periods. It then covers the rows whose outcomes are to come, and no others."""
    cases: Count | None
    to_come: Count | None
    """Those of its cases whose outcome is still to come. The others count as they turned out."""
    event_rate: float | None
    event_rate_interval: Interval | None
    """For the value that the period will show, as are the other intervals."""
    auc: float | None
    auc_interval: Interval | None
    withheld: bool = False


class RuleOutlook(Record):
    """The events that a rule should turn out to have caught in a period, before any capacity."""

    rule: str
    period: str | None
    flagged: Count | None
    catches: float | None
    catches_interval: Interval | None
    withheld: bool = False


class OutlookBackTest(Record):
    """The outlook for a period whose outcomes are known, made without them, beside what it showed."""

    model: str
    period: str
    measure: Literal["event_rate", "auc"]
    expected: float | None
    interval: Interval | None
    """Widened for the number of back-tests."""
    observed: float | None
    holds: bool
    withheld: bool = False


class ModelBackTest(Record):
    """Whether a model's scores kept their meaning in the latest periods with outcomes."""

    model: str
    verdict: BackTestVerdict
    """`too_few`: no test failed, but a change that matters could have passed."""


class Outlook(ResultModel):
    reference_sample: str | None
    """The sample that gives each score its meaning. Null when the rows with an outcome do."""
    allows_for_unknown: bool
    """Some of those rows never got an outcome, and a like share at each score is left out of the outlook."""
    periods: list[PeriodOutlook]
    rules: list[RuleOutlook]
    back_tests: list[OutlookBackTest]
    models: list[ModelBackTest]
