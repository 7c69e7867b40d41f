"""Checking a signature in a PDF, and its certificate, without the network."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import EmbeddedPdfSignature, validate_pdf_signature
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko.sign.validation.status import SignatureCoverageLevel
from pyhanko_certvalidator import ValidationContext

from rankcut.errors import VerificationError
from rankcut.signoff.pades import reading
from rankcut.signoff.pades.certificates import SUPPORTED, Certificate, check_can_sign, check_key_is_supported, name_in

BROKEN_DIGESTS = ("md2", "md5", "sha1")
DIGESTS = ("sha224", "sha256", "sha384", "sha512", "sha3_224", "sha3_256", "sha3_384", "sha3_512", "shake256")
MECHANISMS = ("rsassa_pkcs1v15", "rsassa_pss", "ecdsa", "dsa", "ed25519", "ed448", "mldsa44", "mldsa65", "mldsa87")


@dataclass(frozen=True)
class PdfSignature:
    signer: str
    certificate_sha256: str
    time: datetime | None  # by the signer's own clock
    reason: str | None


def up_to_signature(content: bytes, reason: str) -> bytes:
    """The PDF as it was just after the signature with this reason or, if it has none such, after its last."""
    with reading(content) as reader:
        signatures = _signatures(reader)
        chosen = next((one for one in signatures if _reason(one) == reason), signatures[-1])
        *_, start, length = chosen.byte_range
        return content[: start + length]


def last_signature(content: bytes, authorities: list[Certificate] | None, sealed_at: datetime) -> PdfSignature:
    """The last signature, if it is valid and covers the whole file, and one of any `authorities` vouches for it.

    Certificates are judged at the time of signing, so that a sign-off outlives them. `sealed_at` stands in for that
    time if the signature gives none.
    """
    with reading(content) as reader:
        signature = _signatures(reader)[-1]
        if signature.evaluate_signature_coverage() != SignatureCoverageLevel.ENTIRE_FILE:
            raise VerificationError("it has bytes that its signature does not cover.")
        _check_algorithms(signature)
        time, certificate = signature.self_reported_timestamp, signature.signer_cert
        if time:
            time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        # An empty list of roots keeps the operating system's authorities out.
        context = ValidationContext(trust_roots=authorities or [], moment=time or sealed_at, allow_fetching=False)
        any_usage = KeyUsageConstraints(key_usage=set())  # `check_can_sign` has the rule
        status = validate_pdf_signature(signature, context, key_usage_settings=any_usage, skip_diff=True)
        if not (status.intact and status.valid):
            raise VerificationError("its signature does not match its content: one of them has changed.")
        check_can_sign(certificate, time or sealed_at)
        if authorities and not status.trusted:
            raise VerificationError(
                f"no trusted authority vouches for the certificate of {name_in(certificate)!r}. "
                f"Its issuer is given as: {certificate.issuer.human_friendly}."
            )
        return PdfSignature(name_in(certificate), certificate.sha256.hex(), time, _reason(signature))


def _check_algorithms(signature: EmbeddedPdfSignature) -> None:
    """A signature that cannot be checked must not be reported as one that does not match."""
    if signature.md_algorithm in BROKEN_DIGESTS:
        raise VerificationError(f"its signature uses {signature.md_algorithm}, which can be forged. Use SHA-256.")
    check_key_is_supported(signature.signer_cert)
    algorithm = signature.signer_info["signature_algorithm"]
    try:
        mechanism = algorithm.signature_algo
    except ValueError:
        mechanism = algorithm["algorithm"].native
    for name, supported in [(signature.md_algorithm, DIGESTS), (mechanism, MECHANISMS)]:
        if name not in supported:
            raise VerificationError(f"its signature uses {name}, which rankcut does not support. {SUPPORTED}")


def _signatures(reader: PdfFileReader) -> list[EmbeddedPdfSignature]:
    if not reader.embedded_regular_signatures:
        raise VerificationError("it has no digital signature. A drawn or typed one is not enough.")
    return reader.embedded_regular_signatures


def _reason(signature: EmbeddedPdfSignature) -> str | None:
    """Spacing is evened out, since the reason may have been pasted."""
    if "/Reason" not in signature.sig_object:
        return None
    reason = signature.sig_object["/Reason"]
    return " ".join((reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)).split()) or None
