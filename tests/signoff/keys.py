"""Synthetic authorities and keys, and a signing program other than rankcut."""

import io
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import rankcut.signoff.pades  # noqa: F401  (it loads pyHanko without a warning)

# isort: split
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, FloatObject, NameObject, NumberObject

PASSWORD = "secret"
USAGES = "digital_signature content_commitment key_encipherment data_encipherment key_agreement key_cert_sign crl_sign"


@dataclass(frozen=True)
class Identity:
    key: object
    chain: list  # its own certificate first

    def p12(self, password=PASSWORD):
        locked = serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
        return pkcs12.serialize_key_and_certificates(b"reviewer", self.key, self.chain[0], self.chain[1:], locked)

    def pem(self):
        return self.chain[0].public_bytes(serialization.Encoding.PEM)


def identity(name, issuer=None, usage="digital_signature", days=(-30, 30), key=None):
    key, now = key or ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    allowed = x509.KeyUsage(**{one: one == usage for one in USAGES.split()}, encipher_only=False, decipher_only=False)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer.chain[0].subject if issuer else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now + timedelta(days[0]))
        .not_valid_after(now + timedelta(days[1]))
        .add_extension(x509.BasicConstraints(usage == "key_cert_sign", None), critical=True)
        .add_extension(allowed, critical=True)
        .sign(issuer.key if issuer else key, hashes.SHA256())
    )
    return Identity(key, [certificate, *(issuer.chain if issuer else [])])


def authority(name, issuer=None):
    return identity(name, issuer, usage="key_cert_sign", days=(-3650, 3650))


ROOT_CA = authority("Synthetic Bank Root")
ANN, BOB = identity("Ann", ROOT_CA), identity("Bob", authority("Synthetic Bank Staff", ROOT_CA))


def resaved(pdf, change=lambda writer: None):
    """As a program saves a file afresh: renumbered, with rounded sizes, defaults written out and its content split."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf))
    for page in writer.pages:
        box = ArrayObject(FloatObject(f"{edge:.6g}") for edge in page.mediabox)
        page.update({NameObject("/MediaBox"): box, NameObject("/CropBox"): box, NameObject("/Rotate"): NumberObject(0)})
        lines, halves = page.get_contents().get_data().splitlines(), [DecodedStreamObject(), DecodedStreamObject()]
        halves[0].set_data(b"\r".join(lines[:5]))
        halves[1].set_data(b"\r".join(lines[5:]))
        page[NameObject("/Contents")] = ArrayObject(map(writer._add_object, halves))
    change(writer)
    writer.write(out := io.BytesIO())
    return out.getvalue()


def signed_elsewhere(pdf, who=ANN, reason=None, box=None, page=0, **details):
    """An ordinary PKCS #7 signature, as a desktop program makes. With `box` it has a picture."""
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf), strict=False)
    name = f"Signature{len(pdf)}"
    signer = signers.SimpleSigner.load_pkcs12_data(who.p12(None), [])
    place = fields.SigFieldSpec(name, on_page=page, box=box)
    metadata = signers.PdfSignatureMetadata(name, reason=reason, **details)
    return signers.sign_pdf(writer, metadata, signer, new_field_spec=place).getvalue()
