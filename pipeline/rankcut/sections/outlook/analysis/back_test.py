"""The test of the outlook's assumption: would it have been right about the latest periods that have outcomes?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.privacy.summaries import fewest_for_auc
from rankcut.records.data import SMALL_BELOW
from rankcut.sections.outlook.analysis.forecast import MEASURES, Forecast, ScoreMeaning
from rankcut.sections.outlook.analysis.forecaster import SETTLED, Forecaster
from rankcut.sections.outlook.records import BackTestVerdict, ModelBackTest, OutlookBackTest
from rankcut.stats.intervals import LEVEL
from rankcut.tally.score_cells import CellCounts
from rankcut.tally.sorting import Floats

MOST_PERIODS = 3
MATERIAL_AUC, MATERIAL_RATIO = 0.05, 1.5
METHOD = MethodDeclaration(
    name="Back-test of the outlook",
    formula="Up to three of the latest periods with outcomes, and at most half of them, are held out. The outlook for "
    "each is made from the periods before them all, or from the reference if that gives the scores their meaning. The "
    "assumption is contradicted when an observed {event} rate or AUC lies outside its interval, at 5% shared among "
    "all the tests (Bonferroni). It is checked when none does, and the intervals of some period rule out an error of "
    "0.05 in the AUC and of a factor of 1.5 in the rate.",
    limits="It cannot see a change that began after the last period with outcomes. It tests the scores, not the rules.",
)


@dataclass(frozen=True)
class _Trial:
    period: str
    measure: Literal["event_rate", "auc"]
    forecast: Forecast
    observed: float


def back_test(
    forecasters: Mapping[str, Forecaster], ids: Mapping[str, list[str]], min_group: int
) -> tuple[list[OutlookBackTest], list[ModelBackTest]]:
    """Each test, and each model's verdict. Both arguments are by model."""
    trials = {model: list(_trials(forecaster, min_group)) for model, forecaster in forecasters.items()}
    alpha = LEVEL / max(sum(map(len, trials.values())), 1)
    tests = [
        OutlookBackTest(
            assumptions=ids[model],
            model=model,
            period=trial.period,
            measure=trial.measure,
            expected=trial.forecast.value,
            interval=(low, high),
            observed=trial.observed,
            holds=low - 1e-12 <= trial.observed <= high + 1e-12,
        )
        for model, own in trials.items()
        for trial in own
        for low, high in [trial.forecast.interval(alpha)]
    ]
    return tests, [
        ModelBackTest(assumptions=ids[model], model=model, verdict=_verdict([t for t in tests if t.model == model]))
        for model in trials
    ]


def _trials(forecaster: Forecaster, min_group: int) -> Iterator[_Trial]:
    settled = forecaster.samples.periods.settled

    def labelled_cases(period: str) -> Floats:
        """Of each class."""
        counts = CellCounts(*(part[: len(SETTLED)] for part in forecaster.by_period[period]))
        return ScoreMeaning(counts).cases[:2]

    large = [period for period in settled if period and labelled_cases(period).sum() >= max(SMALL_BELOW, min_group)]
    count = min(MOST_PERIODS, len(large) if forecaster.of_reference else len(large) // 2)
    if not count:
        return
    meaning = forecaster.meaning_in(settled[: settled.index(large[-count])])
    if meaning.cases[:2].min() < SMALL_BELOW / 2:
        return
    for period in large[-count:]:
        target, outcomes = forecaster.held_out(period), forecaster.by_period[period].weight[:2]
        if not meaning.expected(target.to_come.weight).any():
            continue
        rarer = labelled_cases(period).min()
        can_rank = meaning.can_rank(target) and rarer > 0 and rarer >= fewest_for_auc(min_group)
        for measure, statistic in MEASURES.items():
            if measure == "event_rate" or can_rank:
                forecast = forecaster.forecast(meaning, target, measure, statistic)
                yield _Trial(period, measure, forecast, statistic(*outcomes).value)


def _verdict(tests: list[OutlookBackTest]) -> BackTestVerdict:
    if not tests:
        return "not_tested"
    if not all(test.holds for test in tests):
        return "contradicted"
    sharp = [test.period for test in tests if _is_sharp(test)]
    return "checked" if any(sharp.count(period) == len(MEASURES) for period in sharp) else "too_few"


def _is_sharp(test: OutlookBackTest) -> bool:
    """Whether its interval leaves out a change that matters."""
    assert test.interval and test.expected is not None
    (low, high), expected = test.interval, test.expected
    if test.measure == "auc":
        return max(expected - low, high - expected) < MATERIAL_AUC
    return expected / MATERIAL_RATIO < low and high < expected * MATERIAL_RATIO
