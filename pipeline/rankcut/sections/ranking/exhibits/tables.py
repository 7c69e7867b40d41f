"""The tables of the ranking section."""

from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.formats import AMOUNT, COUNT, DECIMAL, DIFFERENCE, LEADING, P_VALUE, PERCENT, RATIO, STATED
from rankcut.exhibits.table import Abridge, Column, Null, Table, joined
from rankcut.records.base import Interval
from rankcut.sections.metric_columns import interval_columns, metric_columns
from rankcut.sections.ranking.records import RankedModel, Ranking, RankingMetrics, ReferenceRanking
from rankcut.text import spelling
from rankcut.text.messages import say
from rankcut.text.spelling import quoted

MODEL = attrgetter("model")


def tables(ranking: Ranking, breached: slices.Breached) -> Iterator[Table]:
    if not ranking.models:
        return
    yield from _models(ranking)
    yield from _tests(ranking)
    yield from _against_reference(ranking.reference)
    yield Table(
        "deciles",
        say("{Events} by tenth of the {cases}, riskiest first"),
        [joined(d, model=model.name) for model in ranking.models for d in model.deciles],
        [
            Column("Model", MODEL),
            Column("Tenth", "decile", COUNT),
            Column(say("{Events}"), "events", AMOUNT, on_page=False),
            Column(say("{Event} rate"), "event_rate", PERCENT, spread=True),
            Column("Lift", "lift", RATIO, spread=True),
            Column(say("{Events} so far"), "captured", PERCENT, spread=True),
        ],
        notes=[
            say("Lift is the tenth's {event} rate over the sample's. {Cases} that tie across a border are shared out.")
        ],
        cites=ranking.models,
        across=MODEL,
        most_across=4,
        abridge=Abridge(max(10, 2 * len(ranking.models)), lambda d: d.decile, "the riskiest tenths"),
    )
    for number, by, in_column in slices.by_column(ranking.slices):
        yield Table(
            f"auc-by-{number}",
            f"AUC by {by}",
            in_column,
            [
                *slices.leading_columns(in_column),
                Column("Model", MODEL),
                Column("AUC", "auc", DECIMAL, spread=True),
                Column("95% interval", "auc_interval", DECIMAL.interval, spread=True),
                *metric_columns(RankingMetrics, without=("auc",), on_page=False),
            ],
            notes=slices.small_note(in_column),
            across=MODEL,
            most_across=4,
            abridge=slices.abridged(in_column, breached, 36),
        )


def _models(ranking: Ranking) -> Iterator[Table]:
    up_to = spelling.stated_percent(ranking.models[0].partial_auc.up_to)
    yield Table(
        "auc",
        "How well each model ranks",
        ranking.models,
        [
            Column("Model", "name"),
            Column("AUC", "auc", LEADING),
            Column("Standard error", "auc_se", DECIMAL, on_page=False),
            Column("95% interval", "auc_interval", DECIMAL.interval),
            *metric_columns(RankingMetrics, without=("auc",)),
            Column("Raw", lambda m: m.partial_auc.raw, DECIMAL, over="Partial AUC"),
            Column("Standardised", lambda m: m.partial_auc.standardised, DECIMAL, over="Partial AUC"),
        ],
        notes=[
            f"Partial AUC covers false-positive rates up to {up_to}.",
            say("Average precision holds at the sample's {event} rate only."),
        ],
    )
    if any(model.gini_interval for model in ranking.models):
        yield Table(
            "ranking-intervals",
            "How far each ranking measure could be off",
            ranking.models,
            [
                Column("Model", "name"),
                *interval_columns(RankingMetrics, ranking.models),
                Column("AUC ± 1.96 standard errors", _delong_interval, DECIMAL.interval),
            ],
            notes=["The last column is for tying out with other software. In a small sample it is too narrow."],
        )
    yield Table(
        "pair-counts",
        "The pairs behind each AUC",
        ranking.models,
        [
            Column("Model", "name"),
            Column("Score", "column"),
            Column("Riskier when", "direction"),
            Column("Wins", "wins", COUNT),
            Column("Ties", "ties", COUNT),
            Column("Pairs", "pairs", COUNT),
        ],
        notes=[
            say("A pair is one {event} and one {non_event}. It is a win if the {event} has the riskier score."),
            "AUC = (wins + ties / 2) / pairs.",
        ],
        on_page=False,
    )


def _delong_interval(model: RankedModel) -> Interval | Null:
    return model.delong_interval or Null(model.undefined["auc_se"])


def _tests(ranking: Ranking) -> Iterator[Table]:
    best = max(ranking.models, key=lambda model: model.auc).name
    yield Table(
        "paired-tests",
        "Are the differences more than noise?",
        ranking.pairs,
        [
            Column("Model A", "a"),
            Column("Model B", "b"),
            Column("AUC, A − B", "difference", DIFFERENCE),
            Column("95% interval", "interval", DIFFERENCE.interval),
            Column("z", "z", RATIO),
            Column("p", "p_value", P_VALUE),
            Column("Adjusted p", "p_holm", P_VALUE),
        ],
        subtitle="DeLong's paired test, two-sided",
        notes=[
            "The adjusted p allows for the number of pairs (Holm).",
            "In a sample this small, a low p is weak evidence."
            if ranking.small
            else say("Below {level} is more than noise.", level=spelling.stated(0.05)),
        ],
        abridge=Abridge(
            max(10, len(ranking.models) - 1), lambda p: best not in (p.a, p.b), "first those with the highest AUC"
        ),
    )
    yield Table(
        "baseline-tests",
        "Against the initial validation",
        ranking.baseline_tests,
        [
            Column("Model", "model"),
            Column("AUC at validation", "baseline_auc", STATED),
            Column("AUC now", "auc", DECIMAL),
            Column("z", "z", RATIO),
            Column("p", "p_value", P_VALUE),
        ],
        notes=["One-sided. This test takes the earlier AUC as exact; the first page allows for its error."],
        on_page=bool(ranking.falls),
    )


def _against_reference(records: list[ReferenceRanking]) -> Iterator[Table]:
    if not records:
        return
    notes = [
        say("The interval and p count the errors of both samples. A finding allows for the other tests of a fall.")
    ]
    if model := records[0].known_by:
        notes.append(
            say("Both samples are cut to the scores of {model} at which outcomes are known.", model=quoted(model))
        )
    yield Table(
        "reference-ranking",
        f"Ranking against the sample {quoted(records[0].sample)}",
        records,
        [
            Column("Model", "model"),
            Column("AUC", "auc", DECIMAL, over="Reference"),
            Column("95% interval", "auc_interval", DECIMAL.interval, over="Reference"),
            Column("Gini", "gini", DECIMAL, over="Reference"),
            Column("KS", "ks", DECIMAL, over="Reference"),
            Column("AUC now", "auc_now", DECIMAL),
            Column("Now less reference", "change", DIFFERENCE, over="Change in AUC"),
            Column("95% interval", "interval", DIFFERENCE.interval, over="Change in AUC"),
            Column("z", "z", RATIO, on_page=False),
            Column("p", "p_value", P_VALUE),
            Column("Finding", lambda record: record.verdict.replace("_", " ")),
        ],
        notes=notes,
    )
