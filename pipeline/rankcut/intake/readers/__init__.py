"""One reader for each format. Each gives the requested columns in batches, and checks no value."""
