"""The tables and figures of the stability section."""
