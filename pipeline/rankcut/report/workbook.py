"""The what-if sheet, and then every table in full, one to a sheet."""

import io
from datetime import datetime, time
from functools import cache
from typing import Any

import xlsxwriter

from rankcut.exhibits.table import Table
from rankcut.report import what_if
from rankcut.report.contents import tables as every_table
from rankcut.report.stable_keys import by_stable_key, sheet_name
from rankcut.sections.results import Results

HEADER_ROW = 3


def write(results: Results) -> bytes:
    content = io.BytesIO()
    report, tables = results.report, by_stable_key(every_table(results), results)
    numbers = {assumption.id: number for number, assumption in enumerate(results.assumptions, 1)}
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": report.title, "created": datetime.combine(report.as_of, time())})
        style = cache(lambda **properties: book.add_format(properties))
        costed = results.decision if what_if.has_sheet(results.decision) else None
        first_sheet = book.add_worksheet(what_if.SHEET) if costed else None
        contents = book.add_worksheet("contents")
        contents.set_column(0, 1, 44)
        summary = results.summary
        lines = [
            f"As of {report.as_of}",
            report.look.classification,
            *(text for _, text in summary.verdicts),
            summary.agreement,
        ]
        contents.write_string(0, 0, report.title, style(bold=True, font_size=14))
        for row, line in enumerate(filter(None, lines), 1):
            contents.write_string(row, 0, line)
        for row, (key, table) in enumerate(tables.items(), len(lines) + 2):
            contents.write_url(row, 0, f"internal:'{sheet_name(key)}'!A1", string=key)
            contents.write_string(row, 1, table.title)
            cited = ", ".join(map(str, sorted(numbers[slug] for slug in table.assumptions)))
            _sheet(book.add_worksheet(sheet_name(key)), table, cited, style)
        if costed:
            what_if.write_sheet(first_sheet, book.add_worksheet(what_if.WORKING), costed, results.data, style)
    return content.getvalue()


def _sheet(sheet: Any, table: Table, cited: str, style: Any) -> None:
    """Text goes through `write_string`, which never makes a formula or a link of it."""
    sheet.write_string(0, 0, table.title, style(bold=True, font_size=12))
    about = [f"{table.subtitle}." if table.subtitle else "", *table.notes, f"Assumptions: {cited}." if cited else ""]
    sheet.write_string(1, 0, " ".join(filter(None, about)))
    for column, (name, kind, values) in enumerate(table.flat()):
        heading = style(bold=True, bottom=1, text_wrap=True, align="left" if kind.is_text else "right")
        sheet.write_string(HEADER_ROW, column, name, heading)
        longest = max(len(value or "") for value in values) if kind.is_text else 0
        sheet.set_column(column, column, max(15, min(60, longest + 2)))
        for row, value in enumerate(values, HEADER_ROW + 1):
            if isinstance(value, str):
                sheet.write_string(row, column, value)
            elif value is not None:
                sheet.write_number(row, column, value, style(num_format=kind.excel))
    sheet.freeze_panes(HEADER_ROW + 1, 0)
