"""Signing as reviewers do it, with a key or in another program."""

import asyncio
import json
import re
import shutil
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from rankcut import InputError, VerificationError, sign_run, verify_run
from rankcut.archive.folders import write_folder
from rankcut.archive.manifest import sha256
from rankcut.archive.stored import open_run
from tests.cli.harness import edit, finish, project, rankcut, run, start
from tests.signoff.keys import ANN, BOB, PASSWORD, ROOT_CA, Identity, identity, signed_elsewhere
from tests.support import ROOT


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def reason_for(folder, role="Model Risk", decision="approved"):
    return rankcut("sign", folder, "--role", role, "--decision", decision, "--print-reason").out


def resealed(source, parent, files, **changes):
    """A new sealed folder, with the manifest of `source` but for these changes."""
    outputs = {name: {"sha256": sha256(content), "bytes": len(content)} for name, content in files.items()}
    manifest = json.loads((source / "manifest.json").read_bytes()) | {"outputs": outputs} | changes
    return write_folder(parent, "resealed", files | {"manifest.json": json.dumps(manifest).encode()})


def test_reviewers_sign_in_turn_and_the_sealed_folder_never_changes(folder, sealed, sign, trust):
    before = contents(folder)
    assert "Model Risk: not signed.\nOwner: not signed." in rankcut("verify", folder).err
    first = sign(role="model  risk")
    assert first.folder.read_bytes().startswith(sealed)
    done = rankcut("verify", folder)
    assert done.code == 0
    assert re.search("Model Risk: approved, signed by “Ann” at .* UTC.\nOwner: not signed.", done.err)
    assert "check them with --trust" in done.err
    comment = 'Until Q3; role "x" (\\) 理赔'
    assert sign("--comment", comment, role="Owner", decision="conditional", who=BOB).code == 0
    done = rankcut("verify", folder, *trust, "--recompute")
    assert (done.code, contents(folder)) == (0, before)
    assert "Owner: conditional, signed by “Bob”" in done.err
    assert f"Comment: {comment}\n" in done.err
    assert "not signed" not in done.err


def test_a_change_of_mind_is_added_and_replaces_nothing(folder, sign):
    assert [sign(decision=decision).code for decision in ["rejected", "approved"]] == [0, 0]
    assert {one.record.decision for one in verify_run(folder).filed} == {"rejected", "approved"}


def test_a_run_can_be_moved_with_its_sign_offs_and_looked_at(folder, sign, trust, tmp_path):
    signed = sign().folder
    for place in [signed.parent, signed.parents[1]]:
        (place / "Thumbs.db").touch()
    moved = folder.parent.rename(tmp_path / "archive") / folder.name
    done = rankcut("verify", moved, *trust)
    assert done.code == 0
    assert "Model Risk: approved" in done.err


def test_a_pdf_signed_elsewhere_with_the_printed_reason_has_a_signed_decision(folder, sealed, sign, trust):
    copy = signed_elsewhere(sealed, reason=reason_for(folder), page=-1, box=(400, 100, 550, 150))
    assert sign(pdf=copy).folder.read_bytes() == copy
    assert "Model Risk: approved, signed by “Ann”" in rankcut("verify", folder, *trust).err


@pytest.mark.parametrize("reason", [None, "I have reviewed this document"])
def test_without_that_reason_the_decision_is_never_shown_as_signed(folder, sealed, sign, trust, reason):
    filed = sign(pdf=signed_elsewhere(sealed, reason=reason))
    assert filed.code == 0
    assert reason_for(folder) in filed.err
    done = rankcut("verify", folder, *trust)
    assert done.code == 0
    assert "no decision inside the signature" in done.err
    assert "Model Risk: approved" not in done.err
    assert not verify_run(folder).filed[0].record.decision_is_signed


def test_a_pdf_that_went_round_gives_each_reviewers_sign_off(folder, sealed, sign, trust):
    by_ann = signed_elsewhere(sealed, ANN, reason_for(folder))
    by_both = signed_elsewhere(by_ann, BOB, reason_for(folder, "Owner", "rejected"))
    assert sign(pdf=by_both).folder.read_bytes() == by_ann
    assert sign(pdf=by_both, role="Owner", decision="rejected").code == 0
    records = [one.record for one in verify_run(folder, trust=trust[1]).filed]
    assert {(one.role, one.signer, one.decision) for one in records} == {
        ("Model Risk", "Ann", "approved"),
        ("Owner", "Bob", "rejected"),
    }


def test_a_self_made_certificate_can_be_trusted_by_naming_it(folder, sign, trust):
    me = identity("Me", key=rsa.generate_private_key(65537, 2048))
    trust[1].write_bytes(b"Our authorities\n" + ROOT_CA.pem() + me.pem())
    assert (sign(who=me).code, rankcut("verify", folder, *trust).code) == (0, 0)


def test_a_run_of_format_1_can_be_signed(tmp_path, sealed, sign, trust):
    source = ROOT / "tests/archive/format-1"
    results = json.loads((source / "results.json").read_bytes())
    results["report"]["reviewers"] = ["Model Risk", "Owner"]
    files = {"config.yaml": (source / "config.yaml").read_bytes(), "results.json": json.dumps(results).encode()}
    old = resealed(source, tmp_path, files | {"report.pdf": sealed}, created="2025-01-01T00:00:00Z")
    assert (open_run(old).manifest.format_version, sign(run=old).code) == (1, 0)
    assert verify_run(old, trust=trust[1]).not_signed == ["Owner"]


def test_sign_offs_are_listed_without_pyhanko_but_are_not_verified_without_it(folder, sign):
    sign()
    without = "sys.modules['pyhanko'] = None"
    listing = """
from pathlib import Path
from rankcut.archive.stored import open_run
from rankcut.signoff.listing import list_sign_offs
found = list_sign_offs(open_run(Path(sys.argv[2])))
print([one.record.decision for one in found.filed], found.not_signed, found.problems)"""
    done = finish(start("verify", folder, before=without + listing))
    assert (done.code, done.out) == (1, "['approved'] ['Owner'] []\n")
    assert "Install rankcut[sign]" in done.err


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"role": "Model Rsk"}, "Did you mean 'Model Risk'?"),
        ({"role": " "}, "role is empty"),
        ({"role": "A\x1b"}, "not text"),
        ({"decision": "fine"}, "invalid choice"),
        ({"who": identity("Ann", ROOT_CA, days=(-9, -1))}, "is valid from"),
        ({"who": identity("Ann", ROOT_CA, usage="key_agreement")}, "not meant for signatures"),
        ({"who": Identity(None, ANN.chain)}, "both a private key and its certificate"),
        ({"pdf": b"%PDF-1.7 of something else"}, "does not start with this run's"),
    ],
)
def test_what_cannot_be_signed_is_refused_and_leaves_nothing(folder, sign, given, words):
    done = sign(**given)
    assert (done.code, list(folder.parent.iterdir())) == (2, [folder])
    assert words in done.err


def test_the_password_comes_from_the_environment_or_a_prompt(sign, monkeypatch):
    monkeypatch.setenv("RANKCUT_KEY_PASSWORD", "another")
    assert "password is wrong" in sign().err
    monkeypatch.delenv("RANKCUT_KEY_PASSWORD")
    assert "needs a password" in sign().err
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("rankcut.cli.terminal.getpass", lambda _: PASSWORD)
    assert sign().code == 0


def test_a_run_without_a_pdf_or_with_a_changed_file_is_not_signed(tmp_path, folder, sign):
    assert "has no report.pdf" in sign(run=run(project(tmp_path / "other")).folder).err
    edit(folder / "results.json", '"auc": 0.75', '"auc": 0.95')
    assert sign().code == 5


@pytest.mark.parametrize("content", [b"", b"not a certificate", ANN.p12()], ids=["empty", "text", "key"])
def test_a_trust_file_without_a_certificate_is_refused(folder, trust, content):
    trust[1].write_bytes(content)
    assert rankcut("verify", folder, *trust).code == 2


def test_the_api_works_inside_a_notebooks_event_loop(folder, tmp_path, trust):
    (key := tmp_path / "ann.p12").write_bytes(ANN.p12(None))

    async def cell():
        return sign_run(folder, role="Owner", decision="rejected", key=key), verify_run(folder, trust=trust[1])

    signed, found = asyncio.run(cell())
    assert (found.filed, found.not_signed) == ([signed], ["Model Risk"])
    with pytest.raises(InputError, match="either key"):
        sign_run(folder, role="Owner", decision="rejected")
    signed.pdf.unlink()
    with pytest.raises(VerificationError, match="is missing"):
        verify_run(folder)


@pytest.mark.verapdf
def test_poppler_finds_it_valid_and_verapdf_still_finds_pdf_a(folder, sign):
    signed = sign("--comment", "Für Q3").folder
    shown = subprocess.run(["pdfsig", "-nocert", signed], capture_output=True, text=True).stdout
    for words in ["Common Name: Ann", "ETSI.CAdES.detached", "Total document signed", "Signature is Valid"]:
        assert words in shown
    report = subprocess.run(["verapdf", "--flavour", "3a", "--format", "json", signed], capture_output=True).stdout
    (job,) = json.loads(report)["report"]["jobs"]
    assert job["validationResult"][0]["compliant"], job


@pytest.mark.verapdf
@pytest.mark.skipif(not shutil.which("pk12util"), reason="needs NSS's tools, to give poppler a key")
def test_a_pdf_that_poppler_signed_is_filed(folder, sign, trust, tmp_path):
    (tmp_path / "key.p12").write_bytes(identity("Ann", ROOT_CA, key=rsa.generate_private_key(65537, 2048)).p12())
    signing = [
        "-add-signature",
        "-nick",
        "reviewer",
        "-reason",
        reason_for(folder),
        folder / "report.pdf",
        "signed.pdf",
    ]
    for command in [
        ["certutil", "-N", "-d", ".", "--empty-password"],
        ["pk12util", "-i", "key.p12", "-d", ".", "-W", PASSWORD],
        ["pdfsig", "-nssdir", ".", *signing],
    ]:
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    done = sign(pdf=(tmp_path / "signed.pdf").read_bytes())
    assert done.code == 0, done.err
    assert verify_run(folder, trust=trust[1]).filed[0].record.decision_is_signed
