"""Adding a sign-off: signing the sealed PDF with a key, or filing a copy that was signed in another program."""

import os
import shutil
import stat
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rankcut.archive.folders import write_folder
from rankcut.archive.manifest import MANIFEST, PDF
from rankcut.archive.stored import SealedRun
from rankcut.archive.verification import verified
from rankcut.errors import InputError, RankcutError, VerificationError
from rankcut.signoff.checking import record_of
from rankcut.signoff.files import read_given_file
from rankcut.signoff.listing import list_sign_offs, role_key
from rankcut.signoff.records import (
    DECISIONS,
    RECORD,
    SIGNED_PDF,
    Attestation,
    FiledSignOff,
    folder_name,
    sign_offs_folder,
)
from rankcut.text.hints import did_you_mean

LONGEST_TEXT = 1000  # characters in a role or a comment


@dataclass(frozen=True)
class PendingSignOff:
    """A verified run, and what a reviewer is about to sign for it."""

    run: SealedRun
    attestation: Attestation


def prepare(folder: Path, role: str, decision: str, comment: str | None) -> PendingSignOff:
    """Check the run against its manifest, and the role against the reviewers that it names, if it names any."""
    if decision not in DECISIONS:
        raise InputError(f"The decision is {decision!r}. {did_you_mean(decision, DECISIONS)}")
    run, role = verified(folder), _one_line(role, "role")
    if PDF not in run.manifest.outputs:
        raise InputError(f"{folder} has no {PDF} to sign. Make the report again with pdf in --format.")
    if not role:
        raise InputError("The role is empty. Name the capacity in which you sign.")
    if reviewers := {role_key(name): " ".join(name.split()) for name in run.reviewers()}:
        if role_key(role) not in reviewers:
            raise InputError(f"{role!r} is not among this report's reviewers. {did_you_mean(role, reviewers.values())}")
        role = reviewers[role_key(role)]
    comment = _one_line(comment or "", "comment") or None
    return PendingSignOff(run, Attestation(role=role, decision=decision, comment=comment, manifest_sha256=run.digest))


def sign_with_key(pending: PendingSignOff, key: Path, password: Callable[[], str | None]) -> FiledSignOff:
    """Each reviewer signs a copy of the sealed PDF, so that they can sign in any order, or at the same time."""
    from rankcut.signoff.pades.keys import signed_copy

    content = read_given_file(key)  # before anybody is asked for its password
    try:
        signed = signed_copy(pending.run.read(PDF), pending.attestation, _row(pending), content, password())
        return _file(pending, signed)
    except VerificationError as fault:
        raise InputError(f"{key} cannot sign: {fault}") from None


def _row(pending: PendingSignOff) -> int:
    """The role's row in the sign-off table. A report that names none has one row, for anybody."""
    roles = [role_key(name) for name in pending.run.reviewers()]
    return roles.index(role_key(pending.attestation.role)) if roles else 0


def file_signed_copy(pending: PendingSignOff, pdf: Path) -> FiledSignOff:
    """The copy is kept up to the end of the reviewer's signature, so that this covers every byte that is filed."""
    from rankcut.signoff.pades.changes import check_only_signatures_added
    from rankcut.signoff.pades.signatures import up_to_signature

    content = read_given_file(pdf)
    try:
        check_only_signatures_added(pending.run.read(PDF), content)
        return _file(pending, up_to_signature(content, pending.attestation.statement))
    except VerificationError as fault:
        raise InputError(f"{pdf} was not filed: {fault}") from None


def _file(pending: PendingSignOff, signed: bytes) -> FiledSignOff:
    record = record_of(signed, pending.attestation, pending.run, authorities=None)
    for earlier in list_sign_offs(pending.run).filed:
        if earlier.record.pdf_sha256 == record.pdf_sha256:
            raise InputError(f"This signature is filed already, for {earlier.record.role!r}, in {earlier.folder}.")
    home, sealed = sign_offs_folder(pending.run), pending.run.folder
    with suppress(OSError):  # it exists, or `write_folder` will say why it cannot
        home.mkdir()
        _share(home, like=home.parent, extra=stat.S_ISVTX)  # each signer may add a sign-off, and remove no other's
    if home.is_dir() and not os.access(home, os.W_OK | os.X_OK):
        advice = "Ask its owner to give it the group and mode of the folder that holds it."
        raise RankcutError(f"{home}: this account may not add a sign-off. {advice}")
    folder = write_folder(home, folder_name(record), {RECORD: record.to_json(), SIGNED_PDF: signed})
    for name in (RECORD, SIGNED_PDF):
        _share(folder / name, like=sealed / MANIFEST)
    _share(folder, like=sealed)
    return FiledSignOff(folder, record)


def _share(path: Path, like: Path, extra: int = 0) -> None:
    """Give it the group and mode of `like`, so that one signer's umask shuts no other signer or reader out."""
    model = like.stat()
    with suppress(OSError, AttributeError):  # the signer is not in that group, or this is Windows
        shutil.chown(path, group=model.st_gid)
    with suppress(OSError):
        path.chmod(stat.S_IMODE(model.st_mode) | extra)


def _one_line(text: str, what: str) -> str:
    line = " ".join(text.split())
    if len(line) > LONGEST_TEXT:
        raise InputError(f"The {what} has {len(line):,} characters, but the limit is {LONGEST_TEXT:,}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in line):
        raise InputError(f"The {what} holds a character that is not text. Remove it, or use a UTF-8 locale.")
    return line
