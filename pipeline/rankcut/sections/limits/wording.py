"""A limit's finding in words."""

import math
from dataclasses import dataclass
from typing import Any

from rankcut.config.limits import LimitConfig
from rankcut.sections.limits.verdict import LimitVerdict, is_past
from rankcut.sections.metric import Metric
from rankcut.sections.section import Reading, Subject
from rankcut.text.spelling import clear_of, counted, quoted, significant, stated

COULD_BE_NOISE = " This is an estimate, so the breach is likely but not certain."


@dataclass(frozen=True)
class LimitWording:
    """Words the findings of one limit on one model or rule."""

    limit: LimitConfig
    metric: Metric[Any]
    subject: Subject
    slices: int  # the number that its intervals are widened for

    def statement(self, reading: Reading, verdict: LimitVerdict) -> str:
        subject, estimate = self._subject(reading), reading.estimate
        if estimate.infinite and not estimate.interval_at:
            return f"{subject} is infinite, {self._past(verdict.status)}. {estimate.reason}"
        if (number := math.inf if estimate.infinite else estimate.value) is None:
            return f"{subject} is not assessed. {estimate.reason}"
        value = self._number(number, reading)
        if verdict.interval and self.metric.is_p_value:
            adjusted = self._number(verdict.interval[1], reading)
            evidence = f"allowing for {counted(self.slices, 'test')}, it is {adjusted}."
        elif verdict.interval:
            low, high = (self._number(end, reading) for end in verdict.interval)
            evidence = f"the likely range is {low} to {high}."
        else:
            evidence = f"it has no interval. {estimate.reason}" if estimate.reason else ""
        if verdict.status == "not_assessed":
            return f"{subject} is not assessed. Its estimate of {value} settles nothing: {evidence}"
        finding, lead_in = self._finding(number, verdict)
        closing = f" {lead_in}: {evidence}" if lead_in else f" {evidence[:1].upper()}{evidence[1:]}"
        if verdict.could_be_noise and not lead_in:  # the range is left to the table of limits
            closing = COULD_BE_NOISE + (closing if self.metric.is_p_value else "")
        if estimate.infinite:
            return f"{subject} is infinite, {finding}. {estimate.reason}{closing}"
        return f"{subject} is {value}, {finding}.{closing}".rstrip()

    def without_figures(self, reading: Reading, verdict: LimitVerdict) -> str:
        """The finding for a value that is withheld."""
        if verdict.status in ("red", "amber"):
            finding = f"{'may be' if self.limit.trigger == 'possible' and verdict.could_be_noise else 'is'} "
            finding += self._past(verdict.status)
        else:
            finding = "counts as no breach" if verdict.status == "green" else "is not assessed"
        noise = COULD_BE_NOISE if verdict.could_be_noise else ""
        return f"{self._subject(reading)} {finding}.{noise} Its value is withheld for privacy."

    def _finding(self, value: float, verdict: LimitVerdict) -> tuple[str, str]:
        """Where the value lies, and what introduces the interval if that changes the picture."""
        levels = {"red": self.limit.red, "amber": self.limit.amber}
        passed = [
            colour
            for colour, level in levels.items()
            if level is not None and is_past((value, value), level, self.metric, wholly=True)
        ]
        if verdict.status == "amber" and "red" in passed:
            return self._past("red"), "Only the amber breach is certain, so it counts as amber"
        if verdict.status in passed:
            return self._past(verdict.status), ""
        if verdict.status != "green":
            return f"but may be {self._past(verdict.status)}", "The sample does not rule that out"
        if passed:
            return self._past(passed[0]), "That is not certain, so it counts as no breach"
        return "within its limits", ""

    def _subject(self, reading: Reading) -> str:
        text = f"{reading.title(self.metric)} of {quoted(self.subject.name)}"
        if self.subject.action:
            text += f" at {quoted(self.subject.action)} or stronger"
        if self.limit.versus:
            text += f" less that of {quoted(self.limit.versus)}"
        if reading.cell:
            text += f" in {quoted(reading.cell.scenario)} under {quoted(reading.cell.cost_scheme)}"
        if reading.slice is not None:
            text += f" in {reading.slice}" if reading.is_period else f" for {reading.by} {quoted(reading.slice)}"
        if reading.small:
            text += " (a small slice)"
        return f"{text}, cross-validated," if reading.cross_validated else text

    def _past(self, colour: str) -> str:
        level = self.limit.red if colour == "red" else self.limit.amber
        assert level is not None
        limit = f"the {colour} limit of {stated(level)}"
        if self.metric.bad == "far":
            return f"further from {stated(self.metric.ideal)} than {limit}"
        if self.metric.bad == "ratio":
            return f"outside {limit} (or {significant(1 / level)})"
        return f"{'below' if self.metric.bad == 'low' else 'above'} {limit}"

    def _number(self, value: float, reading: Reading) -> str:
        if math.isinf(value):
            return "infinity"
        if self.metric.is_p_value and 0 < value < 0.0005:
            return significant(value)
        levels = [level for level in (self.limit.amber, self.limit.red) if level is not None]
        bounds = [bound for level in levels for bound in self.metric.allowed(level)]
        text = clear_of(value, bounds, 0 if reading.cell and abs(value) >= 100 else 3)
        return f"{text} {reading.cell.unit}" if reading.cell else text
