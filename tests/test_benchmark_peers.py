"""The scripts that rankcut is timed against must compute what it does."""

import pytest

from rankcut.workflow.evaluate import evaluate
from tests.benchmarks import peers, shapes
from tests.support import AS_OF, NO_PRIVACY, from_mapping


@pytest.mark.slow
def test_the_review_script_agrees_with_the_wide_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours = evaluate(from_mapping(shapes.config_of("wide", 20_000) | {"privacy": NO_PRIVACY}, tmp_path, AS_OF))
    theirs = peers.review("scores.parquet")
    assert [model.auc for model in ours.ranking.models] == pytest.approx(theirs["auc"])
    assert [model.auc_se for model in ours.ranking.models] == pytest.approx(theirs["standard_errors"])
    assert [pair.z for pair in ours.ranking.pairs] == pytest.approx(theirs["z"])
    assert [part.auc_se**2 for part in ours.ranking.slices] == pytest.approx(
        [variance for part in theirs["slices"] for variance in part["variances"]]
    )
    for ranked, calibrated in zip(ours.ranking.models, ours.calibration.models, strict=True):
        found = theirs["models"][ranked.name]
        assert (ranked.ks, ranked.average_precision) == pytest.approx((found["ks"], found["average_precision"]))
        assert (calibrated.brier, calibrated.log_loss) == pytest.approx((found["brier"], found["log_loss"]))
        assert calibrated.slope == pytest.approx(found["line"][1])
