"""The steps of a tuning run that `tuner.pipeline` wires together."""
