"""What a run needs from the process: its settings, threads and progress messages."""
