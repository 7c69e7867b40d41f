"""Bringing the results.json of an earlier format up to today's. No stored value changes but the version.

A step adds what the later format requires, worked out as the earlier release would have. It never uses today's methods.
"""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


def upgraded(results: Json) -> Json:
    while step := STEPS.get(results["format_version"]):
        step(results)
        results["format_version"] += 1
    return results


def _from_format_1(results: Json) -> None:
    """Format 2 stores the verdicts that format 1 left to whatever drew it."""
    results["report"]["look"]["checks_exhibit_names"] = False
    for pair in results["ranking"]["pairs"]:
        pair["verdict"] = _pair_verdict(pair["p_holm"], results["ranking"]["small"])
    for cell in results["decision"]["cells"]:
        cell["verdict"] = _cell_verdict(cell)
    small = {period["period"]: period["small"] for period in results["stability"]["periods"]}
    for psi in results["stability"]["psi"]:
        psi["small"] = small[psi["period"]]
    for group in results["decision"]["slices"]:
        group["is_reference"] = group["largest"]


def _pair_verdict(p_holm: float | None, small: bool) -> str:
    if p_holm is None or p_holm >= 0.05:
        return "untested" if p_holm is None else "too_close"
    return "small_sample" if small else "clear"


def _cell_verdict(cell: Json) -> str:
    if cell["tied_with"] or cell["runner_up"] is None:
        return "tie" if cell["tied_with"] else "no_rival"
    return {True: "too_close", False: "clear", None: "untested"}[cell["too_close_to_call"]]


def _from_format_2(results: Json) -> None:
    """Whatever format 3 adds has a default that is true of format 2, but for what is filled in here."""
    if comparison := results.get("comparison"):
        comparison["changes"] = list(_changes_since_last_report(comparison))


def _changes_since_last_report(comparison: Json) -> Iterator[Json]:
    """Format 2 named the models and rules that had fallen, and gave the figures among the numbers that moved."""
    tested = {"AUC": ("auc", "auc_falls"), "Sensitivity": ("sensitivity", "catch_rate_falls")}
    for number in comparison["numbers"]:
        metric, falls = tested.get(number["measure"], (None, ""))
        if number["subject"] in comparison.get(falls, ()):
            is_slight = metric == "auc" and number["before"] - number["after"] < 0.02
            yield {
                **{"assumptions": [], "subject": number["subject"], "metric": metric, "against": "last_report"},
                **{"as_of": comparison["as_of"], "before": number["before"], "now": number["after"]},
                "verdict": "slight" if is_slight else "material",
            }


STEPS = {1: _from_format_1, 2: _from_format_2}
