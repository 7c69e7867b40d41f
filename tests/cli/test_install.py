"""The committed project, installed away from its checkout."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pypdf
import pytest

from tests.cli.harness import project

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[2]


def call(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_install_makes_the_pdf(tmp_path, source):
    uv = shutil.which(ROOT / ".tools/uv") or shutil.which("uv")
    assert uv, "Run `make setup` first."
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call("git", "clone", ROOT, "clone", cwd=tmp_path)
        call(uv, "build", "--python", sys.executable, "--out-dir", "dist", "clone", cwd=tmp_path)  # by way of the sdist
        shutil.rmtree(tmp_path / "clone")
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    call(uv, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    call(uv, "pip", "install", "--python", "venv", requirement, cwd=tmp_path)
    folder = call(tmp_path / "venv/bin/rankcut", "run", project(tmp_path / "work"), cwd=tmp_path).strip()
    pdf = pypdf.PdfReader(io.BytesIO((tmp_path / folder / "report.pdf").read_bytes()))
    assert "Claims triage" in pdf.pages[0].extract_text()
