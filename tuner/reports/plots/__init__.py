"""Figures. Measured results are solid and blue; predicted ones are hollow, dashed and orange."""
