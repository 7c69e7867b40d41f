"""What every release must reproduce of a run that another one made.

Methods, advice and wording may be revised from one release to the next, so only the release that made a run can check
all of it. The inputs' hashes and the figures below follow from the rows and the config alone, and never change.
"""

from typing import Any

Json = dict[str, Any]

SAMPLES = ("data", "choosing_data", "reference_data")
LEDGER = ("rows_read", "rows_used", "events", "non_events", "event_weight", "non_event_weight")
AUC = ("name", "auc")
COUNTS = ("name", "tp", "fp", "fn", "tn")
IN_WORDS = "the rows read and used, each model's AUC, and the counts at stated thresholds"


def reproducible_parts(stored: Json, fresh: Json) -> tuple[Json, Json]:
    """A stored results.json and one that was computed again, each cut down to what must agree."""
    stated = {rule["name"] for rule in stored["decision"]["rules"] if rule["method"] == "fixed"}

    def part(results: Json) -> Json:
        return {
            **{sample: _picked(results[sample], LEDGER) for sample in SAMPLES if results.get(sample)},
            "ranking": {"models": [_picked(model, AUC) for model in results["ranking"]["models"]]},
            "decision": {
                "rules": [_picked(rule, COUNTS) for rule in results["decision"]["rules"] if rule["name"] in stated]
            },
        }

    return part(stored), part(fresh)


def _picked(record: Json, fields: tuple[str, ...]) -> Json:
    return {field: record[field] for field in fields}
