"""What every engine runs on: compilation, vector lanes, threads, progress and limits."""
