"""Signing as reviewers do it, with a key or in another program."""

import asyncio
import json
import os
import re
import shutil
import stat
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from pypdf import PdfReader

from rankcut import InputError, VerificationError, sign_run, verify_run
from rankcut.archive.folders import write_folder
from rankcut.archive.manifest import sha256
from rankcut.archive.stored import open_run
from tests.cli.harness import edit, finish, project, rankcut, run, start
from tests.signoff.keys import ANN, BOB, PASSWORD, ROOT_CA, Identity, identity, resaved, signed_elsewhere
from tests.support import ROOT


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def reason_for(folder, role="Model Risk", decision="approved"):
    return rankcut("sign", folder, "--role", role, "--decision", decision, "--print-reason").out


def openssl_key(folder, *options):
    """A key of a kind that the cryptography library cannot make. Its certificate is left in own.pem."""
    for command in [
        ["req", "-x509", "-nodes", "-subj", "/CN=Ann", "-keyout", "own.key", "-out", "own.pem", *options],
        ["pkcs12", "-export", "-inkey", "own.key", "-in", "own.pem", "-out", "own.p12", "-passout", f"pass:{PASSWORD}"],
    ]:
        subprocess.run(["openssl", *command], cwd=folder, check=True, capture_output=True)
    return (folder / "own.p12").read_bytes()


def resealed(source, parent, files, **changes):
    """A new sealed folder, with the manifest of `source` but for these changes."""
    outputs = {name: {"sha256": sha256(content), "bytes": len(content)} for name, content in files.items()}
    manifest = json.loads((source / "manifest.json").read_bytes()) | {"outputs": outputs} | changes
    return write_folder(parent, "resealed", files | {"manifest.json": json.dumps(manifest).encode()})


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_full_report_is_signed_here_and_elsewhere(full_report, sign, trust):
    pdf = (full_report / "report.pdf").read_bytes()
    widgets = [one.get_object() for one in PdfReader(sign(run=full_report).folder).pages[-1]["/Annots"]]
    assert widgets[-1]["/TU"].startswith("Ann, Approved")
    assert sign(run=full_report, role="Owner", pdf=signed_elsewhere(resaved(pdf))).code == 0
    assert rankcut("verify", full_report, *trust).code == 0


def test_a_copy_that_was_saved_afresh_before_signing_is_filed(folder, sealed, sign, trust):
    copy = signed_elsewhere(resaved(sealed), reason=reason_for(folder), page=-1, box=(400, 100, 550, 150))
    assert copy[100:200] not in sealed
    done = sign(pdf=copy)
    assert done.code == 0, done.err
    assert "Model Risk: approved, signed by “Ann”" in rankcut("verify", folder, *trust).err


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("qpdf"), reason="needs qpdf")
@pytest.mark.parametrize(
    "options",
    ["--linearize --object-streams=generate --recompress-flate", "--object-streams=disable --stream-data=uncompress"],
)
def test_a_copy_that_qpdf_saved_afresh_is_filed(folder, sign, tmp_path, options):
    subprocess.run(["qpdf", *options.split(), "--no-warn", folder / "report.pdf", tmp_path / "afresh.pdf"], check=False)
    done = sign(pdf=signed_elsewhere((tmp_path / "afresh.pdf").read_bytes()))
    assert done.code == 0, done.err


@pytest.mark.parametrize(
    ("name", "shown"),
    [("Zoë Ångström", "Zoë Ångström"), ("理赔", "See the signature"), ("W" * 64, "WWWWW…")],
    ids=["accents", "no glyph", "long"],
)
def test_the_signature_fills_the_signers_own_row(sign, name, shown):
    signed = sign(role="Owner", decision="conditional", who=identity(name)).folder
    page = PdfReader(signed).pages[-1]
    (widget,) = [one.get_object() for one in page["/Annots"] if one.get_object()["/Subtype"] == "/Widget"]
    picture = page.extract_xform_text(widget["/AP"]["/N"])
    today = json.loads(signed.with_name("signoff.json").read_bytes())["signed_at"][:10]
    assert re.search(rf"{shown}\s*Conditional\s*{today}\s*Signed digitally", picture)
    first, own = (PdfReader(signed).named_destinations[f"sign-{row}-0"] for row in (0, 1))
    left, bottom, _, _ = widget["/Rect"]
    assert (left, bottom) == (round(own.left), round(own.top)) and own.top < first.top


@pytest.mark.slow
@pytest.mark.parametrize(
    "limits", [[], ["rsa_pss_keygen_md:sha384", "rsa_pss_keygen_mgf1_md:sha384", "rsa_pss_keygen_saltlen:48"]]
)
def test_a_key_that_is_for_rsa_pss_alone(folder, sign, trust, tmp_path, limits):
    key = openssl_key(tmp_path, "-newkey", "rsa-pss", *(word for limit in limits for word in ("-pkeyopt", limit)))
    done = sign(key=key)
    assert done.code == 0, done.err
    assert rankcut("verify", folder, "--trust", tmp_path / "own.pem").code == 0


def test_a_key_of_an_unsupported_kind_is_named(sign, tmp_path):
    done = sign(key=openssl_key(tmp_path, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:secp160k1"))
    assert (done.code, "does not support" in done.err) == (2, True)


@pytest.mark.parametrize("known", ["2A8648CE3D040302", "608648016503040201"], ids=["ECDSA", "SHA-256"])
def test_an_unsupported_algorithm_is_not_called_tampering(sealed, sign, known):
    """In the signature's hexadecimal, past its certificates, an algorithm gets an identifier that means nothing."""
    signed = signed_elsewhere(sealed, md_algorithm="sha256")
    start = max(signed.index(one.signature.hex().upper().encode()) for one in ANN.chain)
    done = sign(pdf=signed[:start] + signed[start:].replace(known.encode(), known[:-2].encode() + b"63"))
    assert done.code == 2
    assert "which rankcut does not support" in done.err


def test_one_signers_umask_shuts_no_other_account_out(folder, sign):
    folder.parent.chmod(0o2775)
    folder.chmod(0o755)
    (folder / "manifest.json").chmod(0o444)
    usual = os.umask(0o077)
    try:
        signed = sign().folder
    finally:
        os.umask(usual)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (signed.parents[1], signed.parent, signed)]
    assert modes == [0o3775, 0o755, 0o444]


def test_a_run_of_format_1_can_be_signed(tmp_path, sealed, sign, trust):
    source = ROOT / "tests/archive/format-1"
    results = json.loads((source / "results.json").read_bytes())
    results["report"]["reviewers"] = ["Model Risk", "Owner"]
    files = {"config.yaml": (source / "config.yaml").read_bytes(), "results.json": json.dumps(results).encode()}
    old = resealed(source, tmp_path, files | {"report.pdf": sealed}, created="2025-01-01T00:00:00Z")
    assert (open_run(old).manifest.format_version, sign(run=old).code) == (1, 0)
    assert verify_run(old, trust=trust[1]).not_signed == ["Owner"]


@pytest.mark.slow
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
        ({"pdf": b"%PDF-1.7 of something else"}, "cannot be read as a signed PDF"),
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
def test_poppler_finds_it_valid_and_verapdf_still_finds_pdf_a(full_report, sign):
    signed = sign("--comment", "Für Q3", run=full_report).folder
    shown = subprocess.run(["pdfsig", "-nocert", signed], capture_output=True, text=True).stdout
    for words in ["Common Name: Ann", "ETSI.CAdES.detached", "Total document signed", "Signature is Valid"]:
        assert words in shown
    for flavour in ("3a", "ua1"):
        report = subprocess.run(["verapdf", "-f", flavour, "--format", "json", signed], capture_output=True).stdout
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
