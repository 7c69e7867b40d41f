"""An email's content, and its encoding as a MIME message in plain text and HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from html import escape

from rankcut.config.fields import split_mailbox
from rankcut.delivery.addresses import domain_fault, needs_smtputf8, with_ascii_domain

SUBJECT_LENGTH = 200


@dataclass(frozen=True)
class MailContent:
    mailbox: str  # the sender, as the config's `from` gives it
    to: Sequence[str]
    cc: Sequence[str]
    subject: str
    sections: Sequence[tuple[str, Sequence[str | None]]]  # headings and their paragraphs; empty ones are left out
    link: str | None = None  # a paragraph that equals it becomes a hyperlink
    pdfs: Mapping[str, bytes] = field(default_factory=dict)  # the attachments, by file name

    def is_international(self, recipient: str) -> bool:
        """Whether this recipient's message needs SMTPUTF8."""
        return needs_smtputf8(recipient) or needs_smtputf8(split_mailbox(self.mailbox)[1])


def encode(content: MailContent, *, international: bool) -> EmailMessage:
    """The headers name the whole audience, also when only some of it is still to be mailed.

    A message that is not `international` is pure ASCII, so its headers leave out any address that has no such form.
    """
    name, sender = split_mailbox(content.mailbox)
    local_part, domain = with_ascii_domain(sender).split("@")
    message = EmailMessage(policy.SMTP.clone(utf8=international, refold_source="none"))
    message["From"] = Address(name, local_part, domain)
    for header, addresses in [("To", content.to), ("Cc", content.cc)]:
        usable = [with_ascii_domain(address) for address in addresses if not domain_fault(address)]
        if named := [address for address in usable if international or address.isascii()]:
            message[header] = named
    message.set_raw("Subject", _encoded_subject(_one_line(content.subject)))
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=domain)
    message["Auto-Submitted"] = "auto-generated"  # spares the sender out-of-office replies
    sections = [
        (_one_line(heading), [_one_line(line) for line in lines if line])
        for heading, lines in content.sections
        if any(lines)
    ]
    message.set_content(_plain(sections), cte="quoted-printable")
    message.add_alternative(_html(sections, content.link), subtype="html", cte="quoted-printable")
    for filename, pdf in content.pdfs.items():
        message.add_attachment(pdf, maintype="application", subtype="pdf", filename=filename)
    return message


def _one_line(text: str) -> str:
    """Control characters become spaces, and the bytes of a file name that is not UTF-8 become question marks."""
    readable = text.encode(errors="replace").decode()
    return " ".join("".join(c if c >= " " and c != "\x7f" else " " for c in readable).split())


def _encoded_subject(text: str) -> str:
    if len(text) > SUBJECT_LENGTH:
        text = f"{text[:SUBJECT_LENGTH]}..."
    # Encoded here, because the standard header parser would decode a title such as =?utf-8?q?=0A?= to a line break.
    charset = "us-ascii" if text.isascii() and "=?" not in text else "utf-8"
    return Header(text, charset, header_name="Subject").encode()


def _plain(sections: list[tuple[str, list[str]]]) -> str:
    return "\n\n".join("\n".join([heading, "-" * min(len(heading), 72), *lines]) for heading, lines in sections)


def _html(sections: list[tuple[str, list[str]]], link: str | None) -> str:
    parts = ['<!DOCTYPE html>\n<html lang="en"><body style="font-family: sans-serif; max-width: 42em">']
    for index, (heading, lines) in enumerate(sections):
        tag = "h3" if index else "h2"
        parts.append(f"<{tag}>{escape(heading)}</{tag}>")
        for line in lines:
            text = escape(line)
            parts.append(f'<p><a href="{text}">{text}</a></p>' if line == link else f"<p>{text}</p>")
    return "\n".join([*parts, "</body></html>"])
