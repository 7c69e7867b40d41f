"""Intervals, tests and tolerances that more than one section uses."""
