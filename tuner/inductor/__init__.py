"""Driving Inductor and Triton, for any family. Only workers import the modules here, since they load torch."""

REFERENCE_SIDE = 4096  # of the square fp16 `torch.mm` that is timed now and then, to notice a busy or throttling GPU
