"""Where the tables and figures go, and what numbers they get.

A template calls `show()` where it wants them. Its output then becomes a list of blocks: its own HTML, and rows of
numbered exhibits. The writers work from those blocks, and the register from the numbers.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from markupsafe import Markup

from rankcut.exhibits.figure import FULL, HALF, Figure
from rankcut.exhibits.palette import Series
from rankcut.exhibits.table import Table, in_workbook
from rankcut.report.charts.converter import Converter
from rankcut.report.charts.drawings import Drawing, start_drawing
from rankcut.report.page.typeset import TypesetTable, typeset
from rankcut.text.hints import did_you_mean
from rankcut.text.spelling import counted, display_width

ANCHOR = re.compile(r'<div data-exhibit="(\d+)"></div>')  # what `show` leaves; it survives the cleaning of an override


class ExhibitNameError(Exception):
    """A template names a table or figure that its section never has."""


@dataclass(frozen=True)
class DrawnFigure:
    """A figure whose panels are on their way to being SVG."""

    figure: Figure
    drawings: list[Drawing]

    @classmethod
    def start(cls, figure: Figure, converter: Converter) -> "DrawnFigure":
        return cls(figure, [start_drawing(plot, converter) for plot in figure.plots])

    @property
    def is_half(self) -> bool:
        return _is_half(self.figure)


Exhibit = Table | Figure


Users = dict[str, list[int]]  # the numbers of exhibits, by their kind
FIRST_PAGE = "First page"  # a kind of its own


@dataclass(frozen=True)
class Basis:
    """A set of assumptions, and all that rests on just that set. An exhibit links to its basis in the register."""

    number: int
    assumptions: frozenset[str]
    users: Users = field(default_factory=dict)


@dataclass(frozen=True)
class PlacedTable:
    kind: ClassVar[str] = "Table"
    number: int
    table: Table
    setting: TypesetTable
    basis: Basis


@dataclass(frozen=True)
class PlacedFigure:
    kind: ClassVar[str] = "Figure"
    number: int
    drawn: DrawnFigure
    basis: Basis


@dataclass(frozen=True)
class ExhibitRow:
    """One exhibit across the page, or two side by side."""

    exhibits: list[PlacedTable | PlacedFigure]
    title_lines: int  # captions side by side get the same height, so that what follows them is level
    shared_legend: Sequence[Series]


PageBlock = Markup | ExhibitRow


@dataclass
class SectionExhibits:
    """The tables and figures of one section, and the functions by which its template asks for them."""

    present: Mapping[str, Exhibit]
    names: Sequence[str] | None  # all that the section can have, with "#" for a number; None accepts any name
    most_numbered: int  # of one kind that there is room for
    no_room_for: dict[str, int] = field(default_factory=dict)  # how many of each kind were left out for that
    rows: list[list[Exhibit]] = field(default_factory=list)
    shown_earlier: set[str] = field(default_factory=set)  # on the first page or in the brief

    def is_unplaced(self, name: str) -> bool:
        return name in self.present and name not in self.shown_earlier

    @property
    def functions(self) -> dict[str, Any]:
        return {"show": self.show, "has": self.has, "numbered": self.numbered}

    def has(self, name: str) -> bool:
        if name and self.names is not None and re.sub(r"\d+$", "#", name) not in self.names:
            known = [known.replace("#", "1") for known in self.names]
            raise ExhibitNameError(f"this section has no table or figure named {name!r}. {did_you_mean(name, known)}")
        return name in self.present

    def show(self, *names: str) -> Markup:
        """Place those that this report has and has not yet shown. Two narrow ones in a row sit side by side."""
        start = len(self.rows)
        for exhibit in (self.present[name] for name in names if self.has(name) and self.is_unplaced(name)):
            last = self.rows[-1] if len(self.rows) > start else []
            if len(last) == 1 and _is_half(last[0]) and _is_half(exhibit):
                last.append(exhibit)
            else:
                self.rows.append([exhibit])
        return Markup("".join(f'<div data-exhibit="{index}"></div>' for index in range(start, len(self.rows))))

    def numbered(self, prefix: str) -> list[int]:
        """The last is always among them, since the periods come after the segments."""
        self.has(f"{prefix}1")
        numbers = [int(name.removeprefix(prefix)) for name in self.present if name.startswith(prefix)]
        if len(numbers) <= self.most_numbered:
            return numbers
        self.no_room_for[prefix] = len(numbers) - self.most_numbered
        return [*numbers[: self.most_numbered - 1], numbers[-1]]

    @property
    def closing_note(self) -> list[PageBlock]:
        if not self.no_room_for:
            return []
        left_out = counted(sum(self.no_room_for.values()), "further breakdown")
        return [
            Markup('<p class="notes">There is no room here for {}. All are {}.</p>').format(left_out, in_workbook())
        ]


@dataclass
class Numbering:
    """Numbers the exhibits in the order of the page, and notes which of them rely on each assumption."""

    converter: Converter  # it draws a figure only once that is placed
    drawn: dict[str, DrawnFigure]  # by key, so that a second, shorter try at the page draws none again
    counts: Counter[str] = field(default_factory=Counter)
    relying: dict[str, Users] = field(default_factory=dict)  # by assumption
    bases: dict[frozenset[str], Basis] = field(default_factory=dict)

    def blocks(self, html: str, exhibits: SectionExhibits) -> list[PageBlock]:
        """A template's output as its own HTML and the rows of exhibits between."""
        first, *rest = ANCHOR.split(str(html))
        blocks: list[PageBlock] = [Markup(first)]
        for index, text in zip(map(int, rest[::2]), rest[1::2], strict=True):
            if index >= len(exhibits.rows):
                raise ExhibitNameError("data-exhibit is reserved. Place a table or figure with show().")
            blocks += [self._row(exhibits.rows[index]), Markup(text)]
        return blocks + exhibits.closing_note

    def drawing(self, figure: Figure) -> DrawnFigure:
        if figure.key not in self.drawn:
            self.drawn[figure.key] = DrawnFigure.start(figure, self.converter)
        return self.drawn[figure.key]

    def _row(self, row: list[Exhibit]) -> ExhibitRow:
        paired = len(row) > 1
        titles = [one.title for one in row]
        legends = [one.legend for one in row if isinstance(one, Figure)]
        shared = len(legends) == 2 and legends[0] == legends[1] and len(legends[0]) > 4
        return ExhibitRow(
            exhibits=[self._placed(one, HALF if paired else FULL) for one in row],
            title_lines=math.ceil((10 + max(map(display_width, titles))) / 60) if paired else 0,
            shared_legend=legends[0] if shared else [],
        )

    def _placed(self, exhibit: Exhibit, width: int) -> PlacedTable | PlacedFigure:
        kind = PlacedTable.kind if isinstance(exhibit, Table) else PlacedFigure.kind
        self.counts[kind] += 1
        number = self.counts[kind]
        basis = self.cite(kind, number, exhibit.assumptions)
        if isinstance(exhibit, Table):
            return PlacedTable(number, exhibit, typeset(exhibit, width), basis)
        return PlacedFigure(number, self.drawing(exhibit), basis)

    def cite(self, kind: str, number: int, assumptions: Collection[str]) -> Basis:
        """Note that this exhibit rests on these assumptions."""
        ids = frozenset(assumptions)
        basis = self.bases.setdefault(ids, Basis(len(self.bases) + 1, ids))
        for users in (basis.users, *(self.relying.setdefault(name, {}) for name in ids)):
            users.setdefault(kind, []).append(number)
        return basis


def _is_half(exhibit: Exhibit) -> bool:
    if isinstance(exhibit, Table):
        return typeset(exhibit).is_narrow
    return len(exhibit.plots) == 1 and exhibit.plots[0].width == HALF
