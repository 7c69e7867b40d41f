"""A first config for a score file. It proposes what the rows show, and leaves every judgement to the user."""

import os
from pathlib import Path

from rankcut.intake.sources.addresses import is_address
from rankcut.intake.starter.profiles import profile_columns
from rankcut.intake.starter.proposal import propose
from rankcut.intake.starter.text import config_text


def starter_config(scores: Path | str, folder: Path, label: str | None = None, event: str | None = None) -> str:
    """The text of a config that will stand in `folder`. `scores` is an address, or a path as the user typed it."""
    path = str(scores)
    if not is_address(path):
        file = Path(scores)
        is_near = file.absolute().is_relative_to(folder.absolute()) or not file.is_absolute()
        path = Path(os.path.relpath(file, folder.resolve()) if is_near else file).as_posix()
    columns, sheet = profile_columns(str(scores), Path.cwd())
    proposal = propose(columns, str(scores), label, event)
    return config_text(proposal, f"Review of {Path(scores).name}", path, sheet)
