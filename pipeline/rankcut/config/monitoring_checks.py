"""Checks of the monitoring keys, and of what a config with no label cannot ask for."""

from collections import Counter
from collections.abc import Iterator

from rankcut.config import bounds
from rankcut.config.data import DataConfig
from rankcut.config.document import Location, Problem
from rankcut.config.schema import Config

AT = ("data",)


def monitoring_problems(data: DataConfig, config: Config) -> Iterator[Problem]:
    if not data.label and "label" in data.model_fields_set:
        yield (*AT, "label"), "is blank. Name the column of outcomes, or remove the key if there are none."
    elif not data.label:
        yield from _without_label(data, config)
    elif not data.event:
        yield (*AT, "event"), "is required. Name the label's value that marks an event: it is never guessed."
    if data.label and data.unknown_event_rate and not data.keeps_unlabelled:
        advice = "Say which they are with outcome_known_if or `unlabelled: keep`, or remove it."
        yield (*AT, "unknown_event_rate"), f"has no effect unless rows with no outcome are kept. {advice}"
    if data.outcome_window and not (data.outcome_window.start or data.period):
        yield (*AT, "outcome_window"), "has no date to count from. Name a column of dates with `from`."
    yield from _reference(data, config)
    yield from _inputs(data)


def _without_label(data: DataConfig, config: Config) -> Iterator[Problem]:
    needs: list[tuple[Location, object]] = [
        *(((*AT, key), getattr(data, key)) for key in ("event", "unlabelled", "outcome_window", "segments")),
        *(((*AT, key), getattr(data, key)) for key in ("outcome_known_if", "unknown_event_rate", "timing")),
        *(((key,), getattr(config, key)) for key in ("scenarios", "cost_schemes")),
        *((("analysis", key), True) for key in config.analysis.model_fields_set - {"material_psi"}),
        *(
            (("report", "commentary", key), key in config.report.commentary)
            for key in ("ranking", "decision", "calibration")
        ),
    ]
    for index, model in enumerate(config.models):
        at = ("models", index)
        needs += [((*at, key), getattr(model, key) is not None) for key in ("flag", "sensitivity", "baseline_auc")]
        needs += [((*at, "threshold", n), threshold.fixed is None) for n, threshold in enumerate(model.threshold)]
    for location in (location for location, given in needs if given):
        yield location, "needs outcomes, but data.label is not given. Name the label, or remove this."
    if not (data.period or data.reference or config.rules):
        yield AT, "has no label, period or reference, and no model has a threshold, so there is nothing to report."


def _reference(data: DataConfig, config: Config) -> Iterator[Problem]:
    if not (other := data.reference):
        return
    if not (config.scored_models or data.inputs):
        yield (*AT, "reference"), "has no effect without a scored model or data.inputs. Remove it."
    if bool(other.label) != bool(other.event):
        yield (*AT, "reference"), "needs both `label` and `event`, or neither."
    if data.period and data.period.reference:
        yield (*AT, "period", "reference"), "has no effect, since data.reference takes its place. Remove it."
    filtered_apart = other.where and data.where and other.where != data.where
    if (other.path, other.sheet) == (data.path, data.sheet) and not filtered_apart:
        advice = "Give it other files, or give it and data a `where` each."
        yield (*AT, "reference"), f"names the rows that are compared with it. {advice}"


def _inputs(data: DataConfig) -> Iterator[Problem]:
    at = (*AT, "inputs")
    if data.inputs and not (data.period or data.reference):
        yield at, "has nothing to be compared with. Add data.period or data.reference."
    if len(data.inputs) > bounds.INPUTS:
        yield at, f"names {len(data.inputs):,} inputs, but the limit is {bounds.INPUTS:,}. Split the report."
    seen: Counter[str] = Counter()
    for index, watched in enumerate(data.inputs):
        name = watched.column.casefold()
        seen[name] += 1
        if seen[name] > 1:
            yield (*at, index), f"repeats {watched.column!r}. Each must be different."
        for key in ("id", "label"):
            if name == (getattr(data, key) or "").casefold():
                yield (*at, index), f"names the {key}, {watched.column!r}, which is not an input. Remove it."
