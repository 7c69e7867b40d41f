"""The `email` section."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from rankcut.config.document import Problem
from rankcut.config.fields import (
    Address,
    Choice,
    ConfigModel,
    Mailbox,
    Positive,
    Several,
    Text,
    Variable,
    matching,
    split_mailbox,
)

TokenUrl = Annotated[
    Text,
    matching(
        r"(https://[A-Za-z0-9.-]+|http://(localhost|127\.0\.0\.1))(:\d{1,5})?(/[!-~]*)?",
        "an https:// address with no password in it",
        secret=True,
    ),
]
Link = Annotated[
    Text,
    matching(
        r"(https?|file)://([^\s{}<>\"\x00-\x1f\x7f-\x9f]|\{run\}|\{report\})+",
        "an https://, http:// or file:// address without spaces. Its only placeholders are {run} and {report}",
    ),
]


class OAuth(ConfigModel):
    token_url: TokenUrl
    """The endpoint that issues tokens for client credentials."""
    client_id: Text
    """The id of the registered application."""
    client_secret_env: Variable
    """The environment variable that holds its secret."""
    scope: Text | None = None
    """The scope to ask for."""


class Smtp(ConfigModel):
    host: Text
    """The mail server."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """Default: 587 for `starttls`, 465 for `tls`, 25 for `none`."""
    security: Choice[Literal["starttls", "tls", "none"]] = "starttls"
    """`none` is for a local relay, and refuses a password or a token."""
    username: Text | None = None
    """The account to log in with. With `oauth`, the default is the sender."""
    password_env: Variable | None = None
    """The environment variable that holds its password."""
    oauth: OAuth | None = None
    """Log in with OAuth client credentials (XOAUTH2) in place of a password."""
    ca_file: Text | None = None
    """Certificates to trust in place of the system's, for a private authority."""
    timeout: Annotated[Positive, Field(le=3600)] = 30.0
    """Seconds of silence to wait through. The reply to the finished message gets at least 10 minutes."""
    attempts: Annotated[int, Field(ge=1, le=10)] = 3
    """How many times to try after a temporary failure, the first try included."""

    @property
    def secret_env(self) -> str | None:
        """The environment variable that holds the password or the client secret."""
        return self.oauth.client_secret_env if self.oauth else self.password_env

    def problems(self) -> Iterator[Problem]:
        """Settings that conflict."""
        at = ("email", "smtp")
        if self.oauth and self.password_env:
            yield at, "has both oauth and password_env. Keep one."
        elif not self.oauth and bool(self.username) != bool(self.password_env):
            yield at, "needs both username and password_env, or neither."
        if self.security == "none" and self.secret_env:
            secret = "token" if self.oauth else "password"
            yield (*at, "security"), f"is none, which would send the {secret} in the clear. Use starttls or tls."


class Email(ConfigModel):
    mailbox: Mailbox = Field(alias="from")
    """The sender's address, alone or as `Model Risk <reports@example.org>`."""
    to: Annotated[Several[Address], Field(min_length=1)]
    """The recipients."""
    cc: Several[Address] = ()
    """Recipients of a copy."""
    on_red: Several[Address] = ()
    """Further recipients when a red limit is breached."""
    on_failure: Several[Address] = ()
    """Who is told when a run with `--send` fails. The message gives the cause, and nothing from any row."""
    attach: Choice[Literal["pdf", "brief", "none"]] = "pdf"
    """What to attach: the archived PDF, a PDF of the brief, or nothing."""
    link: Link | None = None
    """Where readers find the run. `{run}` stands for its id, and `{report}` for the folder of this report's runs."""
    smtp: Smtp
    """How to reach the mail server."""

    @property
    def sender(self) -> str:
        return split_mailbox(self.mailbox)[1]
