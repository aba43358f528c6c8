"""Fits the constants of the physical models to recorded times. docs/model.md describes it."""
