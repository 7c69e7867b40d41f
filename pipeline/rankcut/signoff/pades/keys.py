"""Signing a PDF with a key from a PKCS #12 file."""

import io
import os
from datetime import UTC, datetime

from asn1crypto.algos import RSASSAPSSParams, SignedDigestAlgorithm
from cryptography.exceptions import UnsupportedAlgorithm
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.stamp import NoOpStampStyle

from rankcut.errors import VerificationError
from rankcut.signoff.pades.certificates import SUPPORTED, Certificate, check_key_is_supported, name_in
from rankcut.signoff.pades.table_row import add_filled_field, table_rows
from rankcut.signoff.records import Attestation

FIELD = "Sign-off"
SHA_256 = {"algorithm": "sha256"}
USUAL_PSS = {
    "hash_algorithm": SHA_256,
    "mask_gen_algorithm": {"algorithm": "mgf1", "parameters": SHA_256},
    "salt_length": 32,
}


def signed_copy(pdf: bytes, attestation: Attestation, row_number: int, key: bytes, password: str | None) -> bytes:
    """The PDF's own bytes, followed by a PAdES baseline signature that fills that row of the sign-off table."""
    signer, digest = _signer(key, password)
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    if row := table_rows(writer.prev).get(row_number):
        name, today = name_in(signer.signing_cert), datetime.now(UTC).date().isoformat()
        add_filled_field(writer, FIELD, row, [name, attestation.decision.capitalize(), today, "Signed digitally"])
    details = signers.PdfSignatureMetadata(
        FIELD, md_algorithm=digest, reason=attestation.statement, subfilter=fields.SigSeedSubFilter.PADES
    )
    return signers.PdfSigner(details, signer, stamp_style=NoOpStampStyle()).sign_pdf(writer).getvalue()


def _signer(key: bytes, password: str | None) -> tuple[signers.SimpleSigner, str | None]:
    """The signer in a PKCS #12 file, and the digest that its key demands, if any."""
    try:
        signer = signers.SimpleSigner.load_pkcs12_data(key, [], os.fsencode(password) if password else None)
    except ValueError as error:
        if isinstance(error.__cause__, UnsupportedAlgorithm):
            raise VerificationError(f"its key is of a kind that rankcut does not support. {SUPPORTED}") from None
        cause = "the password is wrong" if password else "it needs a password, in RANKCUT_KEY_PASSWORD or at the prompt"
        raise VerificationError(f"{cause}, or it is not a PKCS #12 file (.p12 or .pfx).") from None
    except (AttributeError, TypeError):  # how pyHanko meets a file that lacks either
        raise VerificationError("it must hold both a private key and its certificate. Export it again.") from None
    check_key_is_supported(signer.signing_cert)
    if not (pss := _pss_parameters(signer.signing_cert)):
        return signer, None
    mechanism = SignedDigestAlgorithm({"algorithm": "rsassa_pss", "parameters": pss})
    signer = signers.SimpleSigner(signer.signing_cert, signer.signing_key, signer.cert_registry, mechanism)
    return signer, pss["hash_algorithm"]["algorithm"].native


def _pss_parameters(certificate: Certificate) -> RSASSAPSSParams | None:
    """The padding for a key that is for RSA-PSS alone, which pyHanko does not choose by itself. None for other keys."""
    if certificate.public_key.algorithm != "rsassa_pss":
        return None
    stated = certificate.public_key["algorithm"]["parameters"]
    return RSASSAPSSParams(USUAL_PSS) if stated.native is None else stated
