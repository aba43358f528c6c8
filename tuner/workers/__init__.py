"""Worker processes: the only place where torch loads, and where a crash costs one task."""
