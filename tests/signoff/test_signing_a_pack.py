"""Sign-offs as the pack lists them, and signing the pack itself."""

import pytest

from tests.cli.harness import rankcut, results_of


@pytest.mark.slow
def test_the_pack_lists_the_sign_offs_and_can_be_signed(folder, sign, trust, tmp_path):
    assert sign("--comment", "Not yet", decision="rejected").code == 0
    done = rankcut("pack", folder, "--out", tmp_path / "packs", "--reviewer", "Chair")
    (entry,) = results_of(done.folder)["entries"]
    listed = entry["latest"]["sign_offs"]
    assert [(found["role"], found["decision"]) for found in listed] == [("Model Risk", "rejected")]
    assert entry["latest"]["not_signed"] == ["Owner"]
    assert "1 report with a rejection" in done.err

    assert sign(role="Owner", run=done.folder).code == 2
    assert sign(role="Chair", run=done.folder).code == 0
    assert "is a committee pack" in rankcut("send", done.folder).err
    checked = rankcut("verify", done.folder, *trust)
    assert checked.code == 0 and "Chair" in checked.err
