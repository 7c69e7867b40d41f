"""The rates that follow from a confusion matrix."""

from collections.abc import Callable
from typing import Any

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import PERCENT
from rankcut.sections.decision.metrics import OUTCOMES, Outcome, Outcomes
from rankcut.sections.metric import Estimate, Metric
from rankcut.text.messages import say

NO_FLAGS = "No {case} is flagged."
RATES = MethodDeclaration(
    name="Rates and their intervals",
    formula="Sensitivity = caught / {events}. Specificity = correct passes / {non_events}. Precision = caught / "
    "flagged. Accuracy = (caught + correct passes) / {cases}. Intervals are Wilson's. With sampling weights or "
    "clusters, the sample size in them is the number of independent {cases} that would give the same variance. "
    "Clusters also bring Student's t, on their effective number less one.",
    reference="Wilson (1927), Journal of the American Statistical Association 22, 209–212.",
    limits="For a threshold chosen on these rows, the in-sample intervals do not allow for the choosing. The "
    "cross-validated ones do: each holds Wilson's interval around both rates.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def rate(
    key: str,
    title: str,
    hits: tuple[Outcome, ...],
    among: tuple[Outcome, ...],
    if_empty: str = "There are no {cases}.",
    **options: Any,
) -> Metric[Outcomes]:
    """Declare the share that the outcomes `hits` have `among` some outcomes. Unless it says so, low is bad."""
    defaults: dict[str, Any] = {"methods": (RATES,), "format": PERCENT, "bad": "low"}
    return Metric(
        key=key, title=title, estimate=lambda outcomes: outcomes.share(hits, among, say(if_empty)), **defaults | options
    )


def _paired(hits: tuple[Outcome, ...], among: tuple[Outcome, ...]) -> Callable[[Any, Any], Estimate]:
    return lambda outcomes, other: outcomes.share_less(other, hits, among)


SENSITIVITY = rate(
    "sensitivity",
    "Sensitivity",
    ("tp",),
    ("tp", "fn"),
    "There are no {events}.",
    headline=True,
    paired=_paired(("tp",), ("tp", "fn")),
)
SPECIFICITY = rate(
    "specificity",
    "Specificity",
    ("tn",),
    ("fp", "tn"),
    "There are no {non_events}.",
    headline=True,
    paired=_paired(("tn",), ("fp", "tn")),
)
PRECISION = rate("precision", "Precision", ("tp",), ("tp", "fp"), NO_FLAGS)
ACCURACY = rate("accuracy", "Accuracy", ("tp", "tn"), OUTCOMES)
FLAG_RATE = rate(
    "flag_rate", "Flag rate", ("tp", "fp"), OUTCOMES, bad="high", heading="Share flagged", needs_outcomes=False
)
