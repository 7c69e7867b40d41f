"""The tables and figures of the decision section."""
