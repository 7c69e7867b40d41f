"""Each public function and class has an example in its docstring, and the example gives what it shows."""

import doctest
import inspect
import pathlib
import shutil

import polars
import pytest

import rankcut
from tests.signoff.keys import ANN
from tests.support import ROOT

PUBLIC = [name for name in rankcut.__all__ if not name.endswith(("Error", "Warning"))]


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "configs", tmp_path / "configs", ignore=shutil.ignore_patterns("data"))
    (tmp_path / "ann.p12").write_bytes(ANN.p12())
    monkeypatch.chdir(tmp_path)
    modules = {"rankcut": rankcut, "polars": polars, "pathlib": pathlib}
    example = doctest.DocTestParser().get_doctest(getattr(rankcut, name).__doc__, modules, name, None, None)
    outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("name", [name for name in PUBLIC if name.islower()])
def test_every_parameter_is_described(name):
    function = getattr(rankcut, name)
    for heading in ["Returns", "Raises", *inspect.signature(function).parameters]:
        assert f" {heading}:" in function.__doc__
