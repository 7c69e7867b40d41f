"""Decode an Arrow file in a process of its own, before this one reads it.

A corrupt length in such a file makes the Rust libraries abort their process, which no handler can catch.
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


def decodes(path: Path, *, is_stream: bool) -> bool:
    """Whether every batch of the file can be decoded, and holds valid arrays."""
    command = [sys.executable, "-P", "-c", DECODE, "read_ipc_stream" if is_stream else "read_ipc", str(path)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}  # a notebook may have added to it
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return done.returncode == 0
