"""How a stage says what it is starting. The command draws these; the Python API stays quiet."""

from collections.abc import Callable

Progress = Callable[[str], None]


def quiet(stage: str) -> None:
    """Report nothing."""
