"""“Since the last report”: what changed between two runs."""
