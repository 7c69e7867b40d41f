"""How often the decision's verdicts are wrong, in seeded simulations.

    python -m tests.benchmarks.verdicts [REPEATS [SEED [TEXT]]]

Scores are normal, so every true rate has a closed form. It prints the figures of docs/methods.md, or with TEXT only the
trials whose name holds it.
"""

import json
import sys
from functools import cache, partial
from itertools import count, islice

import numpy as np
import polars as pl
from scipy.stats import norm

from rankcut import intake
from rankcut.assumptions.settings import citations
from rankcut.sections.decision.analysis import analyse
from rankcut.tally.passes import answer
from rankcut.workflow.analysis import study_of
from tests.support import AS_OF, ROOT, from_mapping

DESIGNS = {
    "Independent rows": {},
    "Sampling weights": {"weight": {"column": "weight", "kind": "sampling"}},
    "Clusters of 4": {"cluster": "customer"},
}
PREVALENCE, SHIFT, THRESHOLD, POPULATION = 0.1, 1.6, 1.0, 10_000
SENSITIVITY, FALSE_ALARMS = norm.sf(THRESHOLD - SHIFT), norm.sf(THRESHOLD)
BREAK_EVEN_MISS = (1 - PREVALENCE) * FALSE_ALARMS / (PREVALENCE * SENSITIVITY)  # the rule against flagging nobody
STATED = {"name": "s", "prevalence": PREVALENCE, "population": POPULATION}
RULE = {"name": "m", "score": "s0", "threshold": THRESHOLD}


def draw(rng, design, rows, shifts=(SHIFT,), sigma=0.0):
    """About `rows` rows, with a score `s0`, `s1`, ... for each shift, and log-normal amounts with a mean of 1.

    In a cluster, half the variance of the outcome, of each score and of the log amount belongs to the customer.
    With sampling weights, a row with high noise in its scores is three times as likely to be kept.
    """
    size = 2 * rows if design == "Sampling weights" else rows
    customer, noise = np.arange(size) // 4, rng.normal(size=(len(shifts) + 3, size))
    if design == "Clusters of 4":
        noise = (noise + rng.normal(size=noise.shape)[:, customer]) / np.sqrt(2)
    outcome, of_amount, common, *separate = noise
    y = outcome > norm.isf(PREVALENCE)
    chance = np.where(common > 0, 0.75, 0.25) if design == "Sampling weights" else np.ones(size)
    columns = {"y": y.astype(int), "customer": customer, "weight": 1 / chance, "month": customer % 6}
    columns["amount"] = np.exp(sigma * of_amount - sigma**2 / 2)
    columns |= {f"s{i}": shift * y + 0.8 * common + 0.6 * separate[i] for i, shift in enumerate(shifts)}
    kept = rng.random(size) < chance
    return {name: column[kept] for name, column in columns.items()}


@cache
def job_of(config):
    return from_mapping(json.loads(config), ROOT, AS_OF)


def decision_of(rows, data, **config):
    """The decision section alone, since the rest of a report would take most of the time."""
    data = {"path": "frame", "label": "y", "event": 1, **data}
    job = job_of(json.dumps({"report": {"title": "Simulation"}, "data": data, **config}))
    with intake.read(job, frame=pl.DataFrame(rows)) as read:
        study = study_of(job.config, read.sample, None, None, read.data, citations(job.config, read.data))
        return answer(analyse(study), study.all_rows).record


def decide(rows, design, miss, models=(RULE,), scenarios=(STATED,), **config):
    scheme = {"name": "c", "false_positive": 1, "false_negative": miss}
    config |= {"models": list(models), "scenarios": list(scenarios), "cost_schemes": [scheme]}
    return decision_of(rows, DESIGNS[design], **config)


def clear_at_an_observed_prevalence(rng, design, edge=1.0):
    """A miss costs `edge` times what would make the rule and flagging nobody cost the same."""
    scenario = STATED | {"prevalence": "observed"}
    cell = decide(draw(rng, design, 2000), design, edge * BREAK_EVEN_MISS, scenarios=[scenario]).cells[0]
    return not cell.too_close_to_call


def clear_with_amounts(rng, design, sigma, edge=1.0):
    miss = {"column": "amount", "times": edge * BREAK_EVEN_MISS}
    return not decide(draw(rng, design, 2000, sigma=sigma), design, miss).cells[0].too_close_to_call


def clear_between_rules_with_amounts(rng, design):
    models = [RULE, {"name": "rival", "score": "s1", "threshold": THRESHOLD}]
    rows, miss = draw(rng, design, 2000, shifts=[SHIFT, SHIFT], sigma=2), {"column": "amount", "times": 9}
    cell = decide(rows, design, miss, models).cells[0]
    return cell.preferred in ("m", "rival") and not {"m", "rival"} & {*cell.close_rivals}


def saving_at(threshold, miss):
    return POPULATION * (PREVALENCE * miss * norm.sf(threshold - SHIFT) - (1 - PREVALENCE) * norm.sf(threshold))


def load_at(threshold):
    return POPULATION * (PREVALENCE * norm.sf(threshold - SHIFT) + (1 - PREVALENCE) * norm.sf(threshold))


def full_queues_cost_is_missed(rng, design, last_place):
    """The capacity truly ends at the score `last_place`, and the interval misses the cost of what is worked."""
    cell = decide(draw(rng, design, 2000), design, 9, scenarios=[STATED | {"capacity": load_at(last_place)}]).cells[0]
    low, high = cell.costs[0].interval
    return not low <= POPULATION * PREVALENCE * 9 - saving_at(last_place, 9) <= high


def clear_between_full_queues(rng, design, shift=SHIFT):
    """Both rules flag twice the capacity. With the same shift, the cases that each works are worth the same."""
    models = [RULE, {"name": "rival", "score": "s1", "threshold": THRESHOLD}]
    rows, scenario = draw(rng, design, 2000, shifts=[SHIFT, shift]), STATED | {"capacity": load_at(THRESHOLD) / 2}
    return not decide(rows, design, 9, models, [scenario]).cells[0].too_close_to_call


def clear_win_for_a_threshold_tuned_on_noise(rng, design):
    model = RULE | {"threshold": {"min_cost": {"scenario": "s", "cost_scheme": "c"}}}
    cell = decide(draw(rng, design, 2000, shifts=[0]), design, 9, [model]).cells[0]
    return cell.preferred == "m" and not cell.too_close_to_call


def carry_over_contradicted(rng, design, drift):
    """Over six months, the non-events' scores rise by `drift` in the last two."""
    rows = draw(rng, design, 12_000)
    rows["s0"] = rows["s0"] + drift * (rows["month"] > 3) * (1 - rows["y"])
    rows["month"] = np.array([f"2026-0{month + 1}" for month in range(6)])[rows["month"]]
    data = DESIGNS[design] | {"period": {"column": "month", "every": "month"}}
    tests = decision_of(rows, data, models=[RULE | {"threshold": 2}]).carry_over
    return any(test.status == "contradicted" for test in tests)


def told_to_switch(rng, design, shift, threshold=THRESHOLD):
    """A champion against three challengers. At the champion's threshold their false alarms equal its own."""
    models = [RULE, *({"name": f"m{i}", "score": f"s{i}", "threshold": threshold} for i in (1, 2, 3))]
    rows = draw(rng, design, 3000, shifts=[SHIFT, shift, shift, shift])
    miss = (1 - PREVALENCE) / PREVALENCE * np.exp(SHIFT**2 / 2 - SHIFT * THRESHOLD)  # makes THRESHOLD the cheapest
    return decide(rows, design, float(miss), models, champion="m").recommendation.action == "switch"


def settled_as_promised(rng, design):
    """Whether a close call becomes clear in a new sample with the further events. None if there is no close call.

    The new sample is drawn, by customer, from the first one, so that the observed lead is the true one.
    """
    models = [RULE, {"name": "rival", "score": "s1", "threshold": THRESHOLD}]
    rows = pl.DataFrame(draw(rng, design, 1500, shifts=[SHIFT, SHIFT - 0.15]))
    cell = decide(rows, design, 9, models).cells[0]
    growth = 1 + (cell.events_to_settle or np.inf) / rows["y"].sum()
    if growth > 20:  # a larger sample would only slow the simulation
        return None
    rows = rows if design == "Clusters of 4" else rows.with_columns(customer=pl.int_range(pl.len()))
    customers = rows["customer"].unique().sort().to_numpy()
    drawn = pl.DataFrame({"customer": rng.choice(customers, round(growth * len(customers)))}).with_row_index()
    larger = drawn.join(rows, on="customer").with_columns(customer="index")
    again = decide(larger, design, 9, models).cells[0]
    return again.preferred == cell.preferred and not again.too_close_to_call


ERRORS = {  # each should happen in at most 5% of samples
    "A true tie is called clear, at an observed prevalence": clear_at_an_observed_prevalence,
    "A true tie is called clear, with amounts of σ = 2": partial(clear_with_amounts, sigma=2),
    "The same, between two rules": clear_between_rules_with_amounts,
    "The interval misses the cost of a queue that is twice its capacity": partial(
        full_queues_cost_is_missed, last_place=1.56
    ),
    "The same, when the load just meets the capacity": partial(full_queues_cost_is_missed, last_place=THRESHOLD),
    "A true tie between two full queues is called clear": clear_between_full_queues,
    "A threshold tuned on noise wins clearly": clear_win_for_a_threshold_tuned_on_noise,
    "Steady rates contradict carry-over": partial(carry_over_contradicted, drift=0),
    "Told to switch to one of three equal challengers": partial(told_to_switch, shift=SHIFT),
    "The same, when their thresholds are chosen on the rows": partial(
        told_to_switch, shift=SHIFT, threshold={"min_cost": {"scenario": "s", "cost_scheme": "c"}}
    ),
}
FINDINGS = {  # real effects, which keep a verdict from passing by never being given
    "A miss at 1.6 times break-even is clear, at an observed prevalence": partial(
        clear_at_an_observed_prevalence, edge=1.6
    ),
    "The same with amounts of σ = 1, at a stated prevalence": partial(clear_with_amounts, sigma=1, edge=1.6),
    "False alarms that go from 2.3% to 6.7% contradict carry-over": partial(carry_over_contradicted, drift=0.5),
    "Told to switch, from an AUC of 0.87 to one of 0.94": partial(told_to_switch, shift=2.2),
    "Of two full queues, the one with an AUC of 0.94 is clearly cheaper": partial(clear_between_full_queues, shift=2.2),
    "The events to settle do settle it (80% is promised)": settled_as_promised,
}


def rate(trial, design, repeats, seed=0):
    rng = np.random.default_rng(seed)
    outcomes = (trial(rng, design) for _ in count())
    return float(np.mean(list(islice((outcome for outcome in outcomes if outcome is not None), repeats))))


def main(repeats="300", seed="1", text=""):
    print("| Verdict |", " | ".join(DESIGNS), "|")
    for name, trial in (ERRORS | FINDINGS).items():
        if text in name:
            rates = (rate(trial, design, int(repeats), int(seed)) for design in DESIGNS)
            print(f"| {name} |", " | ".join(f"{share:.1%}" for share in rates), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
