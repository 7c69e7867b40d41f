"""Tables and figures take their numbers as the templates place them, and the register learns what relies on what."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from pipeline.render.drawings import Drawing, Drawings
from pipeline.render.figure import FULL, HALF, Figure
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


def _is_half(exhibit: Table | Started) -> bool:
    return typeset(exhibit).is_narrow if isinstance(exhibit, Table) else exhibit.is_half


@dataclass
class Stage:
    drawings: Drawings
    parts: Any  # the macros of parts.html
    counts: Counter[str] = field(default_factory=Counter)
    relying: dict[str, dict[str, list[int]]] = field(default_factory=dict)  # assumption, kind, numbers
    _placed: list[list[Table | Started]] = field(default_factory=list)

    def helpers(self, tables: Iterable[Table], figures: Iterable[Figure]) -> dict[str, Any]:
        """What one section's template may call."""
        own: dict[str, Any] = {table.key: table for table in tables}
        own |= {f.key: Started(f, [self.drawings.start(plot) for plot in f.plots]) for f in figures}

        def show(*keys: str) -> Markup:
            """Those that exist, in order. Two narrow ones in a row sit side by side."""
            start = len(self._placed)
            for exhibit in (own[key] for key in keys if key in own):
                last: list[Any] = self._placed[-1] if len(self._placed) > start else []
                if len(last) == 1 and _is_half(last[0]) and _is_half(exhibit):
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
        row = self._placed[index]
        paired = len(row) > 1
        # Captions side by side get the same height, so that what follows them is level.
        titles = [one.title if isinstance(one, Table) else one.figure.title for one in row]
        lines = math.ceil((10 + max(map(length, titles))) / 60) if paired else 0
        legends = [one.figure.legend for one in row if isinstance(one, Started)]
        shared = legends[0] if len(legends) == 2 and legends[0] == legends[1] and len(legends[0]) > 4 else []
        halves = [
            self.parts.table(one, typeset(one, HALF if paired else FULL), self._number("Table", one.assumptions), lines)
            if isinstance(one, Table)
            else self.parts.figure(
                one, self._number("Figure", one.figure.assumptions), lines, not shared, self.drawings.add
            )
            for one in row
        ]
        return self.parts.pair(halves, shared, self.drawings.add) if paired else halves[0]

    def _number(self, kind: str, assumptions: Iterable[str]) -> int:
        self.counts[kind] += 1
        for slug in assumptions:
            self.relying.setdefault(slug, {"Table": [], "Figure": []})[kind].append(self.counts[kind])
        return self.counts[kind]
