"""What rankcut leaves behind in a caller's process, and what it does in a fork of one or under a limit."""

import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rankcut.runtime.process import gc_paused
from rankcut.runtime.threads import one_blas_thread
from tests.support import ROOT

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs fork, /proc or ulimit -v.")
FORK = """
import multiprocessing, polars, rankcut

def review():
    config = dict(data=dict(label="y", event=1), models=[dict(name="m", score="s")])
    return rankcut.evaluate_frame(polars.DataFrame(dict(y=[1, 0], s=[2, 1])), config).results.ranking.models[0].auc

{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        print(pool.apply_async(review).get(120))
    except rankcut.RankcutError as error:
        print(error)
print(review())
"""


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True, cwd=ROOT).stdout


def test_cycles_made_during_a_pause_are_collected_soon_after_it():
    class Box:
        pass

    with gc_paused():
        boxes = [Box() for _ in range(10_000)]
        for box in boxes:
            box.itself = box
        first = weakref.ref(boxes[0])
        del boxes, box
    assert all(Box() for _ in range(10))
    assert gc.isenabled()
    assert first() is None


def test_overlapping_calls_give_blas_its_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    np.ones(2) @ np.ones(2)
    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() <= {1}
        assert threads() == before


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize(("before", "answer"), [("rankcut.run_config", "1.0"), ("review()", '"spawn"')])
def test_a_fork_works_or_is_told_the_remedy_and_its_parent_goes_on(before, answer):
    of_fork, of_parent = python(FORK.format(before=before)).splitlines()
    assert answer in of_fork
    assert of_parent == "1.0"


@on_linux
@pytest.mark.slow
def test_a_limit_on_virtual_memory_is_named_as_the_cause():
    said = python(
        "import resource, rankcut\n"
        "from rankcut.report.charts.converter import Converter\n"
        "resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))\n"
        "charts = Converter()\n"
        "print(*{str(charts.submit({}).exception()) for _ in range(2)}, sep='\\n')\n"
    )
    (message,) = said.splitlines()
    assert "ulimit -v" in message
