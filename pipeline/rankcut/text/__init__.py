"""How numbers, names and hints are written in sentences."""
