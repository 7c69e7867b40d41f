"""The YAML config: its schema, and loading with line numbers."""

from pipeline.config.job import Job, from_mapping, from_text, load
from pipeline.config.schema import Config

__all__ = ["Config", "Job", "from_mapping", "from_text", "load"]
