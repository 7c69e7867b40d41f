"""The Spark engine and the sources that it reads."""
