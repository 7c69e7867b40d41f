"""Limits on the product of a config's rules and the rows' slices."""

import numpy as np
import pytest

from rankcut.config import bounds
from rankcut.errors import InputError
from rankcut.workflow.evaluate import check, evaluate
from tests.intake.reading import job
from tests.support import NO_PRIVACY, results_of, synthetic, two_models

BY_SLICE = {"segments": ["g"], "period": {"column": "d", "every": "month"}}


def test_eighty_rules_by_three_thousand_slices_are_refused_before_any_counting(monkeypatch):
    monkeypatch.delattr("rankcut.workflow.evaluate.analyse")
    columns = {f"g{number}": np.arange(600) % 250 for number in range(12)}
    models = two_models(threshold=[step / 100 for step in range(1, 41)])
    with pytest.raises(InputError, match=r"3,000 slices, each with 82 models and rules.* 246,000 .* limit is 50,000"):
        results_of(synthetic() | columns, data={"segments": list(columns)}, models=models, privacy=NO_PRIVACY)


def test_the_limits_count_the_records_that_would_be_made(monkeypatch):
    limits = [{"metric": "auc", "by": "g", "red": 0.5}, {"metric": "sensitivity", "red": 0.5}]
    config = {"data": BY_SLICE, "models": two_models(threshold=[0.2, 0.4]), "limits": limits}
    results = results_of(synthetic(), **config)
    made = {"SLICE_RECORDS": len(results.ranking.slices + results.decision.slices), "LIMIT_CHECKS": len(results.limits)}
    for name, size in made.items():
        monkeypatch.setattr(bounds, name, size - 1)
        with pytest.raises(InputError, match=f"makes {size} "):
            results_of(synthetic(), **config)
        monkeypatch.setattr(bounds, name, size)
    assert results_of(synthetic(), **config) == results


def test_check_refuses_too_but_a_stored_run_can_be_computed_again(tmp_path, monkeypatch):
    monkeypatch.setattr(bounds, "SLICE_RECORDS", 1)
    large = job(tmp_path, "y,s,g\n1,0.9,a\n0,0.1,b\n", segments=["g"], min_group=0)
    with pytest.raises(InputError, match="the limit is 1"):
        check(large)
    assert len(evaluate(large, any_size=True).ranking.slices) == 2
