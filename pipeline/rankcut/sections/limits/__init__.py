"""The amber and red limits that the config sets on other sections' metrics."""
