"""A sign-off, the sentence that its signature holds, and where it is kept."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pydantic import AwareDatetime

from rankcut.archive.manifest import sha256
from rankcut.archive.stored import SealedRun
from rankcut.records.base import ResultModel
from rankcut.text.spelling import slug

ReviewDecision = Literal["approved", "conditional", "rejected"]
DECISIONS: tuple[ReviewDecision, ...] = get_args(ReviewDecision)
RECORD, SIGNED_PDF = "signoff.json", "signed.pdf"
FOLDER_ENDING = ".signoffs"
STATEMENT_START = "rankcut sign-off"


class Attestation(ResultModel):
    """What a reviewer says of one sealed folder."""

    role: str
    decision: ReviewDecision
    comment: str | None
    manifest_sha256: str

    @property
    def statement(self) -> str:
        """The signature's reason, which every PDF reader shows. Stored sign-offs hold it, so its form never changes.

        The user's text is quoted as in JSON, so that no two attestations give the same sentence.
        """
        role, comment = (json.dumps(text, ensure_ascii=False) for text in (self.role, self.comment))
        text = f"{STATEMENT_START}: {self.decision}; role {role}; manifest {self.manifest_sha256}"
        return f"{text}; comment {comment}" if self.comment else text


class SignOff(Attestation):
    """signoff.json. It repeats what the signed PDF holds, so that sign-offs can be listed without opening that."""

    format_version: Literal[1] = 1
    signer: str
    """The name in the signer's certificate."""
    certificate_sha256: str
    signed_at: AwareDatetime | None
    """When it was signed, by the signer's own clock. Null if the signature gives no time."""
    reason: str | None
    """The reason that the signature holds."""
    pdf_sha256: str

    @property
    def decision_is_signed(self) -> bool:
        """False for a PDF signed elsewhere without the statement. Its role and decision are then the filer's word."""
        return self.reason == self.statement

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


@dataclass(frozen=True)
class FiledSignOff:
    folder: Path
    record: SignOff

    @property
    def pdf(self) -> Path:
        return self.folder / SIGNED_PDF


def sign_offs_folder(run: SealedRun) -> Path:
    """The folder beside a run that has one subfolder for each sign-off."""
    sealed = run.folder.resolve()
    return sealed.with_name(sealed.name + FOLDER_ENDING)


def record_digest(content: bytes) -> str:
    """It ends the name of a sign-off's folder, so that an edit to the record shows without any cryptography."""
    return sha256(content)[:16]


def folder_name(record: SignOff) -> str:
    role = slug(record.role).encode("ascii", errors="ignore").decode().strip("-")[:60]
    return f"{role or 'reviewer'}-{record_digest(record.to_json())}"
