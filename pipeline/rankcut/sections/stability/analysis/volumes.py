"""Each period's volume and event rate, and what each rule flags among all the rows."""

from collections.abc import Mapping

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.records.base import as_count
from rankcut.sections.stability.records import FlagRate, PeriodVolume
from rankcut.stats.intervals import wilson
from rankcut.tally.slices import is_small
from rankcut.tally.volumes import LABELLED, Volume
from rankcut.text.messages import say


def period_volume(period: str, volume: Volume, period_ids: list[str], cites: Citations) -> PeriodVolume:
    rate = volume.event_rate
    return PeriodVolume(
        assumptions=cite(cites.sample, cites.variance, period_ids),
        undefined={}
        if rate
        else dict.fromkeys(["event_rate", "interval"], say("No row of this period has an outcome.")),
        period=period,
        rows=volume.pooled().rows,
        events=volume.rows(True),
        small=bool(rate) and is_small(min(volume.by_kind[kind].effective_size for kind in LABELLED)),
        event_rate=rate[0] if rate else None,
        interval=wilson(*rate) if rate else None,
        immature=volume.rows("immature"),
        no_outcome=volume.rows("no_outcome"),
    )


def flag_rates(config: Config, whole: Volume, periods: Mapping[str, Volume], cites: Citations) -> list[FlagRate]:
    by = config.data.period.column if config.data and config.data.period else None
    pooled = [(None, whole.pooled()), *((period, volume.pooled()) for period, volume in periods.items())]
    records: list[FlagRate] = []
    for rule in (rule for rule in config.rules if rule.name in whole.rules):
        for period, rows in pooled:
            share, size = rows.flag_rate(rule.name)
            ids = cite(cites.of_rule(rule), cites.variance, cites.slices[by] if period and by else [])
            records.append(
                FlagRate(
                    assumptions=ids,
                    rule=rule.name,
                    model=rule.model_name,
                    period=period,
                    rows=rows.rows,
                    cases=as_count(rows.weight),
                    flagged=as_count(rows.flagged(rule.name)),
                    share=share,
                    interval=wilson(share, size),
                )
            )
    return records
