"""The commands' options. Each is passed by name to the function of its command in `commands`."""

import re
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from datetime import date
from pathlib import Path
from typing import Any

from rankcut.errors import InputError
from rankcut.report.output_formats import FORMATS, checked_formats

EXIT_CODES = """exit codes:
  0  done
  1  the environment failed (disk full, library missing, database down)
  2  the config or data is wrong; no run folder is left
  3  the report was written and a red limit is breached, or cannot be assessed on the whole sample
  4  the report was written and the email failed
  5  verify found a difference
with several configs, the gravest: 1, 2, 4, 3, 0"""


class _Version(Action):
    """argparse's own action wants the version up front, and looking it up would slow every command."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"rankcut {version('rankcut')}")
        parser.exit()


def _formats(text: str) -> list[str]:
    try:
        return checked_formats(text.lower().replace(",", " ").split() or [""])
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def _date(text: str) -> date:
    try:
        if (day := date.fromisoformat(text)).year >= 1900:
            return day
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} must be a date from 1900 on, written as year-month-day, such as 2026-03-31.")


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,2}", text):
        raise ArgumentTypeError(f"{text!r} must be a whole number from 1 to 999.")
    return int(text)


def _digest(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", digest := text.strip().lower()):
        raise ArgumentTypeError(f"{text!r} must be a SHA-256 digest: 64 hexadecimal digits.")
    return digest


def _line(text: str) -> str:
    line = " ".join(text.split())
    if not (0 < len(line) <= 120 and line.isprintable()):
        raise ArgumentTypeError(f"{text[:40]!r} must be printable text of 1 to 120 characters.")
    return line


def _path(text: str) -> Path:
    if not text:  # an unset shell variable would otherwise mean the working directory
        raise ArgumentTypeError("the path is empty.")
    try:
        return Path(text).expanduser()
    except RuntimeError:  # no such user, so the tilde is part of the name
        return Path(text)


def _source(text: str) -> Path | str:
    return text if "://" in text else _path(text)  # as a path, an address would lose one of its slashes


OPTIONS: dict[str, dict[str, Any]] = {
    "config": {"type": _path, "metavar": "CONFIG", "help": "the YAML config"},
    "folder": {"type": _path, "metavar": "RUN", "help": "a run folder, as `rankcut run` printed it"},
    "--out": {"type": _path, "metavar": "DIR", "default": Path("reports"), "help": "where runs go (default: reports)"},
    "--format": {
        "type": _formats,
        "dest": "formats",
        "metavar": "LIST",
        "default": "html,pdf",
        "help": f"any of {','.join(FORMATS)} (default: %(default)s)",
    },
    "--as-of": {"type": _date, "metavar": "DATE", "help": "the report's date, such as 2026-03-31 (default: today)"},
}


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="rankcut",
        description="Reports that keep how well a model ranks apart from what its decisions cost.",
        epilog=EXIT_CODES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action=_Version, nargs=0, default=SUPPRESS, help="show the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, *shared: str) -> ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        for option in shared:
            added.add_argument(option, **OPTIONS[option])
        return added

    run = command("run", "make the report, and print its folder", "--out", "--format", "--as-of")
    run.add_argument("configs", type=_path, nargs="+", metavar="CONFIG", help="a YAML config, or several")
    run.add_argument("--workers", type=_count, metavar="N", help="configs to run at once (default: the cores, up to 4)")
    run.add_argument("--send", action="store_true", help="email it to those who have not had these results")

    init = command("init", "write a first config from a score file's columns")
    init.add_argument("scores", type=_source, metavar="SCORES", help="a file, folder or address of labels and scores")
    init.add_argument("--label", metavar="COLUMN", help="the column of outcomes")
    init.add_argument("--event", metavar="VALUE", help="the label's value that marks an event")
    init.add_argument("--encoding", metavar="NAME", default="utf-8", help="of a text file (default: %(default)s)")
    init.add_argument("--out", type=_path, metavar="FILE", default=Path("rankcut.yaml"), help="(default: %(default)s)")

    command("check", "check the config and the data, and write nothing", "config", "--as-of")

    render = command("render", "draw a report again from its results.json alone", "folder", "--format")
    render.add_argument("--out", type=_path, metavar="DIR", required=True, help="the folder to write into")

    verify = command("verify", "check a run against its manifest, and check its sign-offs", "folder")
    verify.add_argument("--recompute", action="store_true", help="also compute the numbers again from the inputs")
    verify.add_argument("--inputs", type=_path, metavar="DIR", help="where the inputs are now; implies --recompute")
    verify.add_argument("--digest", type=_digest, metavar="SHA256", help="the manifest's digest, as the email gave it")
    verify.add_argument("--trust", type=_path, metavar="CA.pem", help="the authorities that may certify a signer")

    sign = command("sign", "add a reviewer's sign-off to a run, and print the signed PDF's path", "folder")
    sign.add_argument("--role", required=True, help="one of the report's reviewers")
    sign.add_argument("--decision", required=True, type=str.lower, choices=["approved", "conditional", "rejected"])
    sign.add_argument("--comment", metavar="TEXT", help="such as the conditions; it is signed too")
    how = sign.add_mutually_exclusive_group(required=True)
    how.add_argument(
        "--key", type=_path, metavar="KEY.p12", help="its password is RANKCUT_KEY_PASSWORD, or is asked for"
    )
    how.add_argument("--pdf", type=_path, metavar="SIGNED.pdf", help="file a copy that was signed in another program")
    how.add_argument(
        "--print-reason", action="store_true", help="print the reason to give that program, and file nothing"
    )

    pack = command("pack", "make one committee report on many reports' latest runs, and print its folder", "--out")
    pack.add_argument("folders", type=_path, nargs="+", metavar="FOLDER", help="a folder to search for runs")
    pack.add_argument("--as-of", **OPTIONS["--as-of"])
    pack.add_argument("--format", **OPTIONS["--format"]).help = "any of html,pdf,json (default: %(default)s)"
    pack.add_argument("--title", type=_line, default="Committee pack", metavar="TEXT", help="(default: %(default)s)")
    pack.add_argument(
        "--reviewer", type=_line, action="append", default=[], metavar="ROLE", help="who is to sign it; repeat for more"
    )

    send = command("send", "email a finished run to those who have not had it", "folder")
    send.add_argument("--dry-run", action="store_true", help="write the message as an .eml file and send nothing")
    repeat = send.add_mutually_exclusive_group()
    repeat.add_argument("--again", action="store_true", help="also mail those who have had it")
    repeat.add_argument(
        "--unknown",
        choices=["resend", "received"],
        help="for those whose email was never confirmed: mail them again, or record that they have it",
    )

    schedule = command("schedule", "print what a scheduler needs to run the config", "config", "--out", "--format")
    schedule.add_argument(
        "--for", dest="scheduler", choices=["cron", "systemd", "github"], default="cron", help="(default: cron)"
    )
    schedule.add_argument("--no-send", action="store_true", help="leave out --send, though the config has an email")
    schedule.add_argument("--env-file", type=_path, metavar="FILE", help="the file that sets the config's secrets")

    schema = command("schema", "print the JSON Schema of a config or of results.json, or the config reference")
    schema.add_argument("subject", choices=["config", "results", "reference"])
    return top
