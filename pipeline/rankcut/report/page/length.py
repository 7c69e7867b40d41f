"""How long a report is: its words, and an estimate of its pages that takes a hundredth of the time of a layout."""

import html
import math
import re

from rankcut.exhibits.figure import Figure
from rankcut.report.page.typeset import CHARACTER, PAGE
from rankcut.text.spelling import display_width

# In CSS pixels, from the sizes in base.css and print.css.
HEIGHTS = {"a4": 1004, "letter": 948}
FILLED = 0.9  # of a page, since what may not be broken moves to the next
LINE, PROSE_LINE, GAP, SIGNATURE = 13.4, 15.5, 3.2, 26
LEGEND = 260  # the width of its text, beside a chart
TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL)
COLUMN = re.compile(r'<col style="width: ([\d.]+)%')
CELL = re.compile(r'<t[dh]\b(?:[^>]*colspan="(\d+)")?[^>]*>(.*?)</t[dh]>', re.DOTALL)
CHART = re.compile(r'class="chart" style="width: (\d+)px; height: (\d+)px')
BLOCK_END = re.compile(r"</(?:p|li|h\d)>")
TAG = re.compile(r"<[^>]*>")
UNBROKEN_WORD = re.compile(r'<span class="word">(.*?)</span>')
LONG_WORD, USUAL_TICKS = 20, 5


def word_count(markup: str) -> int:
    """Text with few spaces, such as Chinese or a long identifier, counts by its width."""
    words = html.unescape(TAG.sub(" ", UNBROKEN_WORD.sub(r"\1", markup)))
    return sum(1 + display_width(word) // LONG_WORD for word in words.split())


def chart_words(figure: Figure) -> int:
    """Its labels, legend and notes, with each tick as a word."""
    axes = [axis for plot in figure.plots for axis in (plot.x, plot.y)]
    texts = [*figure.notes, *(entry.name for entry in figure.legend), *(axis.title or "" for axis in axes)]
    texts += [text for plot in figure.plots for text in (plot.heading, *plot.texts)]
    return word_count(html.escape(" ".join(texts))) + sum(len(axis.ticks or ()) or USUAL_TICKS for axis in axes)


def estimated_pages(printed: str, page_size: str) -> float:
    body = printed.partition("<body>")[2]
    tables = sum(map(_table_height, TABLE.findall(body)))
    charts = sum(int(height) / (PAGE // int(width) or 1) for width, height in CHART.findall(body))
    blocks = BLOCK_END.split(TABLE.sub("", body))
    prose = sum(PROSE_LINE * _lines(block, LEGEND if 'class="legend"' in block else PAGE) + GAP for block in blocks)
    return (tables + charts + prose) / (FILLED * HEIGHTS[page_size])


def _table_height(table: str) -> float:
    shares, height = [float(share) / 100 for share in COLUMN.findall(table)], 0.0
    for row in table.split("</tr>")[:-1]:
        cells, start, lines = CELL.findall(row), 0, 1
        for span, text in cells:
            stop = start + int(span or 1)
            lines, start = max(lines, _lines(text, PAGE * (sum(shares[start:stop]) or 1 / len(cells)) - 8)), stop
        height += LINE * lines + GAP + SIGNATURE * ('class="sign"' in row)
    return height


def _lines(markup: str, width: float) -> int:
    """A line break counts only where the stylesheet keeps it."""
    text = html.unescape(TAG.sub("", markup))
    lines = text.strip().splitlines() if 'lines"' in markup else [text]
    return sum(
        math.ceil(CHARACTER * display_width(" ".join(line.split())) / max(width, CHARACTER)) or 1 for line in lines
    )
