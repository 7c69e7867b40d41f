"""Rows in, additive counts out. The same questions run on a thread pool or on Spark."""
