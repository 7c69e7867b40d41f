"""From files, queries and frames to checked, matched rows, with a ledger of those left out."""

from rankcut.intake.reading import Intake, read
from rankcut.intake.starter import starter_config

__all__ = ["Intake", "read", "starter_config"]
