"""Sign-offs in a few lines, for the terminal."""

from datetime import UTC

from rankcut.signoff.listing import SignOffList
from rankcut.signoff.records import SignOff
from rankcut.text.spelling import quoted


def describe(record: SignOff) -> list[str]:
    when = f" at {record.signed_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if record.signed_at else ""
    signed = f"signed by {quoted(record.signer)}{when}"
    if record.decision_is_signed:
        lines = [f"{record.role}: {record.decision}, {signed}."]
    else:
        lines = [
            f"{record.role}: {signed}, with no decision inside the signature.",
            f"  That it is {record.decision}, and in this role, is only the word of whoever filed it.",
            *([f"  The signature's own reason: {record.reason}"] if record.reason else []),
        ]
    return lines + ([f"  Comment: {record.comment}"] if record.comment else [])


def not_signed(sign_offs: SignOffList) -> list[str]:
    return [f"{role}: not signed." for role in sign_offs.not_signed]


def describe_checked(sign_offs: SignOffList, *, trusted: bool) -> list[str]:
    """What `verify` says of those that passed. `trusted` is whether their certificates were checked."""
    lines = [line for sign_off in sign_offs.filed for line in describe(sign_off.record)] + not_signed(sign_offs)
    if sign_offs.problems:
        return lines
    if not sign_offs.filed:
        return lines or (["Nobody has signed."] if trusted else [])
    if trusted:
        return [*lines, "Each signature is intact, and its certificate is trusted. Revocation was not checked."]
    return [
        *lines,
        "Each signature is intact, but anybody can make a certificate in any name: check them with --trust.",
    ]
