"""rankcut's Python API. It runs the same code as the command; see docs/python.md."""

from typing import TYPE_CHECKING, Any

from rankcut.errors import DeliveryError, InputError, RankcutError, SeriesWarning, VerificationError

if TYPE_CHECKING:
    from rankcut.api import (
        Report,
        evaluate_config,
        evaluate_frame,
        open_run,
        run_config,
        run_frame,
        sign_run,
        verify_run,
    )

__all__ = [
    "DeliveryError",
    "InputError",
    "RankcutError",
    "Report",
    "SeriesWarning",
    "VerificationError",
    "evaluate_config",
    "evaluate_frame",
    "open_run",
    "run_config",
    "run_frame",
    "sign_run",
    "verify_run",
]


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that `rankcut --help` does not wait for Polars."""
    if name not in __all__:
        raise AttributeError(f"module 'rankcut' has no attribute {name!r}")
    from rankcut import api

    return getattr(api, name)
