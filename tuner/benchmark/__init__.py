"""Scores of the model, pruning, search and sets on recordings, beside other ways of choosing."""
