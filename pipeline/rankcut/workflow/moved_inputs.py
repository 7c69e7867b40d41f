"""Finding a run's inputs in the folder that they have moved to. Their hashes then show whether they are the same."""

from dataclasses import dataclass, replace
from glob import iglob
from pathlib import Path
from typing import Any, TypeVar

from rankcut.config.data import ChoosingSample, DataConfig
from rankcut.config.job import Job
from rankcut.config.monitoring import ReferenceSample
from rankcut.config.schema import Config, ModelConfig

Reader = TypeVar("Reader", DataConfig, ModelConfig, ReferenceSample, ChoosingSample)


@dataclass(frozen=True)
class _MovedJob(Job):
    """A file keeps the name that the config gave it, so that the results read as they did."""

    def resolve(self, path: str) -> Path:
        found = (self.folder / end for end in _endings(path) if (self.folder / end).exists())
        return next(found, super().resolve(path))


def moved_to(job: Job, folder: Path) -> Job:
    """The job, looking for each path in `folder` with as few of its leading folders dropped as possible."""

    def pattern(path: str) -> str:
        """Patterns are matched without `resolve`, so they are shortened here."""
        if any((folder / end).exists() for end in _endings(path)):
            return path
        found = (end for end in _endings(path) if any(iglob(end, root_dir=folder, recursive=True)))  # noqa: PTH207
        return next(found, path)

    def moved(reader: Reader) -> Reader:
        return reader.model_copy(update={"path": tuple(map(pattern, reader.path))})

    config = job.config
    data = config.data and moved(config.data)
    if data:
        others = {
            "reference": data.reference and moved(data.reference),
            "choose_on": data.choose_on and moved(data.choose_on),
        }
        data = data.model_copy(update=others)
    changes = {"data": data, "models": tuple(map(moved, config.models))}
    # Built afresh, since a copy would keep the config's cached lists of models.
    values: dict[str, Any] = {name: getattr(config, name) for name in Config.model_fields} | changes
    config = Config.model_construct(config.model_fields_set, **values)
    return replace(_MovedJob(**vars(job)), config=config, folder=folder.absolute())


def _endings(path: str) -> list[str]:
    """For /a/b/c: a/b/c, b/c and c."""
    parts = Path(path).parts
    return [str(Path(*parts[start:])) for start in range(Path(path).is_absolute(), len(parts))]
