"""The formats that a run can be asked for, by the command or the Python API."""

from collections.abc import Collection
from typing import Literal, get_args

from rankcut.errors import InputError
from rankcut.text.hints import did_you_mean

Format = Literal["html", "pdf", "json", "xlsx", "docx"]
FORMATS: tuple[str, ...] = get_args(Format)
WITH_CHARTS = {"html", "pdf", "docx"}


def checked_formats(names: Collection[str]) -> list[str]:
    """Each once, in the usual order."""
    for name in names:
        if name not in FORMATS:
            raise InputError(f"{name!r} is not a format. {did_you_mean(name, FORMATS)}")
    return [name for name in FORMATS if name in names]
