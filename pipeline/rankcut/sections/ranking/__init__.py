"""How well each model orders the cases. Nothing here is given a threshold, a scenario or a cost."""
