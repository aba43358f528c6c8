"""Where a time comes from: a GPU, a recording or the model."""
