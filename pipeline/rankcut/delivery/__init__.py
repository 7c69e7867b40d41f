"""Getting a report to its readers: email, the log of who has had it, and text for schedulers."""
