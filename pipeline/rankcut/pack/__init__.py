"""The committee pack: one report on the latest run of many reports, made from sealed runs alone."""
