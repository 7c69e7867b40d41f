"""Vega-Lite to SVG, in a process of its own.

vl-convert holds the GIL, so only a second process lets it work while this one lays out the pages. A fresh process
also starts its SVG ids from one, which makes every drawing of a report the same. It is a plain subprocess and not
`multiprocessing`, which would run the caller's script again.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from rankcut.errors import RankcutError

# The first chart starts the JavaScript engine, which takes as long as the next ten.
PROGRAM = """
import json, sys, vl_convert
vl_convert.vegalite_to_svg({"data": {"values": [{}]}, "mark": "text", "encoding": {"x": {"datum": 1}}})
for spec in sys.stdin.buffer:
    print(json.dumps(vl_convert.vegalite_to_svg(spec.decode(), allowed_base_urls=[])), flush=True)
"""


class Converter:
    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
        pipe = subprocess.PIPE
        command = [sys.executable, "-P", "-c", PROGRAM]
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        self._writer, self._reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def submit(self, spec: dict[str, Any]) -> Future[str]:
        self._writer.submit(self._write, json.dumps(spec).encode() + b"\n")
        return self._reader.submit(self._read)

    def close(self) -> None:
        self._process.kill()
        self._writer.shutdown(cancel_futures=True)
        self._reader.shutdown(cancel_futures=True)
        with suppress(BrokenPipeError), self._process:
            pass  # leaving the block closes the pipes

    def _write(self, line: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(line)
        self._process.stdin.flush()

    def _read(self) -> str:
        assert self._process.stdout and self._process.stderr
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            cause = self._process.stderr.read().decode(errors="replace").strip()[-600:]
            raise RankcutError(f"The charts could not be drawn: vl-convert stopped. {cause}".strip())
        return json.loads(line)
