"""Programs for the maintainers. They are not installed."""
