"""When a report's next run is due, by its own schedule."""

from datetime import date, datetime, time

from cronsim import CronSim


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
