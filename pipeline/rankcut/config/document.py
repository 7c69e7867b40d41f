"""YAML text as plain dicts, lists and strings, with the line of each value. No value's type is guessed."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from rankcut.config import bounds
from rankcut.errors import InputError

Location = tuple[str | int, ...]
Problem = tuple[Location, str]
NULL, MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
HINTS = {  # for text that does not parse: what an editor hides, or a paste brings along
    r"^ *\t": "Indent with spaces, not tabs.",
    r"(^ *|[:-])\xa0": "The file has no-break spaces, as text from a web page does. Retype them as plain spaces.",
    r"^```": "Remove the ``` lines.",
    r": +\{(as_of|previous_)": "Put a value that starts with a date placeholder in quotes.",
}
USUAL_HINT = "Check the indentation and the quotes."


@dataclass
class Document:
    name: str
    values: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    _size: int = 0

    def line(self, location: Location) -> int:
        """The line of a value or, if it is absent, of the nearest thing around it."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)

    def _convert(self, node: yaml.Node, location: Location, depth: int = 0) -> Any:
        self._size += 1 + (len(node.value) // 100 if isinstance(node, yaml.ScalarNode) else 0)
        if self._size > bounds.CONFIG_VALUES or depth > bounds.CONFIG_DEPTH:
            raise _too_large(self.name)
        self.lines.setdefault(location, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag == NULL else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*location, index), depth + 1) for index, item in enumerate(node.value)]
        return self._convert_mapping(node, location, depth + 1)

    def _convert_mapping(self, node: yaml.Node, location: Location, depth: int) -> dict[str, Any]:
        explicit: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        # Keys written here go first, so that their lines win over those of the keys that `<<` merges in.
        for key, value in sorted(node.value, key=lambda pair: pair[0].tag == MERGE):
            if key.tag == MERGE:
                for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(parent, yaml.MappingNode):
                        inherited = self._convert(parent, location, depth) | inherited
                    else:
                        self.problems.append((location, "merges something that is not a mapping."))
            elif not isinstance(key, yaml.ScalarNode):
                self.problems.append((location, "has a key that is not text. Put text with braces in quotes."))
            else:
                place = (*location, key.value)
                if key.value in explicit:
                    self.problems.append((place, f"is repeated: it is also set on line {self.lines[place]}. Keep one."))
                    self.lines[place] = key.start_mark.line + 1
                self.lines.setdefault(place, key.start_mark.line + 1)
                explicit[key.value] = self._convert(value, place, depth)
        return inherited | explicit


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name}: the config is too large once its aliases are expanded. "
        f"The limit is {bounds.CONFIG_VALUES:,} values, nested {bounds.CONFIG_DEPTH} deep."
    )


def parse(text: str, name: str) -> Document:
    document = Document(name)
    try:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = next((hint for sign, hint in HINTS.items() if re.search(sign, text, re.MULTILINE)), USUAL_HINT)
        raise InputError(f"{name}:{line}: this is not valid YAML: {error.problem}. {hint}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{name}: this is not valid YAML: {str(error).splitlines()[0]}.") from None
    except RecursionError:
        raise _too_large(name) from None
    if root is None:
        raise InputError(f"{name}: the config is empty. `rankcut init SCORES` writes one to start from.")
    document.values = document._convert(root, ())
    return document
