"""Text that makes cron, systemd or GitHub Actions run a config. Each has its own rules for quoting."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rankcut.archive.folders import ANY_SERIES_ID, series_slug
from rankcut.archive.manifest import sha256
from rankcut.config.job import Job
from rankcut.delivery.sending import email_of
from rankcut.delivery.timetable import Timetable, timetable
from rankcut.errors import InputError
from rankcut.text.spelling import listed

CRON_COMMAND_BYTES = 998
TIME_LIMIT_HOURS = 2  # a run that hangs would otherwise block every later one


@dataclass(frozen=True)
class ScheduledRun:
    """All that a scheduler must know to run one config."""

    job: Job
    timetable: Timetable
    config: Path
    out: Path
    options: list[str]
    secrets: list[str]  # the names of environment variables, never their values
    env_file: Path | None

    def name(self, config: object) -> str:
        """The name of its unit or workflow. A digest of the config's path keeps reports with like titles apart."""
        return f"rankcut-{series_slug(self.job.series)}-{sha256(os.fsencode(str(config)))[:6]}"

    def command(self) -> list[str]:
        """The command's words. Every path is absolute, since a scheduler has its own PATH and working directory."""
        program = shutil.which("rankcut", path=sysconfig.get_path("scripts")) or str(Path(sys.argv[0]).absolute())
        return [program, "run", str(self.config), "--out", str(self.out), *self.options]

    def about_secrets(self) -> list[str]:
        lines = listed([f"{name}='...'" for name in self.secrets])
        return [f"# Put {lines} in {self.env_file}, readable by you alone."] if self.secrets else []


def scheduled_run(
    job: Job, config: Path, out: Path, formats: list[str], *, send: bool, env_file: Path | None
) -> ScheduledRun:
    options, secrets = ["--format", ",".join(formats)], [job.config.data and job.config.data.connection_env]
    if send and job.config.email:
        options.append("--send")
        secrets.append(email_of(job, has_pdf="pdf" in formats).smtp.secret_env)
    if any(secrets) and not env_file:
        env_file = Path.home() / ".config" / f"rankcut-{series_slug(job.series)}.env"
    config, out, env_file = config.absolute(), out.absolute(), env_file and env_file.absolute()
    for path in (config, out, env_file):
        if re.search("[\x00-\x1f\x7f]", str(path)):
            raise InputError(f"{str(path)!r} holds a control character, which a schedule cannot. Rename it.")
    return ScheduledRun(job, timetable(job), config, out, options, [name for name in secrets if name], env_file)


def cron(run: ScheduledRun) -> str:
    command = " ".join(map(_cron_word, run.command()))
    if run.env_file:
        command = f"set -a; . {_cron_word(str(run.env_file))}; {command}"
    if len(os.fsencode(command)) > CRON_COMMAND_BYTES:
        raise InputError(f"The command is longer than cron's limit of {CRON_COMMAND_BYTES} bytes. Use shorter paths.")
    return "\n".join([*run.about_secrets(), f"{run.timetable.for_cron()} {command}"])


def _cron_word(word: str) -> str:
    """Cron ends the command at a bare %, and some versions halve doubled backslashes.

    With the escape outside the quotes, the line means the same to cron and when pasted into a shell.
    """
    pieces = filter(None, re.split(r"([%\\])", word))
    return "".join({"%": "''\\%", "\\": "'\\'"}.get(piece) or shlex.quote(piece) for piece in pieces)


def systemd(run: ScheduledRun) -> str:
    # Unit names are ASCII; other letters are written as systemd-escape writes them.
    name = run.name(run.config)
    escaped = "".join(chr(byte) if byte < 128 else f"\\x{byte:02x}" for byte in name.encode())
    unit = escaped[:-7][:200] + escaped[-7:]
    program, *arguments = run.command()
    words = [_systemd_word(program), *(_systemd_word(word.replace("$", "$$")) for word in arguments)]
    return "\n".join(
        [
            f"# ~/.config/systemd/user/{unit}.service",
            "[Unit]",
            f"Description={name}",
            "",
            "[Service]",
            "Type=oneshot",
            f"TimeoutStartSec={TIME_LIMIT_HOURS}h",
            *run.about_secrets(),
            *([f"EnvironmentFile={str(run.env_file).replace('%', '%%')}"] if run.env_file else []),
            f"ExecStart={' '.join(words)}",
            "",
            f"# ~/.config/systemd/user/{unit}.timer",
            f"# Start it with: systemctl --user enable --now {shlex.quote(unit)}.timer && loginctl enable-linger",
            "[Unit]",
            f"Description=Schedule of {name}",
            "",
            "[Timer]",
            *(f"OnCalendar={times}" for times in run.timetable.for_systemd()),
            "Persistent=true",
            "",
            "[Install]",
            "WantedBy=timers.target",
        ]
    )


def _systemd_word(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.,-]+", word) else f'"{escaped}"'


def github(run: ScheduledRun) -> str:
    config, out = _in_repository(run.config), _in_repository(run.out)
    job, name = run.job.config, run.name(config)
    extras = (["database"] if job.data and job.data.query else []) + (["spark"] if job.engine == "spark" else [])
    package = f"rankcut[{','.join(extras)}]" if extras else "rankcut"
    folder = f"{out}/{series_slug(run.job.series)}"
    runs = {
        "path": f"{folder}\n{folder}-{ANY_SERIES_ID}",
        "key": name + "-${{ github.run_id }}-${{ github.run_attempt }}",
    }
    secrets = {"env": {key: f"${{{{ secrets.{key} }}}}" for key in run.secrets}} if run.secrets else {}
    libraries = "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core"
    steps: list[dict[str, Any]] = [
        {"uses": "actions/checkout@v7"},
        {"uses": "actions/setup-python@v7", "with": {"python-version": "3.12"}},
        {"run": f"sudo apt-get update && sudo apt-get install -y {libraries}"},
        {
            "run": f'pip install "{package} @ ${{RANKCUT_SOURCE:?}}"',
            "env": {"RANKCUT_SOURCE": "${{ vars.RANKCUT_SOURCE }}"},
        },
        {
            "name": "Fetch earlier runs and the delivery log",
            "uses": "actions/cache/restore@v6",
            "with": runs | {"restore-keys": f"{name}-"},
        },
        {"run": shlex.join(["rankcut", "run", config, "--out", out, *run.options])} | secrets,
        {"if": "always()", "uses": "actions/cache/save@v6", "with": runs},
        {
            "if": "always()",
            "uses": "actions/upload-artifact@v7",
            "with": {"name": "runs-${{ github.run_attempt }}", "path": runs["path"]},
        },
    ]
    workflow = {
        "name": name,
        "on": {"schedule": [{"cron": run.timetable.for_github()}], "workflow_dispatch": {}},
        "permissions": {"contents": "read"},
        "concurrency": name,
        "jobs": {"report": {"runs-on": "ubuntu-latest", "timeout-minutes": 60 * TIME_LIMIT_HOURS, "steps": steps}},
    }
    return (
        f"# .github/workflows/{name}.yaml. GitHub reads the schedule in UTC.\n"
        "# Set the repository variable RANKCUT_SOURCE to the git+https URL of rankcut, or to the URL of its wheel.\n"
        + "".join(f"# {warning}\n" for warning in warnings_for("github", run))
        + yaml.safe_dump(workflow, sort_keys=False, allow_unicode=True, width=200).rstrip()
    )


def warnings_for(scheduler: str, run: ScheduledRun) -> list[str]:
    """Settings of the config that will not do their job under this scheduler."""
    data = run.job.config.data
    if scheduler == "github" and data and data.max_age is not None:
        return [
            "data.max_age never fires on a fresh checkout, which gives every file the time of the checkout.",
            "To catch a stale file, put the period in its name, as in scores/{previous_month}.parquet.",
        ]
    return []


def _in_repository(path: Path) -> str:
    """A workflow starts at the root of its repository, for which the working directory stands."""
    relative = Path(os.path.relpath(path)).as_posix()
    if ".." in relative.split("/"):
        raise InputError(f"{path} is outside the working directory. Run this from the root of its repository.")
    if "${{" in relative:
        raise InputError(f"{path} holds '${{{{', which GitHub would take for an expression. Rename it.")
    return f"./{relative}" if relative.startswith("-") else relative


SCHEDULERS: dict[str, Callable[[ScheduledRun], str]] = {"cron": cron, "systemd": systemd, "github": github}
