"""What intake gives for policies, scores from expressions, and rows whose outcome is not known."""

import numpy as np
import polars as pl
import pytest

from rankcut.records.base import POOL
from tests.intake.reading import PER_CASE, by_class, excluded, read, refusal, scores
from tests.support import results_of, synthetic

ROWS = """id,y,s,amount,g,done
1,1,0.95,500,web,Decline
2,1,0.30,800,shop,review
3,0,0.80,200,web, review
4,0,0.02,90,shop,approve
"""
STEPS = {
    "name": "p",
    "steps": [{"action": "decline", "when": "s >= 0.9"}, {"action": "review", "when": "s * amount >= 200"}],
}
RECORDED = {"name": "p", "column": "done"}
GROUPED = {"name": "p", "model": "m", "thresholds": {}, "by": "g", "group_thresholds": {"web": {"review": 0.5}}}
KNOWN = "done <> 'decline'"


def with_policy(policy, **config):
    return {"actions": ["approve", "review", "decline"], "policies": [policy]} | config


def branches(rows):
    return by_class(rows.sample, lambda block: block.branches["p"].tolist())


def only_block(sample, kind="no_outcome"):
    (block,) = sample.fold(lambda block: [block], list.__add__, [kind])
    return block


def test_a_rows_branch_is_its_first_step_that_holds(tmp_path):
    assert branches(read(tmp_path, ROWS, config=with_policy(STEPS))) == ([0, 1], [2, 2])
    otherwise = {"name": "p", "steps": [*STEPS["steps"][:1], {"action": "review", "when": True}]}
    assert branches(read(tmp_path, ROWS, config=with_policy(otherwise))) == ([0, 1], [1, 1])


def test_a_null_step_is_a_missing_value_only_where_it_is_reached(tmp_path):
    assert branches(read(tmp_path, ROWS.replace("500", ""), config=with_policy(STEPS))) == ([0, 1], [2, 2])
    gap = ROWS.replace("200", "")
    message = refusal(tmp_path, gap, config=with_policy(STEPS))
    assert "line 4: `s * amount >= 200` has no result, since column 'amount' is empty" in message
    rows = read(tmp_path, gap, config=with_policy(STEPS), missing="exclude")
    assert (branches(rows), excluded(rows)) == (([0, 1], [2]), {"missing action of p": 1})


def test_steps_read_a_score_that_is_in_a_file_of_its_own(tmp_path):
    files = {"scores.csv": ROWS.replace(",s,", ",old,"), "m.csv": "id,s\n4,0.99\n3,0\n2,0\n1,0.5\n"}
    rows = read(
        tmp_path, files, id="id", models=[{"name": "m", "score": "s", "path": "m.csv"}], config=with_policy(STEPS)
    )
    assert branches(rows) == ([1, 2], [2, 0])


def test_the_dates_that_steps_read_are_known_as_such(tmp_path):
    policy = {"name": "p", "steps": [{"action": "review", "when": "b - a > s"}]}
    rows = read(tmp_path, "y,s,a,b\n1,3,2026-01-01,2026-01-05\n0,5,2026-01-01,2026-01-05\n", config=with_policy(policy))
    assert (branches(rows), rows.sample.column_types) == (([0], [1]), {"a": "date", "b": "date"})


def test_a_recorded_action_is_matched_whatever_its_case(tmp_path):
    assert branches(read(tmp_path, ROWS, config=with_policy(RECORDED))) == ([2, 1], [1, 0])
    message = refusal(tmp_path, ROWS.replace("approve", "hold"), config=with_policy(RECORDED))
    assert "line 5: column 'done' is 'hold', which is not one of the actions: 'approve', 'review', 'decline'" in message
    assert "line 5" in refusal(tmp_path, ROWS.replace("approve", "NA"), config=with_policy(RECORDED))


def test_groups_are_never_pooled_and_keep_their_places_across_files(tmp_path):
    files = {"a.csv": "y,s,g\n1,0.9,web\n0,0.1,web\n", "b.csv": "y,s,g\n1,0.9,shop\n0,0.1,app\n,0.5,post\n"}
    config = with_policy(GROUPED, privacy={"min_group": 10})
    rows = read(tmp_path, files, path="*.csv", segments="g", missing="exclude", config=config)
    assert list(rows.sample.slices.values()) == [[POOL], ["app", "post", "shop", "web"]]
    assert (branches(rows), only_block(rows.sample, "excluded").branches["p"].tolist()) == (([3, 2], [3, 0]), [1])


def test_a_stated_group_that_no_row_has_is_refused_or_warned_of(tmp_path):
    message = refusal(tmp_path, ROWS.replace("web", "Web"), config=with_policy(GROUPED))
    assert "has the group 'Web', but group_thresholds names 'web'" in message
    (notice,) = read(tmp_path, ROWS.replace("web", "app"), config=with_policy(GROUPED)).notices
    assert (notice.code, notice.warning) == ("group_not_found", True)
    assert read(tmp_path, ROWS, config=with_policy(GROUPED)).notices == []


@pytest.mark.parametrize("data", [{}, {"one_case_per": "id"}])
def test_a_score_may_be_an_expression(tmp_path, data):
    rows = read(tmp_path, ROWS, models=[{"name": "m", "score": {"sql": "s * amount / 2"}}], **data)
    assert scores(rows) == ([237.5, 120], [80, 0.02 * 90 / 2])


def test_an_expression_reads_the_models_own_file(tmp_path):
    files = {"scores.csv": ROWS, "m.csv": "id,a,b\n4,1,2\n3,3,4\n2,5,6\n1,7,8\n"}
    rows = read(tmp_path, files, id="id", models=[{"name": "m", "score": {"sql": "a + b"}, "path": "m.csv"}])
    assert scores(rows) == ([15, 11], [7, 3])


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("s > 0.5", "models[0].score must give a number for each row, but gives true or false"),
        ("s / (amount - 200)", "line 4: `s / (amount - 200)` has no result"),
        ("s * amont", "names the column 'amont'"),
        ("s * g", "column 'g' is 'web', which is not a number"),
    ],
)
def test_a_wrong_expression_is_refused(tmp_path, sql, message):
    assert message in refusal(tmp_path, ROWS, models=[{"name": "m", "score": {"sql": sql}}])


def test_rows_outside_outcome_known_if_are_kept_with_all_that_a_rule_needs(tmp_path):
    declined = "5,0,0.99,70,post,decline\n6,unknown,0.5,,web,decline\n7,,0.5,pending,web,decline\n8,1,0.5,-1,web,\n"
    config = {"actions": ["approve", "decline"], "policies": [STEPS | {"steps": STEPS["steps"][:1]}]}
    rows = read(
        tmp_path,
        ROWS + declined,
        outcome_known_if=KNOWN,
        segments="g",
        config=config | {"cost_schemes": PER_CASE},
        min_group=0,
    )
    block = only_block(rows.sample)
    assert (rows.data.rows_used, excluded(rows), block.branches["p"].tolist()) == (4, {}, [0, 1, 1, 1])
    np.testing.assert_equal(block.amounts["amount"], [70, np.nan, np.nan, np.nan])
    assert [rows.sample.slices["g"][code] for code in block.slices["g"]] == ["post", "web", "web", "web"]
    assert rows.sample.unlabelled_slices == {("g", "post")}


def test_an_empty_label_where_the_outcome_should_be_known_is_still_missing(tmp_path):
    text = ROWS + "5,,0.5,70,web,approve\n6,,0.6,70,web,decline\n"
    assert "line 6" in refusal(tmp_path, text, outcome_known_if=KNOWN)
    rows = read(tmp_path, text, outcome_known_if=KNOWN, missing="exclude", config=with_policy(RECORDED))
    assert excluded(rows) == {"missing label": 1}
    assert [only_block(rows.sample, kind).scores["m"].tolist() for kind in ("excluded", "no_outcome")] == [[0.5], [0.6]]


def test_a_small_group_with_no_outcomes_is_pooled(tmp_path):
    frame = pl.DataFrame({"y": [0, 1] * 5 + [None] * 13, "s": 0.5, "g": ["a"] * 10 + ["b"] * 10 + ["c"] * 3})
    rows = read(tmp_path, frame, unlabelled="keep", segments="g", config={"privacy": {"min_group": 10}})
    assert rows.sample.slices["g"] == ["a", "b", POOL]
    assert rows.sample.unlabelled_slices == {("g", "b"), ("g", POOL)}


def test_the_reference_follows_outcome_known_if_only_if_it_has_the_columns(tmp_path):
    for reference, labelled in [("y,s,done\n1,1,a\n0,0,a\n0,1,decline\n", 2), ("y,s\n1,1\n0,0\n0,1\n", 3)]:
        rows = read(tmp_path, {"scores.csv": ROWS, "old.csv": reference}, outcome_known_if=KNOWN, reference="old.csv")
        assert rows.reference_data.rows_used == labelled


def test_a_cases_rows_must_agree_on_whether_its_outcome_is_known(tmp_path):
    message = refusal(tmp_path, ROWS + "4,0,0.5,90,shop,decline\n", outcome_known_if=KNOWN, one_case_per="id")
    assert "line 6: column 'id' is '4', but data.outcome_known_if holds for only some rows" in message


def test_every_row_needs_the_amounts_that_an_expected_cost_decides_by(tmp_path):
    settings = {"models": [{"name": "m", "score": "s", "probability": True}], "unlabelled": "keep"}
    policy = {"name": "p", "model": "m", "expected_cost": {"cost_scheme": "c"}}
    settings["config"] = {"policies": [policy], "cost_schemes": PER_CASE}
    amounts = by_class(read(tmp_path, ROWS, **settings).sample, lambda block: block.amounts["amount"].tolist())
    assert amounts == ([500, 800], [200, 90])
    assert "line 6: column 'amount' is empty" in refusal(tmp_path, ROWS + "5,,0.5,,web,approve\n", **settings)


def test_a_group_with_no_outcomes_changes_no_figure_on_the_others():
    rows = pl.DataFrame(synthetic(300)).with_columns(g=pl.Series(["a", "b", "declined"] * 100))
    settings = {"models": [{"name": "m", "score": "s", "threshold": 0.5}], "cost_schemes": PER_CASE}
    kept = results_of(rows, data={"segments": "g", "outcome_known_if": "g <> 'declined'"}, **settings)
    dropped = results_of(rows, data={"segments": "g", "where": "g <> 'declined'"}, **settings)
    assert [(each.value, each.auc) for each in kept.ranking.slices] == [
        (e.value, e.auc) for e in dropped.ranking.slices
    ]


def test_steps_and_expressions_read_decimal_commas(tmp_path):
    text = ROWS.replace(",", ";").replace(".", ",").replace("800", "1.800,5")
    rows = read(tmp_path, text, models=[{"name": "m", "score": {"sql": "2 * amount"}}], config=with_policy(STEPS))
    assert (branches(rows), scores(rows)) == (([0, 1], [2, 2]), ([1000, 3601], [400, 180]))


def test_steps_on_a_long_file_read_the_score_of_the_policys_model(tmp_path):
    text = "id,y,amount,by,s\n1,1,500,a,0.1\n1,1,500,b,0.95\n2,0,900,a,0.99\n2,0,900,b,0.3\n"
    models = [{"name": name, "score": "s", "where": f"\"by\" = '{name}'"} for name in "ab"]
    rows = read(tmp_path, text, id="id", models=models, config=with_policy(STEPS | {"model": "b"}))
    assert branches(rows) == ([0], [1])
