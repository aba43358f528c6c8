"""A linear layer in 16 bits against low precision, after the model in torchao 0.18.0's roofline scripts."""
