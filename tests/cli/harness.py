"""Running the command on a small synthetic project, in this process or in one of its own."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from rankcut.cli import main

PROGRAM = str(Path(sys.executable).with_name("rankcut"))
# A has an AUC of 12/16 and, at 0.7, one false alarm and one miss. B has 11/16, one false alarm and two misses.
SCORES = "y,a,b\n1,.95,.9\n1,.8,.75\n1,.7,.55\n1,.4,.35\n0,.85,.85\n0,.6,.6\n0,.3,.3\n0,.2,.2\n"
SECTIONS = {
    "report": {"title": "Claims triage"},
    "data": {"path": "scores.csv", "label": "y", "event": 1},
    "models": [{"name": "A", "score": "a", "threshold": 0.7}, {"name": "B", "score": "b", "threshold": 0.7}],
    "cost_schemes": [{"name": "standard", "false_positive": 1, "false_negative": 2}],
}
RED = [{"metric": "auc", "model": "A", "red": 0.9}]
# For tests of what happens after drawing, which is the slow stage.
NO_DRAWING = "import rankcut.workflow.run; rankcut.workflow.run.draw = lambda *_: {'report.pdf': b'%PDF'}"


@dataclass(frozen=True)
class Done:
    code: int
    out: str
    err: str

    @property
    def folder(self):
        return Path(self.out.removesuffix("\n"))


def project(folder, **sections):
    """Write the scores and a config with these sections replaced, and return the config's path."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "scores.csv").exists():
        (folder / "scores.csv").write_text(SCORES)
    config = folder / "job.yaml"
    config.write_text(json.dumps(SECTIONS | sections, indent=1, ensure_ascii=False), encoding="utf-8")
    return config


def rankcut(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
    return Done(code, out.getvalue(), err.getvalue())


def run_arguments(config, *options, formats="json"):
    return ["run", config, "--out", config.parent / "out", "--format", formats, *options]


def run(config, *options, formats="json"):
    return rankcut(*run_arguments(config, *options, formats=formats))


def start(*arguments, before="", **options):
    """The command in a process of its own, after the Python statements in `before`."""
    script = f"import os, signal, sys\n{before}\nfrom rankcut.cli import main\nsys.exit(main())"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], **streams | options)


def finish(process):
    out, err = process.communicate(timeout=120)
    assert "Traceback" not in (err or "")
    return Done(process.returncode, out, err)


def results_of(folder):
    return json.loads((folder / "results.json").read_bytes())


def edit(path, old, new):
    """Change a sealed file, which is read-only."""
    content = path.read_bytes()
    assert old.encode() in content
    path.unlink()
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))
