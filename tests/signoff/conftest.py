import shutil

import pytest

from tests.cli.harness import project, rankcut, run
from tests.signoff.keys import ANN, PASSWORD, ROOT_CA


@pytest.fixture(scope="session")
def drawn_once(tmp_path_factory):
    config = project(tmp_path_factory.mktemp("signing"), report={"title": "T", "reviewers": ["Model Risk", "Owner"]})
    return run(config, formats="pdf").folder


@pytest.fixture
def folder(drawn_once, tmp_path):
    return shutil.copytree(drawn_once, tmp_path / "out" / drawn_once.name)


@pytest.fixture
def sealed(folder):
    return (folder / "report.pdf").read_bytes()


@pytest.fixture
def trust(tmp_path):
    (tmp_path / "ca.pem").write_bytes(ROOT_CA.pem())
    return ["--trust", tmp_path / "ca.pem"]


@pytest.fixture
def sign(folder, tmp_path, monkeypatch):
    """`rankcut sign`, with somebody's key, or else with the bytes of a signed PDF."""
    monkeypatch.setenv("RANKCUT_KEY_PASSWORD", PASSWORD)

    def sign(*options, role="Model Risk", decision="approved", who=ANN, pdf=None, run=folder):
        (given := tmp_path / "given").write_bytes(pdf or who.p12())
        return rankcut(
            "sign", run, "--role", role, "--decision", decision, "--pdf" if pdf else "--key", given, *options
        )

    return sign
