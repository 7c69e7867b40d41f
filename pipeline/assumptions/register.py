"""The register of assumptions, derived from the ids that the results cite. Nothing appends to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from pipeline.assumptions.declarations import Declaration
from pipeline.assumptions.settings import Citations
from pipeline.assumptions.tipping import RATES_ID, Tip
from pipeline.results.base import Plain, Record
from pipeline.results.decision import CarryOver
from pipeline.results.report import Assumption
from pipeline.spelling import apart, counted, fixed, percent, quoted, stated

MOST_TIPS = 2  # the decision section tabulates them all


def _records(path: str, node: object) -> Iterator[tuple[str, Record]]:
    if isinstance(node, Record):
        yield path, node
    elif isinstance(node, list):
        for item in node:
            yield from _records(path, item)
    elif isinstance(node, Plain):
        for name, value in node:
            yield from _records(f"{path}.{name}", value)


def register(
    sections: Mapping[str, object], methods: list[Declaration], cites: Citations, tips: list[Tip], held: list[CarryOver]
) -> list[Assumption]:
    """The sample's assumptions first, then the other settings, the methods' and the author's."""
    used_by: dict[str, dict[str, None]] = defaultdict(dict)
    for name, section in sections.items():
        for path, record in _records(name, section):
            for cited in record.assumptions:
                used_by[cited][path] = None
    known = {name: entry for name, entry in cites.entries.items() if name not in cites.authors}
    known |= {premise.id: premise.entry() for method in methods for premise in method.premises}
    assert used_by.keys() <= known.keys(), f"cited but never declared: {used_by.keys() - known.keys()}"
    entries = []
    for name in (name for name in known if name in used_by):
        nearest = sorted((tip for tip in tips if tip.assumption == name), key=lambda tip: tip.distance)[:MOST_TIPS]
        update = {"used_by": list(used_by[name]), "tipping_points": [tip.statement for tip in nearest]}
        entries.append(known[name].model_copy(update=update | (_carry_over(held) if name == RATES_ID else {})))
    return entries + [cites.entries[name] for name in cites.authors]


def _carry_over(tests: list[CarryOver]) -> dict[str, Any]:
    if not tests:
        return {}
    material = f"{stated(100 * tests[0].material_change)} points"
    if failed := [test for test in tests if test.status == "contradicted"]:
        worst = max(failed, key=lambda test: abs(test.change or 0))
        others = f" {counted(len(failed) - 1, 'other rate')} moved too." if len(failed) > 1 else ""
        return {"status": "contradicted", "evidence": _change_in_words(worst) + others}
    if all(test.status == "checked" for test in tests):
        evidence = f"For every measured rule, the intervals exclude a change of {material} between any two periods."
        return {"status": "checked", "evidence": evidence}
    evidence = f"No change of {material} or more between periods is proven, but the periods cannot rule one out."
    return {"evidence": evidence}


def _change_in_words(test: CarryOver) -> str:
    assert test.earlier_rate is not None and test.later_rate is not None and test.interval
    low, high = (fixed(100 * end, apart(100 * end, 0, 1)) for end in test.interval)
    return (
        f"The {test.rate} of {quoted(test.rule)} {'rose' if test.later_rate > test.earlier_rate else 'fell'} from "
        f"{percent(test.earlier_rate)} in {test.earlier} to {percent(test.later_rate)} in {test.later} "
        f"({low} to {high} points, allowing for the number of comparisons)."
    )
