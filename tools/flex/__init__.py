"""Checks of the flex attention model against the compiler and against published results."""
