"""Reading and writing text: CSV, JSON, logs and Markdown. Nothing here knows any kernel family."""
