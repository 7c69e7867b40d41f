"""Prints the tables on limits in docs/methods.md: python -m tests.benchmarks.limits [REPEATS [SEED [DESIGN]]]"""

import sys

from tests.benchmarks.coverage import DESIGNS
from tests.benchmarks.limit_coverage import drift_and_choice_coverage, metric_coverage
from tests.benchmarks.limit_verdicts import gate_passes, monthly_reds


def intervals(design, events, repeats, seed):
    return metric_coverage(design, events, repeats, seed) | drift_and_choice_coverage(design, events, repeats, seed)


def verdicts(design, events, repeats, seed):
    stated, chosen = (gate_passes(design, events, repeats, chosen, seed) for chosen in (False, True))
    return {
        "A firm red in any of 12 months, AUC": monthly_reds(design, events, repeats, seed=seed)[1],
        **{f"Passes the gate: {title}": share for title, share in stated.items()},
        **{f"The same, threshold chosen: {title}": share for title, share in chosen.items() if title != "AUC"},
    }


def print_table(simulate, designs, repeats, seed):
    columns = {
        f"{design}, {events}": simulate(design, events, repeats, seed) for design in designs for events in (20, 300)
    }
    print("\n| |", " | ".join(columns), "|\n|" + " --- |" * (len(columns) + 1))
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(f"{column[row]:.1%}" for column in columns.values()), "|", flush=True)


if __name__ == "__main__":
    repeats, seed = (int(text) for text in [*sys.argv[1:3], *["300", "1"][len(sys.argv) - 1 :]])
    for simulate in (intervals, verdicts):
        print_table(simulate, sys.argv[3:] or DESIGNS, repeats, seed)
