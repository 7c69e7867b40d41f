"""What the ranking says about one model, for "Is it still fit?"."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rankcut.records.fitness import FitFinding, FitStatus
from rankcut.sections.comparison.records import MetricChange
from rankcut.sections.ranking.analysis.falls import AucComparison, against_earlier_samples, between_halves
from rankcut.sections.ranking.records import AucFall, RankedModel, Ranking
from rankcut.stats.changes import CLEAR, MATERIAL_FALL, ChangeVerdict
from rankcut.text.messages import say
from rankcut.text.spelling import apart, day, fixed, quoted, stated

FELL = {
    "validation": "The AUC is {now}, down from {before} at validation.",
    "reference": "The AUC is {now}, down from {before} in the {sample} sample.",
    "last_report": "The AUC is {now}, down from {before} in the last report.",
    "first_report": "The AUC is {now}, down from {before} in the report of {date}.",
    "earlier_periods": "The AUC has averaged {now} since {date}, down from {before} before.",
}
COMPARED = {
    "validation": "The AUC is {now}, against {before} at validation.",
    "reference": "The AUC is {now}, against {before} in the {sample} sample.",
    "last_report": "The AUC is {now}, against {before} in the last report.",
    "earlier_periods": "The AUC has averaged {now} since {date}, against {before} before.",
}


class _Compared(NamedTuple):
    """Today's AUC beside an earlier one: from an earlier report, an earlier sample or the earlier periods."""

    against: str
    before: float
    now: float
    verdict: ChangeVerdict
    assumptions: list[str]
    date: str | None = None  # of the earlier report, or the first of the later periods
    mix_of: str | None = None

    @classmethod
    def of_change(cls, found: MetricChange) -> "_Compared":
        date = day(found.as_of)
        return cls(found.against, found.before, found.now, found.verdict, found.assumptions, date, found.mix_of)

    @classmethod
    def of_fall(cls, fall: AucFall) -> "_Compared":
        verdict: ChangeVerdict = "material" if fall.material else "slight"
        return cls(fall.against, fall.before, fall.now, verdict, fall.assumptions, fall.since, fall.mix_of)

    @classmethod
    def of_comparison(cls, found: AucComparison) -> "_Compared":
        return cls(found.against, found.before.value, found.now.value, found.verdict, found.assumptions, found.since)

    def finding(self, ranking: Ranking, status: FitStatus, remark: str = "") -> FitFinding:
        decimals, is_fall = min(apart(self.before, self.now), 5), status in ("concern", "watch")
        message = (FELL if is_fall else COMPARED)[self.against]
        figures = {"before": fixed(self.before, decimals), "now": fixed(self.now, decimals)}
        sample = quoted(ranking.reference[0].sample) if ranking.reference else None
        text = say(message, date=self.date, sample=sample, **figures)
        return FitFinding(
            assumptions=self.assumptions,
            code=f"auc_since_{self.against}",
            status=status,
            text=f"{text} {remark}".rstrip(),
            covers=["auc_below_reference"] if is_fall and self.against == "reference" else [],
        )


def findings(
    ranking: Ranking, name: str | None, since_reports: Sequence[MetricChange], on_other_cases: Collection[str]
) -> Iterator[FitFinding]:
    """`since_reports` holds the tests of every subject against earlier reports.

    `on_other_cases` names the earlier samples that had outcomes for cases of a kind that have none today.
    """
    model = next((model for model in ranking.models if model.name == name), None)
    if model is None:
        text = say("There is no AUC, which needs scores and outcomes.")
        yield FitFinding(assumptions=[], code="auc", status="not_tested", text=text)
        return
    changes = [change for change in since_reports if change.metric == "auc" and change.subject == name]
    yield from _against_chance(model)
    falls = [_Compared.of_fall(fall) for fall in ranking.falls or () if fall.model == name]
    falls += [_Compared.of_change(change) for change in changes if change.verdict in CLEAR]
    for fall in sorted(falls, key=lambda fall: fall.now - fall.before):
        yield _clear_fall(ranking, model.name, fall, fall.against in on_other_cases)
    if not falls:
        yield _main_comparison(ranking, model, changes)


def _against_chance(model: RankedModel) -> Iterator[FitFinding]:
    low, high = model.auc_interval or (0.0, 1.0)
    if low <= 0.5:
        message = (
            "The AUC is {auc}, below chance." if high < 0.5 else "The AUC is {auc}, and cannot be told from chance."
        )
        text = say(message, auc=fixed(model.auc, 3))
        yield FitFinding(assumptions=model.assumptions, code="chance", status="concern", text=text)


def _clear_fall(ranking: Ranking, name: str, fall: _Compared, is_on_other_cases: bool) -> FitFinding:
    if is_on_other_cases:
        return fall.finding(ranking, "watch", say("The {cases} with no outcome may explain that."))
    if fall.verdict == "slight":
        return fall.finding(ranking, "watch", say("The fall is slight."))
    if fall.mix_of:
        message = "The mix by {segment} moved. Within groups, no material fall is clear."
        return fall.finding(ranking, "watch", say(message, segment=fall.mix_of))
    found = fall.finding(ranking, "concern")
    if fall.against != "earlier_periods":
        return found
    *_, last = (each for each in ranking.slices if each.is_period and each.model == name)
    if last.value != fall.date and last.auc is not None and last.auc < fall.now:  # the average would flatter it
        message = "The AUC averaged {before} before {date}. By {period} it had fallen to {now}."
        figures = {"before": fixed(fall.before, 3), "now": fixed(last.auc, 3)}
        return found.model_copy(update={"text": say(message, date=fall.date, period=last.value, **figures)})
    return found


def _main_comparison(ranking: Ranking, model: RankedModel, changes: Sequence[MetricChange]) -> FitFinding:
    """Where no fall is clear: whether a material one is ruled out. The periods decide only if nothing else can."""
    tested = [_Compared.of_change(change) for change in changes if change.against == "last_report"]
    if ranking.falls is not None:  # format 1 did not look for falls
        tested += map(_Compared.of_comparison, against_earlier_samples(ranking, model.name))
    if not tested and model.name in ranking.followed_over_periods:
        if not (halves := between_halves(ranking, model.name)):
            text = say("The AUC is {auc}. Each period has too few {events} to tell a fall.", auc=fixed(model.auc, 3))
            return FitFinding(assumptions=model.assumptions, code="auc", status="cannot_tell", text=text)
        tested = [_Compared.of_comparison(halves)]
        if any(each.is_period and each.withheld for each in ranking.slices):
            return tested[0].finding(ranking, "cannot_tell", say("Withheld periods are not tested."))
    if not tested:
        text = say("The AUC is {auc}.", auc=fixed(model.auc, 3))
        return FitFinding(assumptions=model.assumptions, code="auc", status="not_tested", text=text)
    if held := [compared for compared in tested if compared.verdict == "ruled_out"]:
        return held[0].finding(ranking, "no_finding", say("It has held up."))
    return tested[0].finding(
        ranking, "cannot_tell", say("The sample cannot rule out a fall of {size}.", size=stated(MATERIAL_FALL))
    )
