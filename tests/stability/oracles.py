"""PSI straight from its definition, row by row, in exact fractions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import accumulate

MONTHLY = {"column": "d", "every": "month"}
RULE = [{"name": "m", "score": "s", "threshold": 0.5}]
NO_LABEL = {"label": None, "event": None}


def _binner(values, weights):
    """The function from a value to its bin, given the reference's values."""
    numbers = sorted((v, Fraction(w)) for v, w in zip(values, weights, strict=True) if isinstance(v, int | float))
    reached = list(accumulate(weight for _, weight in numbers))
    edges = alone = {value for value, _ in numbers}
    if len(edges) > 10:
        edges = [
            next(v for (v, _), r in zip(numbers, reached, strict=True) if 10 * r >= k * reached[-1])
            for k in range(1, 10)
        ]
        alone = {edge for edge in edges if edges.count(edge) > 1}

    def bin_of(value):
        if value is None:
            return "missing"
        if isinstance(value, str) or not numbers:
            return ("text", value) if value in values else "new"
        return sum(edge < value for edge in edges), value in alone

    return bin_of


def psi_by_definition(reference, current, reference_weights=None, weights=None):
    sides = [
        (values, [1] * len(values) if given is None else list(given))
        for values, given in ((reference, reference_weights), (current, weights))
    ]
    bin_of, shares = _binner(*sides[0]), []
    for values, of_rows in sides:
        shares.append(Counter())
        total = sum(of_rows)
        for value, weight in zip(values, of_rows, strict=True):
            shares[-1][bin_of(value)] += weight / total
    floored = [(max(shares[0][key], 1e-4), max(shares[1][key], 1e-4)) for key in shares[0] | shares[1]]
    return sum((b - a) * math.log(b / a) for a, b in floored)
