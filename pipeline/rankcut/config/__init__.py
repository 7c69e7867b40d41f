"""The YAML config: its schema, and its checks with line numbers."""

from rankcut.config.job import Job
from rankcut.config.schema import Config

__all__ = ["Config", "Job"]
