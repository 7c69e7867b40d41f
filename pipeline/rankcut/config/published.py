"""The config as results.json and the PDF hold it. They are passed on, so they name no mail server and no recipient."""

import sys
from typing import Any

import yaml

from rankcut.config.document import MERGE, NULL, parse


class _Dumper(yaml.SafeDumper):
    """Writes 0.5 and true without quotes. A config guesses no type from a value's look, so they stay text."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # Only in double quotes does every kind of line break survive being read again.
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')


_Dumper.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag in (NULL, MERGE)]
    for first, resolvers in yaml.SafeDumper.yaml_implicit_resolvers.items()
}


def published_values(text: str) -> Any:
    """The config's values without its `email` section, with aliases and merges expanded."""
    values = parse(text, "config").values
    return {key: value for key, value in values.items() if key != "email"} if isinstance(values, dict) else values


def published_config(text: str) -> str:
    """YAML that gives the same report as `text`, without its `email` section.

    It is written afresh from the values. Cutting lines out would miss flow style and merges, break aliases, and keep
    comments, which may hold an earlier list of recipients.
    """
    return yaml.dump(published_values(text), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)
