"""The authorities to trust, and what a signer's certificate must allow."""

from datetime import datetime
from pathlib import Path

from asn1crypto.x509 import Certificate
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_der_public_key
from pyhanko.keys import load_certs_from_pemder_data

from rankcut.errors import InputError, VerificationError
from rankcut.signoff.files import read_given_file

__all__ = ["SUPPORTED", "Certificate", "check_can_sign", "check_key_is_supported", "name_in", "read_authorities"]

SUPPORTED = "Sign with RSA, RSA-PSS, ECDSA or EdDSA, and SHA-256, SHA-384 or SHA-512."
KEY_KINDS = ("rsa", "rsassa_pss", "ec", "dsa", "ed25519", "ed448", "mldsa44", "mldsa65", "mldsa87")
SIGNING_USAGES = {"digital_signature", "non_repudiation"}  # either will do


def read_authorities(path: Path) -> list[Certificate]:
    try:
        authorities = [one for one in load_certs_from_pemder_data(read_given_file(path)) if one.subject.native]
    except (ValueError, TypeError):
        authorities = []
    if not authorities:
        raise InputError(f"{path} holds no certificate. Give the authorities to trust, in PEM, or one in DER.")
    return authorities


def name_in(certificate: Certificate) -> str:
    name = certificate.subject.native.get("common_name")
    return name if isinstance(name, str) else certificate.subject.human_friendly


def check_key_is_supported(certificate: Certificate) -> None:
    kind = certificate.public_key["algorithm"]["algorithm"].native
    if kind == "ec":
        try:
            load_der_public_key(certificate.public_key.dump())
        except (UnsupportedAlgorithm, ValueError):
            kind = f"the curve {certificate.public_key.curve[1]}"
    if kind not in KEY_KINDS:
        raise VerificationError(f"its key uses {kind}, which rankcut does not support. {SUPPORTED}")


def check_can_sign(certificate: Certificate, moment: datetime) -> None:
    """What can be told from the certificate alone, whoever issued it."""
    start, end = certificate.not_valid_before, certificate.not_valid_after
    subject = f"the certificate of {name_in(certificate)!r}"
    if not start <= moment <= end:
        raise VerificationError(
            f"{subject} is valid from {start:%Y-%m-%d} to {end:%Y-%m-%d}, not on {moment:%Y-%m-%d}."
        )
    if certificate.key_usage_value and not SIGNING_USAGES & certificate.key_usage_value.native:
        raise VerificationError(f"{subject} is not meant for signatures, as its key usage says.")
