"""The brief: the few tables and figures that bear out the first page, chosen by what was found."""

from collections.abc import Collection, Mapping

from rankcut.exhibits.fitness import BEHIND_FINDING
from rankcut.report.page.placement import SectionExhibits
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Section

USUAL, MOST = 7, 9  # background fills it up to the first number, and findings up to the second


def chosen_evidence(
    results: Results, exhibits: Mapping[str, SectionExhibits], left_alone: Collection[str]
) -> list[tuple[Section, list[str]]]:
    """Each section with its keys, in the order of the page. Nothing is taken from the sections `left_alone`."""
    offers = [
        (section, offer)
        for section in SECTIONS
        if section.name not in left_alone
        for offer in section.evidence(results)
        if exhibits[section.name].is_unplaced(offer.key)
    ]
    # Among equals, every section's first offer comes before any section's second.
    turns = [
        (offer.rank, sum(other is section and earlier.rank == offer.rank for other, earlier in offers[:place]), place)
        for place, (section, offer) in enumerate(offers)
    ]
    needed = sum(offer.rank <= BEHIND_FINDING for _, offer in offers)
    taken = sorted(place for *_, place in sorted(turns)[: min(max(needed, USUAL), MOST)])
    keys: dict[Section, list[str]] = {}
    for section, offer in (offers[place] for place in taken):
        keys.setdefault(section, []).append(offer.key)
    return list(keys.items())
