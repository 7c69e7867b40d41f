"""Checks of the limits that this section's settings bear on."""

from collections.abc import Iterator

from rankcut.config import Config
from rankcut.config.document import Problem
from rankcut.sections.stability.metrics import INPUT_PSI, PSI
from rankcut.text.hints import did_you_mean

WITHOUT_OUTCOMES = (PSI.key, INPUT_PSI.key, "flag_rate")


def problems(config: Config) -> Iterator[Problem]:
    inputs = [watched.column for watched in config.data.inputs] if config.data else []
    for index, limit in enumerate(config.limits):
        at = ("limits", index)
        if config.data and not config.data.label and limit.metric not in WITHOUT_OUTCOMES:
            yield (*at, "metric"), f"is {limit.metric}, which needs outcomes. Name data.label, or remove this limit."
        if limit.input and limit.metric != INPUT_PSI.key:
            yield (*at, "input"), f"does not apply to {limit.metric}. Remove it, or use {INPUT_PSI.key}."
        elif limit.input and limit.input not in inputs:
            yield (
                (*at, "input"),
                f"is {limit.input!r}, which is not in data.inputs. {did_you_mean(limit.input, inputs)}",
            )
        if limit.model and limit.metric == INPUT_PSI.key:
            yield (*at, "model"), f"does not apply to {limit.metric}. To watch one input, name it with `input`."
