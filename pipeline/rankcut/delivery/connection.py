"""smtplib's clients, with a limit on the time and size of a whole reply.

smtplib's own timeout starts again with each byte received, so a server that drips its reply would defeat it.
"""

import io
import smtplib
import socket
import time
from typing import Any

from rankcut.delivery.server import Server

LONGEST_REPLY = 100_000  # bytes; a real one has a few hundred


class _ReplyReader(io.RawIOBase):
    """Reads from a socket until a deadline, which `start_reply` sets."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._deadline, self._received = connection, 0.0, 0

    def start_reply(self, seconds: float) -> None:
        self._deadline, self._received = time.monotonic() + seconds, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError("timed out")
        if self._received > LONGEST_REPLY:
            raise OSError("its reply has no end")
        usual = self._connection.gettimeout()
        self._connection.settimeout(left)
        try:
            size = self._connection.recv_into(buffer)
        finally:
            self._connection.settimeout(usual)
        self._received += size
        return size


class SmtpClient(smtplib.SMTP):
    def getreply(self, seconds: float | None = None) -> tuple[int, bytes]:
        """The next reply, which must be whole within `seconds`, or else within the client's timeout."""
        assert self.sock
        if self.file is None:  # at the start, and again after STARTTLS
            self._reader = _ReplyReader(self.sock)
            self.file = io.BufferedReader(self._reader)
        self._reader.start_reply(seconds or self.timeout)
        return super().getreply()


class _TlsClient(SmtpClient, smtplib.SMTP_SSL):
    """TLS from the first byte."""


def connect(server: Server) -> SmtpClient:
    host, timeout = server.settings.host, server.settings.timeout
    if server.settings.security == "tls":
        return _TlsClient(host, server.port, timeout=timeout, context=server.trust)
    return SmtpClient(host, server.port, timeout=timeout)
