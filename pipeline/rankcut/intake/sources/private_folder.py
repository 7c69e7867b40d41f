"""A temporary folder that is deleted however the run ends, even if its process is killed outright."""

import subprocess
import sys
import tempfile
from pathlib import Path

# A process of its own waits for a line, or for the end of its input, which comes when the run's process dies.
# It ignores the signals that a terminal or a scheduler sends to every process of a job.
CLEANER = """
import shutil, signal, sys
for name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"):
    signal.signal(getattr(signal, name, signal.SIGTERM), signal.SIG_IGN)
try:
    print(flush=True)
    sys.stdin.readline()
finally:
    shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


class PrivateFolder:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="rankcut-"))
        self._cleaner = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", CLEANER, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._cleaner.stdout
        self._cleaner.stdout.readline()  # it is ready

    def delete(self) -> None:
        self._cleaner.communicate(b"\n")
