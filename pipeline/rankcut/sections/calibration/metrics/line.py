"""The calibration intercept and slope. `analysis/fit.py` fits them, since that takes passes over the rows."""

from operator import attrgetter

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.sections.calibration.metrics import CalibrationSums
from rankcut.sections.metric import DISTANCES, UNBOUNDED, Metric

FIT = MethodDeclaration(
    name="Calibration intercept and slope",
    formula="Logistic regressions of the outcome on logit(probability). The intercept is fitted with the slope fixed "
    "at 1, and is above 0 when risk is underestimated. The slope is fitted with the intercept free, and is below 1 "
    "when the probabilities are too extreme. The intervals use the sandwich variance.",
    reference="Cox (1958), Biometrika 45, 562–565; Binder (1983), International Statistical Review 51, 279–292.",
    limits="Nothing is clipped. Rows with a probability of exactly 0 or 1 are left out of both fits, and a notice "
    "counts any whose outcome was thus called impossible.",
)


INTERCEPT: Metric[CalibrationSums] = Metric(
    key="intercept",
    title="Calibration intercept",
    estimate=attrgetter("intercept"),
    methods=(FIT,),
    format=DECIMAL,
    bad="far",
    span=UNBOUNDED,
    heading="Intercept",
)
SLOPE: Metric[CalibrationSums] = Metric(
    key="slope",
    title="Calibration slope",
    estimate=attrgetter("slope"),
    methods=(FIT,),
    format=DECIMAL,
    bad="far",
    ideal=1.0,
    span=DISTANCES,
    heading="Slope",
)
