"""Writes a small SAS data set of numeric columns, since no Python library does: 32-bit, little-endian, uncompressed."""

import struct

PAGE = 4096
MAGIC = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")


def placed(size, fields):
    """Zero bytes, with each of `fields` at its offset. A whole number takes four bytes."""
    block = bytearray(size)
    for offset, value in fields.items():
        content = struct.pack("<i", value) if isinstance(value, int) else value
        block[offset : offset + len(content)] = content
    return bytes(block)


def number(value):
    """A double. Text such as "A" or "." stands for that missing value, which SAS stores as a tagged NaN."""
    return bytes([0] * 5 + [~ord(value) & 0xFF, 0xFF, 0xFF]) if isinstance(value, str) else struct.pack("<d", value)


def listing(signature, entries):
    return struct.pack("<IH6x", signature, len(entries) + 8) + entries + bytes(8)


def write_sas7bdat(path, columns, formats=None):
    count, rows = len(columns), list(zip(*columns.values(), strict=True))
    texts = [*columns, *((formats or {}).get(name, "") for name in columns)]
    references = [struct.pack("<3H", 0, 32 + 16 * index, len(text)) for index, text in enumerate(texts)]
    subheaders = [
        placed(480, {0: b"\xf7" * 4, 20: 8 * count, 24: len(rows), 36: count, 52: PAGE}),
        placed(12, {0: b"\xf6" * 4, 4: count}),
        listing(0xFFFFFFFD, b" " * 24 + b"".join(text.encode().ljust(16) for text in texts)),
        listing(0xFFFFFFFF, b"".join(reference + bytes(2) for reference in references[:count])),
        listing(0xFFFFFFFC, b"".join(struct.pack("<iiHBx", 8 * index, 8, 4, 1) for index in range(count))),
        *(placed(52, {0: b"\xfe\xfb\xff\xff", 34: reference}) for reference in references[count:]),
    ]
    metadata, end = {16: struct.pack("<3H", 0, len(subheaders), len(subheaders))}, PAGE
    for index, subheader in enumerate(subheaders):
        end -= len(subheader)
        metadata |= {end: subheader, 24 + 12 * index: struct.pack("<ii", end, len(subheader))}
    data = {16: struct.pack("<2H", 256, len(rows)), 24: b"".join(number(value) for row in rows for value in row)}
    header = {0: MAGIC, 32: b"\x22\0\0\x22\0\x01\0\x31", 70: b"\x14", 84: b"SAS FILE", 156: b"DATA    "}
    header |= {196: 1024, 200: PAGE, 204: 2, 216: b"9.0401M5"}
    path.write_bytes(placed(1024, header) + placed(PAGE, metadata) + placed(PAGE, data))
