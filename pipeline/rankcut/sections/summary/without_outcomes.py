"""The summary of a report with no label, which has volumes, flags and drift alone."""

from typing import Any

from rankcut.config import Config
from rankcut.exhibits.table import cited
from rankcut.sections.stability.fitness import drift_verdict
from rankcut.sections.stability.records import FlagRate, InputShares, Psi, Stability
from rankcut.sections.summary.records import Summary
from rankcut.text.messages import how_many
from rankcut.text.spelling import listed, percent, quoted, with_version

MOST_NAMED = 3
NO_OUTCOMES = "No outcomes are known, so this report cannot say how well a model ranks or what its decisions cost."


def summarise_without_outcomes(stability: Stability, config: Config) -> Summary:
    champion = next((rule for rule in config.rules if rule.name == config.champion_rule), None)
    return Summary(
        best_ranked=None,
        lead_is_clear=None,
        disagree=None,
        ranking="No outcomes are known, so no model is ranked.",
        decision="No outcomes are known, so no rule is priced.",
        agreement=NO_OUTCOMES,
        flips=[],
        flags=_flags(stability),
        drift=drift_verdict(stability),
        in_use=with_version(champion.name, champion.model.version if champion.model else None) if champion else None,
    )


def panels_without_outcomes(stability: Stability, most_rules: int, most_moved: int) -> dict[str, Any]:
    """The rows of the first page's two panels."""
    whole = [rate for rate in stability.flags if rate.period is None]
    furthest = {
        (psi.model, "scores"): psi
        for psi in sorted(stability.psi, key=lambda psi: (not psi.small, psi.value or 0))
        if not psi.withheld and (psi.period is None or psi.period != stability.reference)
    }
    moved: list[tuple[tuple[str, str], Psi | InputShares]] = [*furthest.items()]
    moved += [((shares.input, "input"), shares) for shares in stability.input_shares if not shares.withheld]
    moved.sort(key=lambda pair: -(pair[1].value or 0))
    return {
        "flag_rates": [(rate, _latest(rate, stability)) for rate in whole[:most_rules]],
        "flag_rate_count": len(whole),
        "moved": moved[:most_moved],
        "moved_count": len(moved),
        "flags_assume": cited(whole),
        "drift_assumes": cited(record for _, record in moved),
    }


def _latest(rate: FlagRate, stability: Stability) -> FlagRate | None:
    """The same rule in the latest period, if there are several."""
    of_rule = [other for other in stability.flags if other.rule == rate.rule and other.period]
    return of_rule[-1] if len(of_rule) > 1 and not of_rule[-1].withheld else None


def _flags(stability: Stability) -> str:
    whole = [rate for rate in stability.flags if rate.period is None]
    if not whole:
        return "No model has a threshold, so nothing is flagged."
    shares = {rate.rule: rate.share or 0 for rate in whole}  # the whole sample's are never withheld
    cases = how_many(whole[0].cases or 0, "case")
    if len(whole) == 1:
        (rate,), latest = whole, _latest(whole[0], stability)
        text = f"{quoted(rate.rule)} flags {percent(shares[rate.rule])} of the {cases}"
        return f"{text}, and {percent(latest.share or 0)} in {latest.period}." if latest else f"{text}."
    if len(whole) <= MOST_NAMED:
        return (
            f"Of the {cases}, {listed([f'{quoted(rule)} flags {percent(share)}' for rule, share in shares.items()])}."
        )
    low, high = (percent(end(shares.values())) for end in (min, max))
    return f"The {len(whole)} rules flag {low if low == high else f'from {low} to {high}'} of the {cases}."
