"""The `privacy` section: which groups and counts are too small to be published."""

from typing import Annotated

from pydantic import Field

from rankcut.config.fields import ConfigModel


class PrivacyConfig(ConfigModel):
    min_group: Annotated[int, Field(ge=0)] = 10
    """Segments' and inputs' values with fewer cases are pooled as `(small groups)`, unnamed. 0 turns this off."""
    min_cell: Annotated[int, Field(ge=0)] = 0
    """A slice, grade or band with a count from 1 to one less than this is withheld. 0 turns this off."""
