"""Tables and figures take their numbers as the templates place them, and the register learns what relies on what."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from pipeline.render.drawings import Drawing, Drawings
from pipeline.render.figure import HALF, Figure
from pipeline.render.table import Table
from pipeline.render.typeset import length, typeset

PLACE = re.compile(r'<div data-exhibit="(\d+)"></div>')


@dataclass(frozen=True)
class Started:
    """A figure whose panels are on their way to being SVG."""

    figure: Figure
    drawings: list[Drawing]

    @property
    def is_half(self) -> bool:
        return len(self.figure.plots) == 1 and self.figure.plots[0].width == HALF


@dataclass
class Stage:
    drawings: Drawings
    parts: Any  # the macros of parts.html
    counts: Counter[str] = field(default_factory=Counter)
    relying: dict[str, dict[str, list[int]]] = field(default_factory=dict)  # assumption, kind, numbers
    _placed: list[list[Table] | list[Started]] = field(default_factory=list)

    def helpers(self, tables: Iterable[Table], figures: Iterable[Figure]) -> dict[str, Any]:
        """What one section's template may call."""
        own: dict[str, Any] = {table.key: table for table in tables}
        own |= {f.key: Started(f, [self.drawings.start(plot) for plot in f.plots]) for f in figures}

        def show(*keys: str) -> Markup:
            """Those that exist, in order. Two half-width figures in a row sit side by side."""
            start = len(self._placed)
            for exhibit in (own[key] for key in keys if key in own):
                last: list[Any] = self._placed[-1] if len(self._placed) > start else []
                if len(last) == 1 and all(isinstance(one, Started) and one.is_half for one in (*last, exhibit)):
                    last.append(exhibit)
                else:
                    self._placed.append([exhibit])
            return Markup("".join(f'<div data-exhibit="{i}"></div>' for i in range(start, len(self._placed))))

        def numbered(prefix: str) -> list[int]:
            return [int(key.removeprefix(prefix)) for key in own if key.startswith(prefix)]

        return {"show": show, "has": own.__contains__, "numbered": numbered}

    def fill(self, html: str) -> Markup:
        """Put in the exhibits for which `show` left places. This comes after an override has been confined."""
        filled = PLACE.sub(lambda place: self._set(int(place[1])), html)
        self._placed.clear()
        return Markup(filled)

    def _set(self, index: int) -> str:
        row: Sequence[Any] = self._placed[index]
        if isinstance(table := row[0], Table):
            return self.parts.table(table, typeset(table), self._number("Table", table.assumptions))
        numbers = [self._number("Figure", started.figure.assumptions) for started in row]
        # Captions side by side get the same height, so that their charts are level.
        lines = max(math.ceil((10 + length(started.figure.title)) / 60) for started in row)
        return self.parts.figures(list(zip(row, numbers, strict=True)), lines, self.drawings.add)

    def _number(self, kind: str, assumptions: Iterable[str]) -> int:
        self.counts[kind] += 1
        for slug in assumptions:
            self.relying.setdefault(slug, {"Table": [], "Figure": []})[kind].append(self.counts[kind])
        return self.counts[kind]
