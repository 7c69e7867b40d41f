"""The first page: what it says, and how much of that fits."""
