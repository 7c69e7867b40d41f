"""`data.one_case_per`: several predictions for one case, such as the hourly scores of a hospital stay, become one row.

Each column of that row is taken from the row of the case that decides it, so a message can still name a real line.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from rankcut.config import Config
from rankcut.config.schema import ModelConfig
from rankcut.intake.batch import SourceColumn, as_text, is_absent
from rankcut.intake.cases.agreement import Cases, first_rows, period_names, refuse_differences
from rankcut.intake.cases.timelines import read_row_times, timelines_of
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.checks.rows import EXCLUDE, MATCHED, TIMELINE, check_batch
from rankcut.intake.plan import ReadPlan, key_of
from rankcut.intake.sources.id_index import IdIndex
from rankcut.intake.sources.loaded import LoadedRows, gathered
from rankcut.intake.values import labels, numbers
from rankcut.records.data import COMBINED
from rankcut.runtime import threads
from rankcut.tally.rows import Timelines

AGREE = "Segments, weights, clusters and amounts must be the same throughout a case."


def one_row_per_case(
    rows: LoadedRows, plan: ReadPlan, case: str, config: Config
) -> tuple[LoadedRows, Timelines | None]:
    """Each case's earliest row, with each model's riskiest score, and with the event's label if any row has it.

    With `data.timing`, an event's scores count up to the last useful time, and the judged rows are kept as timelines.
    """
    data = plan.data
    _check_every_row(rows, plan)
    keys = rows.ids(case)
    if data.missing == "refuse":
        keys.refuse(keys.values.is_null(), f"so the row belongs to no case. Fill it in, {EXCLUDE}")
    rows = rows.filter(keys.values.is_not_null(), f"missing {case}")
    cases = Cases.of(keys.values.drop_nulls())
    segments = (name for segment in data.segments for name in segment.columns)
    groups = (part.column for policy in plan.policies for part in policy.grouping)
    fixed = [name for name in (*segments, *groups, data.weight and data.weight.column, data.cluster) if name]
    for name in fixed:
        refuse_differences(rows, name, cases.first, plan, case, AGREE)
    is_known = pl.repeat(True, rows.size, eager=True)
    if (known_if := plan.outcome_known_if) and all(map(rows.has, known_if.columns)):
        is_known = rows.meeting(known_if, plan.dates)
        why = f"but data.outcome_known_if holds for only some rows of that {case}. It must hold for all or for none."
        rows.column(case).refuse(is_known != is_known.gather(cases.first), why)

    columns, is_event, non_event = _outcomes(rows, cases, plan, fixed)
    time_order = _time_order(rows, plan)
    found = {model: rows.model_column(model, plan) for model in plan.models}
    predictions = {m: labels.classify(c, str(data.event))[0] if m.flag else c.values for m, c in found.items()}
    # Only the rows that every model has scored compete, so that all models are judged on the same ones.
    is_scored = pl.select(pl.all_horizontal(values.is_not_null() for values in predictions.values())).to_series()
    competes, timelines = is_scored, None
    if timing := data.timing:
        if plan.maturity and rows.has(plan.maturity.column):
            is_known &= ~time_order[-1].gather(cases.best_rows(*time_order)).fill_null(True)
        times = read_row_times(rows, cases, is_event, is_known, plan)
        found = {model: _where(column, times.at.is_not_null(), None) for model, column in found.items()}
        is_scored &= times.at.is_not_null()
        competes, time_order = is_scored & times.until_last_useful(timing), [*time_order, times.at]
        if plan.is_judged:
            timelines = timelines_of(times, cases, is_scored, {m.name: values for m, values in predictions.items()})
            columns[TIMELINE] = replace(rows.column(case), values=pl.Series(cases.numbers))

    # A case with no scored row keeps its first, whose gap the row checks then count.
    has_score = cases.any(is_scored)
    in_time = cases.any(competes) | ~has_score
    for model, column in found.items():
        rank = pl.select(pl.when(competes).then(predictions[model].cast(pl.Float64) * -model.sign)).to_series()
        columns[key_of(model)] = best = cases.best(column, rank)
        if not in_time.all():
            least_risky = non_event if model.flag else _least_risky(column.values, model, config)
            columns[key_of(model)] = _where(best, in_time, least_risky)
    for key in [key for key in rows.batches[0] if key.startswith(MATCHED)]:
        columns[key] = cases.best(rows.column(key), ~is_scored)

    is_earliest = cases.best_rows(*time_order) == pl.int_range(rows.size, eager=True)
    unscored = int((~is_scored & has_score).sum())
    left_out = {
        f"{COMBINED} {case}": int((~is_earliest).sum()) - unscored,
        f"missing a score{' or time' if timing else ''}, beside scored rows of the same {case}": unscored,
    }
    return rows.with_columns(columns).filter(is_earliest).counting(left_out), timelines


def _outcomes(
    rows: LoadedRows, cases: Cases, plan: ReadPlan, fixed: list[str]
) -> tuple[dict[str, SourceColumn], pl.Series, str | None]:
    """The cases' label and amounts, whether each row's case is an event, and how a non-event is spelled."""
    data = plan.data
    if not (data.label and data.event and rows.has(data.label)):
        return {}, pl.repeat(False, rows.size, eager=True), None
    label = rows.column(data.label, lambda column: labels.spelled_like(column, str(data.event)))
    marks_event, others = labels.classify(label, data.event)
    best = cases.best_rows(~marks_event)
    columns, is_event = {data.label: gathered(label, best, label.place)}, marks_event.gather(best)
    for name in sorted({*plan.amounts[True], *plan.amounts[False]} - set(fixed)):
        is_priced = is_event.is_in([event for event, names in plan.amounts.items() if name in names])
        columns[name] = _amount(rows, name, is_priced.fill_null(False), cases, plan, str(data.one_case_per))
    return columns, is_event.fill_null(False), next((seen.spelling for seen in others.values()), None)


def _where(column: SourceColumn, kept: pl.Series, otherwise: float | str | None) -> SourceColumn:
    other = pl.lit(otherwise, dtype=column.values.dtype)
    return replace(column, values=pl.select(pl.when(kept).then(column.values).otherwise(other)).to_series())


def _least_risky(scores: pl.Series, model: ModelConfig, config: Config) -> float:
    """The score of an event with no row in time: just short of every other, and of every stated threshold."""
    stated = [threshold.fixed for threshold in model.threshold]
    for policy in (policy for policy in config.policies if policy.model == model.name):
        stated += [t for own in (policy.thresholds or {}, *policy.group_thresholds.values()) for t in own.values()]
    stored = scores.drop_nulls().to_numpy()
    lowest = np.min([(stored * model.sign).min(), *(t * model.sign for t in stated if t is not None)])
    with np.errstate(over="ignore"):
        below = np.nextafter(stored.dtype.type(lowest), stored.dtype.type(-np.inf))
    return float(max(below, np.finfo(stored.dtype).min)) * model.sign


def _check_every_row(rows: LoadedRows, plan: ReadPlan) -> None:
    """The usual checks would see only the rows that end up deciding a case."""
    ledger = Ledger()
    for batch_ledger in threads.in_order(lambda batch: check_batch(batch, plan).ledger, rows.batches):
        ledger.add(batch_ledger, plan)
    for model in plan.models:
        if model.flag:
            labels.refuse_third_class(model.flag, str(plan.data.event), list(ledger.flags[model.name].values()))
    if plan.data.id and rows.has(plan.data.id):
        IdIndex(rows.ids(plan.data.id)).refuse_repeats()


def _amount(rows: LoadedRows, name: str, is_priced: pl.Series, cases: Cases, plan: ReadPlan, case: str) -> SourceColumn:
    """The one amount that the rows of each priced case give. Some of them may leave it empty."""
    column = rows.column(name)
    is_given = is_priced & ~is_absent(as_text(column.values), "none", ".", "-")
    given = rows.filter(is_given)
    refuse_differences(given, name, first_rows(cases.first.filter(is_given)), plan, case, AGREE)
    amounts = pl.repeat(None, rows.size, dtype=pl.Float64, eager=True)
    amounts = amounts.scatter(is_given.arg_true(), given.column(name, numbers.to_floats).values)
    return cases.best(replace(column, values=amounts), amounts)


def _time_order(rows: LoadedRows, plan: ReadPlan) -> list[pl.Series]:
    """Ranks that put a case's earliest row first, as far as the period and the outcome window can tell."""
    ranks = []
    if period := plan.data.period:
        ranks.append(rows.column(period.column, lambda column: period_names(column, period)).values)
    if plan.maturity and rows.has(plan.maturity.column):
        ranks.append(rows.column(plan.maturity.column, plan.maturity.is_immature).values)
    return ranks
