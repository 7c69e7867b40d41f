"""Who has signed a sealed folder and who has not. This reads the records and hashes, and never loads pyHanko."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from rankcut.archive.manifest import sha256
from rankcut.archive.stored import SealedRun
from rankcut.archive.verification import is_desktop_file
from rankcut.errors import VerificationError
from rankcut.signoff.records import RECORD, SIGNED_PDF, FiledSignOff, SignOff, record_digest, sign_offs_folder


@dataclass(frozen=True)
class SignOffList:
    filed: list[FiledSignOff]  # oldest first; a role that signed again is there more than once
    not_signed: list[str]  # the reviewers that the report names, for whom none is filed
    problems: list[str]  # one for each sign-off that is damaged or belongs elsewhere; those are not in `filed`


def list_sign_offs(run: SealedRun) -> SignOffList:
    """The sign-offs as their records give them. They are NOT checked cryptographically.

    An edited or misplaced file shows in `problems`, but a forgery with matching hashes does not: say so wherever this
    list is shown. `checking.checked_sign_offs` checks the signatures.
    """
    home = sign_offs_folder(run)
    filed: list[FiledSignOff] = []
    problems: list[str] = []
    folders = []
    with _noted(home, problems):
        folders = sorted(home.iterdir()) if os.path.lexists(home) else []
    for folder in folders:
        with _noted(folder, problems):
            if not folder.name.startswith(".") and not is_desktop_file(folder):  # a hidden one is being written
                filed.append(_read(folder, run, filed))
    filed.sort(key=lambda sign_off: sign_off.record.signed_at or run.manifest.created)
    roles = {role_key(sign_off.record.role) for sign_off in filed}
    return SignOffList(filed, [role for role in run.reviewers() if role_key(role) not in roles], problems)


@contextmanager
def _noted(path: Path, problems: list[str]) -> Iterator[None]:
    """One sign-off that is damaged or unreadable must not hide the others."""
    try:
        yield
    except VerificationError as problem:
        problems.append(str(problem))
    except OSError as error:
        problems.append(f"{error.filename or path}: cannot be read: {error.strerror}.")


def role_key(role: str) -> str:
    return " ".join(role.casefold().split())


def _read(folder: Path, run: SealedRun, others: list[FiledSignOff]) -> FiledSignOff:
    if not folder.is_dir():
        raise VerificationError(f"{folder} is no sign-off. File a signed PDF with `rankcut sign --pdf`.")
    for name in (RECORD, SIGNED_PDF):
        if not (folder / name).is_file():
            raise VerificationError(f"{folder / name} is missing.")
    content = (folder / RECORD).read_bytes()
    if not folder.name.endswith(f"-{record_digest(content)}"):
        raise VerificationError(f"{folder / RECORD} has changed: its folder's name ends in another digest.")
    try:
        record = SignOff.model_validate_json(content)
    except ValidationError:
        raise VerificationError(f"{folder / RECORD} is damaged, or comes from a newer release.") from None
    if record.manifest_sha256 != run.digest:
        raise VerificationError(
            f"{folder} belongs to another run, whose manifest has SHA-256 {record.manifest_sha256}."
        )
    if sha256((folder / SIGNED_PDF).read_bytes()) != record.pdf_sha256:
        raise VerificationError(f"{folder / SIGNED_PDF} has changed since it was filed.")
    for other in others:
        if other.record.pdf_sha256 == record.pdf_sha256:
            raise VerificationError(f"{folder} holds the same signature as {other.folder.name}.")
    return FiledSignOff(folder, record)
