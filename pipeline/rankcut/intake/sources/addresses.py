"""Paths that are addresses, such as s3://bucket/scores."""

import re
from collections.abc import Iterable

from rankcut.errors import InputError

SCHEMES = ("s3", "gs", "az")
PASSWORD = r"://[^/@:]*:(?!\d+/)[^@]*@"  # a port is no password
SIGNATURE = r"[?&](sig|sv|signature|token|access_token|awsaccesskeyid|x-amz-[\w-]+|x-goog-[\w-]+)="


def is_address(path: str) -> bool:
    return "://" in path


def refuse_credentials(paths: Iterable[str], setting: str) -> None:
    """The config is filed with the report, so a secret in an address would be too. The message does not repeat it."""
    if any(is_address(path) and re.search(f"{PASSWORD}|{SIGNATURE}", path, re.IGNORECASE) for path in paths):
        raise InputError(
            f"{setting} holds a password or a signature, which would be filed with the report. "
            "Remove it, and put the credentials in the environment."
        )


def split(address: str, setting: str) -> tuple[str, str]:
    """The scheme of an address that the local engine can read, and the bucket and key that follow it."""
    scheme, _, rest = address.partition("://")
    if scheme not in SCHEMES:
        raise InputError(
            f"{setting} is an address of a kind that the local engine cannot read. "
            "Use s3://, gs:// or az://, or copy or mount the files first."
        )
    bucket, *steps = rest.rstrip("/").split("/")
    if not re.fullmatch(r"\w[\w.-]*", bucket) or {"", ".", ".."} & set(steps):
        raise InputError(f"{setting} must be {scheme}://, the name of one bucket or container, and a plain path in it.")
    return scheme, rest.rstrip("/")
