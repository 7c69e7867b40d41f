"""What a run needs from the process: threads, garbage collection and progress messages."""
