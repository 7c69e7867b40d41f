"""Whole processes, timed from start to exit."""

import json
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

RANKCUT = Path(sys.executable).with_name("rankcut")


class Timing(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of the largest process
    output: str


def timed(command, folder):
    # An installed package starts from compiled bytecode, so a checkout is let to write its own.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as streams:
        output, errors = Path(streams, "output"), Path(streams, "errors")
        with output.open("w") as stdout, errors.open("w") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=stdout, stderr=stderr)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(errors.read_text())
        return Timing(seconds, usage.ru_maxrss / 1e6, output.read_text())


def write_job(folder, make, *arguments):
    """Call `make` in the folder, and save the config that it returns as job.yaml.

    A child's peak memory starts from its parent's, so the rows are made in another process.
    """
    with get_context("spawn").Pool(1) as pool:
        pool.apply(_write_job, (folder, make, arguments))


def _write_job(folder, make, arguments):
    os.chdir(folder)
    Path("job.yaml").write_text(json.dumps(make(*arguments)))
