"""The parts of results.json that no section owns: base classes, the data's ledger and the report's own details."""
