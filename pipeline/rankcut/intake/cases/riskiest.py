"""`data.one_case_per`: several predictions for one case, such as the hourly scores of a hospital stay, become one row.

Each column of that row is taken from the row of the case that decides it, so a message can still name a real line.
"""

from dataclasses import dataclass, replace

import polars as pl

from rankcut.intake.batch import SourceColumn, as_text, is_absent
from rankcut.intake.cases.agreement import first_rows, period_names, refuse_differences
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.checks.rows import EXCLUDE, MATCHED, check_batch
from rankcut.intake.plan import ReadPlan, key_of
from rankcut.intake.sources.id_index import IdIndex
from rankcut.intake.sources.loaded import LoadedRows, gathered
from rankcut.intake.values import labels, numbers
from rankcut.records.data import COMBINED
from rankcut.runtime import threads

AGREE = "Segments, weights, clusters and amounts must be the same throughout a case."


@dataclass(frozen=True)
class _Cases:
    first: pl.Series  # for each row, the first row of its case in the source

    def best_rows(self, *ranks: pl.Series) -> pl.Series:
        """For each row, the row of its case with the lowest `ranks`. Nulls come last, and ties go to the first."""
        if not ranks:
            return self.first
        names = [f"rank{index}" for index in range(len(ranks))]
        frame = pl.DataFrame({"case": self.first, **dict(zip(names, ranks, strict=True))}).with_row_index("row")
        best = frame.sort(names, nulls_last=True, maintain_order=True).filter(pl.col("case").is_first_distinct())
        return self.first.clone().scatter(best["case"], best["row"]).gather(self.first)

    def best(self, column: SourceColumn, *ranks: pl.Series) -> SourceColumn:
        """The column, with each row given the value of its case's best row."""
        return gathered(column, self.best_rows(*ranks), column.place)


def one_row_per_case(rows: LoadedRows, plan: ReadPlan, case: str) -> LoadedRows:
    """Each case's earliest row, with each model's riskiest score, and with the event's label if any row has it."""
    data = plan.data
    _check_every_row(rows, plan)
    keys = rows.ids(case)
    if data.missing == "refuse":
        keys.refuse(keys.values.is_null(), f"so the row belongs to no case. Fill it in, {EXCLUDE}")
    rows = rows.filter(keys.values.is_not_null(), f"missing {case}")
    cases = _Cases(first_rows(keys.values.drop_nulls()))
    segments = (name for segment in data.segments for name in segment.columns)
    groups = (part.column for policy in plan.policies for part in policy.grouping)
    fixed = [name for name in (*segments, *groups, data.weight and data.weight.column, data.cluster) if name]
    for name in fixed:
        refuse_differences(rows, name, cases.first, plan, case, AGREE)
    if (known_if := plan.outcome_known_if) and all(map(rows.has, known_if.columns)):
        is_known = rows.meeting(known_if, plan.dates)
        why = f"but data.outcome_known_if holds for only some rows of that {case}. It must hold for all or for none."
        rows.column(case).refuse(is_known != is_known.gather(cases.first), why)

    columns, is_scored = _riskiest_scores(rows, cases, plan)
    if data.label and data.event and rows.has(data.label):
        label = rows.column(data.label, lambda column: as_text(labels.spelled_like(column, str(data.event))))
        columns[data.label] = label = cases.best(label, ~labels.classify(label, data.event)[0])
        is_event = labels.classify(label, data.event)[0]
        for name in sorted({*plan.amounts[True], *plan.amounts[False]} - set(fixed)):
            is_priced = is_event.is_in([event for event, names in plan.amounts.items() if name in names])
            columns[name] = _amount(rows, name, is_priced.fill_null(False), cases, plan, case)

    is_earliest = cases.best_rows(*_time_order(rows, plan)) == pl.int_range(rows.size, eager=True)
    unscored = int((~is_scored & is_scored.gather(cases.best_rows(~is_scored))).sum())
    combined = int((~is_earliest).sum()) - unscored
    left_out = {f"{COMBINED} {case}": combined}
    left_out[f"missing a score, beside scored rows of the same {case}"] = unscored
    return rows.with_columns(columns).filter(is_earliest).counting(left_out)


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


def _riskiest_scores(rows: LoadedRows, cases: _Cases, plan: ReadPlan) -> tuple[dict[str, SourceColumn], pl.Series]:
    """Each model's column for the cases, and which rows every model has scored.

    Only those rows compete, so that all models are judged on the same ones. A case without any keeps its first row,
    whose gap the row checks then count.
    """
    event = str(plan.data.event)
    found = [(model, rows.model_column(model, plan)) for model in plan.models]
    risks = [
        labels.classify(column, event)[0].cast(pl.Int8) if model.flag else column.values.cast(pl.Float64) * model.sign
        for model, column in found
    ]
    is_scored = pl.select(pl.all_horizontal(risk.is_not_null() for risk in risks)).to_series()
    columns = {}
    for (model, column), risk in zip(found, risks, strict=True):
        rank = pl.select(pl.when(is_scored).then(-risk)).to_series()
        columns[key_of(model)] = cases.best(column, rank)
        if model in plan.graded_models:
            columns[model.grade_key] = cases.best(rows.grade_column(model), rank)
    for key in [key for key in rows.batches[0] if key.startswith(MATCHED)]:
        columns[key] = cases.best(rows.column(key), ~is_scored)
    return columns, is_scored


def _amount(
    rows: LoadedRows, name: str, is_priced: pl.Series, cases: _Cases, plan: ReadPlan, case: str
) -> SourceColumn:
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
