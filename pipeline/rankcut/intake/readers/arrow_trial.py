"""Decode a file with arro3 in a process of its own, before this one reads it.

A corrupt length makes arro3, and Polars in an Arrow file, abort the process, which no handler can catch.
"""

import os
import subprocess
import sys
from pathlib import Path

DECODE = """
import sys, arro3.io
for _ in getattr(arro3.io, sys.argv[1])(sys.argv[2]):
    pass
"""


def check(path: Path, reader: str) -> None:
    """Raise ValueError unless `reader`, a function of arro3.io, gives valid arrays for every batch of the file."""
    command = [sys.executable, "-P", "-c", DECODE, reader, str(path)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}  # a notebook may have added to it
    if subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode:
        raise ValueError("some of its bytes are damaged or missing")
