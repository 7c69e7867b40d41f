"""From a table's definition to what the page shows: abridged, spelt, footnoted and fitted to the text width."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any
from unicodedata import east_asian_width

from pipeline.render.table import Column, Null, Table, sentence

PAGE = 650  # the text width, in CSS pixels
CHARACTER, GUTTER = 5.3, 11  # a figure's width in a table, and the space between columns
LONGEST_WORD = 16  # a longer word may be broken
UNBROKEN_ROWS = 10  # a table or group this short stays on one page


@dataclass(frozen=True)
class Cell:
    text: str
    is_text: bool
    mark: str = ""  # the letter of its footnote


@dataclass(frozen=True)
class Group:
    heading: str
    rows: list[tuple[str, list[Cell]]]  # tone, cells


@dataclass(frozen=True)
class Setting:
    overs: list[tuple[str, int]]  # shared headings, each with the number of columns that it spans
    headings: list[Cell]
    groups: list[Group]
    widths: list[float]  # percentages
    scale: float  # of the type, below 1 only when nothing else makes it fit
    footnotes: dict[str, str]  # reason, letter
    abridged: str
    unbroken: bool


def typeset(table: Table) -> Setting:
    columns, rows = _spread(table)
    total = len(rows)
    rows = _abridged(table, rows)
    filled = [i for i in range(len(columns)) if any(values[i] not in (None, "") for _, values in rows)]
    footnotes: dict[str, str] = {}
    columns = [columns[i] for i in filled]
    by_column = [_cells(c, [values[i] for _, values in rows], footnotes) for c, i in zip(columns, filled, strict=True)]
    lines = zip([records for records, _ in rows], zip(*by_column, strict=True), strict=True)
    groups = [
        Group(heading, [(table.tone(records[0]), list(cells)) for records, cells in run])
        for heading, run in groupby(lines, lambda line: table.group(line[0][0]) if table.group else "")
    ]
    overs = [(over, len(list(run))) for over, run in groupby(column.over for column in columns)]
    widths, scale = _fit(columns, by_column)
    abridged = ""
    if table.abridge and len(rows) < total:
        abridged = (
            f"Shows {len(rows):,} of {total:,} rows: {table.abridge.kept}. "
            f"All are in results.json, and on the sheet “{table.key}” of the workbook (--format xlsx)."
        )
    return Setting(
        overs=overs if any(over for over, _ in overs) else [],
        headings=[Cell(column.heading, column.format.is_text) for column in columns],
        groups=groups,
        widths=widths,
        scale=scale,
        footnotes=footnotes,
        abridged=abridged,
        unbroken=len(rows) + len(groups) <= UNBROKEN_ROWS,
    )


Row = tuple[list[Any], list[Any]]  # the records behind it, and its values


def _spread(table: Table) -> tuple[list[Column], list[Row]]:
    """One row for each record or, where they fit side by side, for each set of records that differ only in `across`."""
    columns = [column for column in table.columns if column.on_page]
    sides = list(dict.fromkeys(map(table.across, table.records))) if table.across else []
    if not table.across or len(sides) > table.most_across:
        return columns, [([record], [column.value(record) for column in columns]) for record in table.records]
    spread = [column for column in columns if column.spread]
    shared = [column for column in columns if not column.spread and column.source is not table.across]
    found: dict[tuple[Any, ...], dict[str, Any]] = {}
    for record in table.records:
        found.setdefault(tuple(column.value(record) for column in shared), {})[table.across(record)] = record
    rows = [
        (
            list(records.values()),
            [*key, *(c.value(records[s]) if s in records else None for s in sides for c in spread)],
        )
        for key, records in found.items()
    ]
    if len(spread) == 1:
        return shared + [replace(spread[0], heading=side, over=spread[0].heading) for side in sides], rows
    return shared + [replace(column, over=side) for side in sides for column in spread], rows


def _abridged(table: Table, rows: list[Row]) -> list[Row]:
    if not table.abridge or len(rows) <= table.abridge.most:
        return rows
    ranks = [min(map(table.abridge.rank, records)) for records, _ in rows]
    count = max(table.abridge.most, sum(rank < 0 for rank in ranks))
    return [rows[i] for i in sorted(sorted(range(len(rows)), key=ranks.__getitem__)[:count])]


def _cells(column: Column, values: list[Any], footnotes: dict[str, str]) -> list[Cell]:
    style = column.format
    present = [value for value in values if value is not None and not isinstance(value, Null)]
    numbers = [end for value in present for end in value] if style.is_interval else present
    spell = style.speller(numbers)
    joint = " to " if style.is_interval and any(number < 0 for number in numbers) else "–"

    def cell(value: Any) -> Cell:
        if isinstance(value, Null):
            return Cell("–", style.is_text, footnotes.setdefault(sentence(value.reason), _letter(len(footnotes))))
        if value is None:
            return Cell("", style.is_text)
        if style.is_interval:
            low, high = map(spell, value)
            return Cell(f"{low.removesuffix('%')}{joint}{high}", False)
        return Cell(spell(value), style.is_text)

    return list(map(cell, values))


def _letter(index: int) -> str:
    return chr(ord("a") + index % 26) * (1 + index // 26)


def length(text: str) -> int:
    """In the widths of a figure: a Chinese, Japanese or Korean character takes two."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def _fit(columns: Sequence[Column], cells: Sequence[Sequence[Cell]]) -> tuple[list[float], float]:
    """Numbers never wrap. Text gets what it needs if there is room, and otherwise shares what is left."""
    least, wanted = [], []
    for column, texts in zip(columns, cells, strict=True):
        longest = max(length(cell.text) for cell in texts)
        wrapping = [column.heading, *(cell.text for cell in texts if cell.is_text)]
        word = min(LONGEST_WORD, max(length(word) for text in wrapping for word in text.split()) + 0.5)
        narrowest = word if column.format.is_text else max(word, longest)
        least.append(GUTTER + CHARACTER * narrowest)
        wanted.append(GUTTER + CHARACTER * max(narrowest, min(longest, 70), min(length(column.heading), 40) / 2))
    if sum(wanted) <= PAGE:
        widths = [width + (PAGE - sum(wanted)) / len(wanted) for width in wanted]
    elif sum(least) < PAGE:
        share = (PAGE - sum(least)) / (sum(wanted) - sum(least))
        widths = [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]
    else:
        widths = least
    return [round(100 * width / sum(widths), 2) for width in widths], round(min(1, PAGE / sum(widths)), 2)
