"""A run's report as one HTML file, with no script and nothing to fetch."""

from tuner.html_report.page import render_html

__all__ = ["render_html"]
