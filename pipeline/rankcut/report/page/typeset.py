"""From a table's definition to what the page shows: abridged, spelt, footnoted and fitted to the text width."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from rankcut.exhibits.table import Column, Null, Table, in_workbook, sentence
from rankcut.text.spelling import display_width, whole

PAGE = 650  # the text width, in CSS pixels
PHONE = 270  # the widest table that a phone shows whole, at its larger type
CHARACTER, GUTTER = 5.3, 11  # a figure's width in a table, and the space between columns
LONGEST_WORD = 16  # a longer word may be broken
NARROW_ROWS = 14
UNBROKEN_ROWS = 11  # a table or group this short stays on one page


@dataclass(frozen=True)
class TypesetCell:
    text: str
    is_text: bool
    mark: str = ""  # the letter of its footnote

    @property
    def is_one_word(self) -> bool:
        """Its column is wide enough for it, so it is not broken at a hyphen, as 2026-12 would be."""
        return " " not in self.text and display_width(self.text) <= LONGEST_WORD


@dataclass(frozen=True)
class RowGroup:
    heading: str
    rows: list[tuple[str, list[TypesetCell]]]  # tone, cells


@dataclass(frozen=True)
class TypesetTable:
    overs: list[tuple[str, int]]  # shared headings, each with the number of columns that it spans
    headings: list[TypesetCell]
    groups: list[RowGroup]
    widths: list[float]  # percentages
    scale: float  # of the type, below 1 only when nothing else makes it fit
    is_narrow: bool  # it can stand beside another table or a figure
    footnotes: dict[str, str]  # reason, letter
    abridged: str
    unbroken: bool
    labels: list[str]  # of each column, where a phone would set each row as a card; empty if the table fits a phone


def typeset(table: Table, width: int = PAGE) -> TypesetTable:
    columns, every_row, values_of = _spread(table)
    kept, abridged = _abridged(table, every_row)
    rows = [(records, values_of(records)) for records in kept]
    filled = [i for i in range(len(columns)) if any(values[i] not in (None, "") for _, values in rows)]
    footnotes: dict[str, str] = {}
    columns = [columns[i] for i in filled]
    by_column = [_cells(c, [values[i] for _, values in rows], footnotes) for c, i in zip(columns, filled, strict=True)]
    lines = zip([records for records, _ in rows], zip(*by_column, strict=True), strict=True)
    groups = [
        RowGroup(heading, [(table.tone(records[0]), list(cells)) for records, cells in run])
        for heading, run in groupby(lines, lambda line: table.group(line[0][0]) if table.group else "")
    ]
    overs = [(over, len(list(run))) for over, run in groupby(column.over for column in columns)]
    least, wanted = _width_bounds(columns, by_column)
    widths = _fit(least, wanted, width)
    return TypesetTable(
        overs=overs if any(over for over, _ in overs) else [],
        headings=[
            TypesetCell(column.heading, column.format.is_text and not column.format.is_figure) for column in columns
        ],
        groups=groups,
        widths=[round(100 * pixels / sum(widths), 2) for pixels in widths],
        scale=round(min(1, width / sum(widths)), 2),
        is_narrow=sum(wanted) < 0.52 * PAGE and len(rows) <= NARROW_ROWS,
        footnotes=footnotes,
        abridged=abridged,
        unbroken=len(rows) + len(groups) <= UNBROKEN_ROWS,
        labels=[": ".join(filter(None, (c.over, c.heading))) for c in columns] if sum(least) > PHONE else [],
    )


Row = list[Any]  # the records behind it


def _spread(table: Table) -> tuple[list[Column], list[Row], Callable[[Row], list[Any]]]:
    """One row for each record or, where they fit side by side, for each set of records that differ only in `across`.

    The function gives a row's values, so that none is worked out for a row that is left out.
    """
    columns, across = [column for column in table.columns if column.on_page], table.across
    sides = list(dict.fromkeys(map(across, table.records))) if across else []
    if not across or len(sides) > table.most_across:
        return columns, [[record] for record in table.records], lambda row: [c.shown(row[0]) for c in columns]
    spread = [column for column in columns if column.spread]
    shared = [column for column in columns if not column.spread and column.source is not across]
    found: dict[tuple[Any, ...], dict[str, Any]] = {}
    for record in table.records:
        found.setdefault(tuple(column.shown(record) for column in shared), {})[across(record)] = record

    def values_of(row: Row) -> list[Any]:
        by_side = {across(record): record for record in row}
        beside = (c.shown(by_side[side]) if side in by_side else None for side in sides for c in spread)
        return [*(column.shown(row[0]) for column in shared), *beside]

    if len(spread) == 1:
        columns = shared + [replace(spread[0], heading=side, over=spread[0].heading) for side in sides]
    else:
        columns = shared + [replace(column, over=side) for side in sides for column in spread]
    return columns, [list(records.values()) for records in found.values()], values_of


def _abridged(table: Table, rows: list[Row]) -> tuple[list[Row], str]:
    """The rows to show, and a note if they are not all."""
    if not (abridge := table.abridge):
        return rows, ""
    ranks = [min(map(abridge.rank, records)) for records in rows]
    pressing = sum(rank < 0 for rank in ranks)
    count = min(max(abridge.most, pressing), sum(rank < math.inf for rank in ranks) or len(rows))
    count = min(count, abridge.at_most or count)
    if count == len(rows):
        return rows, ""
    which = (
        f", and has no room for {whole(pressing - count)} more that need attention"
        if pressing > count
        else f": {abridge.kept}"
    )
    note = f"Shows {whole(count)} of {whole(len(rows))} rows{which}. All are {in_workbook(table.sheet or table.key)}."
    return [rows[i] for i in sorted(sorted(range(len(rows)), key=ranks.__getitem__)[:count])], note


def _cells(column: Column, values: list[Any], footnotes: dict[str, str]) -> list[TypesetCell]:
    style = column.format
    is_text = style.is_text and not style.is_figure
    present = [value for value in values if value is not None and not isinstance(value, Null)]
    numbers = [end for value in present for end in value] if style.is_interval else present
    spell = style.speller(numbers)
    joint = " to " if style.is_signed or (style.is_interval and any(number < 0 for number in numbers)) else "–"

    def cell(value: Any) -> TypesetCell:
        if isinstance(value, Null):
            return TypesetCell("–", is_text, footnotes.setdefault(sentence(value.reason), _letter(len(footnotes))))
        if value is None:
            return TypesetCell("", is_text)
        if style.is_interval:
            low, high = map(spell, value)
            return TypesetCell(f"{low.removesuffix('%')}{joint}{high}", False)
        return TypesetCell(spell(value), is_text)

    return list(map(cell, values))


def _letter(index: int) -> str:
    return chr(ord("a") + index % 26) * (1 + index // 26)


def _width_bounds(columns: Sequence[Column], cells: Sequence[Sequence[TypesetCell]]) -> tuple[list[float], list[float]]:
    """The least width of each column, and the width at which it would not wrap. Numbers never wrap."""
    spans = Counter(column.over for column in columns)
    least, wanted = [], []
    for column, texts in zip(columns, cells, strict=True):
        longest = max(display_width(cell.text) for cell in texts)
        wrapping = [column.heading, *(cell.text for cell in texts if column.format.is_text)]
        words = [display_width(word) + 0.5 for text in wrapping for word in text.split()]
        words += [display_width(word) / spans[column.over] for word in column.over.split()]
        narrowest = max(min(LONGEST_WORD, max(words)), 0 if column.format.is_text else longest)
        gutter = GUTTER + (8 if column.format.is_text else 0)
        least.append(gutter + CHARACTER * narrowest)
        wanted.append(
            gutter + CHARACTER * max(narrowest, min(longest, 70), min(display_width(column.heading), 40) * 0.6)
        )
    return least, wanted


def _fit(least: list[float], wanted: list[float], width: int) -> list[float]:
    """Each column's width: `wanted` or more if the table fits, and otherwise between `least` and `wanted`."""
    if sum(wanted) <= width:
        return [pixels + (width - sum(wanted)) / len(wanted) for pixels in wanted]
    if sum(least) >= width:
        return least
    share = (width - sum(least)) / (sum(wanted) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]
