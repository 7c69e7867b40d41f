"""The table of each model's rating grades."""

from collections.abc import Iterator

from rankcut.exhibits.formats import COUNT, PERCENT
from rankcut.exhibits.table import Abridge, Column, Table, grouped, joined
from rankcut.sections.calibration.exhibits.tables import BACK_TEST
from rankcut.sections.calibration.records import CalibratedModel, Calibration, Grade
from rankcut.text.spelling import counted, fixed, listed, quoted

MOST_GRADES = 40


def grade_tables(calibration: Calibration) -> Iterator[Table]:
    models = {model.name: model for model in calibration.models}
    for number, (name, grades) in enumerate(grouped(calibration.grades, "model").items(), 1):
        model = models[name]
        total = joined(model.grade_total, grade="All grades", share=1.0, inverted=None, rows=_total_rows(grades))
        yield Table(
            f"grades-{number}",
            f"Rating grades of {quoted(name)}",
            [*grades, total],
            [
                Column("Grade", lambda g: g.grade + ("\N{NO-BREAK SPACE}‡" if g.inverted else ""), in_full=False),
                Column("Grade", "grade", on_page=False),
                Column("Rows", "rows", COUNT, on_page=False),
                Column("Share", "share", PERCENT),
                *BACK_TEST,
                Column("Inverted", lambda g: {True: "yes", False: "no"}.get(g.inverted), on_page=False),
            ],
            subtitle=_subtitle(model, grades),
            notes=[
                "A small p means that the predicted risk is too low, or too high. A grade's finding needs a p below 5% "
                "shared among both tails of all the grades.",
                *(["‡ An inversion: its event rate is below the previous grade's."] if model.grade_inversions else []),
            ],
            cites=grades,
            tone=lambda g: "strong" if g.inverted is None else "",
            abridge=Abridge(
                MOST_GRADES, lambda g: -(g.inverted is None or bool(g.finding)), "first those with a finding"
            ),
        )


def _total_rows(grades: list[Grade]) -> int | None:
    rows = [grade.rows for grade in grades if grade.rows is not None]
    return sum(rows) if len(rows) == len(grades) else None


def _subtitle(model: CalibratedModel, grades: list[Grade]) -> str:
    inverted = [quoted(grade.grade) for grade in grades if grade.inverted]
    inversions = f"{counted(len(inverted), 'inversion')}, at {listed(inverted)}" if inverted else "no inversion"
    concentration = "withheld"
    if model.grade_concentration is not None:
        concentration = (
            f"{fixed(model.grade_concentration, 3)}, where equal shares would give {fixed(1 / len(grades), 3)}"
        )
    grades_in_words = counted(len(grades), "grade")
    return f"{grades_in_words} in order of predicted risk, with {inversions}. Concentration is {concentration}."
