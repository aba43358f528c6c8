"""One module for each subcommand. Heavy imports wait inside `run`, so that `--help` answers at once."""
