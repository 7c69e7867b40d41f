"""The `rankcut` command. Nothing heavy is imported until a command needs it."""

import gc
import signal
from collections.abc import Sequence
from types import FrameType

from rankcut.cli.arguments import parser
from rankcut.cli.terminal import say
from rankcut.errors import RankcutError


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised like Ctrl-C so that the same clean-up runs."""


def _terminate(number: int, frame: FrameType | None) -> None:
    raise Terminated


def program() -> int:
    """The `rankcut` executable. Python's own clean-up would spend up to half a second on objects about to vanish."""
    gc.set_threshold(100_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    arguments = vars(parser().parse_args(argv))
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        from rankcut.cli import commands

        return getattr(commands, arguments.pop("command"))(**arguments) or 0
    except RankcutError as error:
        say(*str(error).split("\n"))
        return error.exit_code
    except OSError as error:
        say(f"{error.filename or 'rankcut'}: {error.strerror or error}.")
        return 1
    except UnicodeEncodeError as error:
        say(f"{error.object[:200]!a} cannot be written as {error.encoding}. Use a UTF-8 locale and UTF-8 file names.")
        return 1
    except MemoryError:
        say("rankcut ran out of memory. Use a larger machine, or `engine: spark`.")
        return 1
    except ImportError as error:
        say(f"A library is missing or broken: {error}. Install rankcut again.")
        return 1
    except KeyboardInterrupt as stop:
        say("Stopped.")
        return 128 + (signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, before)
