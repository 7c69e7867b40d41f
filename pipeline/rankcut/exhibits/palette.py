"""One colour for each model, with a dash and a shape that still tell it apart in grey print."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Literal

# The first six are Okabe and Ito's and the rest Paul Tol's: both sets are made for colour-blind readers.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733", "#aa4499", "#661100"),
)
DASHES = ((1, 0), (6, 2), (2, 2), (7, 2, 2, 2), (11, 3), (4, 4), (7, 2, 2, 2, 2, 2))
SHAPES = (  # SVG paths in the square from -1 to 1
    "M-1,0A1,1 0 1 0 1,0A1,1 0 1 0 -1,0Z",
    "M-.9,-.9H.9V.9H-.9Z",
    "M0,-1.15L1.15,.9H-1.15Z",
    "M0,-1.25L1.25,0L0,1.25L-1.25,0Z",
    "M0,1.15L1.15,-.9H-1.15Z",
    "M-.4,-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z",
    "M1.15,0L-.9,1.15V-1.15Z",
    "M-1.15,0L.9,1.15V-1.15Z",
)
TINTS = (0.52, 0.3, 0.68, 0.18, 0.41)  # of a colour on the preference map
INK, MUTED, GREY, FAINT = "#1c2026", "#565d66", "#8a9098", "#e4e6e9"


@dataclass(frozen=True)
class Series:
    """One entry in a legend."""

    name: str
    colour: str
    dash: tuple[int, ...] = DASHES[0]
    shape: str = SHAPES[0]
    fill: str = FAINT
    drawn: Literal["line", "point", "both", "area"] = "line"

    def drawn_as(self, drawn: Literal["line", "point", "both", "area"]) -> "Series":
        return replace(self, drawn=drawn)

    @property
    def swatch(self) -> str:
        """As an SVG file."""
        dash = ",".join(map(str, self.dash))
        line = f'<path d="M0,5H24" stroke="{self.colour}" stroke-width="1.6" stroke-dasharray="{dash}"/>'
        point = f'<path d="{self.shape}" transform="translate(12,5) scale(3.4)" fill="{self.colour}"/>'
        area = f'<path d="M4,0H20V10H4Z" fill="{self.fill}"/>'
        marks = {"line": line, "point": point, "both": line + point, "area": area}[self.drawn]
        return f'<svg xmlns="http://www.w3.org/2000/svg" width="24" height="10" viewBox="0 0 24 10">{marks}</svg>'


@dataclass(frozen=True)
class Palette:
    models: dict[str, Series]
    rules: dict[str, Series]
    baselines: list[str]

    def of_models(self, names: Iterable[str]) -> list[Series]:
        return [self.models[name] for name in names]


def palette(scored: Sequence[str], rules: Mapping[str, str | None], baselines: Sequence[str]) -> Palette:
    """The looks of the scored models, and of the rules, each given with its model if it has one.

    A rule takes its model's colour, and a model's further rules get a dash, shape and tint of their own. A policy with
    no model gets a colour of its own. The baselines, such as flagging nobody, are grey.
    """
    coloured = {rule: model or f"\0{rule}" for rule, model in rules.items() if rule not in baselines}
    names = dict.fromkeys([*scored, *coloured.values()])
    looks = zip(names, cycle(COLOURS), cycle(DASHES), cycle(SHAPES), cycle(TINTS[:2]))
    models = {
        name: Series(name, colour, dash, shape, tint(colour, depth)) for name, colour, dash, shape, depth in looks
    }
    greys = cycle([(GREY, DASHES[2], SHAPES[6], "#eef0f2"), (MUTED, DASHES[5], SHAPES[7], "#c3c7cc")])
    seen: Counter[str] = Counter()
    by_rule = {}
    for rule in rules:
        if (name := coloured.get(rule)) is None:
            by_rule[rule] = Series(rule, *next(greys))
            continue
        model, nth = models[name], seen[name]
        index = len(models) + seen.total() - len(seen) if nth else list(models).index(name)
        fill = tint(model.colour, TINTS[(list(models).index(name) % 2 + nth) % len(TINTS)])
        by_rule[rule] = Series(rule, model.colour, DASHES[index % len(DASHES)], SHAPES[index % len(SHAPES)], fill)
        seen[name] += 1
    return Palette(models, by_rule, list(baselines))


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white."""
    return "#" + bytes(round(255 - strength * (255 - channel)) for channel in bytes.fromhex(colour[1:])).hex()
