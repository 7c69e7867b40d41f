"""The stability section."""

from collections.abc import Mapping, Sequence

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.metric import Place
from rankcut.sections.stability.analysis.psi_bins import borders, in_words, lower_edges
from rankcut.sections.stability.metrics import FLOOR, METHOD, PSI, BinShares
from rankcut.sections.stability.records import PeriodVolume, Psi, PsiBins, Stability
from rankcut.stats.intervals import wilson
from rankcut.tally.bins import count_bins, effective_size
from rankcut.tally.flags import count_flags
from rankcut.tally.passes import Inquiry, both, together
from rankcut.tally.quantiles import find_deciles
from rankcut.tally.slices import SliceScope
from rankcut.text.spelling import exact


def _volume(period: SliceScope, cites: Citations) -> Inquiry[PeriodVolume]:
    header, flags = yield from both(period.header(), count_flags(period.scope, {}))
    events, non_events = flags.every(True), flags.every(False)
    rate = flags.joint.proportion((events, 0 * non_events), (events, non_events))
    assert rate, "a period has rows"
    return PeriodVolume(
        assumptions=cite(cites.sample, cites.variance, cites.slices[period.column]),
        period=period.value,
        rows=header["rows"],
        events=header["events"],
        small=header["small"],
        event_rate=rate[0],
        interval=wilson(*rate),
    )


def _drift(
    model: str, periods: Mapping[str, SliceScope], reference: SliceScope, cites: Citations
) -> Inquiry[tuple[PsiBins, list[Psi], dict[Place, BinShares]]]:
    bins = borders((yield from find_deciles(reference.scope, model)))
    counts = yield from together(count_bins(period.scope, model, lower_edges(bins)) for period in periods.values())
    weights = [events.weight + non_events.weight for events, non_events in counts]
    shares = {name: (weight / weight.sum()).tolist() for name, weight in zip(periods, weights, strict=True)}
    sizes = {name: effective_size(*binned) for name, binned in zip(periods, counts, strict=True)}
    compared = {
        name: BinShares(shares[name], shares[reference.value], sizes[name], sizes[reference.value]) for name in periods
    }
    ids = cite(cites.scores[model], cites.slices[reference.column], METHOD.ids)
    edges = {score: reference.scope.as_typed(model, score) for score, _ in bins}
    digits = next(n for n in range(6, 18) if len({f"{edge:.{n}g}" for edge in edges.values()}) == len(edges))
    words = in_words(bins, lambda score: exact(float(f"{edges[score]:.{digits}g}")))
    records = [
        Psi(
            assumptions=ids,
            model=model,
            period=name,
            value=PSI.estimate(compared[name]).value or 0.0,
            shares=found,
        )
        for name, found in shares.items()
    ]
    bases = {Place(model, reference.column, name): basis for name, basis in compared.items()}
    return PsiBins(assumptions=ids, model=model, edges=list(edges.values()), bins=words), records, bases


def measure_stability(
    slices: Sequence[SliceScope], reference: str | None, models: list[str], cites: Citations
) -> Inquiry[SectionResult[Stability]]:
    periods = {sliced.value: sliced for sliced in slices if sliced.is_period}
    if not periods:
        return SectionResult(Stability())
    reference = reference or next(iter(periods))
    volumes, drifts = yield from both(
        together(_volume(period, cites) for period in periods.values()),
        together(_drift(model, periods, periods[reference], cites) for model in models),
    )
    stability = Stability(
        reference=reference,
        floor=FLOOR,
        periods=volumes,
        bins=[bins for bins, _, _ in drifts],
        psi=[record for _, records, _ in drifts for record in records],
    )
    bases = {place: basis for _, _, of_model in drifts for place, basis in of_model.items()}
    return SectionResult(stability, [METHOD] if models else [], bases=bases)
