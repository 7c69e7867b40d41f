"""How much of each kind of thing a report has room for. It gives up detail, step by step, until it is short enough."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from markupsafe import escape

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.table import Abridge, Table, grouped
from rankcut.records.base import Notice
from rankcut.records.data import Input
from rankcut.records.report import Assumption, Heading
from rankcut.text.spelling import counted, display_width, whole

MOST_PAGES = 50  # by an estimate. The promise is fewer than 60.
INPUTS_PER_ROLE = 6
LEGEND_LINES, LEGEND_LINE, SWATCH = 40, 58, 7  # at half the page's width; the last two in characters
IMAGE = re.compile(r"data:[\w/+.-]+;base64,")
CUT = "… [cut for want of room; results.json has it all]"


@dataclass(frozen=True)
class SizeLimits:
    rows: int  # of one table
    breakdowns: int  # of one kind in one section, each for a segment column, the periods or a model's grades
    items: int  # of one list, such as the assumptions, the inputs or the reviewers
    characters: int | None  # of one text
    commentary_characters: int | None  # of all the author's commentary

    def table(self, table: Table) -> Table:
        abridge = table.abridge or Abridge(self.rows)
        return replace(table, abridge=replace(abridge, at_most=self.rows))

    def text(self, value: Any) -> Any:
        """What a template prints for a value. Markup and images stay whole."""
        is_plain_text = type(value) is str and not IMAGE.match(value)
        return _cut(value, self.characters) if is_plain_text and self.characters else value

    def heading(self, report: Heading) -> Heading:
        commentary, reviewers = report.commentary, list(report.reviewers)
        if self.commentary_characters:  # as markup, which `text` does not cut again
            share = _fair_share(list(map(_length, commentary.values())), self.commentary_characters)
            commentary = {name: escape(_cut(text, share)) for name, text in commentary.items()}
        if len(reviewers) > self.items:
            reviewers[self.items - 1 :] = [f"{whole(len(reviewers) - self.items + 1)} more, named in the config"]
        return report.model_copy(update={"commentary": commentary, "reviewers": reviewers})

    def assumptions(self, register: Sequence[Assumption], on_first_page: Collection[str]) -> set[str]:
        """The ids of those to print: first the contradicted, then the author's own, then the first page's."""
        ordered = sorted(
            register, key=lambda a: (a.status != "contradicted", bool(a.used_by), a.id not in on_first_page)
        )
        authors = [a for a in ordered if not a.used_by]
        spared = {a.id for a in authors[self.items // 2 :]}  # they may not crowd out all that the figures rest on
        return {a.id for a in sorted(ordered, key=lambda a: a.id in spared)[: self.items]}

    def inputs(self, inputs: Sequence[Input]) -> list[Input]:
        """A few of each role, so that thousands of files of scores do not crowd out the one of labels."""
        return [item for same in grouped(inputs, "role").values() for item in same[:INPUTS_PER_ROLE]][: self.items]

    def notices(self, notices: Sequence[Notice]) -> list[Notice]:
        most, shown = self.items // 5, []
        for same in grouped(notices, "section").values():
            rest = f"There is no room for {counted(len(same) - most, 'further note')}. All are in results.json."
            shown += [*same[:most], *(notice.model_copy(update={"message": rest}) for notice in same[most : most + 1])]
        return shown

    def alerts(self, alerts: Sequence[Alert]) -> list[Alert]:
        most = self.items // 3
        if not (rest := alerts[most:]):
            return list(alerts)
        text = f"There is no room for {counted(len(rest), 'further warning')}. All are in results.json."
        return [*alerts[:most], Alert("More", "red" if any(alert.tone == "red" for alert in rest) else "amber", text)]


STEPS = (
    SizeLimits(100, 40, 300, None, None),
    SizeLimits(50, 13, 200, 10_000, 40_000),
    SizeLimits(30, 6, 120, 4_000, 40_000),
    SizeLimits(20, 4, 80, 2_000, 30_000),
    SizeLimits(12, 3, 60, 1_500, 20_000),
    SizeLimits(8, 2, 40, 1_000, 15_000),
    SizeLimits(4, 1, 24, 250, 8_000),
)
LINE = 100  # characters, which a line break is counted as


def with_legend_that_fits(figure: Figure) -> Figure:
    """A figure stays on one page with its legend, and a longer one would run off the foot."""
    widths = ((display_width(entry.name) + SWATCH) / LEGEND_LINE for entry in figure.legend)
    count = sum(lines <= LEGEND_LINES for lines in accumulate(w if w < 0.5 else math.ceil(w) for w in widths))
    if count == len(figure.legend):
        return figure
    note = f"The key has room for the first {count} of {len(figure.legend)} names."
    return replace(figure, legend=figure.legend[:count], notes=[*figure.notes, note])


def _length(text: str) -> int:
    return len(text) + LINE * text.count("\n")


def _cut(text: str, most: int) -> str:
    if _length(text) <= most:
        return text
    kept = []
    for line in text.splitlines():
        kept.append(line[:most])
        if (most := most - len(line) - LINE) <= 0:
            break
    return "\n".join(kept).rstrip() + CUT


def _fair_share(lengths: list[int], total: int) -> int:
    """The length to which the longest texts are cut, so that all of them together are within the total."""
    for left, length in zip(range(len(lengths), 0, -1), sorted(lengths), strict=True):
        if length * left > total:
            return total // left
        total -= length
    return max(lengths, default=0)
