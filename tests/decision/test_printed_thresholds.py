"""A chosen threshold is printed with the fewest digits that flag the same cases."""

from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rankcut
from tests.render.reading import by_headings
from tests.support import SCHEME, classes, one, results_of, synthetic

FLOATS = {np.float16: pl.Float16, np.float32: pl.Float32, np.float64: pl.Float64}
METHODS = ["youden", {"min_sensitivity": 1}, {"max_flagged": 0.3}]
YOUDEN = [{"name": "m", "score": "s", "threshold": "youden"}]


def digits(number):
    return len(Decimal(repr(number)).normalize().as_tuple().digits)


def flags(scores, sign, threshold):
    return (sign * scores >= sign * scores.dtype.type(threshold)).tolist()


def check_fewest_digits(record, scores, sign):
    if record.threshold is None:
        assert record.printed_threshold is None
        return
    same = flags(scores, sign, record.threshold)
    assert flags(scores, sign, record.printed_threshold) == same
    if fewer := digits(record.printed_threshold) - 1:
        # Any shorter number that would do has one that would do between it and the score, so these are all.
        nearest = Decimal(f"{record.threshold:.{fewer - 1}e}")
        step = Decimal(1).scaleb(Decimal(repr(record.threshold)).adjusted() - fewer + 1)
        assert all(flags(scores, sign, float(nearest + k * step)) != same for k in (-1, 0, 1))


@pytest.mark.slow
@given(
    st.integers(0, 10_000),
    st.sampled_from(list(FLOATS)),
    st.sampled_from([1, -1]),
    st.sampled_from([(0, 1), (0.5, 0.001), (600, 50), (0, 1e-3), (-9000, 30)]),
    st.sampled_from([None, 7]),
)
def test_no_shorter_number_flags_the_same_cases(seed, dtype, sign, scale, block_rows):
    rng, y = np.random.default_rng(seed), np.arange(40) % 3 == 0
    scores = (scale[0] + scale[1] * (rng.normal(size=40) + sign * y)).astype(dtype)
    rows = pl.DataFrame({"y": y.astype(int), "s": scores.astype(float)}).cast({"s": FLOATS[dtype]})
    model = {"name": "m", "score": "s", "direction": "higher" if sign > 0 else "lower", "threshold": METHODS}
    models = [model, {"name": "no rule", "score": "s", "direction": model["direction"]}]
    decision = results_of(rows, models=models, cost_schemes=[SCHEME], block_rows=block_rows).decision
    for record in [*decision.rules[: len(METHODS)], *decision.cells[0].cheapest_thresholds]:
        check_fewest_digits(record, scores, sign)


@pytest.mark.parametrize(
    ("event", "non_event", "printed"),
    [(0.11342871, 0.1127, "0.113"), (0.11342871, 0.113, "0.1134"), (0.37, -0.2, "0"), (627, 611, "620"), (3, 2, "3")],
)
def test_the_sentence_has_the_printed_threshold_and_the_record_keeps_the_score(event, non_event, printed):
    rule = results_of(classes([event], [non_event]), models=YOUDEN).decision.rules[0]
    assert (rule.description, rule.printed_threshold) == (f"Flag when s ≥ {printed}", float(printed))
    assert rule.threshold == event


def test_a_stated_threshold_is_printed_as_it_was_stated():
    model = {"name": "m", "score": "s", "threshold": 0.123456, "inclusive": False}
    rule = results_of(classes([0.9], [0.01]), models=[model]).decision.rules[0]
    assert (rule.description, rule.printed_threshold) == ("Flag when s > 0.123456", 0.123456)


def test_a_row_with_no_outcome_keeps_its_side():
    rows = {"y": [1, 0, None], "s": [0.5678, 0.1, 0.561]}
    assert results_of(rows, data={"unlabelled": "keep"}, models=YOUDEN).decision.rules[0].printed_threshold == 0.567


@pytest.mark.parametrize(
    ("chosen_on", "judged", "printed"), [(0.561, 0.1, 0.567), (0.1, 0.561, 0.567), (0.1, 0.2, 0.5)]
)
def test_it_flags_the_same_cases_where_it_was_chosen_and_where_it_is_judged(chosen_on, judged, printed):
    config = {"report": {"title": "T"}, "data": {"label": "y", "event": 1}, "models": YOUDEN}
    earlier = pl.DataFrame(classes([0.5678], [chosen_on]))
    report = rankcut.evaluate_frame(pl.DataFrame(classes([0.9], [judged])), config, choose_on=earlier)
    assert report.results.decision.rules[0].printed_threshold == printed


@pytest.mark.slow
def test_every_table_has_the_same_digits():
    models = [{"name": "a", "score": "s", "threshold": 0.9}, {"name": "b", "score": "t", "threshold": "youden"}]
    config = {"report": {"title": "T"}, "data": {"label": "y", "event": 1}, "models": models}
    report = rankcut.evaluate_frame(pl.DataFrame(synthetic()), config | {"cost_schemes": [SCHEME], "champion": "a"})
    decision, page = report.results.decision, report.html()
    rule, cheapest = one(decision.rules, name="b"), decision.cells[0].cheapest_thresholds
    assert one(one(decision.cutoffs, model="b").steps, rules=["b"]).threshold == rule.printed_threshold
    assert decision.retune.rule.threshold == cheapest[0].threshold
    table = by_headings(report.results)["cheapest-thresholds"]
    assert table["Threshold"].to_list() == [best.printed_threshold for best in cheapest]
    for record in (rule, decision.retune.rule):
        assert repr(record.printed_threshold) in page
        assert repr(record.threshold)[:12] not in page
