"""Whether the volume, the flags, the scores, the inputs and the event rate have moved."""
