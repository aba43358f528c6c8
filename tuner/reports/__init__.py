"""What a run tells its reader: the summary, the Markdown and HTML reports, and their plots."""
