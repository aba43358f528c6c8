"""What a reviewer asks of a config tree: is it sound, what does it hold, and what did a change do."""
