"""Sets of byte positions as bitmaps, so that one operation examines 64 bytes of a file.

Position p is bit p % 64 of word p // 64. There is always room for one position past the data's end.
"""

import numpy as np
from numpy.typing import NDArray

Bitmap = NDArray[np.uint64]
STEP_BYTES = 1 << 18  # compared at a time, so that the work stays in the processor's cache


def find(data: bytes, byte: int) -> Bitmap:
    """Where the data holds this byte."""
    codes, packed = np.frombuffer(data, np.uint8), np.zeros(8 * (len(data) // 64 + 1), np.uint8)
    for start in range(0, len(data), STEP_BYTES):
        bits = np.packbits(codes[start : start + STEP_BYTES] == byte, bitorder="little")
        packed[start // 8 : start // 8 + len(bits)] = bits
    return packed.view("<u8")


def following(bitmap: Bitmap) -> Bitmap:
    """The position after each one."""
    moved = bitmap << np.uint64(1)
    moved[1:] |= bitmap[:-1] >> 63
    return moved


def odd_so_far(bitmap: Bitmap) -> Bitmap:
    """Every position that has an odd number of the set's positions at or before it."""
    parity = bitmap.copy()
    for distance in (1, 2, 4, 8, 16, 32):
        parity ^= parity << distance
    parity[1:] ^= np.bitwise_xor.accumulate(parity[:-1] >> 63) * np.uint64(2**64 - 1)
    return parity


def count(bitmap: Bitmap) -> int:
    return int(np.bitwise_count(bitmap).sum())


def positions(bitmap: Bitmap) -> NDArray[np.intp]:
    return np.flatnonzero(np.unpackbits(bitmap.view(np.uint8), bitorder="little").view(bool))


def count_before(bitmap: Bitmap, limits: NDArray[np.intp]) -> NDArray[np.intp]:
    """How many of the set's positions lie before each limit."""
    to_word_end = np.bitwise_count(bitmap).cumsum(dtype=np.intp)
    words = limits >> 6
    return to_word_end.take(words) - np.bitwise_count(bitmap.take(words) >> (limits & 63).astype(np.uint64))


def is_every_nth(some: Bitmap, among: Bitmap, n: int) -> bool:
    """Whether `some`, a subset of `among`, holds exactly its nth position, its 2nth, and so on.

    It does if it has as many positions as that takes, and the rank of each within `among` is a multiple of n.
    """
    to_word_end = np.bitwise_count(among).cumsum(dtype=np.uint32)
    if count(some) != to_word_end[-1] // n:
        return False
    words = np.flatnonzero(some != 0)
    left, among, to_word_end = some.take(words), among.take(words), to_word_end.take(words)
    while len(left):  # each turn takes the first position that is left in every word
        up_to_first = left ^ (left - np.uint64(1))
        ranks = to_word_end - np.bitwise_count(among & ~up_to_first)
        if (ranks // n * n != ranks).any():  # NumPy divides by a constant far quicker than it finds remainders
            return False
        left &= ~up_to_first
        if not left.all():
            words = np.flatnonzero(left != 0)
            left, among, to_word_end = left.take(words), among.take(words), to_word_end.take(words)
    return True
