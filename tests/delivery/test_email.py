"""What is sent, and over what kind of connection."""

import email
import email.policy
import hashlib
import io

import pypdf
import pytest

from tests.cli.harness import RED, edit, project, rankcut, results_of, run


def send(tmp_path, mailbox, **sections):
    return run(project(tmp_path, **{"email": mailbox.section()} | sections), "--send", formats="pdf")


@pytest.mark.slow
@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
def test_the_message_holds_the_verdicts_the_digest_and_the_archived_pdf(tmp_path, serve, security):
    mailbox = serve(security)
    done = send(tmp_path, mailbox)
    assert done.code == 0
    assert mailbox.logins == ([] if security == "none" else [True])
    (attachment,) = mailbox.last().iter_attachments()
    assert attachment.get_content() == (done.folder / "report.pdf").read_bytes()
    summary = results_of(done.folder)["summary"]
    text, page = (mailbox.last().get_body([kind]).get_content().replace("\r", "") for kind in ["plain", "html"])
    assert f"Ranking\n-------\n{summary['ranking']}\n\nDecision\n--------\n{summary['decision']}" in text
    digest = hashlib.sha256((done.folder / "manifest.json").read_bytes()).hexdigest()
    assert digest in text
    assert digest in page
    assert rankcut("verify", done.folder, "--digest", digest).code == 0
    assert not any(b"horse" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_terminal_and_the_message_have_the_reports_nouns_and_locale(tmp_path, mailbox):
    terms = {"case": ["claim", "claims"], "event": ["fraud", "frauds"], "non_event": ["honest claim", "honest claims"]}
    done = send(tmp_path, mailbox, report={"title": "T", "terms": terms, "locale": "de_DE"}, champion="A")
    for text in (done.err, mailbox.last().get_body(["plain"]).get_content()):
        assert [words for words in ["8 claims", "frauds", "0,750"] if words not in text] == []
    assert "4 frauds" in rankcut("check", tmp_path / "job.yaml").err


def test_nothing_is_sent_unless_asked(tmp_path, mailbox):
    assert run(project(tmp_path, email=mailbox.section()), formats="pdf").code == 0
    assert mailbox.envelopes == []


@pytest.mark.slow
def test_a_red_limit_adds_its_recipients_and_nobody_is_mailed_twice(tmp_path, mailbox):
    section = mailbox.section(cc=["bob@example.org", "ANN@example.org"], on_red=["cro@example.org"])
    assert send(tmp_path, mailbox, email=section, limits=[RED[0] | {"red": 0.5}]).code == 0
    done = send(tmp_path, mailbox, email=section, limits=RED)
    assert done.code == 3
    usual = ["ann@example.org", "bob@example.org"]
    assert mailbox.recipients == [usual, [*usual, "cro@example.org"]]
    assert (mailbox.last()["To"], mailbox.last()["Cc"]) == ("ann@example.org", "bob@example.org, cro@example.org")
    assert mailbox.last()["Subject"] == "Red limit breached: Claims triage"
    assert results_of(done.folder)["limits"][0]["statement"] in mailbox.last().get_body(["plain"]).get_content()


def test_a_red_limit_that_cannot_be_assessed_leads_the_message(tmp_path, mailbox):
    models, limits = [{"name": "A", "score": "a", "threshold": 99}], [{"metric": "precision", "red": 0.3}]
    done = send(tmp_path, mailbox, email=mailbox.section(on_red=["cro@example.org"]), models=models, limits=limits)
    text = mailbox.last().get_body(["plain"]).get_content()
    assert (done.code, mailbox.last()["Subject"]) == (3, "Red limit not assessed: Claims triage")
    assert text.index("Red limit not assessed") < text.index("Ranking") and "cro@example.org" in mailbox.recipients[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "title",
    [
        "Q4\r\nBcc: eve@example.org",
        "=?utf-8?q?Q4=0D=0ABcc:_eve@example.org?=",
        "Απαιτήσεις <script> 理赔 " * 6,
        "A long plain title " * 9,
        ".",
    ],
)
def test_a_title_stays_text(tmp_path, mailbox, title):
    assert send(tmp_path, mailbox, report={"title": title}).code == 0
    assert mailbox.recipients == [["ann@example.org"]]
    assert "Bcc" not in mailbox.last()
    assert mailbox.last()["Subject"] == " ".join(title.split())
    assert mailbox.last().get_body(["plain"]).get_content().splitlines()[0] == " ".join(title.split())
    assert "<script>" not in mailbox.last().get_body(["html"]).get_content()
    content = mailbox.envelopes[0].original_content
    assert content.isascii()
    assert content.count(b"\n") == content.count(b"\r\n")


def test_addresses_and_passwords_may_be_in_any_script(tmp_path, serve, monkeypatch):
    mailbox = serve("starttls")
    mailbox.password = "pässwort£"
    monkeypatch.setenv("TEST_SMTP_PASSWORD", mailbox.password)
    assert send(tmp_path, mailbox, email=mailbox.section(to=["zoë@example.org"])).code == 0
    assert mailbox.recipients == [["zoë@example.org"]]


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("fault", ["authority", "name"])
def test_an_untrusted_server_gets_no_password(tmp_path, serve, waits, security, fault):
    mailbox = serve(security, certified="other.example.org" if fault == "name" else "127.0.0.1")
    if fault == "authority":
        del mailbox.smtp["ca_file"]
    done = send(tmp_path, mailbox)
    assert (done.code, mailbox.logins, mailbox.envelopes, waits) == (4, [], [], [])
    assert "is not trusted" in done.err
    assert ("set email.smtp.ca_file" in done.err) == (fault == "authority")


def test_a_server_without_starttls_gets_no_password(tmp_path, mailbox, monkeypatch):
    monkeypatch.setenv("TEST_SMTP_PASSWORD", mailbox.password)
    mailbox.smtp |= {"security": "starttls", "username": "reports", "password_env": "TEST_SMTP_PASSWORD"}
    done = send(tmp_path, mailbox)
    assert (done.code, mailbox.logins, mailbox.envelopes) == (4, [], [])
    assert "STARTTLS" in done.err


def test_a_wrong_password_is_not_tried_again_or_shown(tmp_path, serve, waits):
    mailbox = serve("starttls")
    mailbox.password = "another"
    done = send(tmp_path, mailbox)
    assert (done.code, waits) == (4, [])
    assert "535" in done.err
    assert "horse" not in done.err


def test_what_cannot_be_sent_is_refused_before_any_work(tmp_path, serve, monkeypatch):
    config = project(tmp_path, email=serve("starttls").section())
    refusals = {"needs pdf": run(config, "--send", formats="html")}
    (tmp_path / "ca.pem").write_text("not a certificate")
    refusals["ca_file"] = run(config, "--send", formats="pdf")
    monkeypatch.delenv("TEST_SMTP_PASSWORD")
    refusals["TEST_SMTP_PASSWORD"] = run(config, "--send", formats="pdf")
    for words, done in refusals.items():
        assert done.code == 2
        assert words in done.err
    assert not (tmp_path / "out").exists()


def test_a_changed_run_is_not_sent(tmp_path, mailbox):
    folder = run(project(tmp_path, email=mailbox.section()), formats="pdf").folder
    edit(folder / "report.pdf", "%PDF", "%FDP")
    assert (rankcut("send", folder).code, mailbox.envelopes) == (5, [])


def test_a_dry_run_writes_the_message_and_needs_no_password(tmp_path, serve, monkeypatch):
    mailbox = serve("starttls")
    folder = run(project(tmp_path, email=mailbox.section()), formats="pdf").folder
    with monkeypatch.context() as patch:
        patch.delenv("TEST_SMTP_PASSWORD")
        path = rankcut("send", folder, "--dry-run").folder
    assert (path.suffix, mailbox.envelopes) == (".eml", [])
    assert email.message_from_bytes(path.read_bytes(), policy=email.policy.default)["To"] == "ann@example.org"
    assert rankcut("send", folder).code == 0
    assert mailbox.recipients == [["ann@example.org"]]


def test_addresses_may_carry_a_name(tmp_path, mailbox):
    names = {"from": "Risk, Zürich <reports@example.org>", "to": "Reviewer <ann@example.org>"}
    assert send(tmp_path, mailbox, email=mailbox.section() | names).code == 0
    assert (mailbox.last()["From"], mailbox.recipients) == (
        '"Risk, Zürich" <reports@example.org>',
        [["ann@example.org"]],
    )


def test_a_link_can_stand_for_the_attachment_and_then_no_pdf_is_needed(tmp_path, mailbox):
    section = mailbox.section(attach="none", link="https://intranet.example.org/{report}/{run}?a=1&b=2")
    done = run(project(tmp_path, email=section, report={"title": "Schäden"}), "--send", formats="json")
    link = f"https://intranet.example.org/sch%C3%A4den/{done.folder.name}?a=1&b=2"
    assert (done.code, list(mailbox.last().iter_attachments())) == (0, [])
    text = mailbox.last().get_body(["plain"]).get_content()
    assert link in text.splitlines()
    assert "The report is not attached." in text
    assert f'<a href="{link.replace("&", "&amp;")}">' in mailbox.last().get_body(["html"]).get_content()


@pytest.mark.parametrize("link", ["javascript:x", "https://example.org/{date}", "https://example.org/a b", "reports"])
def test_a_link_that_would_not_work_is_refused(tmp_path, mailbox, link):
    done = send(tmp_path, mailbox, email=mailbox.section(link=link))
    assert done.code == 2
    assert "email.link is" in done.err


@pytest.mark.slow
def test_a_brief_is_drawn_from_the_sealed_results(tmp_path, mailbox):
    done = run(project(tmp_path, email=mailbox.section(attach="brief")), "--send", formats="json")
    (attachment,) = mailbox.last().iter_attachments()
    assert attachment.get_filename() == "brief.pdf"
    brief = pypdf.PdfReader(io.BytesIO(attachment.get_content()))
    text = " ".join(page.extract_text() for page in brief.pages)
    assert results_of(done.folder)["report"]["look"]["length"] == "full"
    assert "Claims triage" in text and "0.750" in text and "ann@example.org" not in text
    assert not brief.attachments  # people choose it to send less


def test_a_sign_of_a_mistaken_config_is_in_the_message(tmp_path, mailbox):
    assert send(tmp_path, mailbox, models=[{"name": "A", "score": "a", "direction": "lower"}]).code == 0
    assert "below chance" in mailbox.last().get_body(["plain"]).get_content()
