"""The tables and figures of the calibration section."""
