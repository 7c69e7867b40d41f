"""A warning for a sample whose prevalence is far from every scenario's, as it is when non-events were thinned out."""

from collections.abc import Iterator

from rankcut.config import Config
from rankcut.records.base import Notice
from rankcut.stats.tolerance import at_most
from rankcut.text.messages import say
from rankcut.text.spelling import listed, percent

FAR_APART = 3  # a ratio of odds
DEPEND_ON_PREVALENCE = {"precision": "precision", "npv": "NPV", "accuracy": "accuracy", "flag_rate": "flag rate"}


def prevalence_notices(config: Config, sample: float | None) -> Iterator[Notice]:
    """It is given only if the report shows calibration, or has a limit, that holds at the sample's prevalence alone."""
    if sample is None:  # no row has an outcome
        return
    is_calibrated = bool(config.probability_models)
    limited = [name for key, name in DEPEND_ON_PREVALENCE.items() if any(m.metric == key for m in config.limits)]
    stated = sorted({sample if s.prevalence is None else s.prevalence for s in config.scenarios})
    if not (stated and (is_calibrated or limited)):
        return
    if _far_above(sample, stated[-1]) or _far_above(stated[0], sample):
        affected = [say("calibration")] if is_calibrated else []
        affected += [say("the limits on {metrics}", metrics=listed(limited))] if limited else []
        span = " to ".join(dict.fromkeys([percent(stated[0]), percent(stated[-1])]))
        yield Notice(
            code="sample_prevalence_differs",
            section="calibration" if is_calibrated else "limits",
            message=say(
                "{Events} are {share} of the sample, but {span} in the scenarios. The figures for {affected} hold at "
                "the sample's {event} rate only. If rows were sampled by outcome, give their sampling weights in "
                "data.weight.",
                share=percent(sample),
                span=span,
                affected=" and for ".join(affected),
            ),
            warning=True,
        )


def _far_above(share: float, other: float) -> bool:
    """Whether one share's odds are over three times the other's. It is multiplied out, since a share may be 1."""
    return not at_most(share * (1 - other), FAR_APART * other * (1 - share))
