"""`rankcut run` for several configs. They run side by side, and their output comes in the order given."""

import gc
import os
import traceback
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from pathlib import Path

from rankcut.cli.failures import exit_code_of, stop_signal
from rankcut.cli.single_run import RunOptions, loaded_job, print_folder, run_one
from rankcut.cli.terminal import say
from rankcut.cli.workers import WorkerPool
from rankcut.errors import RankcutError
from rankcut.report.charts.converter import Converter
from rankcut.report.output_formats import WITH_CHARTS
from rankcut.runtime.progress import quiet

GRAVEST_FIRST = (1, 2, 4, 3, 0)
MEANINGS = {1: "failed", 2: "refused", 4: "email failed", 3: "red limit", 130: "stopped", 143: "stopped"}
KILLED = "Its process was killed. If memory ran out, run fewer at once with --workers 1."
USUAL_WORKERS = 4  # at most; each holds one config's rows in memory


@dataclass
class RunTranscript:
    """What one config's run would have printed, and its exit code."""

    exit_code: int = 0
    folders: list[Path] = field(default_factory=list)  # one, if the run was sealed
    lines: list[str] = field(default_factory=list)

    def tell(self, *lines: str) -> None:
        self.lines += lines


def run_several(configs: list[Path], options: RunOptions, workers: int | None) -> int:
    """Run every config, whatever becomes of the others, and return the gravest exit code."""
    options = replace(options, as_of=options.as_of or date.today())  # one date, also if the runs pass midnight
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = WorkerPool(partial(_transcribed, options=options), configs, workers or min(cores, USUAL_WORKERS))
    codes: list[int] = []

    def show(transcript: RunTranscript) -> None:
        codes.append(transcript.exit_code)
        say(f"[{len(codes)}/{len(configs)}] {configs[len(codes) - 1]}", *transcript.lines)
        for folder in transcript.folders:
            print_folder(folder)

    try:
        with pool:
            for number, config in enumerate(configs):
                show(pool.result(number) or _failed(config, options, RankcutError(KILLED, cause="killed")))
    except KeyboardInterrupt as stop:
        for number in range(len(codes), len(configs)):
            show(pool.results.get(number) or _failed(configs[number], options, stop))
        raise
    finally:
        for config, code in zip(configs, codes, strict=False):
            if code:
                say(f"{config}: {MEANINGS.get(code, 'failed')} (exit code {code})")
    return min((code if code in GRAVEST_FIRST else 1 for code in codes), key=GRAVEST_FIRST.index)


def _transcribed(config: Path, options: RunOptions) -> RunTranscript:
    """Run one config in a worker."""
    gc.collect()  # the pages of the last report are full of cycles
    transcript = RunTranscript()
    run = partial(run_one, config, options, transcript.tell, transcript.folders.append, lambda: nullcontext(quiet))
    if WITH_CHARTS.intersection(options.formats):
        if not _converter().is_running:
            _converter().close()
            _converter.cache_clear()
        run = partial(run, converter=_converter())
    try:
        transcript.exit_code = exit_code_of(run, transcript.tell)
    except Exception:  # a fault in rankcut itself must not cost the other reports
        transcript.tell(*traceback.format_exc().splitlines())
        transcript.exit_code = 1
    except KeyboardInterrupt as stop:
        if not transcript.lines:  # there is no run and nobody was told, which the command will see to
            raise
        transcript.exit_code = 128 + stop_signal(stop)
    return transcript


@cache
def _converter() -> Converter:
    """One for all of a worker's reports. It ends with the worker, when its input closes."""
    return Converter()


def _failed(config: Path, options: RunOptions, error: RankcutError | KeyboardInterrupt) -> RunTranscript:
    """The transcript of a config that no worker answered for. With `--send`, this tells `email.on_failure`."""
    transcript = RunTranscript()

    def fail() -> None:
        with loaded_job(config, options, transcript.tell) if options.send else nullcontext():
            raise error

    try:
        transcript.exit_code = exit_code_of(fail, transcript.tell)
    except KeyboardInterrupt as stop:
        if stop is not error:
            raise
        transcript.exit_code = 128 + stop_signal(stop)
    return transcript
