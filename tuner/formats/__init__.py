"""Text files as people and tools really save them, read as streams. Nothing here knows what a GEMM is."""
