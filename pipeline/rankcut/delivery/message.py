"""The email for a run: who it is for, and its bytes."""

from collections.abc import Sequence
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from html import escape

from rankcut.archive.manifest import PDF
from rankcut.archive.stored import SealedRun
from rankcut.config.email import Email
from rankcut.config.fields import split_mailbox
from rankcut.delivery.highlights import breaches
from rankcut.sections.results import Results

SUBJECT_LENGTH = 200
BREACHES_SHOWN = 20


def audience(email: Email, results: Results) -> list[str]:
    """Everyone who should get these results, once each."""
    addresses: dict[str, str] = {}
    for address in (*email.to, *email.cc, *(email.on_red if results.red_limit_breached else ())):
        addresses.setdefault(address.casefold(), address)
    return list(addresses.values())


def compose(email: Email, run: SealedRun, results: Results) -> EmailMessage:
    """The headers name the whole audience, also when only some of it is still to be mailed."""
    everyone = audience(email, results)
    international = not all(map(str.isascii, [email.sender, *everyone]))
    message = EmailMessage(policy.SMTP.clone(utf8=international, refold_source="none"))
    message["From"] = Address(split_mailbox(email.mailbox)[0], *email.sender.split("@"))
    message["To"] = [address for address in everyone if address in email.to]
    if copied := [address for address in everyone if address not in email.to]:
        message["Cc"] = copied
    message.set_raw("Subject", _subject(results))
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=email.sender.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"  # spares the sender out-of-office replies
    sections = _sections(run, results)
    message.set_content(_plain(sections), cte="quoted-printable")
    message.add_alternative(_html(sections), subtype="html", cte="quoted-printable")
    message.add_attachment(run.read(PDF), maintype="application", subtype="pdf", filename=PDF)
    return message


def _one_line(text: str) -> str:
    return " ".join("".join(c if c >= " " and c != "\x7f" else " " for c in text).split())


def _subject(results: Results) -> str:
    finding = "breached" if any(limit.status == "red" for limit in results.limits) else "not assessed"
    text = (f"Red limit {finding}: " if results.red_limit_breached else "") + _one_line(results.report.title)
    if len(text) > SUBJECT_LENGTH:
        text = f"{text[:SUBJECT_LENGTH]}..."
    # Encoded here, because the standard header parser would decode a title such as =?utf-8?q?=0A?= to a line break.
    charset = "us-ascii" if text.isascii() and "=?" not in text else "utf-8"
    return Header(text, charset, header_name="Subject").encode()


def _sections(run: SealedRun, results: Results) -> list[tuple[str, list[str]]]:
    report, summary = results.report, results.summary
    record = [f"Run: {run.manifest.run_id}", f"SHA-256 of its manifest: {run.digest}"]
    sections: list[tuple[str, Sequence[str | None]]] = [
        (report.title, [report.look.classification, f"As of {report.as_of}. The report is attached.", report.purpose]),
        ("Limits", breaches(results, BREACHES_SHOWN)),
        ("Ranking", [summary.ranking]),
        ("Decision", [summary.decision]),
        ("Do they agree?", [summary.agreement]),
        ("Check before relying on this", [notice.message for notice in results.notices if notice.warning]),
        (
            "For the record",
            [*record, "Keep this message: `rankcut verify RUN --digest SHA256` checks a run against it."],
        ),
    ]
    return [(_one_line(heading), [_one_line(line) for line in lines if line]) for heading, lines in sections if lines]


def _plain(sections: list[tuple[str, list[str]]]) -> str:
    return "\n\n".join("\n".join([heading, "-" * min(len(heading), 72), *lines]) for heading, lines in sections)


def _html(sections: list[tuple[str, list[str]]]) -> str:
    parts = ['<!DOCTYPE html>\n<html lang="en"><body style="font-family: sans-serif; max-width: 42em">']
    for index, (heading, lines) in enumerate(sections):
        tag = "h3" if index else "h2"
        parts += [f"<{tag}>{escape(heading)}</{tag}>", *(f"<p>{escape(line)}</p>" for line in lines)]
    return "\n".join([*parts, "</body></html>"])
