import runpy
import shutil

import pytest

from tests.support import ROOT


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """A copy of configs/, with its synthetic data freshly written."""
    folder = tmp_path_factory.mktemp("examples") / "configs"
    shutil.copytree(ROOT / "configs", folder, ignore=shutil.ignore_patterns("data"))
    runpy.run_path(str(folder / "make_examples.py"), run_name="__main__")
    return folder
