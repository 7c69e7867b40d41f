"""Assumptions: how they are declared, the ones a config makes, and the register derived from the results."""
