"""What the command shows. Standard output carries only a command's product; the rest goes to standard error."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from getpass import getpass
from typing import TextIO

from rankcut.runtime.progress import Progress

# Escape sequences, line breaks and direction overrides in a name could repaint the screen or forge a log line.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """The text with each control character written as a visible escape."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def prepare_streams() -> None:
    """Make the standard streams safe to write to, however the command was started."""
    # A closed stream's number would go to the next file opened, and a library's warning would then land in that file.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for number, name in enumerate(["stdout", "stderr"], start=1):
        if getattr(sys, name) is None:
            setattr(sys, name, open(number, "w", errors="backslashreplace", closefd=False))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A script can use a printed path only if it has the file system's bytes, whatever the console can show.
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors=sys.getfilesystemencodeerrors())


def say(*lines: str) -> None:
    """Print to standard error. If that fails, the report goes on and its exit code is the same."""
    with suppress(OSError):
        _write(sys.stderr, "".join(f"{escape_controls(line)}\n" for line in lines))


def emit(product: object) -> None:
    """Print the command's product, such as a run folder, to standard output."""
    _write(sys.stdout, f"{product}\n")


def key_password() -> str | None:
    """The key's password, from the environment, or else from a prompt if somebody is there to answer it."""
    if "RANKCUT_KEY_PASSWORD" in os.environ or not (sys.stdin and sys.stdin.isatty()):
        return os.environ.get("RANKCUT_KEY_PASSWORD")
    with suppress(EOFError):
        return getpass("Password of the key: ")
    return None


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Otherwise Python tries the write again on its way out, and prints that failure too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


@contextmanager
def stages() -> Iterator[Progress]:
    """A bar on a terminal, and a line for each stage anywhere else."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield say
        return
    from rich import console, progress

    columns = (
        progress.BarColumn(20),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)  # how many stages there are depends on the data
        yield lambda stage: bar.update(task, description=escape_controls(stage), refresh=True)
