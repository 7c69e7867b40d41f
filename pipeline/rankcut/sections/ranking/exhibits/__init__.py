"""The tables and figures of the ranking section."""
