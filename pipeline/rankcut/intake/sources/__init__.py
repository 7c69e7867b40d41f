"""Where rows come from: the files that a config names, a database query, and models' separate score files."""
