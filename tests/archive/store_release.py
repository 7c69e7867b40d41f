"""Store what the installed release writes, so that every later one is tested against it. Run it once for a format:

    python -m tests.archive.store_release tests/archive/format-3

It leaves synthetic scores, a run that was signed and mailed, a signed pack, the authority that vouches for both, and
a run of policies.
"""

import os
import shutil
import sys
import tempfile
import tomllib
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from rankcut.delivery.outcomes import Outcome
from tests.cli.harness import rankcut
from tests.signoff.keys import ANN, PASSWORD, ROOT_CA

SCORES = Path(__file__).with_name("format-2") / "scores.csv"
CONFIG = """\
report: {title: Queue (synthetic), reviewers: [Model Risk, Owner], length: brief}
data: {path: scores.csv, where: sample = 'now', label: y, event: 1, missing: exclude, period: {column: d, every: month}}
champion: a
models:
  - {name: a, score: s, threshold: 0.5}
  - {name: b, score: t, threshold: 0.4}
scenarios:
  - {name: tight, prevalence: observed, population: 1000, capacity: 170}
  - {name: roomy, prevalence: 20%, population: 1000, capacity: 180}
cost_schemes:
  - {name: fixed, unit: EUR, false_positive: 2, false_negative: 9}
  - {name: by amount, unit: EUR, false_positive: 2, false_negative: {column: amount}}
limits: [{metric: auc, model: a, amber: 0.85, red: 0.7}]
email: {from: reports@example.org, to: [ann@example.org], smtp: {host: 127.0.0.1, port: 1, security: none}}
"""
POLICIES = """\
report: {title: Policies (synthetic), terms: {case: [payment, payments], event: [fraud, frauds]}, locale: de-DE}
data:
  path: scores.csv
  where: sample = 'now'
  label: y
  event: 1
  missing: exclude
  segments: [g]
  period: {column: d, every: month}
  reference: {name: development, path: scores.csv, where: sample = 'dev'}
actions: [approve, review, decline]
champion: live
models: [{name: a, score: s, probability: true, grade: grade}, {name: b, score: t}]
policies:
  - {name: live, model: a, thresholds: {review: 0.8, decline: 0.9}}
  - {name: steps, model: b, steps: [{action: decline, when: t >= 0.7}, {action: review, when: t * amount >= 10}]}
  - {name: tuned, model: a, by: g, thresholds: {min_cost: {scenario: month, cost_scheme: usual}}}
scenarios: [{name: month, prevalence: observed, population: 1000, capacity: {review: 100}}]
cost_schemes:
  - {name: usual, unit: EUR, loss: 30, actions: {review: {cost: 2, stops: 80%}, decline: {stops: 1, harm: 12}}}
"""


def command(*arguments):
    done = rankcut(*arguments)
    assert done.code == 0, done.err
    return done.folder


def accepted(server, message, recipients, before_last_line):
    return dict.fromkeys(recipients, Outcome("sent", "250 OK"))


def store(folder):
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["version"]
    assert version("rankcut") == declared, "The installed version is stale. Run `make setup` first."
    folder.mkdir()
    shutil.copy(SCORES, folder)
    (folder / "ca.pem").write_bytes(ROOT_CA.pem())
    with (
        tempfile.TemporaryDirectory() as private,
        chdir(folder),
        patch("socket.gethostname", return_value="example"),
        patch("rankcut.archive.manifest.path_as_text", os.path.relpath),
        patch("rankcut.delivery.retries.transmit", accepted),
        patch.dict(os.environ, RANKCUT_KEY_PASSWORD=PASSWORD),
    ):
        (key := Path(private) / "ann.p12").write_bytes(ANN.p12())
        Path("job.yaml").write_text(CONFIG)
        run = command("run", "job.yaml", "--out", "runs", "--format", "pdf", "--as-of", "2026-12-31", "--send")
        command("sign", run, "--role", "Model Risk", "--decision", "conditional", "--comment", "Retune", "--key", key)
        pack = command("pack", "runs", "--out", "runs", "--format", "pdf", "--as-of", "2026-12-31")
        command("sign", pack, "--role", "Chair", "--decision", "approved", "--key", key)
        Path("job.yaml").write_text(POLICIES)
        shutil.move(
            command("run", "job.yaml", "--out", private, "--format", "json", "--as-of", "2026-12-31"), "policies"
        )
        for leftover in [Path("job.yaml"), *Path().glob("runs/*/.deliveries.lock")]:
            leftover.unlink()


if __name__ == "__main__":
    store(Path(sys.argv[1]).absolute())
