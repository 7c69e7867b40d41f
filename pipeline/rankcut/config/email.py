"""The `email` section."""

from typing import Annotated, Literal

from pydantic import Field

from rankcut.config.fields import (
    Address,
    Choice,
    ConfigModel,
    Mailbox,
    Positive,
    Several,
    Text,
    Variable,
    split_mailbox,
)


class Smtp(ConfigModel):
    host: Text
    """The mail server."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """Default: 587 for `starttls`, 465 for `tls`, 25 for `none`."""
    security: Choice[Literal["starttls", "tls", "none"]] = "starttls"
    """`none` is for a local relay, and refuses a password."""
    username: Text | None = None
    """The account to log in with."""
    password_env: Variable | None = None
    """The environment variable that holds its password."""
    ca_file: Text | None = None
    """Certificates to trust in place of the system's, for a private authority."""
    timeout: Annotated[Positive, Field(le=3600)] = 30.0
    """Seconds to wait for each reply."""
    attempts: Annotated[int, Field(ge=1, le=10)] = 3
    """How many times to try after a temporary failure, the first try included."""


class Email(ConfigModel):
    mailbox: Mailbox = Field(alias="from")
    """The sender's address, alone or as `Model Risk <reports@example.org>`."""
    to: Annotated[Several[Address], Field(min_length=1)]
    """The recipients."""
    cc: Several[Address] = ()
    """Recipients of a copy."""
    on_red: Several[Address] = ()
    """Further recipients when a red limit is breached."""
    smtp: Smtp
    """How to reach the mail server."""

    @property
    def sender(self) -> str:
        return split_mailbox(self.mailbox)[1]
