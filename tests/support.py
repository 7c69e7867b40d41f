"""What tests share: synthetic rows, and a short way from rows and a config to results."""

from dataclasses import dataclass
from datetime import date
from functools import reduce
from itertools import pairwise
from math import isclose
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from hypothesis import strategies as st

from rankcut.config.job import MAPPING
from rankcut.workflow.analysis import study_of
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.jobs import as_yaml, from_text

ROOT = Path(__file__).parent.parent
AS_OF = date(2026, 12, 31)
SCHEME = {"name": "c", "false_positive": 1, "false_negative": 5}
NO_PRIVACY = {"min_group": 0}  # for a test whose groups or curve points are few enough to count by hand


@dataclass(frozen=True)
class SmallBlocks:
    """A sample whose rows other than the events come in blocks of about `size` rows."""

    sample: object
    size: int

    def __getattr__(self, name):
        return getattr(self.sample, name)

    def fold(self, tally, add, kinds):
        return self.sample.fold(lambda block: reduce(add, map(tally, self._pieces(block))), add, kinds)

    def _pieces(self, block):
        starts = np.arange(0, block.size, self.size)
        if block.cluster is not None:
            starts = np.unique(block.cluster.searchsorted(block.cluster[starts]))
        for start, stop in pairwise([*starts.tolist(), block.size]):
            yield block.take(slice(start, stop))


def from_mapping(values, folder, as_of=None):
    """The job that the API makes of a mapping, but with paths that start from `folder`."""
    return from_text(as_yaml(values), MAPPING, folder, as_of)


def results_of(columns=None, *, data=None, block_rows=None, **config):
    """Evaluate columns, with the label `y`. By default there is one model, `m`, with the score `s`."""
    config = {"report": {"title": "Test"}, "models": [{"name": "m", "score": "s"}], **config}
    if columns is None:
        return evaluate(from_mapping(config, ROOT, AS_OF))
    data = {"path": "frame", "label": "y", "event": 1, **(data or {})}
    job = from_mapping({"data": {k: v for k, v in data.items() if v is not None}, **config}, ROOT, AS_OF)
    if block_rows is None:
        return evaluate(job, frame=pl.DataFrame(columns))

    def in_small_blocks(config, sample, *rest):
        return study_of(config, SmallBlocks(sample, block_rows), *rest)

    with patch("rankcut.workflow.evaluate.study_of", in_small_blocks):
        return evaluate(job, frame=pl.DataFrame(columns))


def classes(events, non_events):
    return {"y": [1] * len(events) + [0] * len(non_events), "s": [float(score) for score in [*events, *non_events]]}


def synthetic(rows=600, prevalence=0.3, seed=1, decimals=None):
    """Two correlated probabilities, `s` and `t`, with a segment, a month, weights, amounts and customers."""
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < prevalence
    shared = rng.normal(size=rows)
    scores = [1 / (1 + np.exp(1.5 - shift * y - 0.7 * shared - 0.7 * rng.normal(size=rows))) for shift in (1.3, 0.9)]
    s, t = scores if decimals is None else np.round(scores, decimals).clip(0.01, 0.99)
    return {
        "y": y.astype(int),
        "s": s,
        "t": t,
        "g": rng.choice(["north", "south", "west"], rows),
        "d": rng.choice(["2026-01", "2026-02", "2026-03"], rows),
        "w": rng.integers(1, 5, rows),
        "u": rng.uniform(0.5, 4, rows),
        "amount": rng.lognormal(2, 0.7, rows).round(2),
        "customer": rng.integers(0, rows // 3, rows),
    }


def two_models(**settings):
    return [{"name": "a", "score": "s", **settings}, {"name": "b", "score": "t", **settings}]


def one(records, **wanted):
    (found,) = [record for record in records if all(getattr(record, key) == value for key, value in wanted.items())]
    return found


def leaves(node, path="", skip=()):
    """Every value in some results, by its path."""
    if hasattr(node, "model_dump"):
        node = node.model_dump()
    if isinstance(node, dict | list | tuple):
        items = node.items() if isinstance(node, dict) else enumerate(node)
        return {k: v for key, item in items if key not in skip for k, v in leaves(item, f"{path}.{key}", skip).items()}
    return {path: node}


def differences(a, b, skip=()):
    """The values that differ by more than rounding, by their path."""
    a, b = leaves(a, skip=skip), leaves(b, skip=skip)
    pairs = {path: (a.get(path), b.get(path)) for path in a | b}
    return {
        path: (x, y)
        for path, (x, y) in pairs.items()
        if x != y and not (isinstance(x, float) and isinstance(y, float) and isclose(x, y, rel_tol=1e-9, abs_tol=1e-11))
    }


def assert_same_numbers(actual, expected, skip=()):
    found = differences(actual, expected, skip)
    assert not found, list(found.items())[:10]


AWKWARD = [0.0, -0.0, 5e-324, -5e-324, 1e-12, 0.3, 0.30000000000000004, 0.29999999999999993, -1e300, 1e300]
scores = st.one_of(st.integers(-2, 3).map(float), st.sampled_from(AWKWARD), st.floats(-1, 1))


@st.composite
def tables(draw, values=scores, most=24):
    """Small tables with both classes, many ties and scores that differ in their last bit."""
    rows = draw(st.integers(2, most))

    def column(elements):
        return draw(st.lists(elements, min_size=rows, max_size=rows))

    y = draw(st.permutations([1, 0, *column(st.integers(0, 1))[2:]]))
    columns = {"y": y, "s": column(values), "t": column(values), "w": column(st.integers(1, 4))}
    return {name: np.array(values) for name, values in (columns | {"amount": column(st.integers(0, 9))}).items()}
