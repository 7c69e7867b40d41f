"""Panels to SVG, by Altair and vl-convert, in a process of its own.

vl-convert holds the GIL, so only a second process lets it work while this one lays out the pages. It is a plain
subprocess and not `multiprocessing`, which would run the caller's script again.
"""

import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

from rankcut.errors import RankcutError
from rankcut.exhibits.figure import Plot

PROGRAM = "import gc; gc.set_threshold(100_000); from rankcut.report.charts.process import serve; serve()"
NO_ADDRESS_SPACE = (
    "the JavaScript engine that draws them was refused memory. It uses little, but reserves about 70 GB of addresses, "
    "which a limit on virtual memory forbids (ulimit -v, systemd's LimitAS, or vm.overcommit_memory=2). Lift that, "
    "and limit real memory instead, as with MemoryMax; or use --format json,xlsx, which have no charts."
)


class Converter:
    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
        pipe = subprocess.PIPE
        command = [sys.executable, "-P", "-c", PROGRAM]
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        self._writer, self._reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def submit(self, plot: Plot) -> Future[str]:
        self._writer.submit(self._write, pickle.dumps(plot))
        return self._reader.submit(self._read)

    def close(self) -> None:
        self._process.kill()
        self._writer.shutdown(cancel_futures=True)
        self._reader.shutdown(cancel_futures=True)
        with suppress(BrokenPipeError), self._process:
            pass  # leaving the block closes the pipes

    def _write(self, message: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(message)
        self._process.stdin.flush()

    def _read(self) -> str:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            raise RankcutError(f"The charts could not be drawn: {self._why_it_stopped}", cause="charts_failed")
        return json.loads(line)

    @cached_property
    def _why_it_stopped(self) -> str:
        assert self._process.stderr
        said = self._process.stderr.read().decode(errors="replace").partition("==== C stack trace")[0]
        if "process out of memory" in said:
            return NO_ADDRESS_SPACE
        if not said.strip():
            return f"vl-convert was stopped, with exit code {self._process.wait()}. Memory may have run out."
        return f"vl-convert stopped. {said.strip()[-600:]}"
