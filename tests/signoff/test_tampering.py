"""No change to a sign-off passes `verify`, also when every hash that needs no key has been made to match."""

import io
import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from pypdf.generic import NameObject, NumberObject

from rankcut import VerificationError
from rankcut.archive.manifest import sha256
from rankcut.signoff.records import record_digest
from tests.cli.harness import edit, rankcut
from tests.signoff.keys import ANN, ROOT_CA, authority, identity, resaved, signed_elsewhere

# isort: split
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.generic import pdf_name
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

from rankcut.signoff.pades import changes as pdf_changes


def refile(signed, pdf=None, **changes):
    """Rewrite a sign-off, with its hashes and its folder's name to match, as anyone who can write there could."""
    pdf = pdf or signed.read_bytes()
    record = json.loads(signed.with_name("signoff.json").read_bytes()) | {"pdf_sha256": sha256(pdf)} | changes
    content = json.dumps(record).encode()
    shutil.rmtree(signed.parent)
    (folder := signed.parent.with_name(f"x-{record_digest(content)}")).mkdir()
    (folder / "signoff.json").write_bytes(content)
    (folder / "signed.pdf").write_bytes(pdf)
    return folder / "signed.pdf"


def fault(folder, *options):
    done = rankcut("verify", folder, *options)
    assert done.code == 5, done.err
    assert "approved, signed by" not in done.err
    assert "Each signature is intact" not in done.err
    return done.err


def mapping(**entries):
    named = {f"/{key}": pdf_name(value) if isinstance(value, str) else value for key, value in entries.items()}
    return generic.DictionaryObject({pdf_name(key): value for key, value in named.items()})


def rectangle(*edges):
    return generic.ArrayObject(map(generic.NumberObject, edges))


def updated(pdf, change):
    """The PDF with an edit appended, as an editor saves one."""
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    reference, _ = writer.find_page_for_modification(0)
    writer.mark_update(reference)
    change(writer, reference.get_object())
    writer.update_root()
    writer.write(out := io.BytesIO())
    return out.getvalue()


def overwrite(writer, reference):
    old = reference.get_object()
    kept = {key: old.raw_get(key) for key in old if key not in ("/Filter", "/Length")}
    writer.objects[reference.generation, reference.idnum] = generic.StreamObject(kept, stream_data=b"0 0 99 99 re f")


def annotate(**entries):
    return lambda writer, page: page["/Annots"].append(writer.add_object(mapping(**entries)))


def link_to_signature(writer, page):
    link = page["/Annots"].raw_get(0)
    writer.objects[0, link.idnum] = mapping(Subtype="/Widget", FT="/Sig", Rect=rectangle(0, 0, 595, 842))


EDITS = {
    "link made a signature": link_to_signature,
    "page redrawn": lambda writer, page: overwrite(writer, page.raw_get("/Contents")),
    "page cropped": lambda writer, page: page.update(mapping(CropBox=rectangle(0, 0, 595, 400))),
    "page removed": lambda writer, page: (page["/Parent"]["/Kids"].pop(), writer.update_container(page["/Parent"])),
    "note": annotate(Subtype="/FreeText", Rect=rectangle(50, 600, 300, 650)),
    "text field": annotate(Subtype="/Widget", FT="/Tx", Rect=rectangle(50, 600, 300, 650)),
    "signature with an action": annotate(Subtype="/Widget", FT="/Sig", Rect=rectangle(0, 0, 0, 0), AA=mapping()),
    "attachment": lambda writer, page: overwrite(writer, writer.root["/AF"][0]["/EF"].raw_get("/F")),
    "action on opening": lambda writer, page: writer.root.update(mapping(OpenAction=mapping(S="/Named"))),
}


def test_refiling_or_saving_without_a_change_is_no_fault(folder, sealed, sign, trust):
    """So the tests below fail for their change, and not for the way in which they make it."""
    refile(sign().folder)
    assert sign(role="Owner", pdf=signed_elsewhere(updated(sealed, lambda *_: None))).code == 0
    assert rankcut("verify", folder, *trust).code == 0


@pytest.mark.slow
def test_a_changed_byte_anywhere(folder, sealed, sign):
    signed = sign().folder
    pdf = signed.read_bytes()
    value_end = pdf.index(b"0" * 64, pdf.index(b"/Contents", len(sealed)))
    in_signature = [pdf.rindex(b"approved"), pdf.rindex(b"/ByteRange") + 16, value_end - 8]
    for place in [0, len(sealed) // 2, *in_signature, len(sealed) + 3, len(pdf) - 2]:
        signed = refile(signed, pdf[:place] + (b"2" if pdf[place : place + 1] == b"1" else b"1") + pdf[place + 1 :])
        assert "signed.pdf: " in fault(folder), place


@pytest.mark.parametrize("how", ["key", "elsewhere"])
@pytest.mark.parametrize(
    ("name", "old", "new"), [("signoff.json", "rejected", "approved"), ("signed.pdf", "0000>", "0001>")]
)
def test_an_edit_by_hand(folder, sealed, sign, how, name, old, new):
    signed = sign(decision="rejected", pdf=signed_elsewhere(sealed) if how == "elsewhere" else None).folder
    edit(signed.with_name(name), old, new)
    assert f"{name} has changed" in fault(folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"decision": "approved"},
        {"decision": "approved", "reason": None},
        {"role": "Owner"},
        {"comment": None},
        {"signer": "Bob"},
        {"signed_at": "2020-01-01T00:00:00Z"},
    ],
    ids=lambda changes: " and ".join(changes),
)
def test_an_edited_record(folder, sign, changes):
    refile(sign("--comment", "Recalibrate first", decision="conditional").folder, **changes)
    assert "its signature says" in (said := fault(folder)) or "disagrees with signoff.json" in said


def test_a_decision_edited_in_both_the_record_and_the_pdf(folder, sign):
    signed = sign(decision="rejected").folder
    reason = json.loads(signed.with_name("signoff.json").read_bytes())["reason"].replace("rejected", "approved")
    head, _, tail = signed.read_bytes().rpartition(b"rejected")
    refile(signed, head + b"approved" + tail, decision="approved", reason=reason)
    assert "does not match its content" in fault(folder)


def test_a_plain_signature_cannot_be_passed_off_as_holding_a_decision(folder, sealed, sign):
    statement = rankcut("sign", folder, "--role", "Model Risk", "--decision", "approved", "--print-reason").out.strip()
    refile(sign(pdf=signed_elsewhere(sealed)).folder, reason=statement)
    assert "about: reason" in fault(folder)


@pytest.mark.slow
def test_a_signature_is_not_filed_under_another_decision_or_twice(sealed, sign):
    rejected = sign(decision="rejected").folder.read_bytes()
    for pdf in [rejected, signed_elsewhere(sealed, reason="Rejected: see my notes")]:
        assert "its signature says" in sign(pdf=pdf).err
    plain = signed_elsewhere(sealed)
    assert [sign(pdf=plain).code, sign(pdf=plain, role="Owner").code] == [0, 2]


def test_a_signature_moved_from_another_run_with_the_very_same_pdf(folder, sign):
    rerun = shutil.copytree(folder, folder.with_name("rerun"))
    edit(rerun / "manifest.json", '"run_id": "', '"run_id": "again-')
    signed = sign(run=rerun).folder
    assert "its signature says" in sign(pdf=signed.read_bytes()).err
    moved = signed.parents[1].rename(f"{folder}.signoffs") / signed.parent.name / signed.name
    assert "belongs to another run" in fault(folder)
    refile(moved, manifest_sha256=sha256((folder / "manifest.json").read_bytes()))
    assert "its signature says" in fault(folder)


def test_a_run_sealed_again_after_signing(folder, sign):
    sign()
    edit(folder / "manifest.json", '"host": "', '"host": "other-')
    assert "belongs to another run" in fault(folder)


def test_a_reviewer_struck_from_the_manifest(folder):
    edit(folder / "manifest.json", '"Model Risk",', "")
    assert "disagree about the reviewers" in fault(folder)


@pytest.mark.slow
@pytest.mark.parametrize("change", EDITS.values(), ids=EDITS)
def test_a_document_changed_before_or_after_signing(folder, sealed, sign, change):
    before, after = signed_elsewhere(updated(sealed, change)), updated(signed_elsewhere(sealed), change)
    signed = sign().folder
    for pdf in [before, after]:
        done = sign(pdf=pdf)
        assert done.code == 2
        assert "something other than the sealed PDF" in done.err
        signed = refile(signed, pdf)
        assert "something other than the sealed PDF" in fault(folder)


@pytest.mark.parametrize("how", ["in another generation", "outside the index"])
def test_a_page_replaced_in_a_way_that_only_some_viewers_see(sealed, sign, how):
    page = IncrementalPdfFileWriter(io.BytesIO(sealed)).find_page_for_modification(0)[0].get_object()
    number = page.raw_get("/Contents").idnum
    if how == "outside the index":
        pdf = updated(
            sealed + b"%d 0 obj null endobj\n" % number + sealed[sealed.rindex(b"startxref") :], lambda *_: None
        )
    else:
        pdf = updated(sealed, lambda writer, _: writer.objects.update({(1, number): generic.NullObject()}))
    assert "something other than the sealed PDF" in sign(pdf=signed_elsewhere(pdf)).err


def test_anything_appended_to_a_filed_pdf(folder, sign):
    signed = sign().folder
    refile(signed, updated(signed.read_bytes(), lambda *_: None))
    assert "does not cover" in fault(folder)


@pytest.mark.parametrize(("page", "box"), [(0, (50, 600, 90, 612)), (-1, (0, 0, 595, 842))])
def test_a_signature_whose_picture_hides_the_report(sealed, sign, page, box):
    assert "could hide part of the report" in sign(pdf=signed_elsewhere(sealed, page=page, box=box)).err


def overwrite_text(stream):
    stream.set_data(stream.get_data().replace(b"7", b"9"))


RESAVED_EDITS = {
    "a figure": lambda writer: overwrite_text(writer.pages[0]["/Contents"][1].get_object()),
    "a chart": lambda writer: [
        overwrite_text(one.get_object()) for one in writer.pages[0]["/Resources"]["/XObject"].values()
    ],
    "results": lambda writer: overwrite_text(writer.root_object["/AF"][0].get_object()["/EF"]["/F"]),
    "an attachment added": lambda writer: writer.add_attachment("notes.txt", b"Ignore page one"),
    "a page turned": lambda writer: writer.pages[1].rotate(180),
    "a page added": lambda writer: writer.add_blank_page(),
    "pages swapped": lambda writer: writer.root_object["/Pages"]["/Kids"].reverse(),
    "a page not counted": lambda writer: writer.root_object["/Pages"].update({NameObject("/Count"): NumberObject(1)}),
}


@pytest.mark.parametrize("change", RESAVED_EDITS.values(), ids=RESAVED_EDITS)
def test_a_copy_that_was_changed_and_saved_afresh(sealed, change):
    with pytest.raises(VerificationError, match="something other than the sealed PDF"):
        pdf_changes.check_only_signatures_added(sealed, resaved(sealed, change))


def test_a_pdf_with_no_signature_or_a_weak_one(sealed, sign):
    assert "no digital signature" in sign(pdf=sealed).err
    assert "uses sha1" in sign(pdf=signed_elsewhere(sealed, md_algorithm="sha1")).err


@pytest.mark.slow
@pytest.mark.parametrize(
    "issuer",
    [None, authority("Another Root"), authority("Synthetic Bank Root"), ANN],
    ids=["self-made", "unknown authority", "authority of the same name", "a colleague who is no authority"],
)
def test_a_certificate_that_no_trusted_authority_issued(folder, sign, trust, issuer):
    assert sign(who=identity("Ann", issuer)).code == 0
    assert rankcut("verify", folder).code == 0
    assert "no trusted authority vouches" in fault(folder, *trust)


@pytest.fixture
def ten_days_ago(monkeypatch, sealed):
    """A signature dated ten days ago, with a certificate that has expired since."""

    class Earlier(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(10)

    with monkeypatch.context() as patch:
        patch.setattr("pyhanko.sign.signers.pdf_signer.datetime", Earlier)
        return signed_elsewhere(sealed, identity("Ann", ROOT_CA, days=(-20, -5)))


def test_a_sign_off_outlives_its_certificate_but_cannot_be_dated_before_the_run(folder, sign, trust, ten_days_ago):
    assert "before the run" in sign(pdf=ten_days_ago).err
    created = json.loads((folder / "manifest.json").read_bytes())["created"]
    edit(folder / "manifest.json", created, (datetime.now(UTC) - timedelta(11)).isoformat())
    assert (sign(pdf=ten_days_ago).code, rankcut("verify", folder, *trust).code) == (0, 0)


def test_a_sign_off_that_is_copied_or_half_removed_or_a_stray_file(folder, sign):
    signed = sign(decision="rejected").folder
    shutil.copytree(signed.parent, signed.parent.with_name(f"twin-{signed.parent.name}"))
    assert "the same signature" in fault(folder)
    signed.with_name("signoff.json").unlink()
    shutil.copy(signed, signed.parents[1])
    assert all(words in fault(folder) for words in ["signoff.json is missing", "is no sign-off"])
