"""The leads that a close call hangs on, and the fields of its cell that say what would settle it."""

import math
from collections.abc import Mapping
from typing import Any

from rankcut.sections.decision.analysis.costs.cells import SchemeCosts
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario
from rankcut.sections.decision.analysis.costs.sampling_error import SamplingError
from rankcut.sections.decision.analysis.costs.settling import Lead, growth_to_settle
from rankcut.sections.decision.records.costs import Cell, Projection
from rankcut.stats.intervals import Z

NO_LEAD = "The lead is 0, or too small for any sample to show"
FITTED = "A threshold that is fitted to the capacity stays at it on any sample"


def what_would_settle(
    cell: Cell, costs: SchemeCosts, scenario: ResolvedScenario, projections: Mapping[str, Projection], events: float
) -> dict[str, Any]:
    """The further fields of a cell that is too close to call. `events` is the number in the sample."""
    assert costs.uncertainty
    best = costs.rules[cell.preferred]
    in_cost = {
        entry.rule: Lead(entry.excess, error)
        for entry in cell.costs
        if entry.rule not in (cell.preferred, *cell.same_as)
        and (error := costs.uncertainty.error_of_excess(costs.rules[entry.rule], best, scenario))
    }
    in_volume = {
        name: _distance(projection, scenario.capacity)
        for name, projection in projections.items()
        if projection.flagged_interval and math.isfinite(scenario.capacity)
    }
    # A feasible rival must be shown to be dearer. One over capacity may instead be shown to be over it.
    rivals = [[in_volume[cell.preferred]]] if cell.preferred in in_volume else []
    for entry in cell.costs:
        if entry.feasible and entry.rule in in_cost:
            rivals.append([in_cost[entry.rule]])
        elif not entry.feasible and entry.rule in in_volume and not costs.rules[entry.rule].record.barred:
            rivals.append([leads[entry.rule] for leads in (in_volume, in_cost) if entry.rule in leads])
    is_fitted = any(costs.rules[name].fitted_to == scenario.name for name in cell.capacity_in_doubt)
    growth = None if cell.tied_with or is_fitted else growth_to_settle(rivals)
    losses = [in_cost[name].expected_loss for name in cell.close_rivals if name in in_cost]
    undefined = dict(cell.undefined)
    if growth is None:
        undefined["events_to_settle"] = FITTED if is_fitted else NO_LEAD
    if not losses:
        undefined["expected_loss"] = "No measured lead in cost is in doubt, and passing a capacity has no price"
    return {
        "events_to_settle": None if growth is None else math.ceil(events * (growth - 1)),
        "expected_loss": max(losses, default=None),
        "undefined": undefined,
    }


def _distance(projection: Projection, capacity: float) -> Lead:
    """From the number flagged to the capacity, with the standard error that the interval's nearer end implies."""
    assert projection.flagged_interval
    end = projection.flagged_interval[1 if projection.within_capacity else 0]
    error = max(abs(end - projection.flagged) / Z, 1e-9 * projection.flagged, 1e-100)
    return Lead(abs(capacity - projection.flagged), SamplingError(error**2, 0.0, 0.0, 0.0))
