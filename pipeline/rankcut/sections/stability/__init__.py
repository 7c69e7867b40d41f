"""Whether the scores, the volume and the event rate have moved over time."""
