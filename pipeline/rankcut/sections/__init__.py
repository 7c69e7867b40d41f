"""One folder for each part of the report. `results.py` lists them, and `section.py` says what each can do.

Every folder uses the same names for what it has: `section` (its entry points), `records` (its part of results.json),
`metrics`, `analysis` (the arithmetic) and `exhibits` (its tables and figures).
"""
