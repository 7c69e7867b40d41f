"""Logging in to the mail server (RFC 4954). smtplib's own log-in has no XOAUTH2, and takes only ASCII passwords."""

import os
import smtplib
from base64 import b64encode

from rankcut.delivery.outcomes import TryEnded, of_reply
from rankcut.delivery.server import Server

ACCEPTED, CONTINUE, WRONG_CREDENTIALS = 235, 334, 535
LONGEST_COMMAND = 510  # characters; longer credentials must wait until the server asks for them


def log_in(client: smtplib.SMTP, server: Server, token: str | None) -> None:
    """Log in with the OAuth token if there is one, or else with the password. Raises if the server refuses."""
    username, password = server.settings.username or server.sender, server.secret
    if token:
        answers = {"XOAUTH2": [f"user={username}\1auth=Bearer {token}\1\1"]}
    else:
        answers = {"PLAIN": [f"\0{username}\0{password}"], "LOGIN": [username, password]}
    offered = client.esmtp_features.get("auth", "").upper().split()
    usable = [mechanism for mechanism in answers if mechanism in offered]
    if not usable and not token and "CRAM-MD5" in offered:
        client.login(username, password)
        return
    if not usable:
        offer = f"only {', '.join(offered)}" if offered else "no log-in"
        raise TryEnded("failed", f"{server.settings.host} offers {offer}, but email.smtp needs {' or '.join(answers)}")
    for mechanism in usable:
        encoded = [b64encode(os.fsencode(answer)).decode() for answer in answers[mechanism]]
        code, text = _exchange(client, mechanism, encoded)
        if code == ACCEPTED:
            return
        if code == WRONG_CREDENTIALS or code < 500:  # another mechanism would only count as another wrong password
            break
    refusal = of_reply(code, text.replace(encoded[-1].encode(), b"***"))  # some servers repeat what they refuse
    raise TryEnded(refusal.status, f"the log-in as {username} was refused: {refusal.detail}")


def _exchange(client: smtplib.SMTP, mechanism: str, answers: list[str]) -> tuple[int, bytes]:
    """Give an answer to each of the server's prompts, and return its last reply."""
    command = f"AUTH {mechanism}"
    if mechanism != "LOGIN" and len(f"{command} {answers[0]}") <= LONGEST_COMMAND:
        command, answers = f"{command} {answers[0]}", []
    reply = client.docmd(command)
    for answer in [*answers, ""]:  # XOAUTH2 sends its refusal as one more prompt, which takes an empty answer
        if reply[0] == CONTINUE:
            reply = client.docmd(answer)
    return reply
