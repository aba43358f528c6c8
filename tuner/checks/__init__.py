"""Checks that need Inductor itself: `verify` and `hardware-check`."""
