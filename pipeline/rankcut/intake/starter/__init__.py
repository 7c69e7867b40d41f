"""A first config for a score file. It proposes what the rows show, and leaves every judgement to the user."""

import os
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from rankcut.config.fields import Encoding
from rankcut.errors import InputError
from rankcut.intake.sources.addresses import is_address
from rankcut.intake.starter.profiles import profile_columns
from rankcut.intake.starter.proposal import propose
from rankcut.intake.starter.text import config_text


def starter_config(
    scores: Path | str, folder: Path, label: str | None = None, event: str | None = None, encoding: str = "utf-8"
) -> str:
    """The text of a config that will stand in `folder`. `scores` is an address, or a path as the user typed it."""
    try:
        encoding = TypeAdapter(Encoding).validate_python(encoding)
    except ValidationError:
        raise InputError(f"--encoding is {encoding!r}, but must be a text encoding such as utf-16 or cp1252.") from None
    path = str(scores)
    if not is_address(path):
        file = Path(scores)
        is_near = file.absolute().is_relative_to(folder.absolute()) or not file.is_absolute()
        path = Path(os.path.relpath(file, folder.resolve()) if is_near else file).as_posix()
    columns, sheet = profile_columns(str(scores), Path.cwd(), encoding)
    proposal = propose(columns, str(scores), label, event)
    source = {"path": path, "sheet": sheet, "encoding": None if encoding == "utf-8" else encoding}
    return config_text(proposal, f"Review of {Path(scores).name}", {key: text for key, text in source.items() if text})
