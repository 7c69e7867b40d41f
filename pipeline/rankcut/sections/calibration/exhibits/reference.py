"""The table that sets the reference sample's calibration beside today's."""

from collections.abc import Iterator

from rankcut.exhibits.table import Column, Table, joined
from rankcut.sections.calibration.exhibits.tables import SCORES
from rankcut.sections.calibration.records import Calibration
from rankcut.text.spelling import quoted


def reference_tables(calibration: Calibration) -> Iterator[Table]:
    if not calibration.reference:
        return
    today = {model.name: model for model in calibration.models}
    yield Table(
        "reference-calibration",
        f"Calibration against the sample {quoted(calibration.reference[0].sample)}",
        [
            row
            for then in calibration.reference
            for row in (joined(then, when="Reference"), joined(today[then.model], model=then.model, when="Now"))
        ],
        [Column("Model", "model", on_page=False), Column("Sample", "when"), *SCORES],
        notes=["The Brier score and log loss move with the event rate, so they compare poorly across samples."],
        group=lambda row: row.model,
    )
