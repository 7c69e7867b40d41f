"""How the calibration section withholds small counts: in its bands, its grades and the findings that quote them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from rankcut.privacy.stretches import SLACK, BandTable
from rankcut.privacy.withheld import Withheld, blanked, without
from rankcut.sections.calibration.records import BackTest, CalibratedModel, Calibration, Grade, Miscalibration

Row = TypeVar("Row", bound=BackTest)
SIZES = ("cases", "rows", "share", "expected", "mean_probability")


def bands(calibration: Calibration) -> Iterator[BandTable]:
    for model in calibration.models:
        yield _of_bins(model)
        if grades := calibration.grades_of(model.name):
            yield _of_grades(model, grades)


def _riskiest_first(rows: Sequence[BackTest]) -> list[tuple[float, float]]:
    return [(row.events or 0, (row.cases or 0) - (row.events or 0)) for row in reversed(rows)]


def _of_bins(model: CalibratedModel) -> BandTable:
    edges = {place: band.lower for place, band in enumerate(reversed(model.bins), 1)}
    return BandTable.of_rows(model.name, _riskiest_first(model.bins), edges)


def _of_grades(model: CalibratedModel, grades: Sequence[Grade]) -> BandTable:
    slices = [(str(model.grade_column), grade.grade) for grade in reversed(grades)]
    return replace(BandTable.of_rows(model.name, _riskiest_first(grades), {}), slices=slices)


def withhold(calibration: Calibration, withheld: Withheld) -> Calibration:
    models, all_grades = [], []
    for model in calibration.models:
        grades = calibration.grades_of(model.name)
        grades = _rows(grades, _of_grades(model, grades), withheld) if grades else []
        if any(grade.cases is None for grade in grades):  # two shares follow from their sum and their squares' sum
            model = without(model, ["grade_concentration"])
        models.append(model.model_copy(update={"bins": _rows(model.bins, _of_bins(model), withheld)}))
        all_grades += grades
    columns = {model.name: model.grade_column for model in models}
    hidden = {(grade.model, columns[grade.model], grade.grade) for grade in all_grades if grade.withheld}

    def finding(found: Miscalibration) -> Miscalibration:
        hides = (found.by, found.value) in withheld.slices or (found.model, found.by, found.value) in hidden
        return without(found, ["observed_to_expected", "chance_from_correlation"]) if hides else found

    def place_in_list(found: Miscalibration) -> tuple[str, ...]:
        """Findings are in order of their gap in events, which would hint at a withheld count. So those go last."""
        return (found.model, found.by or "", found.value or "") if found.observed_to_expected is None else ()

    findings = calibration.findings and sorted(
        (finding(found) for found in calibration.findings if not withheld.is_tiny(found.by, found.value)),
        key=place_in_list,
    )
    return calibration.model_copy(update={"models": models, "grades": all_grades, "findings": findings})


def _rows(rows: Sequence[Row], table: BandTable, withheld: Withheld) -> list[Row]:
    """A withheld row keeps its size, unless the size of one of them is itself small."""
    stretches = withheld.of_model(table.model)
    has_tiny = any(sum(stretches.cases(*row)) < withheld.min_cell - SLACK for row in pairwise(table.borders))
    keep = ("lower", "upper", *(() if has_tiny else SIZES))
    hidden = reversed(stretches.hides_rows(table))
    return [blanked(row, keep) if hides else row for row, hides in zip(rows, hidden, strict=True)]
