"""The register of assumptions, derived from the ids that the results cite. Nothing appends to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Record, ResultModel
from rankcut.records.report import Assumption

MOST_TIPPING_POINTS = 2  # for one assumption; the decision section tabulates them all


def cited_records(path: str, node: object) -> Iterator[tuple[str, Record]]:
    """Every record below `node`, with the path of the list that holds it, such as `decision.cells`."""
    if isinstance(node, Record):
        yield path, node
    elif isinstance(node, list):
        for item in node:
            yield from cited_records(path, item)
    elif isinstance(node, ResultModel):
        for name, value in node:
            yield from cited_records(f"{path}.{name}", value)


def citations_in(name: str, record: object) -> list[tuple[str, str]]:
    """Pairs of an assumption's id and the path of a list that cites it, for one section's record."""
    return list(
        dict.fromkeys((cited, path) for path, item in cited_records(name, record) for cited in item.assumptions)
    )


def register(cited: Iterable[tuple[str, str]], found: list[SectionResult[Any]], cites: Citations) -> list[Assumption]:
    """The assumptions in `cited`: the sample's first, then the other settings', the methods' and the author's."""
    used_by: dict[str, list[str]] = defaultdict(list)
    for name, path in cited:
        used_by[name].append(path)
    known = {name: entry for name, entry in cites.entries.items() if name not in cites.authors}
    known |= {made.id: made.entry() for result in found for method in result.methods for made in method.assumptions}
    assert used_by.keys() <= known.keys(), f"cited but never declared: {used_by.keys() - known.keys()}"
    tested = {name: vars(test) for result in found for name, test in result.tested.items()}
    nearest_first = sorted((tip for result in found for tip in result.tipping_points), key=lambda tip: tip.distance)
    entries = []
    for name in (name for name in known if name in used_by):
        tips = [tip.statement for tip in nearest_first if tip.assumption == name][:MOST_TIPPING_POINTS]
        update = {"used_by": used_by[name], "tipping_points": tips} | tested.get(name, {})
        entries.append(known[name].model_copy(update=update))
    return entries + [cites.entries[name] for name in cites.authors]
