"""The `where` condition, which selects rows."""
