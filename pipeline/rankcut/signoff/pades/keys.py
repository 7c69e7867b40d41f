"""Signing a PDF with a key from a PKCS #12 file."""

import io
import os

from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers

from rankcut.errors import VerificationError


def signed_copy(pdf: bytes, reason: str, key: bytes, password: str | None) -> bytes:
    """The PDF's own bytes, followed by a PAdES baseline signature that draws nothing on any page."""
    try:
        signer = signers.SimpleSigner.load_pkcs12_data(key, [], os.fsencode(password) if password else None)
    except ValueError:
        cause = "the password is wrong" if password else "it needs a password, in RANKCUT_KEY_PASSWORD or at the prompt"
        raise VerificationError(f"{cause}, or it is not a PKCS #12 file (.p12 or .pfx).") from None
    except (AttributeError, TypeError):  # how pyHanko meets a file that lacks either
        raise VerificationError("it must hold both a private key and its certificate. Export it again.") from None
    details = signers.PdfSignatureMetadata("Sign-off", reason=reason, subfilter=fields.SigSeedSubFilter.PADES)
    return signers.sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), details, signer).getvalue()
