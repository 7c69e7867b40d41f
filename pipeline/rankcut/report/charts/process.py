"""The program that `Converter` starts. It reads pickled panels, and answers each with its SVG as a line of JSON."""

import json
import pickle
import sys
from contextlib import suppress

import vl_convert

from rankcut.report.charts.lean_svg import lean
from rankcut.report.charts.vega_lite import plot_spec

FIRST_CHART = {"data": {"values": [{}]}, "mark": "text", "encoding": {"x": {"datum": 1}}}


def serve() -> None:
    vl_convert.vegalite_to_svg(FIRST_CHART)  # it starts the JavaScript engine, which takes as long as ten more charts
    with suppress(EOFError):
        while True:
            spec = plot_spec(pickle.load(sys.stdin.buffer))
            print(json.dumps(lean(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))), flush=True)
