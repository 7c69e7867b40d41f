"""The `rankcut` command. Nothing heavy is imported until a command needs it."""

import gc
import signal
from collections.abc import Sequence
from types import FrameType
from typing import Any

from rankcut.cli.arguments import parser
from rankcut.cli.failures import exit_code_of, stop_signal
from rankcut.cli.terminal import prepare_streams, say
from rankcut.errors import Terminated
from rankcut.runtime.process import tune_process


def program() -> int:
    """The `rankcut` executable. Python's own clean-up would spend up to half a second on objects about to vanish."""
    tune_process()
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    prepare_streams()
    arguments = vars(parser().parse_args(argv))
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        return exit_code_of(lambda: _dispatch(**arguments), say)
    except KeyboardInterrupt as stop:
        say("Stopped.")
        return 128 + stop_signal(stop)
    finally:
        signal.signal(signal.SIGTERM, before)


def _dispatch(command: str, **options: Any) -> int | None:
    from rankcut.cli import commands

    return getattr(commands, command)(**options)


def _terminate(number: int, frame: FrameType | None) -> None:
    raise Terminated
