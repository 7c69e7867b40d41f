"""Sending one email to its recipients, and trying again for those who certainly did not get it."""

from collections.abc import Callable
from email.message import EmailMessage
from time import sleep

from rankcut.delivery.addresses import domain_fault
from rankcut.delivery.log import DeliveryLog
from rankcut.delivery.message import MailContent, encode
from rankcut.delivery.outcomes import Outcome
from rankcut.delivery.server import Server
from rankcut.delivery.smtp import transmit

Tell = Callable[[str], None]
LONGEST_WAIT = 60  # seconds between tries


def send(
    server: Server, content: MailContent, recipients: list[str], log: DeliveryLog | None, tell: Tell
) -> dict[str, Outcome]:
    """Each recipient's last outcome.

    Addresses that need SMTPUTF8 get a message of their own, so that a server which lacks it fails nobody else.
    """
    outcomes = {address: Outcome("failed", fault) for address in recipients if (fault := domain_fault(address))}
    if log and outcomes:
        log.record(outcomes, message_id="")
    for international in (False, True):
        if group := [to for to in recipients if to not in outcomes and content.is_international(to) == international]:
            outcomes |= _send_message(server, encode(content, international=international), group, log, tell)
    return outcomes


def _send_message(
    server: Server, message: EmailMessage, due: list[str], log: DeliveryLog | None, tell: Tell
) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    message_id, tries = str(message["Message-ID"]), 0
    while True:
        latest = transmit(server, message, due, lambda accepted: log.expect(accepted, message_id) if log else None)
        if log:
            log.record(latest, message_id)
        outcomes |= latest
        due = [recipient for recipient in due if latest[recipient].status == "deferred"]
        # A server may take only a few recipients at a time, so the count starts again whenever some were mailed.
        tries = 1 if any(outcome.status == "sent" for outcome in latest.values()) else tries + 1
        if not due or tries >= server.settings.attempts:
            return outcomes
        wait = min(2**tries, LONGEST_WAIT)
        tell(f"Trying again in {wait} seconds, after: {outcomes[due[0]].detail}")
        sleep(wait)
