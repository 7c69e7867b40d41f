"""The assumptions that come with segments: their bands, their reference groups, and what privacy does to them."""

from typing import TYPE_CHECKING

from rankcut.config.data import DataConfig
from rankcut.config.privacy import PrivacyConfig
from rankcut.records.base import POOL
from rankcut.text.spelling import listed, quoted, stated

if TYPE_CHECKING:
    from rankcut.assumptions.settings import Citations


def state_groups(cites: "Citations", data: DataConfig, privacy: PrivacyConfig) -> None:
    if privacy.min_group > 1:
        is_given = "min_group" in privacy.model_fields_set
        text = (
            f"A value with fewer than {privacy.min_group:,} cases is not named. It is pooled as {quoted(POOL)}, with "
            "as many of the next smallest as it takes to hide it."
        )
        cites.pooling = cites.state("small groups", "Small groups", text, is_given)
        if data.period and data.label:
            text = f"The outcomes of a period with fewer than {privacy.min_group:,} cases are withheld."
            cites.slices[data.period.column] += cites.state("small periods", "Small periods", text, is_given)
    if privacy.min_cell > 1:
        text = f"A slice, grade or band with a count from 1 to {privacy.min_cell - 1:,} is withheld."
        cites.sample += cites.state("small counts", "Small counts", text)
    for segment in data.segments:
        sentences = [
            f"A new band of {part.column} starts at {listed([stated(edge) for edge in part.edges], len(part.edges))}."
            for part in segment.parts(data.segments)
            if part.edges
        ]
        if segment.reference:
            sentences.append(f"The reference group is {quoted(segment.reference)}.")
        title = f"Groups by {segment.name}"
        own = cites.state(f"groups {segment.name}", title, " ".join(sentences)) if sentences else []
        cites.slices[segment.name] = own + cites.pooling
