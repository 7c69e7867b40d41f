"""From a config file, a mapping or text to a job that every section has checked."""

import json
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from rankcut.config import bounds
from rankcut.config.fields import LIKE_THOUSANDS
from rankcut.config.job import Job, SectionChecks, checked_job
from rankcut.errors import InputError
from rankcut.sections.results import METRICS, SECTIONS

CHECKS = SectionChecks(METRICS, [section.check for section in SECTIONS])


def load(path: Path, as_of: date | None = None) -> Job:
    return from_text(read_config(path), path.name, path.absolute().parent, as_of)


def read_config(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(bounds.CONFIG_BYTES + 1)
        if len(content) > bounds.CONFIG_BYTES:
            raise InputError(f"{path}: the limit for a config is {bounds.CONFIG_BYTES:,} bytes. Is this a data file?")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: the config cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the config's encoding is not UTF-8. Save it as UTF-8.") from None


class _PlainNumberDumper(yaml.SafeDumper):
    """Writes 1.125 as 1.1250. Python's number is not in doubt, but as a cost its usual spelling would be refused."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        in_doubt = tag.endswith(":float") and LIKE_THOUSANDS.fullmatch(value)
        return super().represent_scalar(tag, f"{value}0" if in_doubt else value, style)


def as_yaml(values: Mapping[str, Any]) -> str:
    """A mapping goes through the same text as a file, so both get the same checks and the same record."""
    plain = json.loads(json.dumps(dict(values), default=_as_text))
    return yaml.dump(plain, Dumper=_PlainNumberDumper, sort_keys=False, allow_unicode=True)


def _as_text(value: Any) -> str:
    if type(value).__name__ in ("DataFrame", "LazyFrame"):
        raise InputError("A config cannot hold a frame. Pass it to evaluate_frame or run_frame, as an argument.")
    return str(value)


def from_text(text: str, name: str, folder: Path, as_of: date | None = None) -> Job:
    return checked_job(text, name, folder, as_of or date.today(), CHECKS)
