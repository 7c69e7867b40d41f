"""Whether a cell's choice holds across the ranges stated for its prevalence and its prices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.decision.analysis.costs.tipping import TippingSearch, prevalence_grid
from rankcut.sections.decision.records.costs import InputChange, WorstCase
from rankcut.stats.tolerance import RELATIVE

RANGES = MethodDeclaration(
    name="Ranges",
    formula="A cell uses each range's midpoint. The choice holds when the preferred rule is no dearer than any other "
    "at every corner of the ranges and, where a queue may fill, along a fine grid of the prevalences between.",
    limits="Thresholds stay where they are, sampling error is left out, and no value in a range counts as likelier.",
)


def across_ranges(search: TippingSearch, tips: Sequence[InputChange]) -> dict[str, Any]:
    """The further fields of a cell that has a range. `tips` are its tipping points."""
    cell, names = search.cell, [search.leader, *search.rivals]
    scenario, scheme = cell.scenario, cell.prices.scheme
    ends = {each.key: each.between for each in scheme.ranges} | {"prevalence": scenario.prevalence_range}
    if not any(ends.values()):
        return {}
    low, high = scenario.prevalence_range or (scenario.prevalence, scenario.prevalence)
    grid, corners = prevalence_grid(scenario), scheme.corners()
    prevalences = grid[(grid >= low) & (grid <= high)]
    amounts = cell.work.shares_at(names, prevalences) * scenario.weights(prevalences)[:, None, None]
    tables = np.array([cell.prices.table_of(corner) for corner in corners])
    totals, gross = (np.einsum("praf,caf->cpr", amounts, each) for each in (tables, abs(tables)))
    excess = totals[..., :1] - totals
    excess[excess <= RELATIVE * np.maximum(gross, gross[..., :1])] = 0.0
    corner, place, rival = np.unravel_index(excess.argmax(), excess.shape)
    regret = float(excess.max())
    values = {"prevalence": float(prevalences[place])} if scenario.prevalence_range else {}
    values |= {each.key: each.value for each in corners[corner] if each.between}
    inside = [tip for tip in tips if (span := ends.get(tip.quantity)) and span[0] < tip.value < span[1]]
    return {
        "holds_across_ranges": not regret,
        "regret_across_ranges": regret,
        "changes_in_ranges": inside if regret else [],
        "worst_in_ranges": WorstCase(values=values, cheapest=names[rival]) if regret else None,
    }
