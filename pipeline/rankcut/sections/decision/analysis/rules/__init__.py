"""From the config's rules to thresholds, counts and operating points."""
