"""Email addresses as they go to a server."""

from collections.abc import Iterable

import idna


def with_ascii_domain(address: str) -> str:
    """The address with its domain in the ASCII form that every server takes (IDNA 2008).

    Raises a UnicodeError if the domain has none. Python's own codec follows IDNA 2003, which would turn straße.de into
    another domain, strasse.de.
    """
    local_part, _, domain = address.rpartition("@")
    return address if domain.isascii() else f"{local_part}@{idna.encode(domain, uts46=True).decode()}"


def domain_fault(address: str) -> str | None:
    """Why the address's domain cannot be used, if it cannot."""
    try:
        with_ascii_domain(address)
    except UnicodeError as error:
        return f"its domain is not a valid name: {error}"
    return None


def needs_smtputf8(address: str) -> bool:
    """The part before the @ has no ASCII form, so any other letter there needs the SMTPUTF8 extension (RFC 6531)."""
    return not address.rpartition("@")[0].isascii()


def distinct(addresses: Iterable[str]) -> list[str]:
    """Each address once, whatever its case."""
    first_spellings: dict[str, str] = {}
    for address in addresses:
        first_spellings.setdefault(address_key(address), address)
    return list(first_spellings.values())


def address_key(address: str) -> str:
    """What two spellings of one address share."""
    return (address if domain_fault(address) else with_ascii_domain(address)).lower()
