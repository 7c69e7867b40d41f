"""The table that sets the reference sample's ranking beside today's."""

from collections.abc import Iterator

from rankcut.exhibits.formats import DECIMAL, DIFFERENCE, P_VALUE, RATIO
from rankcut.exhibits.table import Column, Table
from rankcut.sections.ranking.records import ReferenceRanking
from rankcut.text.messages import say
from rankcut.text.spelling import quoted


def reference_tables(records: list[ReferenceRanking]) -> Iterator[Table]:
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
