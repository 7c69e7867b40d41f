"""Each model's calibration in the reference sample."""

from dataclasses import replace

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.calibration.analysis import score_calibration
from rankcut.sections.calibration.records import Calibration, ReferenceCalibration
from rankcut.tally.passes import Scope, answer, together


def with_reference(
    today: SectionResult[Calibration], reference: Scope, name: str, cites: Citations
) -> SectionResult[Calibration]:
    """Today's result, with the reference sample's calibration beside it if that sample has outcomes."""
    models = today.record.models if True in reference.kinds else []
    scored = answer(together(score_calibration(reference, model.name) for model in models), reference)
    records = [
        ReferenceCalibration(
            assumptions=cite(model.assumptions, cites.reference), model=model.name, sample=name, **found.fields
        )
        for model, found in zip(models, scored, strict=True)
    ]
    return replace(today, record=today.record.model_copy(update={"reference": records}))
