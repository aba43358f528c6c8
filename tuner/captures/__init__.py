"""A capture: what `torch.compile` generated in a user's program. It needs no torch, as the parent reads it too."""
