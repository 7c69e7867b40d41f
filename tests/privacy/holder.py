"""What someone who holds the scores can work out from a report on one model, with unweighted rows and no ties.

Rows are numbered from the riskiest, which is 0. Every function returns the rows that must be events.
"""

from itertools import combinations, pairwise

import numpy as np


def widest_gaps(ks, events, non_events):
    """Each number of cases flagged, and of events among them, whose gap could be stored as this KS."""
    decimals = max(len(np.format_float_positional(ks).partition(".")[2]), 2)
    caught, alarms = np.ogrid[: events + 1, : non_events + 1]
    fits = abs(caught / events - alarms / non_events - ks) <= 0.5 * 10.0**-decimals + 1e-12
    return [(a + b, a) for a, b in np.argwhere(fits).tolist()]


def running_counts(results, scores):
    """The events among the k riskiest cases, for each k at which some curve, table or rule gives them."""
    (model,), decision, cases, events = results.ranking.models, results.decision, len(scores), results.data.events
    others = cases - events
    of_rates = [*model.roc, *(point for curve in decision.reachable_rates for point in curve.points)]
    of_rates += [(1 - c.specificity, c.sensitivity) for cell in decision.cells for c in cell.cheapest_thresholds]
    found = [(x * others + y * events, y * events) for x, y in of_rates]
    found += [(x * cases, y * events) for x, y in model.gains]
    found += [(recall * events / precision, recall * events) for recall, precision in model.precision_recall]
    found += [(step.flag_rate * cases, step.sensitivity * events) for t in decision.cutoffs for step in t.steps]
    found += [(rule.tp + rule.fp, rule.tp) for rule in decision.rules]
    found += [(each.flagged, each.tp) for each in decision.projections if _is_the_sample(decision, each, results.data)]
    for queue in (queue for queue in decision.queues if queue.rule.startswith(model.name)):
        found += [(a * events + b * others, a * events) for a, b in zip(queue.events, queue.non_events, strict=True)]
    for point in (point for point in decision.net_benefit if point.model == model.name):
        flagged, odds = (scores >= point.threshold).sum(), point.threshold / (1 - point.threshold)
        found.append((flagged, (point.value * cases + flagged * odds) / (1 + odds)))
    bins = model.distribution
    caught = np.cumsum(bins.events[::-1]) * events
    found += [((scores >= edge).sum(), count) for edge, count in zip(bins.edges[-2::-1], caught, strict=True)]
    for table in (*(each.bins for each in results.calibration.models), results.calibration.grades):
        found += np.cumsum([(row.cases, row.events) for row in reversed(table)], axis=0).tolist()
    return {round(k): round(count) for k, count in found if max(abs(k - round(k)), abs(count - round(count))) < 0.01}


def _is_the_sample(decision, projection, data):
    scenario = next(each for each in decision.scenarios if each.name == projection.scenario)
    return scenario.population == data.rows_used and np.isclose(scenario.prevalence * data.rows_used, data.events)


def by_subtraction(counts):
    """Between two known counts, there may be as many events as cases."""
    return {row for a, b in pairwise(sorted(counts)) if counts[b] - counts[a] == b - a for row in range(a, b)}


def from_ks(results):
    """The gap is widest just after an event."""
    gaps = widest_gaps(results.ranking.models[0].ks, results.data.events, results.data.non_events)
    return {flagged - 1 for flagged, _ in gaps} if len(gaps) == 1 else set()


def from_slices(results, rows):
    """With each row's segment and period too. It tries every set of events in a slice that has up to three."""
    found = set()
    for ranked, calibrated in zip(results.ranking.slices, results.calibration.slices, strict=True):
        members = np.flatnonzero(rows[ranked.by].to_numpy() == ranked.value)
        scores, events = rows["s"].to_numpy()[members], ranked.events
        if events and ranked.ks is not None and len(gaps := widest_gaps(ranked.ks, events, len(members) - events)) == 1:
            found.add(members[gaps[0][0] - 1])
        if 0 < events <= 3:
            sets = np.array(list(combinations(range(len(members)), events)))
            above = sets - np.arange(events)  # the non-events that outrank each event
            auc = 1 - above.sum(axis=1) / (events * (len(members) - events))
            brier = ((scores**2).sum() + (1 - 2 * scores[sets]).sum(axis=1)) / len(members)
            fits = np.ones(len(sets), dtype=bool)
            for published, possible in ((ranked.auc, auc), (calibrated.brier, brier)):
                fits &= True if published is None else abs(possible - published) < 1e-12
            found |= set(members[list(set.intersection(*map(set, sets[fits].tolist())))].tolist())
    return found
