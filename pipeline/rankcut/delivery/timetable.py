"""The config's `schedule`, checked and spelled for each scheduler, and the day on which it next calls for a run."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time

from cronsim import CronSim, CronSimError

from rankcut.config.job import Job
from rankcut.errors import InputError

# cronsim also reads seconds, L, # and steps from a single value, which cron itself does not.
VALUE = r"(\d{1,2}|[A-Za-z]{3})"
TERM = re.compile(rf"{VALUE}|(\*|{VALUE}-{VALUE})(/\d{{1,2}})?")
WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")


@dataclass(frozen=True)
class Timetable:
    fields: list[str]
    times: CronSim

    @property
    def weekdays(self) -> list[int]:
        """Cron takes both 0 and 7 for Sunday."""
        return sorted({day % 7 for day in self.times.weekdays if isinstance(day, int)})

    def for_cron(self) -> str:
        return " ".join(self.fields)

    def for_github(self) -> str:
        """GitHub has no day 7."""
        *rest, weekdays = self.fields
        return " ".join([*rest, ",".join(map(str, self.weekdays)) if "7" in weekdays else weekdays])

    def for_systemd(self) -> list[str]:
        """Given both days of the month and of the week, cron runs on either, and systemd on both: hence two lines."""
        months, days = _listed(self.times.months, 12), _listed(self.times.days, 31)
        clock = f"{_listed(self.times.hours, 24)}:{_listed(self.times.minutes, 60)}:00"
        weekdays = "" if len(self.weekdays) == 7 else ",".join(WEEKDAYS[day] for day in self.weekdays) + " "
        if self.times.day_and:
            return [f"{weekdays}*-{months}-{days} {clock}"]
        return [f"*-{months}-{days} {clock}", f"{weekdays}*-{months}-* {clock}"]


def _listed(values: Iterable[object], all_of_them: int) -> str:
    spelled = sorted(f"{value:02}" for value in values)
    return "*" if len(spelled) == all_of_them else ",".join(spelled)


def timetable(job: Job) -> Timetable:
    text, example = job.config.schedule, '"0 6 1 * *" for 06:00 on the first of each month'
    if text is None:
        raise InputError(f"{job.document.name} has no schedule. Add one, such as schedule: {example}.")
    fields = text.split()
    try:
        if len(fields) != 5:
            raise CronSimError("it needs five fields: minute, hour, day of month, month, day of week")
        for term in ",".join(fields).split(","):
            if not TERM.fullmatch(term):
                raise CronSimError(f"{term!r} is not a value, a range such as 1-5, or a step such as */2")
        return Timetable(fields, CronSim(text, datetime.now()))
    except CronSimError as error:
        reason = str(error).replace("Bad ", "there is no such ")
        raise InputError(f"{job.at('schedule')} is {text!r}, but {reason}. Write, for example, {example}.") from None


def next_run_due(schedule: str, as_of: date, made: date) -> date | None:
    """The first scheduled day after the run's as-of date. None if the schedule never comes round.

    A run that is made on the 1st is often dated the 31st. So if that day is nearer to the as-of date than the one
    before it, and the run was made on or after it, the run was that day's and the following one is due.
    """

    def neighbour(day: date, *, reverse: bool = False) -> date | None:
        found = next(CronSim(schedule, datetime.combine(day, time(23, 59, 59)), reverse=reverse), None)
        return found.date() if found else None

    before, after = neighbour(as_of, reverse=True), neighbour(as_of)
    if before and after and after - as_of < as_of - before and made >= after:
        return neighbour(after)
    return after
