"""From files, queries and frames to checked, matched rows, with a ledger of those left out."""

from pipeline.intake.reading import Intake, read
from pipeline.intake.starter import starter_config

__all__ = ["Intake", "read", "starter_config"]
