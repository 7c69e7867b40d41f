"""The authorities to trust, and what a signer's certificate must allow."""

from datetime import datetime
from pathlib import Path

from asn1crypto.x509 import Certificate
from pyhanko.keys import load_certs_from_pemder_data

from rankcut.errors import InputError, VerificationError
from rankcut.signoff.files import read_given_file

__all__ = ["SIGNING_USAGES", "Certificate", "check_can_sign", "name_in", "read_authorities"]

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
