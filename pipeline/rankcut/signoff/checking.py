"""Checking that each sign-off's PDF is the sealed one, validly signed, and says what its record says."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from rankcut.archive.manifest import PDF, sha256
from rankcut.archive.stored import SealedRun
from rankcut.errors import VerificationError
from rankcut.signoff.listing import SignOffList, list_sign_offs
from rankcut.signoff.records import DECISIONS, RECORD, STATEMENT_START, Attestation, FiledSignOff, SignOff

if TYPE_CHECKING:
    from rankcut.signoff.pades.certificates import Certificate

CLOCK_ERROR = timedelta(days=1)  # allows for a signer's computer that is set to the wrong time zone


def checked_sign_offs(run: SealedRun, trust: Path | None = None) -> SignOffList:
    """The sign-offs, with any that fails a check moved to `problems`. Nothing is fetched from the network.

    `trust` is a file of authorities. Without it, no certificate is checked, so a signer's name is only a claim.
    """
    listed = list_sign_offs(run)
    if not listed.filed and not trust:
        return listed
    from rankcut.signoff.pades.certificates import read_authorities

    authorities = read_authorities(trust) if trust else None
    sound, problems = [], list(listed.problems)
    for sign_off in listed.filed:
        try:
            _check(sign_off, run, authorities)
            sound.append(sign_off)
        except VerificationError as fault:
            problems.append(f"{sign_off.pdf}: {fault}")
    return replace(listed, filed=sound, problems=problems)


def record_of(
    signed: bytes, attestation: Attestation, run: SealedRun, authorities: "list[Certificate] | None"
) -> SignOff:
    """The record for a signed PDF, if that bears the attestation out. Filing and checking both rest on this."""
    from rankcut.signoff.pades.changes import check_only_signatures_added
    from rankcut.signoff.pades.signatures import last_signature

    check_only_signatures_added(run.read(PDF), signed)
    signature = last_signature(signed, authorities, run.manifest.created)
    _check_reason(signature.reason, attestation)
    # The time decides whether the certificate was valid, so it must be one at which the run could have been signed.
    if signature.time and not run.manifest.created - CLOCK_ERROR <= signature.time <= datetime.now(UTC) + CLOCK_ERROR:
        raise VerificationError(f"its signature is dated {signature.time:%Y-%m-%d}, before the run or in the future.")
    return SignOff(
        **{name: getattr(attestation, name) for name in Attestation.model_fields},
        signer=signature.signer,
        certificate_sha256=signature.certificate_sha256,
        signed_at=signature.time,
        reason=signature.reason,
        pdf_sha256=sha256(signed),
    )


def _check(sign_off: FiledSignOff, run: SealedRun, authorities: "list[Certificate] | None") -> None:
    actual = record_of(sign_off.pdf.read_bytes(), sign_off.record, run, authorities)
    if differing := [name for name, value in actual if value != getattr(sign_off.record, name)]:
        raise VerificationError(f"it disagrees with {RECORD} about: {', '.join(differing)}.")


def _check_reason(reason: str | None, attestation: Attestation) -> None:
    """A reason in the reviewer's own words may stand. One that states a sign-off, or another decision, must agree."""
    if reason is None or reason == attestation.statement:
        return
    words = set(re.findall(r"\w+", reason.casefold()))
    is_statement = STATEMENT_START in reason.casefold() or any(re.fullmatch("[0-9a-f]{64}", word) for word in words)
    if is_statement or words & (set(DECISIONS) - {attestation.decision}):
        raise VerificationError(f"its signature says “{reason}”, and not “{attestation.statement}”.")
