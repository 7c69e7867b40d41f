"""The mail server and the recipients are in the sealed config, and in nothing that is passed on."""

import io

import pypdf
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rankcut import open_run
from rankcut.config.published import published_config, published_values
from tests.cli.harness import project, rankcut, results_of, run
from tests.support import ROOT

REST = """\
report: {title: Claims}
data: {path: scores.csv, label: y, event: 1}
models: [{name: A, score: a, threshold: 0.70}]
"""
FLOW = "{from: a@example.org, to: [chief@example.org], smtp: {host: relay7.example.org}}"
BLOCK = """\
# Mail goes through relay7.
email:  # ask chief@example.org
  from: a@example.org

# to: chief@example.org
  to:
  - chief@example.org
  smtp:
    host: >-
      relay7.example.org
  # and formerly relay7b
"""
SPELLINGS = {
    "flow": f"{REST}email: {FLOW}\n",
    "block with comments": BLOCK + REST,
    "Windows line ends": (REST + BLOCK).replace("\n", "\r\n"),
    "all on one line": "{" + ", ".join([f"email: {FLOW}", *REST.splitlines()]) + "}",
    "escaped key": f'{REST}? "\\x65mail"\n: {FLOW}\n',
    "merged in": f"<<: {{email: {FLOW}}}\n{REST}",
    "merged in and overridden": f"<<: {{email: {FLOW}}}\n{REST}email:\n",
    "anchor used outside": f"email: {FLOW[:-2]}, attempts: &one 1}}}}\n" + REST.replace("event: 1", "event: *one"),
    "commented out": f"{REST}# email: {FLOW}\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_no_spelling_reaches_the_results_and_the_rest_gives_the_same_report(tmp_path, text):
    config = project(tmp_path)
    config.write_bytes(text.encode())
    folder = run(config).folder
    assert (folder / "config.yaml").read_bytes() == text.encode()
    for name in ["results.json", "manifest.json"]:
        assert not any(word in (folder / name).read_text() for word in ["relay7", "chief@", "a@example"])
    assert rankcut("verify", folder, "--recompute").code == 0
    first = results_of(folder)
    config.write_text(first["provenance"]["config"])
    assert results_of(run(config).folder) | {"provenance": None} == first | {"provenance": None}


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["null", "~", "<<", "010", "a: b", "#1f3a5f", "a\x85b", " a\n\nb "]) | st.text())
def test_any_value_survives_being_written_again(value):
    text = yaml.safe_dump({"report": {"title": value}}) + "schedule:"
    assert published_values(published_config(text)) == published_values(text)


@pytest.mark.slow
def test_a_run_of_format_1_is_drawn_again_without_them(tmp_path):
    folder = ROOT / "tests/archive/format-1-with-input/review"
    assert "reviewer@example.org" in results_of(folder)["provenance"]["config"]
    assert rankcut("render", folder, "--out", tmp_path, "--format", "json").code == 0
    assert "reviewer@example.org" not in (tmp_path / "results.json").read_text()
    attachments = pypdf.PdfReader(io.BytesIO(open_run(folder).pdf())).attachments
    assert sorted(attachments) == ["config.yaml", "results.json"]
    assert not any(b"reviewer@example.org" in content for (content,) in attachments.values())
