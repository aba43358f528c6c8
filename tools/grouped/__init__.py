"""Measurements behind docs/grouped.md."""
