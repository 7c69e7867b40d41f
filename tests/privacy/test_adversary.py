"""An adversary who has all of results.json cannot pin down a withheld count.

One solves for the counts, as an integer program. The other tests need no list of fields: they change a withheld count,
and no published figure may move. A figure that a later section leaks would fail them.
"""

import re
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.optimize import LinearConstraint, milp

from rankcut.records.base import POOL
from tests.privacy.rows import LEAST, LIMITS, MODELS, people, published
from tests.support import differences, leaves, results_of

OUTCOMES = {"tp": (1, True), "fn": (1, False), "fp": (0, True), "tn": (0, False)}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_no_withheld_count_is_the_only_one_that_fits(seed):
    """The unknowns are the cases of each cell of the cross, by outcome and by what each of two rules does."""
    rows = people(seed, size=[500, 1200, 4000][seed % 3])
    segments = [["g"], ["g", {"cross": ["g", "x"]}], ["g", "x", {"cross": ["g", "x"]}], ["x", {"cross": ["g", "x"]}]]
    privacy = {"min_cell": LEAST, "min_group": 10 * (seed % 2)}
    data = {"segments": segments[seed % 4]}
    decision = results_of(rows, data=data, models=MODELS, privacy=privacy).decision
    cells = list(product("pqrstu", "FM", (1, 0), (True, False), (True, False)))
    flagged = rows.select("g", "x", "y", a=pl.col("s") >= 0.25, b=pl.col("t") >= 0.4).rows()
    truth = np.array([flagged.count(cell) for cell in cells])
    named = {(each.by, each.value) for each in decision.slices}

    def members(by, value, rule, outcome):
        def slice_of(cell):
            own = {"g": cell[0], "x": cell[1], "g × x": f"{cell[0]} × {cell[1]}", None: None}[by]
            return own if by is None or (by, own) in named else POOL

        return [slice_of(c) == value and (c[2], c[3 + (rule == "b")]) == OUTCOMES[outcome] for c in cells]

    known = [(None, None, rule.name, rule) for rule in decision.rules if rule.model]
    known += [(each.by, each.value, each.rule, each) for each in decision.slices if not each.withheld]
    sums = np.array([members(*place, outcome) for *place, _ in known for outcome in OUTCOMES], dtype=float)
    totals = np.array([getattr(record, outcome) for *_, record in known for outcome in OUTCOMES])
    assert (sums @ truth == totals).all()
    assert not ((totals[8:] > 0) & (totals[8:] < LEAST)).any()

    def fits(wanted, low, high):
        constraints = [LinearConstraint(sums, totals, totals), LinearConstraint(wanted, low, high)]
        return milp(np.zeros(len(cells)), constraints=constraints, integrality=1).success

    hidden = [each for each in decision.slices if each.withheld]
    assert hidden
    for each, outcome in product(hidden, OUTCOMES):
        wanted = np.array(members(each.by, each.value, each.rule, outcome), dtype=float)
        if count := wanted @ truth:
            assert fits(wanted, 0, count - 1) or fits(wanted, count + 1, np.inf), (each.by, each.value, outcome)


def twin_of(rows, before, columns, first, second, alike=(), **settings):
    """Rows in which an event of `first` and a non-event of `second` that are `alike` have exchanged these columns.

    The same things must be withheld of them as `before`, or their results could not be compared.
    """
    indexed = rows.with_row_index().with_columns(same=0)
    pairs = indexed.filter(first, y=1).join(indexed.filter(second, y=0), on=["same", *alike])
    for pair in (
        pairs.sort("index", "index_right").unique("index", keep="first", maintain_order=True).head(4).to_dicts()
    ):
        order = np.arange(len(rows))
        order[[pair["index"], pair["index_right"]]] = pair["index_right"], pair["index"]
        twin = rows.with_columns(rows[name].gather(order) for name in columns)
        if withheld_places(after := published(twin, **settings)) == withheld_places(before):
            return twin, after
    raise AssertionError(f"Every twin has other things withheld: {withheld_places(after) ^ withheld_places(before)}")


def withheld_places(results):
    return {path for path, value in leaves(results).items() if path.endswith(".withheld") and value}


def moved(before, after):
    """The fields whose figures differ, in numbers or in sentences. A verdict may: it gives a range at most."""

    def figures(value):
        if isinstance(value, str):
            return re.findall(r"\d+", re.sub(r"limit of \S+( \(or \S+)?", "", value)) or None
        return None if isinstance(value, bool) else value

    found = differences(before, after, skip=["provenance"])
    return {re.sub(r"\.\d+", "", path)[1:] for path, (a, b) in found.items() if figures(a) != figures(b)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "alike", "privacy"),
    [
        ("g", ["x"], {"min_cell": LEAST}),
        ("d", ["s", "t", "region"], {"min_cell": LEAST}),
        ("d", ["s", "t", "region"], {"min_group": 50}),
    ],
)
def test_moving_an_event_between_withheld_slices_moves_no_figure(column, alike, privacy):
    rows = people(1)
    before = published(rows, privacy=privacy)
    first, second, *_ = (s.value for s in before.ranking.slices if s.withheld and (s.by, s.model) == (column, "a"))
    twin, after = twin_of(
        rows, before, [column], pl.col(column) == second, pl.col(column) == first, alike, privacy=privacy
    )
    assert moved(before, after) == set()
    assert twin.filter(pl.col(column) == first)["y"].sum() == rows.filter(pl.col(column) == first)["y"].sum() + 1


@pytest.mark.slow
@pytest.mark.parametrize("privacy", [{}, {"min_cell": LEAST}])
@pytest.mark.parametrize("month", ["2025-12", "2026-07"])
def test_nothing_at_all_tells_the_outcome_of_a_periods_only_row(month, privacy):
    """Not a verdict either, nor the number of slices that an interval is widened for."""
    rows = people(1)
    limits = [*LIMITS, *({"metric": metric, "by": "d", "red": 0.6} for metric in ("npv", "specificity", "log_loss"))]

    def with_outcome(y):
        two = rows.filter(s=0.01).head(1)[[0, 0]].with_columns(y=pl.Series([y, 1 - y]), d=pl.Series([month, "2026-04"]))
        return published(pl.concat([rows, two]), limits=limits, privacy=privacy)

    before, after = with_outcome(0), with_outcome(1)
    of_its_cover = [f".limits.{place}." for place, limit in enumerate(before.limits) if limit.slice == "2026-04"]
    counts_statuses = [place for place, line in enumerate(before.summary.fitness) if line.topic == "limits"]
    of_its_cover += [f".summary.fitness.{place}." for place in counts_statuses]
    found = differences(before, after, skip=["provenance", "carry_over"])
    assert [path for path in found if not path.startswith(tuple(of_its_cover))] == []
    for one, other in zip(before.decision.carry_over, after.decision.carry_over, strict=True):
        assert one.level == other.level  # which periods it quotes may change with the cover
        assert month not in f"{one.earlier} {one.later} {other.earlier} {other.later}"


def test_moving_an_event_between_withheld_grades_moves_only_summaries_of_the_whole_sample():
    rows, bare = people(1), {"segments": [], "data": {"period": None, "inputs": []}}
    settings = bare | {"limits": [{"metric": "jeffreys_p", "amber": 0.05}]}
    before = published(rows, **settings)
    assert [grade.withheld for grade in before.calibration.grades[:2]] == [True, True]
    _, after = twin_of(rows, before, ["s", "grade"], pl.col("grade") == "G0", pl.col("grade") == "G1", **settings)
    summaries = (
        r"ranking\.pairs\..*|summary\.ranking"
        r"|ranking\.models\.(auc|gini|delong|average_precision|wins|ties).*"
        r"|calibration\.models\.(brier|log_loss|slope|intercept|observed_to_expected_interval|grade_inversions).*"
    )
    found = moved(before, after)
    assert "ranking.models.auc" in found
    assert {field for field in found if not re.fullmatch(summaries, field)} == set()
