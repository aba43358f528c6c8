"""The float8 estimate as a command: its table, its CSV, and its benchmark on a GPU that is present."""
