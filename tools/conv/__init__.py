"""Commands that measure the figures in docs/convolution.md."""
