"""From an exception to a message and an exit code."""

import signal
from collections.abc import Callable

from rankcut.errors import RankcutError, Terminated


def exit_code_of(command: Callable[[], int | None], tell: Callable[..., None]) -> int:
    """Run a command. A failure that the user can act on is told in lines, without a traceback."""
    try:
        return command() or 0
    except RankcutError as error:
        tell(*str(error).split("\n"))
        return error.exit_code
    except OSError as error:
        tell(f"{error.filename or 'rankcut'}: {error.strerror or error}.")
        return 1
    except UnicodeEncodeError as error:
        tell(f"{error.object[:200]!a} cannot be written as {error.encoding}. Use a UTF-8 locale and UTF-8 file names.")
        return 1
    except MemoryError:
        tell("rankcut ran out of memory. Use a larger machine, or `engine: spark`.")
        return 1
    except ImportError as error:
        tell(f"A library is missing or broken: {error}. Install rankcut again.")
        return 1


def stop_signal(stop: KeyboardInterrupt) -> signal.Signals:
    return signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT
