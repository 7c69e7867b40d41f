from datetime import date

import pytest

from rankcut.config.job import SectionChecks, checked_job
from rankcut.errors import InputError
from tests.support import ROOT

CONFIG = """\
report: {title: Test}
data: {path: scores.csv, label: y, event: 1}
models:
  - {name: single, version: 3.10, score: s, threshold: 0.5}
  - {name: several, score: s, threshold: [0.2, youden]}
  - {name: idle, score: s}
"""


def config_with(lines):
    return checked_job(CONFIG + lines, "a.yaml", ROOT, date(2026, 1, 1), SectionChecks()).config


@pytest.mark.parametrize("name", ["single", "several (0.2)", "flag nobody"])
def test_any_rule_can_be_the_champion(name):
    assert config_with(f"champion: {name}").champion_rule == name


def test_there_is_no_champion_by_default_and_a_version_keeps_its_digits():
    config = config_with("")
    assert (config.champion_rule, config.models[0].version) == (None, "3.10")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("singel", "not a rule.*single"),
        ("several", r"is a model. Name the rule in use: 'several \(0.2\)'"),
        ("idle", "has no threshold"),
    ],
)
def test_a_champion_that_is_not_one_rule_is_refused_with_its_line(name, advice):
    with pytest.raises(InputError, match=f"a.yaml:7: champion is '{name}', .*{advice}"):
        config_with(f"champion: {name}")
